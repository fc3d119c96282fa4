import math
import random
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.locus_model import LocusModel, Tally
from ncmviz.examples.networks import scenario
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.populations.ages import node_ages
from ncmviz.figures.populations.draw import draw_locus
from ncmviz.figures.populations.geometry import place_populations
from ncmviz.figures.populations.histogram import histogram_rows
from ncmviz.figures.populations.lineages import trace_lineages
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.defaults import with_defaults
from ncmviz.phylo.trees import join
from tests.support.generated import random_network


def pictured(model, seed):
    locus = model.genealogy(seed)
    prior = model.prior if model.mechanism == "prior" else None
    layout, sampled = lay_out(locus.network), locus.species_of.values()
    populations = place_populations(
        locus.network, layout, sampled, prior=prior, width=500, height=360
    )
    lineages = trace_lineages(locus, populations)
    return locus, populations, lineages, draw_locus(locus, populations, lineages, prior)


def random_model(seed):
    """Its lengths may be missing, zero, infinite or at odds with each other."""
    rng = random.Random(seed)
    network = random_network(rng, "ABCDEFG"[: rng.randint(2, 7)], rng.randint(0, 3))
    lengths = {
        e: rng.choice([0, 0.01, 0.5, 2, math.inf]) for e in network.edges if rng.random() < 0.6
    }
    network = network.with_parameters(lengths=lengths, gammas={})
    sample = {rng.choice(network.species): rng.randint(1, 3)}
    prior = Prior(rng.choice([0.01, 1, math.inf]), rng.choice([0.01, 1, 100]))
    model = LocusModel(network, sample, "prior", prior)
    if seed % 2:
        return model
    return LocusModel(with_defaults(network, model.species_of.values()), sample, "common")


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_the_drawn_paths_join_into_the_gene_tree_inside_the_populations(seed):
    locus, populations, lineages, svg = pictured(random_model(seed), seed)
    trees = {(name,): name for name in locus.species_of}
    ends = {}
    for stretch in lineages.stretches:
        tube = populations.by_edge[stretch.edge]
        assert tube.start <= stretch.ages[0] <= stretch.ages[-1] <= tube.end
        assert np.all(tube.x(stretch.ages, 0) < stretch.xs)
        assert np.all(stretch.xs < tube.x(stretch.ages, 1))
        start = pytest.approx((stretch.xs[0], stretch.ages[0]))
        if stretch.individuals in ends:
            assert ends[stretch.individuals] == start
        elif len(stretch.individuals) == 1:
            assert stretch.ages[0] == 0
            assert locus.network.names[stretch.edge[1]] == locus.species_of[stretch.individuals[0]]
        else:
            met = [lineage for lineage, end in ends.items() if end == start]
            assert len(met) == 2 and sorted(sum(met, ())) == list(stretch.individuals)
            trees[stretch.individuals] = join(trees.pop(lineage) for lineage in met)
        ends[stretch.individuals] = stretch.xs[-1], stretch.ages[-1]
    one, other = trees
    assert ends[one] == pytest.approx(ends[other]) and join(trees.values()) == locus.tree

    for event in lineages.events:
        tube = populations.by_edge[event.edge]
        if event.kind == "coalescence" and event.age < (lineages.squeezed_from or math.inf):
            assert event.age - tube.start == pytest.approx(min(event.time, tube.length))
    for line in ElementTree.fromstring(svg).iterfind(".//*[@data-clocks]"):
        clocks = [float(clock) for clock in line.get("data-clocks").split()]
        assert clocks == sorted(clocks) and len(clocks) == line.get("d").count("L") + 1
    assert not re.search(r"\b(nan|inf)\b", re.sub('data-key="[^"]*"', "", svg))


@pytest.mark.parametrize("name", ["I", "II", "III", "IV"])
def test_a_dated_network_is_drawn_with_no_slack(name):
    network = scenario(name, times=(1, 0.3, 2, 0.7))
    ages = node_ages(network, network.lengths)
    assert {(p, c): ages[p] - ages[c] for p, c in network.edges} == pytest.approx(network.lengths)


def test_shared_lengths_give_the_same_tubes_and_the_prior_new_ones_below_tau():
    def lengths(*how):
        model = LocusModel(scenario("I"), {}, *how)
        drawn = [pictured(model, seed)[1] for seed in range(8)]
        return np.array([[p.by_edge[e].length for e in sorted(p.measured)] for p in drawn])

    shared, free, cut = lengths("common"), lengths("prior"), lengths("prior", Prior(0.4))
    assert np.all(shared == shared[0]) and len(np.unique(free)) == free.size
    assert cut.max() < 0.4 < free.max() and np.all(cut < free)


def test_the_ruler_is_as_tall_as_tau():
    model = LocusModel(parse_network("((A,B),C);"), {}, "prior", Prior(0.8))
    _, populations, _, svg = pictured(model, 0)
    ruler = ElementTree.fromstring(svg).find(".//*[@data-key='ruler']").get("d")
    *_, low, _, high = map(float, re.findall(r"[\d.]+", ruler))
    assert low - high == pytest.approx(populations.y(0) - populations.y(0.8), abs=0.11)


def test_the_rows_of_a_histogram_hold_every_locus_and_all_the_probability():
    model = LocusModel(scenario("I"), {}, "common")
    counts = model.counts(500, seed=0)
    tally = Tally(model.likely_trees(15), {}).adding(counts)
    for height, count in [(300, 7), (700, 15)]:
        rows = histogram_rows(tally, 4, height)
        assert len(rows) == count and (rows[-1].tree is None) == (count < 15)
        assert [row.share for row in rows[:-1]] == [counts[row.tree] / 500 for row in rows[:-1]]
        assert sum(row.share for row in rows) == pytest.approx(1)
        assert sum(row.exact for row in rows) == pytest.approx(1)
