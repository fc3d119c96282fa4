import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from ncmviz.coalescent.distribution import (
    expected_gene_trees,
    ncm_expected_gene_trees,
    sample_individuals,
)
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.genealogy import simulate_genealogies
from ncmviz.coalescent.simulation.locus_model import LocusModel, Tally
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.move_rules import ABOVE_ROOT, stem
from ncmviz.phylo.trees import join

HYBRID = parse_network("((A:1,(B:0.4)#H1:0.3::0.2):0.5,(#H1:0.9,C:1):0.8);")
SAMPLE = {"B": 2}
PRIOR = Prior(1.5, 2.0)


def loci(mechanism, count=4000):
    species_of = sample_individuals(HYBRID, SAMPLE)
    return simulate_genealogies(
        HYBRID, species_of, mechanism=mechanism, prior=PRIOR, loci=count, seed=1
    )


def replayed(locus):
    """The tree that the recorded routes and coalescences make, if they are possible."""
    network = locus.network
    at = {name: network.names.index(species) for name, species in locus.species_of.items()}
    trees = {name: name for name in at}
    for (parent, child), names in locus.entering.items():
        assert [at[name] for name in names] == [child] * len(names)
        at |= dict.fromkeys(names, parent)
        times = [event.time for event in locus.coalescences[parent, child]]
        assert times == sorted(times)
        for time, kept, joined in locus.coalescences[parent, child]:
            assert 0 < time < (math.inf if parent == ABOVE_ROOT else network.lengths[parent, child])
            assert {kept, joined} <= set(names)
            trees[kept] = join([trees[kept], trees.pop(joined)])
    [tree] = trees.values()
    return tree


@pytest.mark.parametrize("mechanism", ["common", "prior"])
@pytest.mark.slow
def test_the_recorded_events_make_trees_with_the_exact_probabilities(mechanism):
    drawn = loci(mechanism)
    trees = [replayed(locus) for locus in drawn]
    assert trees == [locus.tree for locus in drawn]
    options = {"loci": len(drawn), "individuals": SAMPLE}
    if mechanism == "common":
        exact = expected_gene_trees(HYBRID, **options)
    else:
        exact = ncm_expected_gene_trees(HYBRID, tau=PRIOR.tau, prior_mean=PRIOR.mean, **options)
    counts = Counter(trees)
    observed = [counts[tree] for tree in exact.topologies]
    assert stats.chisquare(observed, exact.weights).pvalue > 0.01


def test_two_lineages_wait_one_coalescent_unit_on_average():
    root = stem(HYBRID)
    waits = [x.coalescences[root][0].time for x in loci("common") if len(x.entering[root]) == 2]
    assert stats.kstest(waits, "expon").pvalue > 0.01


@pytest.mark.slow
def test_each_locus_reports_the_lengths_and_gamma_that_it_drew_and_used():
    drawn = loci("prior")
    law = stats.truncexpon(PRIOR.tau / PRIOR.mean, scale=PRIOR.mean)
    assert (
        stats.kstest([t for x in drawn for t in x.network.lengths.values()], law.cdf).pvalue > 0.01
    )
    for arrow in HYBRID.gammas:
        gammas = np.array([x.network.gammas[arrow] for x in drawn])
        taken = np.array(["B_1" in x.entering.get(arrow, ()) for x in drawn])
        fit = stats.linregress(gammas, taken)
        assert fit.slope == pytest.approx(1, abs=3 * fit.stderr)


@pytest.mark.parametrize("mechanism", ["common", "prior"])
def test_with_too_many_trees_to_list_the_commonest_still_get_exact_probabilities(mechanism):
    network = parse_network("((((A,B):3,(C)#H1:0::0.3):3,(D,#H1:0):3):3,((E,F):3,(G,H):3):3);")
    model = LocusModel(network, {}, mechanism, Prior(mean=5))
    tally = Tally(model.likely_trees(5), {}).adding(model.counts(20_000, seed=1))
    assert len(tally.exact) == 5 and tally.loci == 20_000
    assert sum(tally.exact.values()) > 0.5
    for tree, exact in tally.exact.items():
        assert tally.share(tree) == pytest.approx(exact, abs=4 * math.sqrt(exact / tally.loci))
