"""What happens on each edge on average, over all histories and all loci."""

import math

import numpy as np

from ncmviz.coalescent.engine.gene_graphs import gene_trellises
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.engine.sweep import PROBABILITY
from ncmviz.coalescent.factors import SITES, edge_site, mdc_factors, ncm_factors
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Edge
from ncmviz.progress import Progress, silent


def expected_extra_lineages(
    network: NetworkLike, genes: GenesLike, *, tau: float = math.inf, progress: Progress = silent
) -> dict[Edge, float]:
    """The extra lineages on each edge, summed over the loci.

    Each history counts by its share of its gene tree's probability. MDC counts only a cheapest
    one, so the total is never below the MDC cost.

    >>> round(sum(expected_extra_lineages("((A,B),C);", "((A,B),C);").values()), 9)
    0.25
    """
    network, genes = read_network(network), read_gene_trees(genes)
    lineages = pack_genes(genes).most_leaves
    chances, extra = ncm_factors(lineages, tau), mdc_factors(lineages)
    by_site = np.zeros(SITES * len(network.children))
    for trellis, topologies in gene_trellises(network, genes, progress):
        factors = trellis.factors(chances)
        values = trellis.values(factors, PROBABILITY)
        uses = trellis.gradient(factors, values, genes.weights[topologies] / values[trellis.finals])
        by_site += (uses * (factors * trellis.factors(extra)).reshape(uses.shape)).sum(axis=(1, 2))
    return {edge: float(by_site[edge_site(network, edge)]) for edge in network.edges}
