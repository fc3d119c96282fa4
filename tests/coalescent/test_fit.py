import math
import random

import numpy as np
import pytest

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.edge_laws import edge_laws
from ncmviz.coalescent.fitting import circuit
from ncmviz.coalescent.fitting import likelihood as likelihoods
from ncmviz.coalescent.fitting.fit import fit
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.coalescent.fitting.polynomials import factor_polynomials
from ncmviz.coalescent.scores import common_log_likelihood, common_probabilities
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError
from ncmviz.examples.data_sets import yeasts
from ncmviz.examples.networks import scenario
from ncmviz.figures.drawings.fit import draw_fit
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import edge_to
from ncmviz.progress import Cancelled
from tests.support.generated import random_network, random_tree

THREE = "((A:1,(B:0.7)#H1:0.2::0.3):0.8,(#H1:0.4,C:1):1.5);"


@pytest.mark.parametrize(
    ("name", "expected"), [("1", -55.272600510310674), ("3", -5.7001239725354305)]
)
def test_phylonet_common_mechanism_values(public_data, name, expected):
    path = public_data / "phylonet" / f"CalGTProbInNetwork_{name}.nex"
    network, genes = read_network(path), read_gene_trees(path)
    assert common_log_likelihood(network, genes) == pytest.approx(expected, rel=1e-12)
    likelihood = NetworkLikelihood(network, genes)
    assert likelihood.derivatives(likelihood.point_of(network))[0] == pytest.approx(
        expected, rel=1e-12
    )
    assert fit(network, genes).log_likelihood > expected


def ragged_genes(rng):
    """Polytomies, missing individuals and complete trees, so that both kinds of sweep occur."""
    names = ["A", "B1", "B2", "C", "D"]
    trees = [
        random_tree(rng, rng.sample(names, rng.randint(2, 5)), polytomies=0.3) for _ in "x" * 9
    ]
    trees += [random_tree(rng, names) for _ in range(9)]
    weights = {tree: rng.uniform(0.5, 3) for tree in trees}
    return GeneTrees.from_frequencies(weights, species_of={"B1": "B", "B2": "B"})


@pytest.mark.parametrize("seed", range(8))
def test_the_circuit_is_the_likelihood_and_has_its_derivatives(seed, monkeypatch):
    monkeypatch.setattr(circuit, "_FIRST_ROOM", 8)
    rng = random.Random(seed)
    network = random_network(rng, "ABCDE", seed % 4, polytomies=0.2)
    genes = ragged_genes(rng)
    likelihood = NetworkLikelihood(network, genes)
    point = likelihood.point_of(network)
    expected = common_probabilities(network, genes)
    assert likelihood.probabilities(point) == pytest.approx(expected, rel=1e-12)
    height, gradient, hessian = likelihood.derivatives(point)
    assert height == pytest.approx(common_log_likelihood(network, genes))
    for at, step in enumerate(1e-6 * np.eye(likelihood.size)):
        above, below = likelihood.derivatives(point + step), likelihood.derivatives(point - step)
        assert gradient[at] == pytest.approx((above[0] - below[0]) / 2e-6, abs=1e-6 * genes.loci)
        assert hessian[at] == pytest.approx((above[1] - below[1]) / 2e-6, rel=1e-5, abs=1e-5)
    best = fit(network, genes)
    assert best.log_likelihood == pytest.approx(common_log_likelihood(best.network, genes))
    assert best.log_likelihood >= height


@pytest.mark.parametrize("scale", [0.0, 0.01, 1.0, 8.0])
def test_merging_states_keeps_even_tiny_probabilities(scale):
    truth = read_network(THREE)
    genes = simulate(truth, loci=30, individuals={"A": 7, "B": 4, "C": 6}, seed=1)
    lengths = {edge: scale * length for edge, length in truth.lengths.items()}
    network = truth.with_parameters(lengths=lengths, gammas=truth.gammas)
    likelihood = NetworkLikelihood(network, genes)
    found = likelihood.probabilities(likelihood.point_of(network))
    assert found == pytest.approx(common_probabilities(network, genes), rel=1e-10, abs=0)


@pytest.mark.parametrize("length", [1e-4, 0.3, 1.5])
def test_the_polynomials_are_the_edge_laws(length):
    degrees, offsets, coefficients = factor_polynomials(30)
    law = edge_laws(30, np.array([length]))[0]
    for u, v in [(2, 1), (7, 3), (30, 1), (30, 12), (30, 30)]:
        m = np.arange(degrees[0, u, v] + 1)
        terms = coefficients[0, offsets[0, u, v] + m] * (-math.expm1(-length)) ** m[::-1]
        assert terms @ np.exp(-length * m) == pytest.approx(law[u, v], rel=1e-10, abs=0)


def test_a_refit_to_new_weights_is_the_fit_of_those_weights():
    truth = scenario("I", times=(0.6, 0.9, 1.3, 0.4))
    genes = simulate(truth, loci=300, seed=0)
    likelihood = NetworkLikelihood(truth, genes)
    weights = np.random.default_rng(0).poisson(genes.weights) * (genes.weights > 3.0) * 1.0
    again = likelihood.climb(likelihood.climb().point, weights=weights)
    resampled = GeneTrees.from_frequencies(dict(zip(genes.topologies, weights, strict=True)))
    assert len(resampled.topologies) < len(genes.topologies)
    assert again.log_likelihood == pytest.approx(fit(truth, resampled).log_likelihood, rel=1e-10)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.slow
