"""The recorded sweeps of a whole set of gene trees."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress

_COMPLETE_SHARE = 1 / 40
"""One complete sweep costs about as much as sweeping this share of the trees singly."""


def gene_graphs(
    network: Network, genes: GeneTrees, progress: Progress
) -> Iterator[tuple[HistoryGraph, Floats]]:
    """Graphs that cover the gene trees' patterns, each with the weights of its final states."""
    packed = pack_genes(genes)
    weights = np.bincount(packed.patterns, genes.weights).astype(np.float64)
    together, columns, singly = packed.divided(_COMPLETE_SHARE)
    if len(together):
        whole = HistoryGraph.of_all_trees(network, [genes.species_of[n] for n in genes.individuals])
        yield replace(whole, finals=whole.finals[columns]), weights[together]
    for done, pattern in enumerate(singly):
        progress(done / len(singly))
        graph = HistoryGraph.of_tree(network, packed.examples[pattern], genes.species_of, progress)
        yield graph, weights[pattern : pattern + 1]
