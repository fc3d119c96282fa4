import random
from itertools import combinations

from phylozoo.core.network.dnetwork.isomorphism import is_isomorphic

from ncmviz.formats.networks import parse_network
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.network import Network
from ncmviz.phylo.properties import distance
from tests.support.generated import random_network
from tests.support.graphs import to_phylozoo

TWINS = [
    "(((A)#H1,(B)#H2),(#H1,#H2));",
    "((((A)#H1,(B)#H2),(C)#H3),((#H1,#H2),#H3));",
    "((((A)#H1,(B)#H2))#H3,((#H1,#H2),#H3));",
]
"""Networks with nodes that their nested labels cannot tell apart."""


def shuffled(network, rng):
    numbers = rng.sample(range(1000), len(network.children))
    draft = Draft(names={numbers[node]: name for node, name in enumerate(network.names) if name})
    for parent, child in rng.sample(network.edges, len(network.edges)):
        draft.add(numbers[parent], numbers[child])
    return Network.from_draft(draft)


def test_numbering_does_not_depend_on_how_a_network_was_assembled():
    rng = random.Random(1)
    networks = [random_network(rng, "ABCD"[: rng.randint(2, 4)], 5) for _ in range(150)]
    for network in [*networks, *map(parse_network, 10 * TWINS)]:
        again = shuffled(network, rng)
        assert (again.children, again.names) == (network.children, network.names)


def test_networks_whose_nested_labels_agree_can_still_differ():
    text = "(((C,(((A)#H1,(B)#H2))#H3),(D,((#H1,#H2))#H4)),((E,#H{}),(F,#H{})));"
    first, second = parse_network(text.format(3, 4)), parse_network(text.format(4, 3))
    assert distance(first, second) == 0
    assert not is_isomorphic(to_phylozoo(first), to_phylozoo(second))
    assert first != second


def test_equality_is_isomorphism():
    rng = random.Random(2)
    networks = [random_network(rng, "AB", 2) for _ in range(40)]
    graphs = [to_phylozoo(network) for network in networks]
    ours = [first == second for first, second in combinations(networks, 2)]
    assert ours == [is_isomorphic(first, second) for first, second in combinations(graphs, 2)]
    assert 0 < sum(ours) < len(ours)
