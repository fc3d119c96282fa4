import json
import random
from pathlib import Path

import pytest
from phylozoo.core.network.dnetwork import derivations

from ncmviz.examples.networks import paper_network, scenario
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.displayed import count_displayed_trees, displayed_trees, idle_reticulations
from ncmviz.phylo.moves import delete_reticulation
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import join
from tests.support.generated import random_network
from tests.support.graphs import to_phylozoo

REFERENCE = json.loads((Path(__file__).parents[1] / "data/displayed_trees.json").read_text())


def test_reference_trees():
    for case in REFERENCE:
        trees = displayed_trees(parse_network(case["network"]))
        assert sorted(map(str, trees)) == sorted({str(parse_network(t)) for t in case["trees"]})


def test_trees_agree_with_phylozoo():
    def nested(tree, node):
        below = [nested(tree, child) for child in tree.children(node)]
        return join(below) if below else tree.get_label(node)

    rng = random.Random(3)
    for _ in range(40):
        network = random_network(rng, "ABCDE", rng.randint(0, 4), polytomies=0.2)
        theirs = derivations.displayed_trees(to_phylozoo(network))
        expected = {Network.from_tree(nested(tree, tree.root_node)) for tree in theirs}
        assert set(displayed_trees(network)) == expected
        assert count_displayed_trees(network) == len(expected)


@pytest.mark.parametrize(("name", "figure"), [("I", "4a"), ("II", "4b"), ("III", "4c")])
def test_the_papers_reversals_keep_the_displayed_trees(name, figure):
    assert displayed_trees(scenario(name)) == displayed_trees(paper_network(figure))
    assert idle_reticulations(scenario(name)) == ()


def test_the_mosquito_optimum_spends_one_reticulation_on_length():
    network = parse_network("(((L,((A,((((G,(C)#H3),#H3))#H2)#H1),Q)),(R,#H1)),#H2);")
    assert [network.clusters[node] for node in idle_reticulations(network)] == [{"C"}]


def test_of_two_reticulations_that_repeat_each_other_one_is_idle():
    network = parse_network("((A,((B)#H2)#H1),(#H1,(#H2,C)));")
    assert len(displayed_trees(network)) == 2
    assert len(idle_reticulations(network)) == 1


def test_something_is_idle_just_when_an_edge_can_go_without_losing_a_tree():
    rng = random.Random(4)
    outcomes = set()
    for _ in range(120):
        network = random_network(rng, "ABCDE", rng.randint(1, 3))
        spare = {
            node
            for node in network.reticulations
            for parent in network.parents[node]
            if displayed_trees(delete_reticulation(network, (parent, node)))
            == displayed_trees(network)
        }
        idle = set(idle_reticulations(network))
        assert idle <= spare
        assert bool(idle) == bool(spare)
        outcomes.add(bool(idle))
    assert outcomes == {True, False}
