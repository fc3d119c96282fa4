import math
import random
from itertools import product

import networkx as nx
import pytest

from ncmviz.errors import InputError
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.formats.networks import parse_network
from ncmviz.phylo import move_rules as rules
from ncmviz.phylo import moves
from ncmviz.phylo.move_rules import all_edges, stem
from ncmviz.phylo.moves import edge_to
from ncmviz.phylo.network import MAX_RETICULATIONS, MAX_SPECIES, Network
from tests.support.generated import random_network, random_tree
from tests.support.graphs import to_networkx

TREE = parse_network("((A:1,B:1):2,C:3);")
HYBRID = parse_network("((A:1,(B:1)#H1:0::0.3):1,(#H1:0,C:1):1);")


def arrow(network, donor):
    """The reticulation edge that leaves the parent of a species."""
    tail = edge_to(network, donor)[0]
    return tail, next(child for child in network.children[tail] if child in network.reticulations)


def examples(count):
    rng = random.Random(7)
    return [random_network(rng, "ABCD", rng.randint(0, 3), polytomies=0.2) for _ in range(count)]


def test_a_new_reticulation_halves_the_edges_that_it_joins():
    added = moves.add_reticulation(TREE, source=edge_to(TREE, "C"), target=edge_to(TREE, "B"))
    assert str(added) == "((A:1,(B:0.5)#H1:0.5::0.5):2,(#H1:0::0.5,C:1.5):1.5);"
    assert str(moves.delete_reticulation(added, arrow(added, "C"))) == str(TREE)


def test_the_edge_above_the_root_is_a_source_and_a_target():
    from_above = moves.add_reticulation(TREE, source=stem(TREE), target=edge_to(TREE, "B"))
    assert from_above == parse_network("(((A,(B)#H1),C),#H1);")
    assert str(moves.move_tail(TREE, edge_to(TREE, "A"), target=stem(TREE))) == "(A:1,(B:3,C:3):1);"


def test_an_arrow_keeps_its_gamma_when_it_is_moved_or_reversed():
    edge = arrow(HYBRID, "A")
    turned = moves.reverse(HYBRID, edge)
    assert str(turned) == "((A:1)#H1:1::0.7,((#H1:0::0.3,B:1):0,C:1):1);"
    pointed = moves.move_head(HYBRID, edge, target=edge_to(HYBRID, "C"))
    assert str(pointed) == "((A:1,(C:0.5)#H1:0::0.3):1,(B:1,#H1:0.5::0.7):1);"


@pytest.mark.parametrize(
    ("edit", "result"),
    [
        (lambda n: moves.move_tail(n, arrow(n, "A"), target=arrow(n, "C")), "(A,(B,C));"),
        (lambda n: moves.move_head(n, arrow(n, "A"), target=edge_to(n, "A")), "(A,(B,C));"),
        (lambda n: moves.move_tail(n, edge_to(n, "B"), target=stem(n)), "((A,C),B);"),
        (lambda n: moves.remove_species(n, "B"), "(A,C);"),
    ],
)
def test_a_reticulation_that_becomes_parallel_or_childless_dissolves(edit, result):
    assert edit(HYBRID) == parse_network(result)


def test_moving_an_edge_can_resolve_a_polytomy():
    star = parse_network("(A,B,C);")
    assert str(moves.move_tail(star, edge_to(star, "A"), target=edge_to(star, "B"))) == "((A,B),C);"


def test_species_come_level_with_the_others_and_go_without_trace():
    above_ab = TREE.root, edge_to(TREE, "A")[0]
    grown = moves.add_species(TREE, "D", target=above_ab)
    assert str(grown) == "(((A:1,B:1):1,D:2):1,C:3);"
    assert str(moves.remove_species(grown, "D")) == str(TREE)
    assert str(moves.rename_species(TREE, "C", "0'x")) == "('0''x':3,(A:1,B:1):2);"


