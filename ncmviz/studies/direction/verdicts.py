"""Three senses in which two networks may be indistinguishable, each with its evidence."""

import math
from dataclasses import dataclass

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree
from ncmviz.studies.topologies import newick_column
from ncmviz.tabular import Columns, Tabular, one_row
from ncmviz.text import counted

NEGLIGIBLE = 1e-9
"""A total variation or KL divergence below this is rounding error."""


@dataclass(frozen=True)
class DisplayedVerdict(Tabular):
    shared: tuple[Network, ...]
    only_first: tuple[Network, ...]
    only_second: tuple[Network, ...]

    @property
    def same(self) -> bool:
        return not (self.only_first or self.only_second)

    def __str__(self) -> str:
        if self.same:
            trees = counted(len(self.shared), "tree") if self.shared[1:] else "single tree"
            return f"Yes. Both networks display the same {trees}."
        return (
            f"No. They share {counted(len(self.shared), 'tree')}; the first displays "
            f"{len(self.only_first)} more, and the second {len(self.only_second)}."
        )

    def headline(self) -> str:
        return f"{'the same' if self.same else 'different'} displayed trees"

    def columns(self) -> Columns:
        groups = {"both": self.shared, "first": self.only_first, "second": self.only_second}
        return {
            "tree": [tree for trees in groups.values() for tree in trees],
            "displayed_by": [name for name, trees in groups.items() for _ in trees],
        }


@dataclass(frozen=True, eq=False)
class DistributionVerdict(Tabular):
    trees: tuple[Tree, ...]
    """Every gene tree, or every one that was simulated. Those that differ most come first."""
    first: Floats
    second: Floats
    """The exact probability of each tree under each network."""
    total_variation: float
    error: float | None
    """The standard error of a simulated total variation, and None for an exact one."""

    @property
    def same(self) -> bool:
        return self.total_variation == 0

    @property
    def variation(self) -> str:
        """The total variation as text, with its error if it has one."""
        return _estimate(self.total_variation, self.error)

    def __str__(self) -> str:
        if self.same:
            trees = "Every" if self.error is None else "Every simulated"
            return f"Yes. {trees} gene tree is as likely under one network as under the other."
        return f"No. The total variation is {self.variation}."

    def headline(self) -> str:
        return f"total variation {self.variation}"

    def columns(self) -> Columns:
        return {"gene_tree": newick_column(self.trees), "first": self.first, "second": self.second}


@dataclass(frozen=True)
class MimicryVerdict(Tabular):
    truth: Network
    """The first network, with the lengths and γ that were taken as true."""
    assumed: bool
    """Whether some of those were missing, and so took their defaults."""
    fit: Fit
    """The second network, as close to the truth as it can come."""
    least_kl: float
    """In nats a locus."""
    error: float | None
    """The standard error of a simulated divergence, and None for an exact one."""
    distributions: DistributionVerdict
    """The gene trees' probabilities under the truth and under the fit."""

    @property
    def divergence(self) -> str:
        """`least_kl` as text, with its error if it has one."""
        return _estimate(self.least_kl, self.error)

    @property
    def same(self) -> bool:
        return self.least_kl <= 2 * (self.error or 0)

    @property
    def loci_needed(self) -> float:
        """How many loci give an expected log-likelihood ratio of ln 100."""
        return math.inf if self.same else math.log(100) / self.least_kl

    def __str__(self) -> str:
        if self.least_kl == 0 and not self.error:
            return "Yes. With the right lengths and γ it fits perfectly, so no data could tell."
        if self.same:
            return f"Perhaps. The least KL divergence, {self.divergence}, is within its error of 0."
        loci = counted(math.ceil(self.loci_needed), "locus", "loci")
        return (
            f"No. The least KL divergence is {self.divergence}, so expect a likelihood ratio of "
            f"100 from about {loci}."
        )

    def headline(self) -> str:
        return f"least KL divergence {self.divergence}"

    def columns(self) -> Columns:
        return one_row(
            truth=self.truth,
            fitted=self.fit.identified,
            least_kl=self.least_kl,
            error=self.error,
            loci_needed=self.loci_needed,
        )


def _estimate(value: float, error: float | None) -> str:
    if not error:
        return f"{value:.3g}{'' if error is None else ' (simulated)'}"
    decimals = int(np.clip(1 - np.floor(np.log10(error)), 0, 9))
    return f"{value:.{decimals}f} ± {error:.{decimals}f} (simulated)"