def test_infinite_data_give_back_just_what_the_jacobian_identifies(seed):
    rng = random.Random(seed)
    truth = random_network(rng, "ABCDEF"[: 4 + seed % 3], 1 + seed % 2)
    genes = expected_gene_trees(truth)
    best = fit(truth, genes)
    assert best.log_likelihood == pytest.approx(genes.weights @ np.log(genes.weights), abs=1e-9)
    known = best.identified
    assert known.lengths == pytest.approx({e: truth.lengths[e] for e in known.lengths}, abs=1e-3)
    assert known.gammas == pytest.approx({e: truth.gammas[e] for e in known.gammas}, abs=1e-3)

    def slope(edge, is_gamma):
        def moved(step):
            lengths, gammas = dict(truth.lengths), dict(truth.gammas)
            if is_gamma:
                for parent in truth.parents[edge[1]]:
                    gammas[parent, edge[1]] += step if parent == edge[0] else -step
            else:
                lengths[edge] += step
            return expected_gene_trees(truth.with_parameters(lengths=lengths, gammas=gammas))

        return (moved(1e-5).weights - moved(-1e-5).weights) / 2e-5 / np.sqrt(genes.weights)

    names = [(edge, False) for edge in truth.edges]
    names += [((truth.parents[node][0], node), True) for node in truth.reticulations]
    _, sizes, directions = np.linalg.svd(np.transpose([slope(*name) for name in names]))
    sizes = np.pad(sizes, (0, len(names) - len(sizes)))
    free, weak = (np.linalg.norm(directions[sizes < cut], axis=0) for cut in (1e-8, 1e-2))
    for (edge, is_gamma), freedom, weakness in zip(names, free, weak, strict=True):
        marked = edge in (best.unidentified_gammas if is_gamma else best.unidentified_lengths)
        assert marked or freedom < 0.05
        assert not marked or weakness > 1e-3


@pytest.mark.parametrize("name", ["I", "IV"])
def test_the_papers_scenarios_are_recovered(name):
    truth = scenario(name, times=(0.6, 0.9, 1.3, 0.4))
    known = fit(truth, expected_gene_trees(truth, loci=500)).identified
    inner = {e: t for e, t in truth.lengths.items() if len(truth.clusters[e[1]]) > 1}
    assert known.lengths == pytest.approx(inner, abs=1e-4)
    assert known.gammas == pytest.approx(truth.gammas, abs=1e-4)


def test_a_second_individual_identifies_gamma():
    truth = read_network(THREE)
    one = fit(truth, expected_gene_trees(truth))
    assert not one.identified.gammas and not one.identified.lengths
    assert "γ ?" in draw_fit(one)
    two = fit(truth, expected_gene_trees(truth, individuals={"B": 2}))
    assert two.identified.gammas == pytest.approx(truth.gammas, abs=1e-4)
    assert edge_to(truth, "A") in two.unidentified_lengths
    assert "γ 0.3" in draw_fit(two)


def test_the_bounds_of_a_length():
    agreeing = fit("((A,B),C);", "((A,B),C);")
    assert len(agreeing.endless) == 1 and not agreeing.identified.lengths
    assert agreeing.log_likelihood == pytest.approx(0, abs=1e-6)
    against = fit("((A,B),C);", "((A,C),B);")
    assert list(against.identified.lengths.values()) == [0] and not against.endless
    assert against.log_likelihood == pytest.approx(-math.log(3))


def test_nothing_to_fit():
    star = fit("(A,B,C);", "((A,B),C);")
    assert star.log_likelihood == pytest.approx(-math.log(3))
    assert star.unidentified_lengths == set(star.network.edges)


@pytest.mark.parametrize("seed", range(6))
def test_certain_data_fit_every_network_exactly_alike(seed):
    network = random_network(random.Random(seed), "ABCDEF", seed % 3)
    assert fit(network, "[&R] (A,B,C,D,E,F);").log_likelihood == 0


def test_a_climb_comes_back_from_an_endless_edge_in_a_few_steps(monkeypatch):
    monkeypatch.setattr(likelihoods, "_TERMS_PER_SLICE", 0)
    genes = read_gene_trees(98 * "((A,B),C);" + "((A,C),B); ((B,C),A);")
    likelihood, steps = NetworkLikelihood(read_network("((A,B),C);"), genes), []
    peak = likelihood.climb(np.zeros(1), progress=steps.append)
    assert peak.point == pytest.approx([0.03], rel=1e-5) and 5 < len(steps) < 20


def test_given_numbers_are_ignored():
    genes = expected_gene_trees(scenario("I"))
    fits = [fit(scenario("I", times=times), genes) for times in ((1, 1, 1, 1), (9, 0, 5, 1))]
    assert str(fits[0].network) == str(fits[1].network)


def test_a_reticulation_never_fits_worse_than_its_tree():
    genes = yeasts()
    tree = fit("(((((((Scer,Spar),Smik),Skud),Sbay),Scas),Sklu),Calb);", genes)
    network = fit("(((((((Scer,Spar),Smik),(Skud)#H1),(Sbay,#H1)),Scas),Sklu),Calb);", genes)
    assert network.log_likelihood > tree.log_likelihood


def test_too_much_work_is_refused_and_a_fit_can_be_cancelled(monkeypatch):
    genes = ragged_genes(random.Random(0))

    def stop_halfway(fraction):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit("((A,B),(C,D));", genes, progress=stop_halfway)
    monkeypatch.setattr(circuit, "MAX_FIT_TERMS", 20)
    monkeypatch.setattr(circuit, "_FIRST_ROOM", 2)
    with pytest.raises(InputError, match="Keep fewer"):
        fit("((A,B),(C,D));", genes)