def test_setting_gamma_sets_the_other_parents_too():
    changed = moves.set_parameters(HYBRID, arrow(HYBRID, "C"), length=2, gamma=0.1)
    assert str(changed) == "((A:1,(B:1)#H1:0::0.9):1,(#H1:2::0.1,C:1):1);"


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (lambda n: moves.add_reticulation(n, source=stem(n), target=stem(n)), "different edges"),
        (lambda n: moves.add_reticulation(n, source=arrow(n, "A"), target=stem(n)), "back in time"),
        (lambda n: moves.move_tail(n, arrow(n, "A"), target=edge_to(n, "B")), "from itself"),
        (lambda n: moves.move_tail(n, arrow(n, "A"), target=edge_to(n, "A")), "there already"),
        (lambda n: moves.move_tail(n, stem(n), target=edge_to(n, "A")), "nowhere to go"),
        (lambda n: moves.move_head(n, edge_to(n, "A"), target=stem(n)), "not a reticulation edge"),
        (lambda n: moves.delete_reticulation(n, edge_to(n, "A")), "not a reticulation edge"),
        (lambda n: moves.reverse(n, (0, 99)), "no edge"),
        (lambda n: moves.add_species(n, "A", target=stem(n)), "already a species"),
        (lambda n: moves.rename_species(n, "A", " "), "needs a name"),
        (lambda n: moves.rename_species(n, "A", "x\ny"), "printable"),
        (lambda n: moves.remove_species(n, ""), "no species"),
        (lambda n: moves.remove_species(moves.remove_species(n, "A"), "B"), "at least two"),
        (lambda n: moves.set_parameters(n, stem(n), length=1), "endless"),
        (lambda n: moves.set_parameters(n, arrow(n, "A"), length=-1), "0 or more"),
        (lambda n: moves.set_parameters(n, arrow(n, "A"), length=math.nan), "finite"),
        (lambda n: moves.set_parameters(n, arrow(n, "A"), gamma=1.5), "from 0 to 1"),
        (lambda n: moves.set_parameters(n, edge_to(n, "A"), gamma=0.5), "Only a reticulation"),
    ],
)
def test_an_impossible_edit_says_why(edit, why):
    with pytest.raises(InputError, match=why):
        edit(HYBRID)


def test_limits_are_stated():
    rng = random.Random(8)
    full = random_network(rng, "ABCD", MAX_RETICULATIONS)
    with pytest.raises(InputError, match="delete one first"):
        moves.add_reticulation(full, source=stem(full), target=edge_to(full, "A"))
    large = Network.from_tree(random_tree(rng, map(str, range(MAX_SPECIES))))
    with pytest.raises(InputError, match="remove one first"):
        moves.add_species(large, "A", target=stem(large))


def test_the_rules_refuse_just_the_moves_that_make_a_cycle_or_go_nowhere():
    def is_cyclic(network, *, without, through, links):
        graph = nx.DiGraph(all_edges(network))
        graph.remove_edges_from([*without, *through.values()])
        for middle, (parent, child) in through.items():
            nx.add_path(graph, [parent, middle, child])
        graph.add_edges_from(links)
        return not nx.is_directed_acyclic_graph(graph)

    for network in examples(12):
        for edge, target in product(all_edges(network), repeat=2):
            if edge == target:
                continue
            both = {"t": edge, "h": target}
            cyclic = is_cyclic(network, without=[], through=both, links=[("t", "h")])
            assert (target in rules.add_refusals(network, edge)) == cyclic
            if set(edge) & set(target) or edge == stem(network):
                continue
            moved = {"without": [edge], "through": {"new": target}}
            cyclic = is_cyclic(network, **moved, links=[("new", edge[1])])
            assert (target in rules.tail_refusals(network, edge)) == cyclic
            if edge[1] in network.reticulations:
                cyclic = is_cyclic(network, **moved, links=[(edge[0], "new")])
                assert (target in rules.head_refusals(network, edge)) == cyclic


def test_reversal_is_possible_just_when_the_definition_allows_and_undoes_itself():
    reasons = set()
    for network in examples(80):
        for tail, head in network.edges:
            if head not in network.reticulations:
                continue
            graph = to_networkx(network)
            graph.remove_edge(tail, head)
            possible = graph.in_degree(tail) == 1 and not nx.has_path(graph, tail, head)
            reasons.add(rules.reverse_refusal(network, (tail, head)))
            assert possible == (rules.reverse_refusal(network, (tail, head)) is None)
            if possible and len(network.children[tail]) == 2:
                turned = moves.reverse(network, (tail, head))
                assert turned == network or network in moves.reversals(turned)
    assert len(reasons) == 4


def test_the_papers_fig_4_is_reversals_of_its_scenarios():
    assert paper_network("4a") in moves.reversals(scenario("I"))
    assert paper_network("4c") in moves.reversals(scenario("III"))
    assert any(paper_network("4b") in moves.reversals(n) for n in moves.reversals(scenario("II")))


@pytest.mark.slow
def test_every_move_keeps_the_species_and_a_full_set_of_lengths_and_gammas():
    for network in examples(10):
        for move in moves.legal_moves(network, max_reticulations=4):
            moved = move()
            assert moved.species == network.species
            assert Network.from_draft(moved.draft()) == moved
            assert moved.lengths.keys() == set(moved.edges)
            assert len(moved.gammas) == 2 * len(moved.reticulations)
            for node in moved.reticulations:
                assert sum(moved.gammas[p, node] for p in moved.parents[node]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("start", "limit", "counts"),
    [("((A,B),C);", 2, [3, 21, 279]), ("((A,B),(C,D));", 1, [15, 228])],
)
@pytest.mark.slow
def test_neighbours_reach_every_candidate(start, limit, counts):
    pending = [parse_network(start)]
    seen = set(pending)
    while pending:
        network = pending.pop()
        near = moves.neighbours(network, max_reticulations=limit)
        assert network not in near and len(near) == len(set(near))
        pending += set(near) - seen
        seen.update(near)
    assert [sum(len(n.reticulations) == k for n in seen) for k in range(limit + 1)] == counts
