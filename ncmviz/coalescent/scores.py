"""The scores of networks against gene trees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ncmviz.arrays import Floats, Nodes
from ncmviz.coalescent.criteria import (
    MDC,
    NCM,
    PROBABILITY,
    Criterion,
    CriterionName,
    check_criterion,
    criterion_named,
)
from ncmviz.coalescent.engine.batches import score_patterns
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.coalescent.factors import SPLIT_STAGE, STAGES, parameter_factors, parameters
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior, PriorMean
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.ties import is_best

_MEAN_POWERS = np.arange(-6.0, 7.0)
"""A fitted prior mean lies between the first and the last of these powers of 2."""
_MEAN_STEPS = (1.0, 1 / 4, 1 / 32)


def log_likelihood(
    network: NetworkLike, genes: GenesLike, *, tau: float = math.inf, prior_mean: PriorMean = 1.0
) -> float:
    """The NCM log-likelihood, with every edge's length drawn from an exponential prior.

    Args:
        network: Its lengths and γ are ignored.
        genes: The gene trees.
        tau: The longest edge that the prior allows, in coalescent units.
        prior_mean: The prior's mean before that cut-off, or "fit" for the likeliest.

    Returns:
        The sum over the loci of log P(gene tree), in natural logarithms.

    >>> round(math.exp(log_likelihood("((A,B),C);", "((A,B),C);")), 6)
    0.666667
    >>> round(math.exp(log_likelihood("((A,B),C);", "((A,B),C);", prior_mean=3)), 6)
    0.833333
    """
    networks, genes = [read_network(network)], read_gene_trees(genes)
    return float(log_likelihoods(networks, genes, tau=tau, prior_mean=prior_mean)[0])


def mdc_cost(network: NetworkLike, genes: GenesLike) -> float:
    """The least number of extra lineages, summed over the loci.

    Args:
        network: Its lengths and γ are ignored.
        genes: The gene trees.

    Returns:
        The cost. Lower is better.

    >>> mdc_cost("((A,B),C);", "((A,C),B);")
    1.0
    """
    return float(mdc_costs([read_network(network)], read_gene_trees(genes))[0])


def common_log_likelihood(network: NetworkLike, genes: GenesLike) -> float:
    """The log-likelihood when all loci share the network's own lengths and γ.

    Args:
        network: It needs a length on every edge that two lineages can share. A missing γ is 0.5.
        genes: The gene trees.

    Returns:
        The sum over the loci of log P(gene tree), in natural logarithms.

    >>> round(math.exp(common_log_likelihood("((A,B):0,C);", "((A,B),C);")), 6)
    0.333333
    """
    genes = read_gene_trees(genes)
    with np.errstate(divide="ignore"):
        return float(np.log(common_probabilities(read_network(network), genes)) @ genes.weights)


def fit_prior_mean(
    network: NetworkLike, genes: GenesLike, *, tau: float = math.inf, progress: Progress = silent
) -> float:
    """The prior mean that gives a network its greatest NCM likelihood.

    Args:
        network: Its lengths and γ are ignored.
        genes: The gene trees.
        tau: The longest edge that the prior allows.
        progress: Called with the fraction done.

    Returns:
        A mean from 1/64 to 64, to four digits. It is 1 where no other does better.

    >>> fit_prior_mean("((A,B),C);", 10 * "((A,B),C);" + "((A,C),B); ((B,C),A);")
    3.0
    """
    networks, genes = [read_network(network)], read_gene_trees(genes)

    def height(power: float, step: int) -> float:
        stage = nth_part(progress, step, len(_MEAN_POWERS) + 3 * len(_MEAN_STEPS))
        return log_likelihoods(networks, genes, tau=tau, prior_mean=2**power, progress=stage)[0]

    heights = np.array([height(power, step) for step, power in enumerate(_MEAN_POWERS)])
    if is_best(-heights).all():
        return 1.0
    power = _MEAN_POWERS[heights.argmax()]
    # The peak is smooth, so ever narrower parabolas close in on it.
    for number, step in enumerate(_MEAN_STEPS):
        first = len(_MEAN_POWERS) + 3 * number
        low, middle, high = (height(power + (i - 1) * step, first + i) for i in range(3))
        if (bend := 2 * middle - low - high) > 0:
            shift = np.clip((high - low) / (2 * bend), -1, 1)
            power = np.clip(power + step * shift, _MEAN_POWERS[0], _MEAN_POWERS[-1])
    return float(f"{2**power:.4g}")


@dataclass(frozen=True, eq=False)
class BothScores:
    """Some networks' scores under NCM and MDC, as [network, topology]."""

    log_probabilities: Floats
    costs: Floats
    weights: Floats
    """The weight of each topology."""

    def by_topology(self, criterion: CriterionName) -> Floats:
        check_criterion(criterion)
        return self.log_probabilities if criterion == "ncm" else self.costs

    def totals(self, criterion: CriterionName) -> Floats:
        """The log-likelihood or the cost of each network."""
        return (self.by_topology(criterion) * self.weights).sum(axis=-1)


