"""The paths through a history graph, cheapest first, found only as they are asked for.

This is the lazy k-best algorithm of Huang and Chiang. The next best way to make a state
differs from one already found in a single choice, so only those neighbours wait in its heap.
"""

from dataclasses import dataclass, field, replace
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats, Records
from ncmviz.coalescent.criteria import LEAST_COST
from ncmviz.coalescent.engine.hypergraph import HistoryGraph


class Way(NamedTuple):
    """One way to make a state: an arc, and the ranks of the ways to make its two sources."""

    cost: float
    arc: int
    """Its place among the arcs into the state, by their cheapest ways."""
    left: int
    left_rank: int
    right: int
    right_rank: int


@dataclass
class _Frontier:
    arcs: Records
    found: list[Way] = field(default_factory=list)
    waiting: list[Way] = field(default_factory=list)
    followed: int = 0
    """How many of the ways found have had their neighbours put in the heap."""


def sorted_by_target(graph: HistoryGraph) -> HistoryGraph:
    """The same graph with the arcs into each state side by side, as `KBestPaths` needs."""
    return replace(graph, arcs=graph.arcs.take(np.argsort(graph.arcs["target"], stable=True)))


class KBestPaths:
    """Ways ranked by −log probability, under a flattened factor table."""

    def __init__(self, graph: HistoryGraph, factors: Floats) -> None:
        arcs = graph.arcs.copy()
        with np.errstate(divide="ignore"):
            self._costs = -np.log(arcs["share"] * factors[arcs["factor"]])
        # With a factor of its own for each arc, the algebra of MDC finds the likeliest ways.
        arcs["factor"] = np.arange(len(arcs))
        self._least = replace(graph, arcs=arcs).values(self._costs, LEAST_COST)
        self._arcs = arcs
        self._starts = np.r_[0, np.bincount(arcs["target"]).cumsum()]
        neutral = _Frontier(arcs[:0], found=[Way(0.0, 0, 0, 0, 0, 0)], followed=1)
        self._frontiers = {0: neutral}

    def way(self, state: int, rank: int) -> Way | None:
        """A state's way of that rank, counted from 0, or None if it has too few."""
        frontier = self._frontiers.get(state) or self._open(state)
        found, waiting = frontier.found, frontier.waiting
        while len(found) <= rank:
            if frontier.followed < len(found):
                frontier.followed += 1
                _, arc, left, left_rank, right, right_rank = found[-1]
                # Each way has one predecessor, so none enters the heap twice.
                neighbours = [(left_rank, right_rank + 1)]
                if right_rank == 0:
                    neighbours.append((left_rank + 1, 0))
                if left_rank == right_rank == 0:
                    self._offer_arc(frontier, arc + 1)
                own = self._costs.item(frontier.arcs[arc]["factor"])
                for i, j in neighbours:
                    if (second := self.way(right, j)) and (first := self.way(left, i)):
                        cost = first.cost + second.cost + own
                        heappush(waiting, Way(cost, arc, left, i, right, j))
            if not waiting:
                return None
            found.append(heappop(waiting))
        return found[rank]

    def _open(self, state: int) -> _Frontier:
        arcs = self._arcs[self._starts[state] : self._starts[state + 1]]
        if len(arcs) > 1:
            arcs = arcs[np.argsort(self._cheapest(arcs), stable=True)]
        frontier = self._frontiers[state] = _Frontier(arcs)
        self._offer_arc(frontier, 0)
        return frontier

    def _offer_arc(self, frontier: _Frontier, place: int) -> None:
        if place < len(frontier.arcs):
            arc = frontier.arcs[place]
            way = Way(float(self._cheapest(arc)), place, int(arc["left"]), 0, int(arc["right"]), 0)
            heappush(frontier.waiting, way)

    def _cheapest(self, arcs: Records) -> Floats:
        return self._least[arcs["left"]] + self._least[arcs["right"]] + self._costs[arcs["factor"]]
