"""Can gene trees tell two networks apart, such as a network and its reversal?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import NCM
from ncmviz.coalescent.distribution import (
    Individuals,
    all_scores,
    expected_gene_trees,
    sample_individuals,
)
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, all_gene_trees
from ncmviz.coalescent.fitting.fit import fit
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import common_probabilities, ncm_probabilities
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import check_count, check_seed
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.defaults import with_defaults
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network, check_same_species
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.studies.direction.verdicts import (
    NEGLIGIBLE,
    DisplayedVerdict,
    DistributionVerdict,
    MimicryVerdict,
)
from ncmviz.tabular import Columns, Tabular

SIMULATED_LOCI, MAX_SIMULATED_LOCI = 1000, 100_000
_QUESTIONS = (
    "Same displayed trees?",
    "Same gene-tree distribution under NCM?",
    "Can the second network mimic the first?",
)
_Scored = tuple[GeneTrees, Floats, Floats]
"""Simulated loci, and each topology's probability under two networks."""
_Term = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Comparison(Tabular):
    displayed: DisplayedVerdict
    distributions: DistributionVerdict
    mimicry: MimicryVerdict

    @property
    def verdicts(self) -> tuple[DisplayedVerdict, DistributionVerdict, MimicryVerdict]:
        return self.displayed, self.distributions, self.mimicry

    def __str__(self) -> str:
        answers = enumerate(zip(_QUESTIONS, self.verdicts, strict=True), 1)
        return "\n".join(f"{n}. {question}\n   {answer}" for n, (question, answer) in answers)

    def headline(self) -> str:
        return "; ".join(verdict.headline() for verdict in self.verdicts)

    def columns(self) -> Columns:
        return {
            "question": _QUESTIONS,
            "same": [verdict.same for verdict in self.verdicts],
            "answer": self.verdicts,
        }


def compare(
    truth: NetworkLike,
    other: NetworkLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    individuals: Individuals = None,
    loci: int = SIMULATED_LOCI,
    seed: int = 0,
    progress: Progress = silent,
) -> Comparison:
    """All three verdicts on any two networks with the same species.

    Args:
        truth: The network whose lengths and γ are taken as true.
        other: Another network on the same species.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        individuals: A number for all species, or for some by name.
        loci: Past seven individuals, each estimate comes from two simulated samples of this size.
        seed: For the random numbers.

    Returns:
        A `Comparison`: the `displayed`, `distributions` and `mimicry` verdicts.

    >>> pair = "((A,(B)#H1),(#H1,C));", "((A,(B,#H1)),(C)#H1);"
    >>> compare(*pair).mimicry.least_kl
    0.0
    >>> round(compare(*pair, individuals={"B": 2}).mimicry.least_kl, 4)
    0.0425
    """
    pair = read_pair(truth, other)
    distributions = compare_distributions(
        *pair, tau=tau, prior_mean=prior_mean, individuals=individuals, loci=loci, seed=seed,
        progress=part(progress, 0, 0.1),
    )  # fmt: skip
    imitation = mimicry(
        *pair, individuals=individuals, loci=loci, seed=seed, progress=part(progress, 0.1, 1)
    )
    return Comparison(compare_displayed(*pair), distributions, imitation)


def compare_displayed(first: NetworkLike, second: NetworkLike) -> DisplayedVerdict:
    """Do two networks display the same trees?

    Args:
        first: One network.
        second: Another network on the same species.

    Returns:
        A `DisplayedVerdict`: the trees that are `shared`, `only_first` or `only_second`.

    >>> print(compare_displayed("((A,(B)#H1),(#H1,C));", "((A,B),C);"))
    No. They share 1 tree; the first displays 1 more, and the second 0.
    """
    ones, others = (dict.fromkeys(displayed_trees(n)) for n in read_pair(first, second))
    return DisplayedVerdict(
        shared=tuple(tree for tree in ones if tree in others),
        only_first=tuple(tree for tree in ones if tree not in others),
        only_second=tuple(tree for tree in others if tree not in ones),
    )


def compare_distributions(
    first: NetworkLike,
    second: NetworkLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    individuals: Individuals = None,
    loci: int = SIMULATED_LOCI,
    seed: int = 0,
    progress: Progress = silent,
) -> DistributionVerdict:
    """Do two networks give every gene tree the same probability under NCM?

    Args:
        first: One network.
        second: Another network on the same species.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        individuals: A number for all species, or for some by name.
        loci: Past seven individuals, each estimate comes from two simulated samples of this size.
        seed: For the random numbers.

    Returns:
        A `DistributionVerdict`, with the `total_variation` and each tree's probabilities.

    >>> print(compare_distributions("((A,B),C);", "(A,(B,C));"))
    No. The total variation is 0.5.
    """
    pair = read_pair(first, second)
    species_of = sample_individuals(pair[0], individuals)
    _check_sample(loci, seed)
    if len(species_of) <= MAX_COMPLETE:
        table = NCM.factors(len(species_of), Prior(tau, prior_mean))
        p, q = (all_scores(network, species_of, table) for network in pair)
        return _listed(all_gene_trees(tuple(species_of)), p, q)
    scored = []
    for side, network in enumerate(pair):
        stage = nth_part(progress, side, 2)
        genes = simulate(
            network, loci=loci, seed=(seed, side), individuals=individuals,
            mechanism="prior", tau=tau, prior_mean=prior_mean, progress=part(stage, 0, 0),
        )  # fmt: skip
        p, q = ncm_probabilities(pair, genes, tau=tau, prior_mean=prior_mean, progress=stage)
        scored.append((genes, p, q))
    # Over loci drawn from both networks alike, this ratio's mean is the total variation.
    return _sampled(scored, lambda p, q: np.abs(p - q) / (p + q))


