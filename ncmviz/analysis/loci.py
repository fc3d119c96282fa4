"""Which loci came through each reticulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ncmviz.analysis.arrows import arrows
from ncmviz.arrays import Floats
from ncmviz.coalescent.resampling import locus_scores
from ncmviz.coalescent.scores import common_probabilities
from ncmviz.phylo.gene_trees import GeneTrees, Window
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.blocks import genome_order
from ncmviz.tabular import Column, Columns, Tabular
from ncmviz.text import counted


@dataclass(frozen=True, eq=False)
class LocusProbabilities(Tabular):
    """For each locus, the chance that some lineage of its gene tree took each minor edge."""

    names: Sequence[str]
    """Along each chromosome, or else in the files' order. A table of frequencies has Newick."""
    windows: Sequence[Window | None]
    """One for each locus, or empty if the files give no coordinates."""
    arrows: Sequence[str]
    """The reticulations in words, in the order of `gene_flow`."""
    probabilities: Floats
    """[locus, reticulation]."""

    def headline(self) -> str:
        loci = counted(len(self.names), "locus", "loci")
        return f"{loci} through {counted(len(self.arrows), 'reticulation')}"

    def columns(self) -> Columns:
        columns: dict[str, Column] = {"locus": self.names}
        if self.windows:
            for name in Window._fields:
                columns[name] = [window and getattr(window, name) for window in self.windows]
        for number, chances in enumerate(self.probabilities.T, 1):
            columns[f"reticulation_{number}"] = chances
        return columns


def locus_probabilities(
    network: Network, edges: Sequence[Edge], genes: GeneTrees, progress: Progress
) -> LocusProbabilities:
    """A locus with several trees gets their weighted mean."""
    chances = np.zeros((len(edges), len(genes.topologies)))
    if edges:
        total = common_probabilities(network, genes, progress=progress)
        for row, edge in zip(chances, edges, strict=True):
            others = common_probabilities(network, genes, avoiding=edge, progress=progress)
            row[:] = (1 - others / total).clip(0, 1)
    labels = [str(arrows(network)[edge]) for edge in edges]
    if (loci := genes.by_locus) is None:
        return LocusProbabilities(list(map(newick, genes.topologies)), (), labels, chances.T)
    order = genome_order(loci)
    sums = locus_scores(np.vstack([np.ones(len(genes.topologies)), chances]), genes)
    return LocusProbabilities(
        names=[loci.names[at] for at in order],
        windows=loci.windows and [loci.windows[at] for at in order],
        arrows=labels,
        probabilities=(sums[1:] / sums[0]).T[order],
    )
