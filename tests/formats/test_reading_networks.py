import random

import pytest

from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_network, parse_networks, read_network, read_networks
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import looks_unrooted, possible_outgroups, root_network
from tests.support.generated import random_network

HYBRID = parse_network("((A,(B)#H1),(#H1,C));")
SNAQ = """(C,D,((O,(E,#H7:::0.2):0.3):0.6,(B,(A)#H7:::0.8):10.0):10.0); -Ploglik = 28.3
 Dendroscope: (C,D,((O,(E,#H7):0.3):0.6,(B,(A)#H7):10.0):10.0);
 Elapsed time: 271.1 seconds in 10 successful runs
-------
List of estimated networks for all runs (sorted by log-pseudolik; the smaller, the better):
 (C,D,((O,(E,#H7:::0.2):0.3):0.6,(B,(A)#H7:::0.8):10.0):10.0);, with -loglik 28.3 (best; a, b)
 (C,D,((O,(E)#H7:::0.8):0.9,(B,(A,#H7:::0.2):0.2):1.8):10.0);, with -loglik 31.5
-------
"""


@pytest.mark.parametrize(
    "text",
    [
        "((A,(B)I1#H1:1::0.9),(I1#H1:1::0.1,C));",
        "((A,(B)#1:1::0.9),(#1,C));",
        "((A,(B)#LGT1:::0.9),(#LGT1,C));",
        "((A,(B)#H1[&gamma=0.9]),(#H1,C));",
        "((A,(B)#H1:1[&gamma=0.9]),(#H1:1[&gamma=0.1],C));",
        "((A,B#H1:::0.9),(#H1,C));",
        "((A,'B'#H1:::0.9),(B#H1,C));",
        "((A,#H1:::0.9),((B)#H1,C));",
        "((A,(B)##H1),(#H1:::0.1,C));",
    ],
)
def test_spellings_of_a_reticulation_keep_gamma(text):
    network = parse_network(text)
    assert network == HYBRID
    shares = {min(network.clusters[parent] - {"B"}): g for (parent, _), g in network.gammas.items()}
    assert shares == pytest.approx({"A": 0.9, "C": 0.1})


def test_either_use_of_a_tag_may_hold_the_subtree():
    other = parse_network("((A,#H1),((B)#H1,C));")
    assert (other.children, str(other)) == (HYBRID.children, str(HYBRID))


@pytest.mark.parametrize(
    ("text", "reticulations"),
    [("(((A,#H1),(C,#H2)),((B)#H2)#H1);", 2), ("((((A)#H1,B),C),#H1);", 1)],
)
def test_stacked_reticulations_and_a_donor_above_the_root(text, reticulations):
    network = parse_network(text)
    assert (network.species, len(network.reticulations)) == (("A", "B", "C"), reticulations)


@pytest.mark.parametrize(
    ("text", "species"),
    [
        ("((H1_x,(CHIC2)#H1),(#H1,H2));", {"H1_x", "CHIC2", "H2"}),
        ("(('An. gambiae','O''Hara'),Müller);", {"An. gambiae", "O'Hara", "Müller"}),
        ("(('a;b','(c,d):1'),('[e]','f#H1'));", {"a;b", "(c,d):1", "[e]", "f#H1"}),
        ("((A:1,B:1e-6):-0.2,C:2)", set("ABC")),
        ("((A,B)n1,C)n0;", set("ABC")),
        ("((A,B)100,(C,D)100);", set("ABCD")),
        ("(((A,B)),C);", set("ABC")),
        ("[&R] ((A:1[&h={1,2}],B:1):0.04[q:0.3;x:1],C);", set("ABC")),
        ("((A,B),C); -Ploglik = 28.3", set("ABC")),
        ("\ufeff# mine\r\n((A,\r\n B),\r\nC)\r\n;", set("ABC")),
    ],
)
def test_only_leaves_become_species_and_they_survive_a_round_trip(text, species):
    network = parse_network(text)
    assert set(network.species) == species
    assert len(network.children) == 2 * (len(species) + len(network.reticulations)) - 1
    assert parse_network(str(network)) == network


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((A,(B)#H1),C);", "#H1 is used once"),
        ("((A,(B)#H1),(#H1,(C,#H1)));", "#H1 is used 3 times"),
        ("((A,(B,#H1)#H1),C);", "#H1 lies below itself"),
        ("((A,#H1),B)#H1;", "cycle"),
        ("(((A,#H2))#H1,((B,#H1))#H2);", "cycle"),
        ("((A,(B)#H1),((D)#H1,C));", "Only one of the two"),
        ("((A,#H1),(#H1,C));", "needs one species"),
        ("(A,((B)#H1,#H1));", "Parallel edges"),
        ("((A,B),A);", "'A' appears 2 times"),
        ("((A,(B)#H1:::1.5),(#H1,C));", "0–1, not 1.5"),
        ("((A,(B)#H1:::0.5),(#H1:::0.7,C));", "sum to 1"),
        ("((A,B),C", "column 9: The tree ends with 1"),
        ("((A,B),C));", "column 10: This '\\)' closes no"),
        ("A,(B,C);", "comma is outside"),
        ("((A,),C);", "name is missing"),
        ("((A B),C);", "needs quotes"),
        ("((A,B:x),C);", "number must follow"),
        ("((A,'B),C);", "quote is not closed"),
        ("((A,B)[x,C);", "comment is not closed"),
        ("", "no network"),
        ("A;", "no network"),
        ("(A,B); (A,C);", "text has 2"),
        pytest.param("(" * 10**5, "nested at most 250", id="deep"),
        pytest.param(f"({'A,' * 10**5}B);", "at most 20,000 nodes", id="wide"),
    ],
)
@pytest.mark.slow
def test_refusals_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_network(text)


