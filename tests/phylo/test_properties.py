import random

import pytest
from phylozoo.core.network.dnetwork import classifications

from ncmviz.formats.networks import parse_network
from ncmviz.phylo.properties import describe, is_stack_free, is_tree_child, level
from tests.support.generated import random_network
from tests.support.graphs import to_phylozoo


def test_classes_agree_with_phylozoo():
    rng = random.Random(6)
    for _ in range(150):
        network = random_network(rng, "ABCDEFGH", rng.randint(0, 4), polytomies=0.15)
        theirs = to_phylozoo(network)
        assert is_tree_child(network) == classifications.is_treechild(theirs)
        assert is_stack_free(network) == classifications.is_stackfree(theirs)
        if all(len(below) < 3 for below in network.children):
            assert level(network) == classifications.level(theirs)


@pytest.mark.parametrize(
    ("newick", "words"),
    [
        ("((A,B),C);", "Binary tree"),
        ("((A,B,C),D,E);", "Tree with polytomies"),
        ("((A,(B)#H1),(#H1,C),(D,(E)#H2),#H2);", "Level-1 tree-child network with a polytomy"),
        ("(((A)#H1,(B)#H2),(#H1,#H2));", "Level-2 stack-free network"),
        ("((A,((B)#H2)#H1),(#H1,(#H2,C)));", "Level-2 network with stacked reticulations"),
    ],
)
def test_descriptions(newick, words):
    assert describe(parse_network(newick)) == words
