"""Pattern probabilities and fits, against naive definitions, SciPy and IQ-TREE."""

import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.optimize import minimize

from benchmarks.iqtree import IQTREE, iqtree_log_likelihood, write_alignment
from ncmviz.heterotachy.accuracy import simulate_counts
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.heterotachy.fitting.fits import climb, fit_trees
from ncmviz.heterotachy.fitting.likelihood import likelihood_surface, value_gradient_hessian
from ncmviz.heterotachy.methods import tree_scores
from tests.support.naive_sites import at_examples, discrete_gamma_rates, site_probabilities

needs_iqtree = pytest.mark.skipif(IQTREE is None, reason="iqtree2 is not installed")
LENGTHS = np.array([0.7, 0.02, 0.3, 1.1, 0.15])
EVERY_FIT = pytest.mark.parametrize(
    ("model", "mixture"), [("jc", False), ("jc", True), ("k2p+g", False), ("k2p+g", True)]
)


def simulated(design, inner, replicates=1, sites=10_000):
    return simulate_counts(design, inner, sites=sites, replicates=replicates, seed=5).sum(axis=1)


@pytest.mark.parametrize(("model", "classes"), [("jc", 15), ("k2p+g", 36)])
@pytest.mark.slow
def test_class_probabilities_are_those_of_the_rate_matrix(model, classes):
    design = HeterotachyDesign(model=model)
    naive = site_probabilities(LENGTHS)
    if design.gamma:  # twice as many transitions as transversions is κ = 4
        naive, _ = quad_vec(lambda x: np.exp(-x) * site_probabilities(x * LENGTHS, kappa=4), 0, 40)
    sizes = design.classes.sizes
    per_site = design.probabilities(LENGTHS) / sizes
    assert len(per_site) == classes
    assert per_site == pytest.approx(at_examples(naive, design.classes.examples), rel=1e-7)
    assert np.sort(per_site.repeat(sizes.astype(int))) == pytest.approx(np.sort(naive.ravel()))


@EVERY_FIT
def test_derivatives_match_differences(model, mixture):
    design = HeterotachyDesign(model=model)
    surface = likelihood_surface(sets=1 + mixture, gamma=design.gamma)
    frequencies, size = simulated(design, 0.1)[0] / 10_000, len(surface.lower)

    def at(point):
        gradient, curvature = np.zeros(size), np.zeros((size, size))
        return (
            value_gradient_hessian(surface, frequencies, point, gradient, curvature),
            gradient,
            curvature,
        )

    point = np.random.default_rng(1).uniform(0.2, 0.9, size)
    _, gradient, curvature = at(point)
    for index, nudge in enumerate(np.eye(size) * 1e-5):
        above, below = at(point + nudge), at(point - nudge)
        assert gradient[index] == pytest.approx((above[0] - below[0]) / 2e-5, abs=1e-7)
        bend = (below[1] - above[1])[index:] / 2e-5
        assert curvature[index:, index] == pytest.approx(bend, abs=1e-6)


@EVERY_FIT
@pytest.mark.slow
def test_fitted_parameters_give_the_reported_likelihood(model, mixture):
    design = HeterotachyDesign("AC+AD", model=model, proportions=[2, 1])
    counts = simulated(design, 0.1)
    fits = fit_trees(counts, gamma=design.gamma, mixture=mixture)
    for tree in range(3):
        rates = discrete_gamma_rates(fits.shape[0, tree]) if design.gamma else [1.0]
        kappa, rho = 2 * fits.ts_tv_ratio[0, tree], fits.rho[0, tree]
        naive = sum(
            weight / len(rates) * site_probabilities(rate * lengths, tree=tree, kappa=kappa)
            for weight, lengths in zip((rho, 1 - rho), fits.lengths[0, tree], strict=False)
            for rate in rates
        )
        expected = counts[0] @ np.log(at_examples(naive, design.classes.examples))
        assert fits.log_likelihood[0, tree] == pytest.approx(expected, abs=1e-3)


def test_mixture_fits_two_partitions_exactly_on_the_true_tree_alone():
    design = HeterotachyDesign("AC+BD", proportions=[0.7, 0.3])
    expected = design.frequencies(0.1).sum(axis=0)
    fits = fit_trees(expected[None], gamma=False, mixture=True)
    shortfall = expected @ np.log(expected / design.classes.sizes) - fits.log_likelihood[0]
    assert abs(shortfall[0]) < 1e-12 and (shortfall[1:] > 1e-4).all()
    # ρ and the two inner lengths trade off exactly, so only the terminal lengths are recovered.
    terminal = np.array(sorted(fits.lengths[0, 0, :, :4].tolist(), reverse=True))
    assert terminal == pytest.approx(design.lengths(0.1)[:, :4], abs=1e-4)


