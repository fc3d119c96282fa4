"""Why one network beats another: what each gene tree adds to the difference in each score."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import score_both
from ncmviz.errors import check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.displayed import are_nested
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.lead import NESTED_NOTE, REPLICATES, Lead
from ncmviz.studies.topologies import topology_columns
from ncmviz.tabular import Columns, Tabular


@dataclass(frozen=True, eq=False)
class Pulls(Tabular):
    first: Network
    second: Network
    genes: GeneTrees
    tau: float
    ncm: Lead
    """A's log-likelihood minus B's."""
    mdc: Lead
    """B's cost minus A's."""
    prior_mean: float = 1.0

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

    def headline(self) -> str:
        nested = "one network contains the other; " * self.ncm.nested
        return f"{nested}by NCM, {self.ncm.headline()}; by MDC, {self.mdc.headline()}"

    def columns(self) -> Columns:
        pulls = {"ncm_pull": self.ncm.pulls, "mdc_pull": self.mdc.pulls}
        return {**topology_columns(self.genes), **pulls}

    def __str__(self) -> str:
        lines = [f"A: {self.first}", f"B: {self.second}"]
        lines += [f"NCM: {self.ncm.headline()}", f"MDC: {self.mdc.headline()}"]
        return "\n".join(lines + [f"{NESTED_NOTE} Use reticulation_test."] * self.ncm.nested)


def gene_tree_pulls(
    first: NetworkLike,
    second: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    replicates: int = REPLICATES,
    seed: int = 0,
    progress: Progress = silent,
) -> Pulls:
    """Split the difference between networks A and B among the gene trees, under both criteria.

    Args:
        first: Network A.
        second: Network B.
        genes: The gene trees.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        replicates: How many times the loci are resampled.
        seed: For the random numbers.

    Returns:
        `Pulls`, whose `ncm` and `mdc` each have A's `total` lead, the `pulls` of the topologies,
        and the `interval` and `verdict` from resampling.

    >>> from ncmviz.examples.data_sets import figure_7
    >>> pulls = gene_tree_pulls("(D,(A,(B,C)));", "((A,B),(C,D));", figure_7())
    >>> round(math.exp(pulls.ncm.total), 9), pulls.mdc.total, pulls.ncm.clear
    (1.25, -1.0, False)
    """
    check_count(replicates, "The number of replicates", least=40, most=1_000_000)
    check_seed(seed)
    pair, genes = [read_network(first), read_network(second)], read_gene_trees(genes)
    prior = Prior(tau, prior_mean)
    scores, nested = (
        score_both(pair, genes, prior, progress=part(progress, 0, 0.8)),
        are_nested(*pair),
    )
    ncm, mdc = (Lead.of(scores, name, genes, nested, replicates, seed) for name in CRITERIA)
    ncm.resample(part(progress, 0.8, 0.9))
    mdc.resample(part(progress, 0.9, 1))
    return Pulls(pair[0], pair[1], genes, tau, ncm, mdc, prior_mean)
