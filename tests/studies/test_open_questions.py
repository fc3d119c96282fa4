import itertools
import math
from collections import Counter

import numpy as np
import pytest

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import log_likelihood, log_likelihoods, mdc_cost, mdc_costs
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import figure_7
from ncmviz.examples.networks import scenario
from ncmviz.formats.networks import parse_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import newick
from ncmviz.studies.agreement import agreement, agreement_by_size
from ncmviz.studies.limits.consistency import consistency
from ncmviz.studies.limits.infinite_data import infinite_data
from ncmviz.studies.ordering import ordering, ordering_curve


def test_sizes_that_share_a_table_agree_as_each_does_alone():
    sizes = [(2, 500), (5, 300), (3, 500)]
    together = agreement_by_size(4, 1, Prior(0.5), sizes, repeats=True, seed=3)
    for (size, most), found in zip(sizes, together, strict=True):
        alone = agreement(
            gene_trees=size, reticulations=1, tau=0.5, repeats=True, most_sets=most, seed=3
        )
        assert (found.identical, found.sets) == (alone.identical, alone.sets)
        assert np.array_equal(found.disjoint_sets, alone.disjoint_sets)
    assert [found.exhaustive for found in together] == [True, False, False]


def test_figure_7_is_rediscovered():
    found = agreement()
    assert (found.disjoint, found.sets, found.exhaustive) == (12, 455, True)
    examples = [found.counterexample(number) for number in range(12)]
    (paper,) = (e for e in examples if set(e.genes.topologies) == set(figure_7().topologies))
    assert paper.optima["mdc"].networks == [parse_network("((A,B),(C,D));")]
    assert set(paper.optima["ncm"].networks) == {
        parse_network(text) for text in ("(D,(A,(B,C)));", "(D,(B,(A,C)));")
    }


@pytest.mark.parametrize(
    ("species", "size", "reticulations", "repeats", "tau"),
    [("ABCD", 3, 0, True, 0.5), ("ABCD", 2, 1, False, math.inf), ("ABC", 6, 1, True, 1.0)],
)
@pytest.mark.slow
def test_agreement_equals_scoring_each_set(species, size, reticulations, repeats, tau):
    networks, tally = list(candidates(species, reticulations)), Counter()
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    for trees in choose(all_gene_trees(tuple(species)), size):
        genes = GeneTrees.from_frequencies(Counter(trees))
        losses = -log_likelihoods(networks, genes, tau=tau), mdc_costs(networks, genes)
        ncm, mdc = (set(np.flatnonzero(row < row.min() + 1e-8)) for row in losses)
        tally["identical" if ncm == mdc else "overlapping" if ncm & mdc else "disjoint"] += 1
    found = agreement(
        species=len(species), gene_trees=size, reticulations=reticulations, repeats=repeats, tau=tau
    )
    for kind in ("identical", "overlapping", "disjoint"):
        assert getattr(found, kind) == tally[kind]


@pytest.mark.parametrize("repeats", [False, True])
def test_a_sample_estimates_the_whole(repeats):
    whole = agreement(gene_trees=7, repeats=repeats)
    sample = agreement(gene_trees=7, repeats=repeats, most_sets=6000)
    assert whole.exhaustive and not sample.exhaustive and sample.sets == 6000
    assert sample.disjoint / 6000 == pytest.approx(whole.disjoint / whole.sets, abs=0.02)
    example = sample.counterexample(0)
    assert example.genes.loci == 7
    assert not set(example.optima["ncm"].indices) & set(example.optima["mdc"].indices)


@pytest.mark.parametrize(
    "options",
    [
        {"species": 9},
        {"species": 6, "reticulations": 1},
        {"gene_trees": 16},
        {"most_sets": 0},
        {"species": 5, "reticulations": 2, "gene_trees": 50},
    ],
)
def test_agreement_has_limits(options):
    with pytest.raises(InputError):
        agreement(**options)


