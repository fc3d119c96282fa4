import math
import random
from itertools import pairwise

import pytest

from ncmviz.examples.networks import paper_network, scenario
from ncmviz.figures.layout.place import lay_out
from ncmviz.formats.networks import parse_network
from ncmviz.phylo import moves
from ncmviz.phylo.move_rules import add_refusals
from ncmviz.phylo.moves import edge_to
from tests.support.generated import random_network
from tests.support.graphs import crossing_pairs


def clearance(point, path):
    def to_segment(a, b):
        seen = (complex(*point) - complex(*a)) / (complex(*b) - complex(*a))
        return abs(seen - min(max(seen.real, 0), 1)) * math.dist(a, b)

    return min(to_segment(a, b) for a, b in pairwise(path))


@pytest.mark.parametrize("name", ["I", "II", "III", "IV"])
def test_the_scenarios_are_drawn_as_in_the_paper(name):
    network = scenario(name)
    layout = lay_out(network)
    assert layout.order == network.species
    assert not crossing_pairs(layout)
    assert len(layout.arrows) == 2 * len(network.reticulations)
    assert all(layout.positions[a][1] == layout.positions[b][1] for a, b in layout.arrows)


@pytest.mark.parametrize(
    ("figure", "in_the_paper"), [("4a", 0), ("4b", 0), ("4c", 0), ("6a", 1), ("6b", 2), ("6c", 1)]
)
def test_no_more_crossings_than_the_paper(figure, in_the_paper):
    assert len(crossing_pairs(lay_out(paper_network(figure)))) <= in_the_paper


@pytest.mark.slow
def test_any_network_is_drawn_downwards_with_nothing_on_top_of_anything():
    rng = random.Random(9)
    for _ in range(300):
        species = "ABCDEFGHIJKL"[: rng.randint(2, 12)]
        network = random_network(rng, species, rng.randint(0, 5), polytomies=0.15)
        if rng.random() < 0.5:
            network = network.with_parameters(lengths={}, gammas={})
        layout = lay_out(network)
        at = layout.positions
        assert layout == lay_out(parse_network(str(network)))
        assert [y == 1 for _, y in at] == [bool(name) for name in network.names]
        assert all(set(pair) & layout.arrows for pair in crossing_pairs(layout))
        for edge, path in layout.paths.items():
            assert (path[0], path[-1]) == (at[edge[0]], at[edge[1]])
            assert path[0][1] < path[-1][1] or edge in layout.arrows
            assert path[0][1] <= path[-1][1]
            assert all(-0.01 < value < 1.01 for point in path for value in point)
            others = (point for node, point in enumerate(at) if node not in edge)
            assert all(clearance(point, path) > 0.004 for point in others), str(network)


def test_one_reticulation_never_needs_a_crossing():
    rng = random.Random(10)
    for _ in range(200):
        network = random_network(rng, "ABCDEFGH", 1).with_parameters(lengths={}, gammas={})
        assert not crossing_pairs(lay_out(network)), str(network)


def test_the_major_parent_is_the_branch_and_the_minor_one_the_arrow():
    for gamma in (0.1, 0.9):
        network = parse_network(f"((A,(B)#H1:::{gamma}),(#H1,C));")
        assert [network.gammas[edge] for edge in lay_out(network).arrows] == [pytest.approx(0.1)]


def test_a_new_arrow_leaves_the_tree_as_it_was():
    tree = parse_network("(((A,B),C),(D,E));")
    before = lay_out(tree)
    for source in tree.edges:
        for target in set(tree.edges) - add_refusals(tree, source).keys():
            if not tree.clusters[source[1]] & tree.clusters[target[1]]:
                added = moves.add_reticulation(tree, source=source, target=target)
                assert lay_out(added, previous=before).clades == before.clades


def test_species_keep_their_places_through_edits():
    tree = parse_network("((A,B),(C,D));")
    renamed = moves.rename_species(tree, "A", "Z")
    layout = lay_out(renamed, previous=lay_out(tree).renamed("A", "Z"))
    assert layout.order == tuple("ZBCD")
    grown = moves.add_species(renamed, "A", target=edge_to(renamed, "C"))
    assert lay_out(grown, previous=layout).order == tuple("ZBCAD")
    assert lay_out(moves.remove_species(renamed, "C"), previous=layout).order == tuple("ZBD")


@pytest.mark.parametrize("seed", range(30))
def test_a_major_edge_is_never_an_arrow(seed):
    rng = random.Random(seed)
    network = random_network(rng, "ABCDE", 1 + seed % 3).topology()
    major = {(rng.choice(network.parents[node]), node) for node in network.reticulations}
    edges = [(parent, node) for node in network.reticulations for parent in network.parents[node]]
    gammas = {edge: 0.93 if edge in major else 0.07 for edge in edges}
    network = network.with_parameters(lengths={}, gammas=gammas)
    for previous in (None, lay_out(network.topology())):
        assert not major & lay_out(network, previous=previous).arrows


def test_a_network_may_be_given_as_text_or_a_file(tmp_path):
    file = tmp_path / "network.nwk"
    file.write_text("((A,C),B);")
    assert lay_out(file).order == lay_out(str(file)).order == lay_out("((A,C),B);").order
