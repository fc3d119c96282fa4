"""Is NCM some other parsimony? Whether −log P puts gene trees in the order of their MDC cost."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import NCM, PROBABILITY
from ncmviz.coalescent.distribution import Individuals, ncm_expected_gene_trees
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import extra_lineages
from ncmviz.compiled import kernel
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.topologies import newick_column
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import tau_text
from ncmviz.ties import tie_margin

_AS_GOOD_AS_INFINITE = 30.0


@dataclass(frozen=True, eq=False)
class Ordering(Tabular):
    """Every gene tree's scores on one network.

    A pair of trees is inverted if the one with more extra lineages is also the likelier.
    """

    network: Network
    tau: float
    trees: tuple[Tree, ...]
    costs: Floats
    surprisals: Floats
    """−log P under NCM."""
    prior_mean: float = 1.0

    @cached_property
    def inversions(self) -> Ints:
        """How many inverted pairs each tree is in."""
        order = np.argsort(self.surprisals)
        rising, costs = self.surprisals[order], self.costs[order].astype(np.int64)
        counts = np.empty(len(order), np.int64)
        counts[order] = _count_inversions(costs, np.bincount(costs), rising, tie_margin(rising))
        return counts

    @property
    def inverted_pairs(self) -> int:
        return int(self.inversions.sum()) // 2

    @property
    def pairs(self) -> int:
        """The number of pairs of trees that differ in cost."""
        sizes = np.unique(self.costs, return_counts=True)[1]
        return int(sizes.sum() ** 2 - (sizes**2).sum()) // 2

    def rival(self, tree: int) -> int | None:
        """The tree that is most out of order with this one, if any is."""
        gaps = np.sign(self.costs - self.costs[tree]) * (self.surprisals[tree] - self.surprisals)
        return int(gaps.round(10).argmax()) if self.inversions[tree] else None

    @property
    def worst_pair(self) -> tuple[int, int] | None:
        """The cheaper and the likelier tree of the pair that is most out of order."""
        levels = (np.flatnonzero(self.costs == cost) for cost in np.unique(self.costs))
        rarest = (int(level[self.surprisals[level].round(10).argmax()]) for level in levels)
        pairs = [(tree, rival) for tree in rarest if (rival := self.rival(tree)) is not None]
        worst = max(pairs, key=lambda pair: np.ptp(self.surprisals[list(pair)]), default=None)
        return worst and (worst if self.costs[worst[0]] < self.costs[worst[1]] else worst[::-1])

    def __str__(self) -> str:
        lines = [self.headline()]
        for tree in self.worst_pair or ():
            scores = f"cost {self.costs[tree]:g}, P = {math.exp(-self.surprisals[tree]):.4g}"
            lines.append(f"  {newick(self.trees[tree])} {scores}")
        return "\n".join(lines)

    def headline(self) -> str:
        return f"{self.inverted_pairs:,} of {self.pairs:,} pairs of gene trees are inverted"

    def columns(self) -> Columns:
        return {
            "gene_tree": newick_column(self.trees),
            "mdc_cost": self.costs,
            "ncm_probability": np.exp(-self.surprisals),
            "inversions": self.inversions,
        }


@kernel
def _count_inversions(costs: Ints, sizes: Ints, rising: Floats, margins: Floats) -> Ints:
    """For each tree, from the likeliest on: the likelier that cost more, and the rarer less."""
    counts = np.zeros(len(costs), np.int64)
    likelier, rarer = np.zeros(len(sizes), np.int64), sizes.copy()
    low = high = 0
    for tree, cost in enumerate(costs):
        while rising[low] < rising[tree] - margins[tree]:
            likelier[costs[low]] += 1
            low += 1
        while high < len(costs) and rising[high] < rising[tree] + margins[tree]:
            rarer[costs[high]] -= 1
            high += 1
        for other in range(len(rarer)):
            counts[tree] += likelier[other] * (other > cost) + rarer[other] * (other < cost)
    return counts


def ordering(
    network: NetworkLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    individuals: Individuals = None,
    progress: Progress = silent,
) -> Ordering:
    """Score every gene tree on a network by both criteria, and compare the two orders.

    Args:
        network: The network.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        individuals: A number for all species, or for some by name.

    Returns:
        `Ordering`, with each tree's scores and the number of `inverted_pairs`.

    >>> ordering("((A,B),C);").inverted_pairs
    0
    >>> ordering("(((A,B),C),D);", tau=0.1).inverted_pairs > 0
    True
    """
    network = read_network(network)
    genes = ncm_expected_gene_trees(
        network, tau=tau, prior_mean=prior_mean, individuals=individuals
    )
    costs = extra_lineages([network], genes, progress=progress)[0]
    return Ordering(network, tau, genes.topologies, costs, -np.log(genes.weights), prior_mean)


@dataclass(frozen=True, eq=False)
class OrderingCurve(Tabular):
    taus: Floats
    shares: Floats
    """The share of inverted pairs at each τ."""
    breaks_below: float
    """The largest τ with an inverted pair: 0 if there is none, and infinite if τ = ∞ has one."""

    def headline(self) -> str:
        if not self.breaks_below:
            return "no inverted pair at any τ tried"
        return f"inverted pairs up to τ = {tau_text(self.breaks_below)}"

    def columns(self) -> Columns:
        return {"tau": self.taus, "inverted_share": self.shares}


def ordering_curve(
    network: NetworkLike, *, prior_mean: float = 1.0, progress: Progress = silent
) -> OrderingCurve:
    """How the share of inverted pairs moves with τ.

    Args:
        network: The network.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        `OrderingCurve`, with the `shares` at 60 `taus`, and the τ that the order `breaks_below`.

    >>> round(ordering_curve("(((A,B),C),D);").breaks_below, 2)
    0.58
    """
    first = ordering(network, prior_mean=prior_mean, progress=part(progress, 0, 0))
    taus, pairs = np.geomspace(0.01, _AS_GOOD_AS_INFINITE * max(prior_mean, 1), 60), first.pairs
    species = first.network.species
    graph = HistoryGraph.of_all_trees(first.network, species)

    def share(tau: float) -> float:
        progress(float(np.searchsorted(taus, tau)) / len(taus))
        chances = graph.scores(NCM.factors(len(species), Prior(tau, prior_mean)), PROBABILITY)
        return replace(first, surprisals=-np.log(chances)).inverted_pairs / max(pairs, 1)

    shares = np.array([share(tau) for tau in taus])
    if shares[-1] or not shares.any():
        return OrderingCurve(taus, shares, math.inf if shares[-1] else 0.0)
    last = np.flatnonzero(shares)[-1]
    broken, whole = taus[last : last + 2]
    for _ in range(14):
        middle = (broken + whole) / 2
        broken, whole = (middle, whole) if share(middle) else (broken, middle)
    return OrderingCurve(taus, shares, float(broken))