def test_the_borders_on_the_diagonal():
    found = consistency(points=5)
    assert found.borders["mdc"] == pytest.approx(0.2215, abs=5e-5)
    assert found.borders["ncm"] == pytest.approx(0.0677, abs=5e-5)
    moved = found.at(0.5).borders
    assert moved["mdc"] == found.borders["mdc"]
    for factor, is_right in ((0.999, False), (1.001, True)):
        limit = infinite_data(found.truth_at(*[factor * moved["ncm"]] * 2), tau=0.5)
        assert limit.truth_wins("ncm") == is_right


def test_the_anomaly_zone_has_its_closed_form():
    found = consistency().map
    x, y = np.meshgrid(found.x.values, found.y.values)
    # The species tree's own probability against that of ((A,B),(C,D)), from their histories.
    own = 1 - 2 / 3 * np.exp(-x) - 2 / 3 * np.exp(-y) + np.exp(-x - y) / 3 + np.exp(-3 * x - y) / 18
    balanced = np.exp(-x) / 3 - np.exp(-x - y) / 6 - np.exp(-3 * x - y) / 18
    assert ((found.lead("commonest") < 0) == (own < balanced)).all()
    assert 0 < (own < balanced).mean() < 1


def test_five_species_maps_agree_with_search():
    found = consistency("(((A,B):0.4,(C,D)),E);", clades=("ABCD", "CD"), tau=2.0, points=4)
    for x, y in itertools.product(found.map.x.values, found.map.y.values):
        truth = found.truth_at(x, y)
        assert sorted(truth.lengths.values()) == sorted([0.4, x, y])
        limit, genes = infinite_data(truth, tau=2.0), expected_gene_trees(truth)
        for criterion in ("ncm", "mdc"):
            assert set(found.winners(criterion, x, y)) == set(limit.winners(criterion))
        commonest = Network.from_tree(genes.topologies[genes.weights.argmax()])
        assert commonest in found.winners("commonest", x, y)


@pytest.mark.parametrize(
    ("tree", "options"),
    [
        (scenario("I"), {}),
        ("((A,B),C);", {}),
        ("((A,B,C),D);", {}),
        ("((A,B),(C,D));", {"clades": ("AB", "AC")}),
        ("((A,B),(C,D));", {"clades": ("AB", "AB")}),
        ("((A,B),(C,D));", {"tau": 0}),
    ],
)
def test_maps_need_a_small_tree_and_two_of_its_clades(tree, options):
    with pytest.raises(InputError):
        consistency(tree, **options)


@pytest.mark.parametrize(
    ("network", "tau"),
    [(scenario("III"), 0.2), ("(((A,B),C),D);", 0.57), ("(((A,B),C),D);", 0.59), ("(A,B,C);", 1)],
)
def test_inversions_equal_comparing_every_pair(network, tau):
    found = ordering(network, tau=tau)
    costs = [mdc_cost(network, newick(tree)) for tree in found.trees]
    logs = [log_likelihood(network, newick(tree), tau=tau) for tree in found.trees]
    pairs = [(a, b) for a, b in np.ndindex(len(costs), len(costs)) if costs[a] < costs[b]]
    gaps = {(a, b): logs[b] - logs[a] for a, b in pairs if logs[b] > logs[a] + 1e-8}
    assert (found.pairs, found.inverted_pairs) == (len(pairs), len(gaps))
    assert list(found.inversions) == [sum(t in pair for pair in gaps) for t in range(len(costs))]
    assert gaps.get(found.worst_pair) == pytest.approx(max(gaps.values(), default=None))


def test_the_order_breaks_where_the_curve_says():
    tau = ordering_curve(scenario("I")).breaks_below
    assert ordering(scenario("I"), tau=0.999 * tau).inverted_pairs > 0
    assert ordering(scenario("I"), tau=1.001 * tau).inverted_pairs == 0
    assert ordering_curve("((A,B),C);").breaks_below == 0
    assert ordering_curve(scenario("IV")).breaks_below == math.inf
