"""The scores of networks against gene trees."""

import math
from collections.abc import Sequence

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.engine.batches import score_all_trees, score_each_tree
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.engine.plan import Nodes, network_arrays
from ncmviz.coalescent.engine.sweep import LEAST_COST, PROBABILITY
from ncmviz.coalescent.factors import mdc_factors, ncm_factors, parameter_factors, parameters
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent


def log_likelihood(network: NetworkLike, genes: GenesLike, *, tau: float = math.inf) -> float:
    """The NCM log-likelihood, with edge lengths drawn from Exp(1) cut off at τ.

    >>> round(math.exp(log_likelihood("((A,B),C);", "((A,B),C);")), 6)
    0.666667
    """
    genes = read_gene_trees(genes)
    return float(log_likelihoods([read_network(network)], genes, tau=tau)[0])


def mdc_cost(network: NetworkLike, genes: GenesLike) -> float:
    """The least number of extra lineages, summed over the loci.

    >>> mdc_cost("((A,B),C);", "((A,C),B);")
    1.0
    """
    return float(mdc_costs([read_network(network)], read_gene_trees(genes))[0])


def common_log_likelihood(network: NetworkLike, genes: GenesLike) -> float:
    """The log-likelihood when all loci share the network's own lengths and γ.

    >>> round(math.exp(common_log_likelihood("((A,B):0,C);", "((A,B),C);")), 6)
    0.333333
    """
    genes = read_gene_trees(genes)
    return float(_total_log(common_probabilities(read_network(network), genes), genes))


def log_likelihoods(
    networks: Sequence[Network],
    genes: GeneTrees,
    *,
    tau: float = math.inf,
    progress: Progress = silent,
) -> Floats:
    """The NCM log-likelihood of each network; far quicker than one call for each."""
    return _total_log(ncm_probabilities(networks, genes, tau=tau, progress=progress), genes)


def mdc_costs(
    networks: Sequence[Network], genes: GeneTrees, *, progress: Progress = silent
) -> Floats:
    return (extra_lineages(networks, genes, progress=progress) * genes.weights).sum(axis=-1)


def ncm_probabilities(
    networks: Sequence[Network],
    genes: GeneTrees,
    *,
    tau: float = math.inf,
    progress: Progress = silent,
) -> Floats:
    """P[network, topology] under NCM."""
    table = ncm_factors(pack_genes(genes).most_leaves, tau)
    return _score_networks(networks, genes, table, PROBABILITY, progress)


def extra_lineages(
    networks: Sequence[Network], genes: GeneTrees, *, progress: Progress = silent
) -> Floats:
    """The MDC cost[network, topology]."""
    table = mdc_factors(pack_genes(genes).most_leaves)
    return _score_networks(networks, genes, table, LEAST_COST, progress)


def common_probabilities(
    network: Network, genes: GeneTrees, *, progress: Progress = silent
) -> Floats:
    """P[topology] under the network's own lengths and γ."""
    lengths, gammas = parameters(network, genes.species_of.values())
    table = parameter_factors(pack_genes(genes).most_leaves, lengths, gammas)
    return _score_networks([network], genes, table, PROBABILITY, progress)[0]


def _total_log(probabilities: Floats, genes: GeneTrees) -> Floats:
    with np.errstate(divide="ignore"):
        return (np.log(probabilities) * genes.weights).sum(axis=-1)


def _score_networks(
    networks: Sequence[Network], genes: GeneTrees, table: Floats, algebra: int, progress: Progress
) -> Floats:
    if not networks:
        return np.empty((0, len(genes.topologies)))
    species = [genes.species_of[name] for name in genes.individuals]
    parents, leaf_of = network_arrays(networks, species)
    return score_topologies(parents, leaf_of, genes, table, algebra, progress=progress)


def score_topologies(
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
    scores = np.empty((len(parents), len(genes.topologies)))
    if len(packed.together):
        reported = silent if len(packed.singly) else progress
        complete = score_all_trees(parents, leaf_of, table, algebra, progress=reported)
        scores[:, packed.together] = complete[:, packed.columns]
    if len(packed.singly):
        scores[:, packed.singly] = score_each_tree(
            parents, leaf_of, packed.trees, table, algebra, progress=progress
        )
    return scores
