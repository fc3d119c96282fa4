"""What happens on each edge on average, over all histories and all loci."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.factors import SITES, edge_site, mdc_factors, ncm_factors
from ncmviz.coalescent.packing import pack_genes
from ncmviz.coalescent.sweep import PROBABILITY
from ncmviz.coalescent.trellis import Trellis
from ncmviz.formats.gene_trees import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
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
    for trellis, weights in _trellises(network, genes, progress):
        factors = trellis.factors(chances)
        values = trellis.values(factors, PROBABILITY)
        uses = trellis.gradient(factors, values, weights / values[trellis.finals])
        by_site += (uses * (factors * trellis.factors(extra)).reshape(uses.shape)).sum(axis=(1, 2))
    return {edge: float(by_site[edge_site(network, edge)]) for edge in network.edges}


def _trellises(
    network: Network, genes: GeneTrees, progress: Progress
) -> Iterator[tuple[Trellis, Floats]]:
    """Trellises that cover the topologies, each with the weights of its final states."""
    packed = pack_genes(genes)
    if len(packed.together):
        whole = Trellis.of_all_trees(network, [genes.species_of[n] for n in genes.individuals])
        yield replace(whole, finals=whole.finals[packed.columns]), genes.weights[packed.together]
    for done, topology in enumerate(packed.singly):
        progress(done / len(packed.singly))
        trellis = Trellis.of_tree(network, genes.topologies[topology], genes.species_of)
        yield trellis, genes.weights[[topology]]
