import math

import numpy as np
import pytest

from ncmviz.coalescent.distribution import expected_gene_trees, ncm_expected_gene_trees
from ncmviz.coalescent.histories.listing import histories
from ncmviz.coalescent.scores import fit_prior_mean, log_likelihood
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.examples.networks import scenario
from ncmviz.inference.exhaustive.search import search_many
from ncmviz.inference.landscape import landscape
from ncmviz.inference.search import search

MEANS = (0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8, 16)
SLOW = pytest.mark.slow
# The scenario and its times; the best of MEANS, with its log-likelihood for 1,000 loci; and the
# least of them under which the truth beats every candidate.
PAPER_CASES = [
    ("I", 1, 1, -1971.547, 0.7),
    ("I", 2, 4, -1333.805, 1.4),
    pytest.param("II", 1, 2, -3812.704, 1.4, marks=SLOW),
    pytest.param("II", 2, 5.6, -2490.707, 4, marks=SLOW),
    pytest.param("III", 1, 1.4, -3109.030, 1, marks=SLOW),
    pytest.param("III", 2, 4, -2209.703, 2.8, marks=SLOW),
    pytest.param("IV", 1, 1.4, -4186.570, 0.5, marks=SLOW),
    pytest.param("IV", 2, 5.6, -2670.165, 0.5, marks=SLOW),
]


@pytest.mark.parametrize(("name", "time", "best_mean", "height", "right_from"), PAPER_CASES)
def test_a_fitted_mean_recovers_the_papers_cases(name, time, best_mean, height, right_from):
    truth = scenario(name, times=(time,) * 4)
    genes = expected_gene_trees(truth, loci=1000)
    heights = [log_likelihood(truth, genes, prior_mean=mean) for mean in MEANS]
    assert MEANS[np.argmax(heights)] == best_mean
    assert max(heights) == pytest.approx(height, abs=1e-3)

    def finds_truth(mean):
        found = search(genes, reticulations=len(truth.reticulations), prior_mean=mean, top=2)
        return found.score == pytest.approx(log_likelihood(truth, genes, prior_mean=mean), rel=1e-9)

    assert finds_truth("fit") and finds_truth(right_from)
    assert right_from == MEANS[0] or not finds_truth(MEANS[MEANS.index(right_from) - 1])


@pytest.mark.parametrize(
    ("mean", "tau"), [(0.11, math.inf), (2.7, math.inf), (30, math.inf), (0.6, 2)]
)
def test_the_mean_that_made_the_data_is_fitted(mean, tau):
    genes = ncm_expected_gene_trees(scenario("I"), tau=tau, prior_mean=mean)
    assert fit_prior_mean(scenario("I"), genes, tau=tau) == pytest.approx(mean, rel=1e-3)
    found = search(genes, reticulations=1, tau=tau, prior_mean="fit", top=1)
    assert (found.network, len(found.best)) == (scenario("I"), 1)
    assert found.prior_mean == pytest.approx(mean, rel=1e-3) and "was fitted" in found.verdict()


def test_the_ends_of_the_range():
    assert fit_prior_mean("((A,B),C);", "((A,B),C);") == 64
    assert fit_prior_mean("((A,B),C);", "((A,C),B);") == pytest.approx(1 / 64, rel=1e-3)
    assert fit_prior_mean("(A,B,C);", "((A,C),B);") == 1


def test_every_function_takes_the_same_prior():
    network, prior = scenario("I"), {"tau": 5.0, "prior_mean": 3.0}
    exact = ncm_expected_gene_trees(network, loci=20_000, **prior)
    drawn = simulate(network, loci=20_000, seed=0, mechanism="prior", **prior)
    counts = dict(zip(drawn.topologies, drawn.weights, strict=True))
    for tree, expected in zip(exact.topologies, exact.weights, strict=True):
        assert abs(counts[tree] - expected) < 4 * math.sqrt(expected)
    height = pytest.approx(log_likelihood(network, exact, **prior))
    assert search(exact, reticulations=1, exhaustive=False, restarts=3, **prior).score == height
    assert search_many(exact, [exact.weights], reticulations=1, **prior)[0].score == height
    assert landscape(exact, reticulations=1).at(**prior).log_likelihoods.max() == height
    listed = histories(network, "((A,B),(C,D));", prior_mean=3).at(5.0)
    chance = pytest.approx(math.exp(log_likelihood(network, "((A,B),(C,D));", **prior)))
    assert listed.probability == chance and sum(h.probability for h in listed) == chance
    assert histories(network, "((A,B),(C,D));", prior_mean=3).fraction is None


@pytest.mark.parametrize(
    "options",
    [{"prior_mean": 0}, {"prior_mean": math.inf}, {"prior_mean": "best"}, {"tau": None}],
)
def test_a_bad_prior_is_refused(options):
    with pytest.raises(InputError, match="must be"):
        log_likelihood("((A,B),C);", "((A,B),C);", **options)
    with pytest.raises(InputError, match="must be"):
        search("((A,B),C);", reticulations=0, criterion="mdc", **options)
