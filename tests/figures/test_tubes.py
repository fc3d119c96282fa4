import random
import re
from collections import Counter
from itertools import combinations, islice, pairwise, permutations, product
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import Passage
from ncmviz.coalescent.histories.listing import histories, histories_of
from ncmviz.errors import InputError
from ncmviz.examples.networks import scenario
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.tubes.fitting import build_tubes
from ncmviz.figures.tubes.history import draw_extra_lineages, draw_history
from ncmviz.figures.tubes.lanes import crossings, order_lanes
from ncmviz.figures.tubes.lineages import trace_lineages
from ncmviz.formats.networks import read_network
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.move_rules import all_edges
from tests.support import naive
from tests.support.generated import random_network, random_tree

seeds = st.integers(0, 10**6)


def random_history(seed, *, species=6, individuals=9, reticulations=3):
    rng = random.Random(seed)
    names = "ABCDEFGHIJ"[: rng.randint(2, species)]
    network = random_network(rng, names, rng.randint(0, reticulations), polytomies=0.1)
    species_of = {f"x{i}": rng.choice(names) for i in range(rng.randint(2, individuals))}
    found = histories_of(network, random_tree(rng, species_of), species_of)
    return found[rng.randrange(min(found.count, 30))]


def tubes_of(history, **options):
    sampled = Counter(history.species_of.values())
    return build_tubes(history.network, sampled, layout=None, width=460, height=380, **options)


def meetings(first, second):
    """How often two polylines cross."""
    a, b, c, d = first[:-1, None], first[1:, None], second[:-1], second[1:]

    def side(start, end, point):
        return ((end - start).conj() * (point - start)).imag

    parted = (side(a, b, c) * side(a, b, d) < -1e-9) & (side(c, d, a) * side(c, d, b) < -1e-9)
    return int(parted.sum())


def drawn_crossings(history):
    curves = trace_lineages(tubes_of(history), history.passages).curves
    lines = [np.concatenate(pieces) for pieces in curves.values()]
    return sum(meetings(*pair) for pair in combinations(lines, 2))


@given(seeds)
@pytest.mark.slow
def test_the_curves_make_the_gene_tree_and_run_through_their_tubes(seed):
    history = random_history(seed)
    tubes = tubes_of(history)
    curves = trace_lineages(tubes, history.passages).curves
    assert curves.keys() == naive.subtrees(history.gene_tree)
    for lineage, pieces in curves.items():
        assert all(abs(a[-1] - b[0]) < 0.5 for a, b in pairwise(pieces))
        for child in () if isinstance(lineage, str) else lineage:
            assert abs(curves[child][-1][-1] - pieces[0][0]) < 1e-6
    for edge, ends in history.passages.items():
        tube = tubes.tubes[edge]
        for end, lineages in zip((0, -1), ends, strict=True):
            for lineage in lineages:
                nearest = abs(np.concatenate(curves[lineage]) - tube.spine[end]).min()
                assert nearest < tube.width / 2


@given(seeds)
@pytest.mark.slow
def test_the_drawing_stays_inside_its_frame(seed):
    svg = draw_history(random_history(seed, species=10, individuals=12))
    for path in ElementTree.fromstring(svg).iterfind(".//{*}path"):
        points = np.array(re.split("[MLZ ]+", path.get("d").strip("MZ")), float).reshape(-1, 2)
        assert ((points >= 0) & (points <= (460, 380))).all()


def test_displayed_trees_are_drawn_without_crossings():
    for name in ("I", "II", "III", "IV"):
        for tree in displayed_trees(scenario(name)):
            assert drawn_crossings(histories(scenario(name), str(tree)).mdc_optimal[0]) == 0


def test_a_crossing_that_cannot_be_avoided_is_drawn_once():
    assert drawn_crossings(histories("((A,B),C);", "((A,C),B);")[0]) == 1


def every_lane_order(entering, leaving):
    def flips(lineage):
        if lineage in entering:
            return [(lineage,)]
        return [x for a, b in product(*map(flips, lineage)) for x in (a + b, b + a)]

    for order in permutations(leaving):
        for bundles in product(*map(flips, order)):
            yield Passage(sum(bundles, ()), order)


@pytest.mark.slow
def test_lanes_cross_as_little_as_the_best_of_all_orders():
    found = least = cases = 0
    for seed in range(120):
        history = random_history(seed, species=4, individuals=5, reticulations=2)
        junctions, edges = tubes_of(history).junctions, list(history.passages)
        choices = (every_lane_order(*history.passages[edge]) for edge in edges)
        orders = list(islice(product(*choices), 2000))
        if len(orders) < 2000:
            cases += 1
            found += crossings(order_lanes(history.passages, junctions), junctions)
            least += min(crossings(dict(zip(edges, o, strict=True)), junctions) for o in orders)
    assert cases > 60
    assert 10 < least == found


def test_tubes_keep_the_order_of_the_editor_and_stay_still_between_histories():
    network = scenario("I")
    mirrored = lay_out(network, previous=lay_out(read_network("((D,C),(B,A));")))
    mirrored = mirrored.renamed("A", "Z").renamed("D", "A").renamed("Z", "D")
    layout = lay_out(network, previous=mirrored)
    walls = set()
    for history in histories(network, "((A,B),(C,D));"):
        root = ElementTree.fromstring(draw_history(history, layout=layout))
        names = sorted(root.iterfind(".//{*}text[@data-leaf]"), key=lambda t: float(t.get("x")))
        assert tuple(text.text for text in names) == layout.order != lay_out(network).order
        walls.add(root.find("{*}g/{*}path").get("d"))
    assert len(walls) == 1


@given(seeds)
@pytest.mark.slow
def test_each_extra_lineage_is_marked_on_its_edge(seed):
    history = random_history(seed)
    root = ElementTree.fromstring(draw_history(history))
    marks = {
        all_edges(history.network)[int(badge.get("data-edge"))]: int(badge.find("{*}text").text)
        for badge in root.iterfind(".//{*}g[@class='ncm-badge']")
    }
    assert marks == {edge: count for edge, count in history.extra_by_edge.items() if count}


def test_the_more_crowded_an_edge_the_darker_it_is():
    network = read_network("(((A,B),C),D);")
    genes = "((A,B),(C,D)); (((A,B),D),C);"
    extra = expected_extra_lineages(network, genes)
    root = ElementTree.fromstring(draw_extra_lineages(network, genes))
    blue = {
        t.get("data-edge"): int(t.get("fill")[5:], 16)
        for t in root.iterfind(".//*[@class='ncm-tube']")
    }
    ranked = [blue[str(all_edges(network).index(edge))] for edge in sorted(extra, key=extra.get)]
    assert ranked[-1] < ranked[-2] < ranked[-3] == ranked[0]


def test_impossible_drawings_are_refused():
    history = histories("((A,B),C);", "((A,B),C);")[0]
    with pytest.raises(InputError, match="200 by 200"):
        draw_history(history, width=10)
    with pytest.raises(InputError, match="another network"):
        draw_history(history, layout=lay_out(scenario("I")))