def score_both(
    networks: Sequence[Network],
    genes: GeneTrees,
    prior: Prior = DEFAULT_PRIOR,
    *,
    progress: Progress = silent,
) -> BothScores:
    """`scores_by_topology` under NCM and under MDC."""
    costs = scores_by_topology(networks, genes, MDC, progress=part(progress, 0, 0.2))
    logs = scores_by_topology(networks, genes, NCM, prior, progress=part(progress, 0.2, 1))
    return BothScores(logs, costs, genes.weights)


def scores_by_topology(
    networks: Sequence[Network],
    genes: GeneTrees,
    criterion: Criterion | CriterionName,
    prior: Prior = DEFAULT_PRIOR,
    *,
    progress: Progress = silent,
) -> Floats:
    """log P[network, topology] under NCM, or the MDC cost. One call for many is quickest."""
    criterion = criterion_named(criterion)
    table = criterion.factors(pack_genes(genes).most_leaves, prior)
    values = _score_networks(networks, genes, table, criterion.algebra, progress)
    return criterion.tree_scores(values)


def total_scores(
    networks: Sequence[Network],
    genes: GeneTrees,
    criterion: Criterion | CriterionName,
    prior: Prior = DEFAULT_PRIOR,
    *,
    progress: Progress = silent,
) -> Floats:
    """The NCM log-likelihood or the MDC cost of each network."""
    scores = scores_by_topology(networks, genes, criterion, prior, progress=progress)
    return (scores * genes.weights).sum(axis=-1)


def log_likelihoods(
    networks: Sequence[Network],
    genes: GeneTrees,
    *,
    tau: float = math.inf,
    prior_mean: PriorMean = 1.0,
    progress: Progress = silent,
) -> Floats:
    """The NCM log-likelihood of each network. With "fit", each has its own best prior mean."""
    if prior_mean != "fit":
        return total_scores(networks, genes, NCM, Prior(tau, prior_mean), progress=progress)
    totals = np.empty(len(networks))
    for done, network in enumerate(networks):
        stage = nth_part(progress, done, len(networks))
        prior = Prior(tau, fit_prior_mean(network, genes, tau=tau, progress=stage))
        totals[done] = total_scores([network], genes, NCM, prior, progress=part(stage, 1, 1))[0]
    return totals


def mdc_costs(
    networks: Sequence[Network], genes: GeneTrees, *, progress: Progress = silent
) -> Floats:
    return total_scores(networks, genes, MDC, progress=progress)


def ncm_probabilities(
    networks: Sequence[Network],
    genes: GeneTrees,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> Floats:
    """P[network, topology] under NCM."""
    table = NCM.factors(pack_genes(genes).most_leaves, Prior(tau, prior_mean))
    return _score_networks(networks, genes, table, PROBABILITY, progress)


def extra_lineages(
    networks: Sequence[Network], genes: GeneTrees, *, progress: Progress = silent
) -> Floats:
    """The MDC cost[network, topology]."""
    return scores_by_topology(networks, genes, MDC, progress=progress)


def common_probabilities(
    network: Network, genes: GeneTrees, *, avoiding: Edge | None = None, progress: Progress = silent
) -> Floats:
    """P[topology] under the network's own lengths and γ, with no lineage on the edge `avoiding`."""
    lengths, gammas = parameters(network, genes.species_of.values())
    table = parameter_factors(pack_genes(genes).most_leaves, lengths, gammas)
    if avoiding is not None:
        split = table[STAGES * avoiding[1] + SPLIT_STAGE]
        (split.T if network.parents[avoiding[1]].index(avoiding[0]) else split)[1:] = 0
    return _score_networks([network], genes, table, PROBABILITY, progress)[0]


def _score_networks(
    networks: Sequence[Network], genes: GeneTrees, table: Floats, algebra: int, progress: Progress
) -> Floats:
    if not networks:
        return np.empty((0, len(genes.topologies)))
    species = [genes.species_of[name] for name in genes.individuals]
    parents, leaf_of = network_arrays(networks, species)
    return score_arrays(parents, leaf_of, genes, table, algebra, progress=progress)


def score_arrays(
    parents: Nodes,
    leaf_of: Nodes,
    genes: GeneTrees,
    table: Floats,
    algebra: int,
    *,
    progress: Progress = silent,
) -> Floats:
    """scores[network, topology] for networks in array form, with `leaf_of[network, individual]`."""
    packed = pack_genes(genes)
    scores = score_patterns(parents, leaf_of, packed, table, algebra, progress=progress)
    return scores.take(packed.patterns, axis=1)
