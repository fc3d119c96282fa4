"""Is NCM some other parsimony? Whether −log P puts gene trees in the order of their MDC cost."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ncmviz.coalescent.distribution import Individuals, ncm_expected_gene_trees
from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.scores import extra_lineages
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.exhaustive.shapes import Ints
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, silent
from ncmviz.ties import tie_margin

_AS_GOOD_AS_INFINITE = 30.0


@dataclass(frozen=True, eq=False, repr=False)
class Ordering:
    """Every gene tree's scores on one network.

    A pair of trees is inverted if the one with more extra lineages is also the likelier.
    """

    network: Network
    tau: float
    trees: tuple[Tree, ...]
    costs: Floats
    surprisals: Floats
    """−log P under NCM."""

    @cached_property
    def inversions(self) -> Ints:
        """How many inverted pairs each tree is in."""
        counts = np.zeros(len(self.trees), np.int64)
        margin = tie_margin(self.surprisals)
        for cost in np.unique(self.costs):
            level = np.sort(self.surprisals[self.costs == cost])
            likelier = np.searchsorted(level, self.surprisals - margin)
            rarer = len(level) - np.searchsorted(level, self.surprisals + margin)
            counts += likelier * (self.costs < cost) + rarer * (self.costs > cost)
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

    def __repr__(self) -> str:
        lines = [f"{self.inverted_pairs:,} of {self.pairs:,} pairs of gene trees are inverted"]
        for tree in self.worst_pair or ():
            scores = f"cost {self.costs[tree]:g}, P = {math.exp(-self.surprisals[tree]):.4g}"
            lines.append(f"  {newick(self.trees[tree])} {scores}")
        return "\n".join(lines)


def ordering(
    network: NetworkLike, *, tau: float = math.inf, individuals: Individuals = None
) -> Ordering:
    """Score every gene tree on a network by both criteria, and compare the two orders.

    >>> ordering("((A,B),C);").inverted_pairs
    0
    >>> ordering("(((A,B),C),D);", tau=0.1).inverted_pairs > 0
    True
    """
    network = read_network(network)
    genes = ncm_expected_gene_trees(network, tau=tau, individuals=individuals)
    costs = extra_lineages([network], genes)[0]
    return Ordering(network, tau, genes.topologies, costs, -np.log(genes.weights))


@dataclass(frozen=True, eq=False)
class OrderingCurve:
    taus: Floats
    shares: Floats
    """The share of inverted pairs at each τ."""
    breaks_below: float
    """The largest τ with an inverted pair: 0 if there is none, and infinite if τ = ∞ has one."""


def ordering_curve(network: NetworkLike, *, progress: Progress = silent) -> OrderingCurve:
    """How the share of inverted pairs moves with τ.

    >>> round(ordering_curve("(((A,B),C),D);").breaks_below, 2)
    0.58
    """
    network, taus = read_network(network), np.geomspace(0.01, _AS_GOOD_AS_INFINITE, 60)

    def share(tau: float) -> float:
        progress(float(np.searchsorted(taus, tau)) / len(taus))
        found = ordering(network, tau=tau)
        return found.inverted_pairs / max(found.pairs, 1)

    shares = np.array([share(tau) for tau in taus])
    if shares[-1] or not shares.any():
        return OrderingCurve(taus, shares, math.inf if shares[-1] else 0.0)
    last = np.flatnonzero(shares)[-1]
    broken, whole = taus[last : last + 2]
    for _ in range(20):
        middle = (broken + whole) / 2
        broken, whole = (middle, whole) if share(middle) else (broken, middle)
    return OrderingCurve(taus, shares, float(broken))