def mimicry(
    truth: NetworkLike,
    other: NetworkLike,
    *,
    individuals: Individuals = None,
    loci: int = SIMULATED_LOCI,
    seed: int = 0,
    progress: Progress = silent,
) -> MimicryVerdict:
    """How close can `other` come to the truth's gene trees once its lengths and γ are fitted?

    Args:
        truth: The network whose lengths and γ are taken as true.
        other: Another network on the same species.
        individuals: A number for all species, or for some by name.
        loci: Past seven individuals, each estimate comes from two simulated samples of this size.
        seed: For the random numbers.

    Returns:
        A `MimicryVerdict`, with the closest `fit`, the `least_kl` and the `loci_needed`.

    >>> mimicry("((A,B):0,C);", "(A,(B,C));").same
    True
    """
    given, other = read_pair(truth, other)
    sampled = sample_individuals(given, individuals).values()
    truth = with_defaults(given, sampled)
    _check_sample(loci, seed)
    if len(sampled) <= MAX_COMPLETE:
        genes = expected_gene_trees(truth, individuals=individuals)
        best = fit(other, genes, progress=progress)
        divergence, error = float(genes.weights @ np.log(genes.weights)) - best.log_likelihood, None
        fitted = common_probabilities(best.network, genes, progress=part(progress, 1, 1))
        trees = _listed(genes.topologies, genes.weights, fitted)
    else:
        idle, late = part(progress, 0, 0), part(progress, 0.9, 0.9)
        samples = [
            simulate(truth, loci=loci, seed=(seed, side), individuals=individuals, progress=idle)
            for side in (0, 1)
        ]
        best = fit(other, samples[0], progress=part(progress, 0, 0.9))
        scored = [
            (
                genes,
                common_probabilities(truth, genes, progress=late),
                common_probabilities(best.network, genes, progress=late),
            )
            for genes in samples
        ]
        # The estimate is too low on the fitted loci, and equally too high on fresh ones.
        divergence, error = _mean_and_error(scored, lambda p, q: np.log(p / q))
        # Over loci drawn from the truth alone, this term's mean is the total variation.
        trees = _sampled(scored, lambda p, q: np.maximum(1 - q / p, 0))
    assumed = (truth.lengths, truth.gammas) != (given.lengths, given.gammas)
    return MimicryVerdict(truth, assumed, best, _cleaned(divergence), error, trees)


def read_pair(first: NetworkLike, second: NetworkLike) -> tuple[Network, Network]:
    first, second = read_network(first), read_network(second)
    check_same_species(first, second, purpose="A comparison")
    return first, second


def _check_sample(loci: int, seed: int) -> None:
    check_seed(seed)
    check_count(loci, "The number of loci to simulate", least=100, most=MAX_SIMULATED_LOCI)


def _listed(trees: Sequence[Tree], p: Floats, q: Floats) -> DistributionVerdict:
    order = np.argsort(-np.abs(p - q).round(15), kind="stable")
    variation = _cleaned(float(np.maximum(p - q, 0).sum()))
    return DistributionVerdict(tuple(trees[i] for i in order), p[order], q[order], variation, None)


def _sampled(scored: Sequence[_Scored], term: _Term) -> DistributionVerdict:
    """The trees of two samples, with the mean of `term` as their total variation."""
    seen = {
        tree: chances
        for genes, p, q in scored
        for tree, *chances in zip(genes.topologies, p, q, strict=True)
    }
    variation, error = _mean_and_error(scored, term)
    listed = _listed(tuple(seen), *np.transpose(list(seen.values())))
    return replace(listed, total_variation=_cleaned(variation), error=error)


def _mean_and_error(scored: Sequence[_Scored], term: _Term) -> tuple[float, float]:
    """Of a term for each locus, from two independent samples of one size."""
    samples = [np.repeat(term(p, q), genes.weights.astype(int)) for genes, p, q in scored]
    error = math.sqrt(sum(sample.var(ddof=1) / len(sample) for sample in samples)) / 2
    return float(np.mean(samples)), _cleaned(error)


def _cleaned(value: float) -> float:
    return value if value > NEGLIGIBLE else 0.0