def test_rounded_gammas_are_made_to_sum_to_one():
    network = parse_network("((A,(B)#H1:::0.67),(#H1:::0.34,C));")
    assert sum(network.gammas.values()) == pytest.approx(1, abs=1e-15)


def test_typed_text_is_never_opened_as_a_path(tmp_path):
    path = tmp_path / "network.nwk"
    path.write_text(str(HYBRID))
    assert read_network(path) == read_network(str(path)) == HYBRID
    assert read_network(HYBRID) is HYBRID
    with pytest.raises(InputError, match="no network"):
        parse_network(str(path))
    with pytest.raises(InputError, match=r"absent\.nwk.*No such file"):
        read_network(str(tmp_path / "absent.nwk"))
    with pytest.raises(InputError, match="not int"):
        read_network(5)


def test_snaq_output_gives_its_networks_best_first():
    networks = parse_networks(SNAQ)
    assert len(networks) == 3
    assert networks[0] == networks[1] == read_network(SNAQ) != networks[2]
    assert all(network.gammas and looks_unrooted(network) for network in networks)


def test_nexus_gives_the_network_that_its_command_names():
    text = """#nexus
        begin networks; network g1 = (A,(B,C)); network net = ((A,B),C); end;
        begin phylonet; CalGTProb net (g1); end;"""
    assert read_networks(text) == [parse_network("((A,B),C);")]


def test_rooting_on_an_outgroup_keeps_gamma_and_path_lengths():
    rooted = read_network("(C:1,D:1,((O:4,(E,#H1:::0.2)):1,(B,(A)#H1)):2);", outgroup="O")
    assert str(rooted) == "((((A)#H1:::0.2,E),((#H1:::0.8,B),(C:1,D:1):2):1):2,O:2);"
    assert root_network(rooted, ["O"]) is rooted
    assert read_network(SNAQ, outgroup="C,D") == parse_network("((C,D),((O,(E,#H1)),(B,(A)#H1)));")


def test_an_outgroup_below_a_reticulation_is_told_the_possible_roots():
    with pytest.raises(InputError, match=r"can be rooted on B, C, D, E, O, C\+D\."):
        read_network(SNAQ, outgroup="A")
    with pytest.raises(InputError, match="Did you mean 'O'"):
        read_network(SNAQ, outgroup="o")


def unrooted_displayed_trees(network):
    everything = frozenset(network.species)
    return {
        frozenset(frozenset({c, everything - c}) for c in tree.clusters if c != everything)
        for tree in displayed_trees(network)
    }


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_every_possible_root_keeps_the_unrooted_displayed_trees(seed):
    network = random_network(random.Random(seed), "ABCDEFG", seed % 3, polytomies=0.2)
    for outgroup in possible_outgroups(network):
        rooted = root_network(network, outgroup)
        assert outgroup in [rooted.clusters[child] for child in rooted.children[rooted.root]]
        assert not looks_unrooted(rooted)
        assert unrooted_displayed_trees(rooted) == unrooted_displayed_trees(network)


def test_the_deepest_network_survives_a_round_trip():
    tree = "s0"
    for number in range(1, 200):
        tree = (tree, f"s{number}")
    network = Network.from_tree(tree)
    assert parse_network(str(network)) == network
    assert len(root_network(network, ["s0"]).children) == len(network.children)
