"""Why one network beats another: what each gene tree adds to the difference in each score."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.resampling import resampled_totals
from ncmviz.coalescent.scores import extra_lineages, ncm_probabilities
from ncmviz.errors import check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.ties import tie_margin

FEWEST_LOCI = 10
"""With fewer, resampling understates the noise too much to call a difference clear."""


@dataclass(frozen=True, eq=False)
class Lead:
    """How far A is ahead of B under one criterion. Positive numbers always favour A."""

    pulls: Floats
    """The part of each topology, with its weight."""
    total: float
    """Exactly 0 for a tie."""
    interval: tuple[float, float]
    """The middle 95% of the totals when the loci are resampled."""
    wins: float
    """How often A is ahead then. A tie counts as a half."""
    clear: bool
    """Whether the lead is more than noise: the interval excludes 0, with enough loci."""


@dataclass(frozen=True, eq=False, repr=False)
class Pulls:
    first: Network
    second: Network
    genes: GeneTrees
    tau: float
    ncm: Lead
    """A's log-likelihood minus B's."""
    mdc: Lead
    """B's cost minus A's."""

    @cached_property
    def opposed(self) -> NDArray[np.bool_]:
        """The topologies that favour A under one criterion and B under the other."""
        return self.ncm.pulls * self.mdc.pulls < 0

    @cached_property
    def one_sided(self) -> NDArray[np.bool_]:
        """The topologies that one criterion counts and the other is indifferent to."""
        return (self.ncm.pulls == 0) != (self.mdc.pulls == 0)

    def telling(self, count: int) -> list[int]:
        """The strongest topologies on which the criteria differ, and then the other strongest."""
        sizes = abs(self.ncm.pulls) + abs(self.mdc.pulls)
        order = np.lexsort((-sizes, ~(self.opposed | self.one_sided)))
        return order[sizes[order] > 0][:count].tolist()

    def __repr__(self) -> str:
        rows = [f"A: {self.first}", f"B: {self.second}"]
        for name, lead in (("NCM", self.ncm), ("MDC", self.mdc)):
            low, high = lead.interval
            rows.append(
                f"{name}: A leads by {lead.total:.4g} (95%: {low:.4g} to {high:.4g}), "
                + ("more than noise" if lead.clear else "within noise")
            )
        return "\n".join(rows)


def gene_tree_pulls(
    first: NetworkLike,
    second: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Pulls:
    """Split the difference between networks A and B among the gene trees, under both criteria.

    >>> from ncmviz.examples.data_sets import figure_7
    >>> pulls = gene_tree_pulls("(D,(A,(B,C)));", "((A,B),(C,D));", figure_7())
    >>> round(math.exp(pulls.ncm.total), 9), pulls.mdc.total, pulls.ncm.clear
    (1.25, -1.0, False)
    """
    check_count(replicates, "The number of replicates", least=40, most=1_000_000)
    check_seed(seed)
    pair, genes = [read_network(first), read_network(second)], read_gene_trees(genes)
    logs = np.log(ncm_probabilities(pair, genes, tau=tau, progress=part(progress, 0, 0.8)))
    costs = extra_lineages(pair, genes, progress=part(progress, 0.8, 0.9))
    scores = np.array([logs, -costs])
    gaps = scores[:, 0] - scores[:, 1]
    gaps[abs(gaps) <= tie_margin(scores[:, 0])] = 0
    margins = tie_margin(scores[:, 0] @ genes.weights)
    resampled = resampled_totals(gaps, genes, replicates=replicates, seed=seed)
    ncm, mdc = (
        _lead(gap * genes.weights, totals, margin, genes.loci)
        for gap, totals, margin in zip(gaps, resampled.T, margins, strict=True)
    )
    return Pulls(pair[0], pair[1], genes, tau, ncm, mdc)


def _lead(pulls: Floats, totals: Floats, margin: float, loci: float) -> Lead:
    totals, total = np.where(abs(totals) > margin, totals, 0), float(pulls.sum())
    low, high = np.quantile(totals, [0.025, 0.975]).tolist()
    return Lead(
        pulls=pulls,
        total=total if abs(total) > margin else 0.0,
        interval=(low, high),
        wins=float(np.sign(totals).mean() + 1) / 2,
        clear=(low > 0 or high < 0) and loci >= FEWEST_LOCI,
    )
