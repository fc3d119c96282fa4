"""Public functions refuse nonsense, rather than compute with it or fail inside."""

import math

import pytest

import ncmviz

TREE = "((A,B):1,C);"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ncmviz.scenario("I", times=(1,)), "four finite numbers"),
        (lambda: ncmviz.scenario("I", times=(-1, 1, 1, 1)), "four finite numbers"),
        (lambda: ncmviz.scenario("I", times=(math.nan, 1, 1, 1)), "four finite numbers"),
        (lambda: ncmviz.compare(TREE, TREE, seed=-1), "seed"),
        (lambda: ncmviz.candidates("ABC", 1.5), "can be listed"),
        (lambda: ncmviz.accuracy(TREE, loci=2.5), "whole number"),
        (lambda: ncmviz.run_experiments([TREE]), "paper_experiments"),
        (
            lambda: ncmviz.moves.set_parameters(TREE, ncmviz.moves.edge_to(TREE, "A"), length="1"),
            "not '1'",
        ),
        (lambda: ncmviz.moves.rename_species(TREE, "A", 7), "needs a name"),
        (lambda: ncmviz.Network.from_tree(("A", 7)), "names and tuples"),
        (lambda: ncmviz.infinite_data(TREE).winners("ml"), "criterion"),
    ],
)
def test_nonsense_is_refused(call, words):
    with pytest.raises(ncmviz.InputError, match=words):
        call()
