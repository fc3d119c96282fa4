"""How far one network is ahead of another on some gene trees, and whether that is noise."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.coalescent.resampling import resampled_totals
from ncmviz.coalescent.scores import BothScores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Progress, silent
from ncmviz.studies.topologies import topology_columns
from ncmviz.tabular import Columns, Tabular
from ncmviz.ties import tie_margin

REPLICATES = 1000
FEWEST_LOCI = 10
"""With fewer, resampling understates the noise too much to call a difference clear."""
NESTED_NOTE = (
    "One network contains the other, and an extra reticulation can gain even where there was no "
    "gene flow, so resampling cannot judge it."
)


@dataclass(frozen=True, eq=False)
class Lead(Tabular):
    """How far A is ahead of B under one criterion. Positive numbers always favour A."""

    genes: GeneTrees
    scores: Floats
    """[network, topology], higher being better: log P, or minus the extra lineages."""
    nested: bool
    """Whether one network has more reticulations, and displays every tree that the other does."""
    replicates: int = REPLICATES
    seed: int = 0
    _resampled: list[Floats] = field(default_factory=list, init=False)

    @classmethod
    def of(
        cls,
        pair: BothScores,
        criterion: CriterionName,
        genes: GeneTrees,
        nested: bool,
        replicates: int = REPLICATES,
        seed: int = 0,
    ) -> Self:
        scores = criterion_named(criterion).sign * pair.by_topology(criterion)
        return cls(genes, scores, nested, replicates, seed)

    @cached_property
    def gaps(self) -> Floats:
        """The lead on one locus of each topology. It is exactly 0 for a tie."""
        gaps = self.scores[0] - self.scores[1]
        return np.where(abs(gaps) > tie_margin(self.scores[0]), gaps, 0.0)

    @cached_property
    def pulls(self) -> Floats:
        """The part of each topology, with its weight."""
        return self.gaps * self.genes.weights

    @property
    def total(self) -> float:
        """The gain in log L, or the extra lineages saved. It is exactly 0 for a tie."""
        return float(self._without_ties(np.asarray(self.pulls.sum())))

    def resample(self, progress: Progress = silent) -> Floats:
        """The total in each redraw of the loci. They are drawn once, on first use."""
        if not self._resampled:
            totals = resampled_totals(
                self.gaps[None],
                self.genes,
                replicates=self.replicates,
                seed=self.seed,
                progress=progress,
            )
            self._resampled.append(self._without_ties(totals[:, 0]))
        return self._resampled[0]

    @property
    def interval(self) -> tuple[float, float]:
        """The middle 95% of the resampled totals."""
        low, high = np.quantile(self.resample(), [0.025, 0.975]).tolist()
        return low, high

    @property
    def wins(self) -> float:
        """How often A is ahead in them. A tie counts as a half."""
        return float(np.sign(self.resample()).mean() + 1) / 2

    @property
    def clear(self) -> bool:
        """Whether the lead is more than noise. Resampling cannot show that of nested networks."""
        low, high = self.interval
        return (low > 0 or high < 0) and self.genes.loci >= FEWEST_LOCI and not self.nested

    @property
    def verdict(self) -> str:
        if not self.pulls.any():
            return "always tied"
        if self.nested:
            return "no verdict"
        return "more than noise" if self.clear else "could be noise"

    def tipping(self, count: int = 3) -> list[int]:
        """The topologies that pull hardest to B, and then to A."""
        pulls = self.pulls.round(12)
        return [
            int(topology)
            for towards in (-pulls, pulls)
            for topology in np.argsort(-towards, kind="stable")[:count]
            if towards[topology] > 0
        ]

    def headline(self) -> str:
        low, high = self.interval
        return f"A leads by {self.total:.4g} (95%: {low:.4g} to {high:.4g}), {self.verdict}"

    def columns(self) -> Columns:
        return {**topology_columns(self.genes), "pull": self.pulls}

    def _without_ties(self, totals: Floats) -> Floats:
        return np.where(abs(totals) > tie_margin(self.scores[0] @ self.genes.weights), totals, 0.0)
