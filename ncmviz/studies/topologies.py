"""Each distinct gene tree's part in the scores of a network."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.scores import extra_lineages, ncm_probabilities
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, is_binary, leaves, newick
from ncmviz.progress import Progress, part, silent
from ncmviz.tabular import Columns, LazyColumn

ORDERS = {
    "count": "number of loci",
    "ncm": "part of the NCM score",
    "mdc": "part of the MDC cost",
    "excess": "more loci than expected",
    "deficit": "fewer loci than expected",
}


@dataclass(frozen=True, eq=False)
class TopologyScores:
    """Each array has an entry for each of `genes.topologies`."""

    network: Network
    genes: GeneTrees
    tau: float
    expected: Floats
    """P(gene tree) under NCM."""
    extra_lineages: Floats
    """The MDC cost of one locus."""

    @property
    def observed(self) -> Floats:
        """The share among the loci that have the same individuals, as `expected` is."""
        return self.genes.weights / _samples(self.genes)[0]

    @cached_property
    def log_likelihoods(self) -> Floats:
        """The parts of the network's log-likelihood."""
        return self.genes.weights * np.log(self.expected)

    @cached_property
    def mdc_costs(self) -> Floats:
        return self.genes.weights * self.extra_lineages

    def order(self, by: str = "count") -> NDArray[np.intp]:
        """The topologies sorted by one of `ORDERS`, and then by count."""
        if by not in ORDERS:
            raise InputError(f"Gene trees are sorted by {', '.join(ORDERS)}, not {by!r}.")
        weights, (loci, binary) = self.genes.weights, _samples(self.genes)
        # The model never yields a polytomy, so its count has no expectation to be judged by.
        excess = np.where(binary, (weights - loci * self.expected), np.nan)
        keys = {
            "count": -weights,
            "ncm": self.log_likelihoods,
            "mdc": -self.mdc_costs,
            "excess": -excess,
            "deficit": excess,
        }
        return np.lexsort((-weights.round(9), keys[by].round(9)))

    def loci(self, topology: int) -> list[str]:
        """The names of the loci that have a topology; none for a bare table of frequencies."""
        loci = self.genes.by_locus
        if loci is None:
            return []
        return [loci.names[locus] for locus in np.unique(loci.locus[loci.topology == topology])]

    def of_loci(self, text: str) -> NDArray[np.bool_]:
        """The topologies of the locus with some name, or else of all whose names contain it."""
        found, loci = np.zeros(len(self.expected), bool), self.genes.by_locus
        if loci is not None:
            names = np.strings.lower(np.array(loci.names, np.dtypes.StringDType()))
            same = names == text.lower()
            named = same if same.any() else np.strings.find(names, text.lower()) >= 0
            found[loci.topology[named[loci.locus]]] = True
        return found


def topology_scores(
    network: NetworkLike, genes: GenesLike, *, tau: float = math.inf, progress: Progress = silent
) -> TopologyScores:
    """The observed and expected frequency of each gene tree, and its part of each score.

    >>> scores = topology_scores("((A,B),C);", "((A,B),C); ((A,B),C); ((A,C),B);")
    >>> print(scores.observed.round(3), scores.expected.round(3), scores.mdc_costs)
    [0.667 0.333] [0.667 0.167] [0. 1.]
    """
    network, genes = read_network(network), read_gene_trees(genes)
    expected = ncm_probabilities([network], genes, tau=tau, progress=part(progress, 0, 0.9))
    costs = extra_lineages([network], genes, progress=part(progress, 0.9, 1))
    return TopologyScores(network, genes, tau, expected[0], costs[0])


def topology_columns(genes: GeneTrees) -> Columns:
    """The first columns of any table with a row for each topology."""
    return {"gene_tree": newick_column(genes.topologies), "weight": genes.weights}


def newick_column(trees: Sequence[Tree]) -> LazyColumn:
    return LazyColumn(len(trees), lambda: map(newick, trees))


@lru_cache(maxsize=2)
def _samples(genes: GeneTrees) -> tuple[Floats, NDArray[np.bool_]]:
    """For each topology, the weight of all those on its individuals, and whether it is binary."""
    numbers: dict[frozenset[str], int] = {}
    samples = [numbers.setdefault(frozenset(leaves(t)), len(numbers)) for t in genes.topologies]
    binary = np.array([is_binary(tree) for tree in genes.topologies])
    return np.bincount(samples, genes.weights).astype(np.float64)[samples], binary
