"""What happens on each edge on average, over all histories and all loci."""

import math

import numpy as np

from ncmviz.coalescent.criteria import MDC, NCM, PROBABILITY
from ncmviz.coalescent.engine.gene_graphs import gene_graphs
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.factors import STAGES, edge_stage
from ncmviz.coalescent.prior import Prior
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Edge
from ncmviz.progress import Progress, silent


def expected_extra_lineages(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> dict[Edge, float]:
    """The extra lineages on each edge, summed over the loci.

    Each history counts by its share of its gene tree's probability. MDC counts only a cheapest
    one, so the total is never below the MDC cost.

    Args:
        network: Its lengths and γ are ignored.
        genes: The gene trees.
        tau: The longest edge that the prior allows.
        prior_mean: The prior's mean before that cut-off.
        progress: Called with the fraction done.

    Returns:
        The expected number for each of `network.edges`.

    >>> round(sum(expected_extra_lineages("((A,B),C);", "((A,B),C);").values()), 9)
    0.25
    """
    network, genes = read_network(network), read_gene_trees(genes)
    lineages = pack_genes(genes).most_leaves
    chances, extra = NCM.factors(lineages, Prior(tau, prior_mean)), MDC.factors(lineages)
    by_stage = np.zeros(STAGES * len(network.children))
    for graph, weights in gene_graphs(network, genes, progress):
        factors = graph.factors(chances)
        values = graph.values(factors, PROBABILITY)
        uses = graph.gradient(factors, values, weights / values[graph.finals])
        by_stage += (uses * (factors * graph.factors(extra)).reshape(uses.shape)).sum(axis=(1, 2))
    return {edge: float(by_stage[edge_stage(network, edge)]) for edge in network.edges}
