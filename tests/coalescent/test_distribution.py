import math
import random

import pytest

from ncmviz.coalescent.distribution import (
    expected_gene_trees,
    ncm_expected_gene_trees,
    sample_individuals,
)
from ncmviz.errors import InputError
from ncmviz.formats.networks import read_network
from tests.support import naive
from tests.support.generated import random_network


def test_three_species_by_the_textbook():
    genes = expected_gene_trees("((A,(B)#H1:::0.3):0.8,(#H1,C):1.5);", loci=10)
    left, right = math.exp(-0.8) / 3, math.exp(-1.5) / 3
    assert dict(zip(genes.topologies, genes.weights / 10, strict=True)) == pytest.approx(
        {
            (("A", "B"), "C"): 0.3 * (1 - 2 * left) + 0.7 * right,
            ("A", ("B", "C")): 0.3 * left + 0.7 * (1 - 2 * right),
            (("A", "C"), "B"): 0.3 * left + 0.7 * right,
        }
    )


@pytest.mark.parametrize("seed", range(4))
def test_ncm_weights_are_sums_over_histories(seed):
    network = random_network(random.Random(seed), "ABCD", seed % 3)
    genes = ncm_expected_gene_trees(network, individuals={"A": 0, "B": 2})
    assert genes.individuals == ("B_1", "B_2", "C", "D") and len(genes.topologies) == 15
    for tree, weight in zip(genes.topologies, genes.weights, strict=True):
        histories = naive.histories(network, tree, genes.species_of)
        assert weight == pytest.approx(float(sum(chance for chance, _ in histories)))


def test_individuals_never_take_the_name_of_a_species():
    species_of = sample_individuals(read_network("(B,B_1);"), {"B": 2})
    assert sorted(species_of.values()) == ["B", "B", "B_1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loci": 0}, "above 0"),
        ({"loci": math.nan}, "above 0"),
        ({"individuals": {"X": 2}}, "no 'X'"),
        ({"individuals": {"A": 1.5}}, "whole number"),
        ({"individuals": {"A": 0, "B": 0}}, "at least two"),
        ({"individuals": 3}, "at most 7"),
        ({"individuals": {"A": 2}}, "needs a length"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        expected_gene_trees("((A,B):1,C);", **options)