@pytest.mark.parametrize("partitions", ["AC+BD", "AC+AD", "AB+CD", "all"])
@EVERY_FIT
@pytest.mark.slow
def test_random_starts_find_nothing_better(partitions, model, mixture):
    design = HeterotachyDesign(partitions, model=model)
    counts = simulated(design, 0.05, replicates=2)
    surface = likelihood_surface(sets=1 + mixture, gamma=design.gamma)
    frequencies = np.ascontiguousarray(np.concatenate(counts[:, design.classes.views])) / 10_000
    starts = np.random.default_rng(2).uniform(0.02, 0.99, (6, 60, len(surface.lower)))
    best = climb(surface, frequencies, starts).max(axis=1) * 10_000
    best -= (counts @ np.log(design.classes.sizes)).repeat(3)
    ours = fit_trees(counts, gamma=design.gamma, mixture=mixture).log_likelihood.ravel()
    assert ((best - 0.01 < ours) & (ours < best + 1)).all()


@pytest.mark.parametrize(("inner", "star"), [(0.003, True), (0.008, True), (0.009, False)])
@pytest.mark.slow
def test_with_all_six_partitions_a_short_inner_edge_is_fitted_as_a_star(inner, star):
    design = HeterotachyDesign("all")
    truth = np.mean([site_probabilities(lengths) for lengths in design.lengths(inner)], axis=0)
    fits = fit_trees(design.frequencies(inner).sum(axis=0)[None], gamma=False)
    for tree in range(3):
        scipy = minimize(
            lambda lengths, tree=tree: (
                -np.sum(truth * np.log(site_probabilities(lengths, tree=tree)))
            ),
            [0.3] * 4 + [0.05],
            bounds=[(0.01, 2)] * 4 + [(0, 2)],
            tol=1e-15,
        )
        assert (scipy.x[4] == 0) == (star or tree > 0)
        assert fits.lengths[0, tree, 0] == pytest.approx(scipy.x, abs=1e-5)


def test_known_lengths_score_each_partition_on_each_tree():
    design = HeterotachyDesign("AC+AB")
    counts = simulate_counts(design, 0.1, sites=500, replicates=1, seed=1)
    for tree, name in enumerate(("ABCD", "ACBD", "ADBC")):
        expected = 0
        for pair, seen in zip(design.partitions, counts[0], strict=True):
            lengths = [0.75 if taxon in pair else 0.05 for taxon in name] + [0.1]
            naive = site_probabilities(lengths, tree=tree)
            expected += seen @ np.log(at_examples(naive, design.classes.examples))
        assert tree_scores("known", counts, design, 0.1)[0, tree] == pytest.approx(expected)


@needs_iqtree
@pytest.mark.parametrize(("partitions", "inner"), [("AC+BD", 0.25), ("AC+AD", 0.03), ("all", 0.1)])
@pytest.mark.parametrize(("model", "name"), [("jc", "JC"), ("k2p+g", "K2P+G4")])
def test_log_likelihoods_agree_with_iqtree(partitions, inner, model, name, tmp_path):
    design = HeterotachyDesign(partitions, model=model)
    counts = simulated(design, inner)
    alignment = write_alignment(tmp_path, design.classes.examples, counts[0])
    theirs = [iqtree_log_likelihood(alignment, name, tree) for tree in range(3)]
    ours = fit_trees(counts, gamma=design.gamma).log_likelihood[0]
    assert ours == pytest.approx(theirs, abs=0.01)


@needs_iqtree
@pytest.mark.parametrize(("partitions", "inner"), [("AC+BD", 0.1), ("AC+AD", 0.03)])
def test_mixture_is_no_worse_than_iqtree(partitions, inner, tmp_path):
    design = HeterotachyDesign(partitions)
    counts = simulated(design, inner)
    alignment = write_alignment(tmp_path, design.classes.examples, counts[0])
    theirs = np.array([iqtree_log_likelihood(alignment, "JC+H2", tree) for tree in range(3)])
    ours = fit_trees(counts, gamma=False, mixture=True).log_likelihood[0]
    assert (ours >= theirs - 1e-3).all()
    assert ours[0] == pytest.approx(theirs[0], abs=1)
