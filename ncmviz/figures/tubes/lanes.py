"""Put the lineages of each tube side by side so that few of them cross.

Lineages that coalesce in a tube must be neighbours there. Within that rule each tube in turn
takes the order that best suits the tubes below and above it. Passes towards the leaves push
crossings down until the free order of a species' individuals absorbs them; passes towards the
root let lineages coalesce before they cross, so that fewer have to. The best of a few seeded
starts is kept.
"""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, combinations, permutations, product

from ncmviz.coalescent.histories.history import Passage
from ncmviz.figures.tubes.geometry import SAMPLE, Junction
from ncmviz.phylo.network import Edge
from ncmviz.phylo.trees import Tree

Lanes = dict[Edge, Passage]
"""Passages whose lineages are in order from left to right."""

_STARTS = 4
_FREE, _MOVABLE, _LATER, _FIXED = 0, 3, 9, 10
"""What a crossing costs when it is yet to be made, can be pushed down or up, and must stay."""


def order_lanes(passages: Mapping[Edge, Passage], junctions: Sequence[Junction]) -> Lanes:
    upwards = [edge for junction in junctions for edge in junction.above]
    rng = random.Random(0)
    tried: list[tuple[int, Lanes]] = []
    for _ in range(_STARTS):
        lanes = dict(passages)
        if tried:
            for edge, ends in passages.items():
                lanes[edge] = Passage(*(tuple(rng.sample(end, len(end))) for end in ends))
        for edge in upwards:
            _reorder(lanes, junctions, edge, within=_MOVABLE, later=_FREE)
        for edge in reversed(upwards):
            _reorder(lanes, junctions, edge, within=_MOVABLE, later=_FIXED)
        for edge in upwards:
            _reorder(lanes, junctions, edge, within=_FIXED, later=_LATER)
        tried.append((crossings(lanes, junctions), lanes))
        if tried[-1][0] == 0:
            break
    return min(tried, key=lambda attempt: attempt[0])[1]


def crossings(lanes: Lanes, junctions: Sequence[Junction]) -> int:
    total = 0
    for junction in junctions:
        if junction.below[0][1] != SAMPLE:
            places = _departures(lanes, junction)
            arriving = [places[x] for edge in junction.below for x in lanes[edge].leaving]
            total += sum(first > second for first, second in combinations(arriving, 2))
    return total


def _departures(lanes: Lanes, junction: Junction) -> dict[Tree, int]:
    departing = (lineage for edge in junction.above for lineage in lanes[edge].entering)
    return {lineage: place for place, lineage in enumerate(departing)}


def _reorder(
    lanes: Lanes, junctions: Sequence[Junction], edge: Edge, *, within: int, later: int
) -> None:
    """`within` is the cost of crossing a lineage from the same tube, `later` of one at the top."""
    entering, leaving = lanes[edge]
    if len(entering) < 2:
        return
    parent, child = edge
    arrivals = {
        lineage: (side, place)
        for side, lower in enumerate(junctions[child].below)
        if lower[1] != SAMPLE
        for place, lineage in enumerate(lanes[lower].leaving)
    }
    departures = _departures(lanes, junctions[parent]) if parent >= 0 else {}

    def cost(left: Sequence[Tree], right: Sequence[Tree]) -> int:
        """Of putting some entering lineages to the left of others."""
        pairs = product(map(arrivals.get, left), map(arrivals.get, right))
        return sum(within if a[0] == b[0] else _FIXED for a, b in pairs if a and b and a > b)

    def untangled(lineage: Tree) -> list[Tree]:
        if lineage in entering:
            return [lineage]
        first, second = sorted(map(untangled, lineage), key=lambda part: entering.index(part[0]))
        return second + first if cost(second, first) < cost(first, second) else first + second

    bundles = {lineage: untangled(lineage) for lineage in leaving}
    costs = {
        (a, b): cost(bundles[a], bundles[b]) + later * (departures.get(a, 0) > departures.get(b, 0))
        for a, b in permutations(leaving, 2)
    }
    order = _sifted(leaving, lambda a, b: costs[a, b] - costs[b, a]) if costs else leaving
    lanes[edge] = Passage(tuple(x for lineage in order for x in bundles[lineage]), tuple(order))


def _sifted(lineages: Sequence[Tree], regret: Callable[[Tree, Tree], int]) -> list[Tree]:
    """Move each lineage to its best place, given the regret of having one before another."""
    order = list(lineages)
    for _ in range(2):
        for lineage in lineages:
            was = order.index(lineage)
            order.remove(lineage)
            totals = accumulate((regret(other, lineage) for other in order), initial=0)
            ranked = ((total, abs(at - was), at) for at, total in enumerate(totals))
            order.insert(min(ranked)[-1], lineage)
        if order == list(lineages):
            break
    return order
