"""Each distinct gene tree's part in the scores of a network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import score_both
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, is_binary, leaves, newick
from ncmviz.progress import Progress, silent
from ncmviz.tabular import Columns, LazyColumn, Tabular
from ncmviz.text import counted

ORDERS = {
    "count": "number of loci",
    "ncm": "part of the NCM score",
    "mdc": "part of the MDC cost",
    "excess": "more loci than expected",
    "deficit": "fewer loci than expected",
}
_SAMPLES = WeakKeyDictionary[GeneTrees, tuple[Floats, NDArray[np.bool_]]]()
"""Kept from one edit of the network to the next, but no longer than the gene trees themselves."""


@dataclass(frozen=True, eq=False)
class TopologyScores(Tabular):
    """Each array has an entry for each of `genes.topologies`."""

    network: Network
    genes: GeneTrees
    tau: float
    expected: Floats
    """P(gene tree) under NCM."""
    extra_lineages: Floats
    """The MDC cost of one locus."""
    prior_mean: float = 1.0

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

    def headline(self) -> str:
        return f"{counted(len(self.expected), 'gene tree')} on {self.network}"

    def columns(self) -> Columns:
        return {
            **topology_columns(self.genes),
            "observed": self.observed,
            "expected": self.expected,
            "extra_lineages": self.extra_lineages,
            "ncm_log_likelihood": self.log_likelihoods,
            "mdc_cost": self.mdc_costs,
        }


def topology_scores(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> TopologyScores:
    """The observed and expected frequency of each gene tree, and its part of each score.

    Args:
        network: The network.
        genes: The gene trees.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        `TopologyScores`, whose arrays have an entry for each of `genes.topologies`.

    >>> scores = topology_scores("((A,B),C);", "((A,B),C); ((A,B),C); ((A,C),B);")
    >>> print(scores.observed.round(3), scores.expected.round(3), scores.mdc_costs)
    [0.667 0.333] [0.667 0.167] [0. 1.]
    """
    network, genes = read_network(network), read_gene_trees(genes)
    scores = score_both([network], genes, Prior(tau, prior_mean), progress=progress)
    expected = np.exp(scores.log_probabilities[0])
    return TopologyScores(network, genes, tau, expected, scores.costs[0], prior_mean)


def topology_columns(genes: GeneTrees) -> Columns:
    """The first columns of any table with a row for each topology."""
    return {"gene_tree": newick_column(genes.topologies), "weight": genes.weights}


def newick_column(trees: Sequence[Tree]) -> LazyColumn:
    return LazyColumn(len(trees), lambda: map(newick, trees))


def _samples(genes: GeneTrees) -> tuple[Floats, NDArray[np.bool_]]:
    """For each topology, the weight of all those on its individuals, and whether it is binary."""
    if genes not in _SAMPLES:
        numbers: dict[frozenset[str], int] = {}
        samples = [numbers.setdefault(frozenset(leaves(t)), len(numbers)) for t in genes.topologies]
        binary = np.array([is_binary(tree) for tree in genes.topologies])
        _SAMPLES[genes] = np.bincount(samples, genes.weights).astype(np.float64)[samples], binary
    return _SAMPLES[genes]
