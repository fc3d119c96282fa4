"""The recorded sweeps of a whole set of gene trees."""

from collections.abc import Iterator
from dataclasses import replace

from ncmviz.arrays import Keys
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress


def gene_graphs(
    network: Network, genes: GeneTrees, progress: Progress
) -> Iterator[tuple[HistoryGraph, Keys]]:
    """Graphs that cover the topologies, each with the topologies of its final states."""
    packed = pack_genes(genes)
    if len(packed.together):
        whole = HistoryGraph.of_all_trees(network, [genes.species_of[n] for n in genes.individuals])
        yield replace(whole, finals=whole.finals[packed.columns]), packed.together
    for done, topology in enumerate(packed.singly):
        progress(done / len(packed.singly))
        graph = HistoryGraph.of_tree(
            network, genes.topologies[topology], genes.species_of, progress
        )
        yield graph, packed.singly[done : done + 1]
