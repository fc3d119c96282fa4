"""Choose the backbone, and the order of its branches, that will be easiest to read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from ncmviz.figures.layout.backbone import Backbone
from ncmviz.phylo.network import Network

# What each blemish costs, where a level arrow's crossing a branch costs 1.
_SLOPING_ARROW = 1.6
_SLOPING_CROSSING = 1.6
_NAMELESS_TIP = 2.5
_MAJOR_ARROW = 1.5
_LOST_CLADE = 1.3
_NARROW_FORK = 0.3
_FORBIDDEN = 1000

MAJOR = 0.6
"""From this γ up an edge is always in the backbone, since readers take an arrow for the minor."""

_MAX_RETICULATIONS_TRIED_IN_FULL = 4


@dataclass(frozen=True)
class LayoutPreferences:
    """What a drawing should stay close to."""

    ranks: Mapping[str, float]
    """The species from left to right."""
    swap_cost: float
    """For each pair of species out of that order."""
    clades: frozenset[frozenset[str]] = frozenset()
    """Groups that the backbone should keep."""


def choose_backbone(network: Network, preferences: LayoutPreferences) -> Backbone:
    def candidate(parents: tuple[int, ...]) -> _Candidate:
        chosen = dict(zip(network.reticulations, parents, strict=True))
        return _Candidate(Backbone(network, chosen), preferences)

    options = [network.parents[node] for node in network.reticulations]
    if len(options) <= _MAX_RETICULATIONS_TRIED_IN_FULL:
        candidates = sorted(map(candidate, product(*options)), key=lambda each: each.least_cost)
        best = candidates[0].untangled()
        for other in candidates[1:]:
            if other.least_cost < best.cost and other.untangled().cost < best.cost:
                best = other
        return best.backbone

    choice = tuple(parents[0] for parents in options)
    best = candidate(choice).priced()
    for position in 2 * list(range(len(options))):
        switched = sum(options[position]) - choice[position]
        trial = (*choice[:position], switched, *choice[position + 1 :])
        if (other := candidate(trial).priced()).cost < best.cost:
            best, choice = other, trial
    return best.untangled().backbone


class _Candidate:
    """A backbone, at first with its branches as close to the wished order as they go."""

    def __init__(self, backbone: Backbone, preferences: LayoutPreferences) -> None:
        self.backbone = backbone
        network, clades = backbone.network, backbone.clades()
        self._swaps: dict[tuple[int, int], float] = {}
        for below in backbone.below:
            if len(below) < 2:
                continue
            ranks = {child: [preferences.ranks[name] for name in clades[child]] for child in below}
            for first, second in combinations(below, 2):
                swaps = sum(a > b for a in ranks[first] for b in ranks[second])
                pairs = len(ranks[first]) * len(ranks[second])
                self._swaps[first, second] = preferences.swap_cost * swaps
                self._swaps[second, first] = preferences.swap_cost * (pairs - swaps)
            # A nameless tip goes with the species that its arrows lead to.
            means = {
                child: sum(preferences.ranks[name] for name in names) / len(names)
                for child in below
                for names in [clades[child] or network.clusters[child]]
            }
            below.sort(key=means.__getitem__)
        self._heights = backbone.heights([width - 1 for width in backbone.widths])
        narrowness = sum(
            max(0, height / (width - 1) - 1.5)
            for height, width, below in zip(
                self._heights, backbone.widths, backbone.below, strict=True
            )
            if len(below) > 1
        )
        gammas = [network.gammas.get(arrow, 0.5) for arrow in backbone.arrows]
        self.least_cost = (
            _SLOPING_ARROW * sum(not backbone.is_level(arrow) for arrow in backbone.arrows)
            + _NARROW_FORK * narrowness
            + _NAMELESS_TIP * (backbone.widths[-1] - len(network.species))
            + sum(_MAJOR_ARROW * (gamma > 0.5) + _FORBIDDEN * (gamma >= MAJOR) for gamma in gammas)
            + _LOST_CLADE * len(preferences.clades.difference(clades))
            + sum(self._disorder(below) for below in backbone.below if len(below) > 1)
        )
        self.cost = self.least_cost
        self._obstacles: list[tuple[int, int, list[int]]] = []

    def priced(self) -> _Candidate:
        """Count the crossings in, with the branches as they are."""
        backbone, heights = self.backbone, self._heights
        for tail, head in backbone.arrows:
            own = (head, tail) if backbone.is_level((tail, head)) else (head,)
            passing = [
                node
                for node, parent in backbone.above.items()
                if heights[node] <= heights[head] < heights[parent] and node not in own
            ]
            self._obstacles.append((tail, head, passing))
        self.cost = self.least_cost + self._crossings()
        return self

    def untangled(self) -> _Candidate:
        """Reorder branches for as long as that lowers the cost."""
        if not self._obstacles:
            self.priced()
        below = self.backbone.below
        crossings = self._crossings()
        improved = True
        while improved and crossings:
            improved = False
            for change in self._changes():
                before = {node: below[node] for node in change}
                disorder = sum(self._disorder(change[n]) - self._disorder(below[n]) for n in change)
                if disorder >= crossings:
                    continue
                for node, order in change.items():
                    below[node] = order
                now = self._crossings()
                if now + disorder < crossings - 1e-9:
                    self.cost += now + disorder - crossings
                    crossings, improved = now, True
                else:
                    for node, order in before.items():
                        below[node] = order
        return self

    def _changes(self) -> Iterator[dict[int, list[int]]]:
        """New orders for the forks above the arrows: one branch moved, or a subtree mirrored."""
        backbone, below = self.backbone, self.backbone.below
        lineages = [backbone.lineage(end)[1:] for arrow in backbone.arrows for end in arrow]
        on_the_way = {node for nodes in lineages for node in nodes}.union(*backbone.arrows)
        forks_below: dict[int, list[int]] = {}
        for node in sorted(on_the_way):
            forks_below[node] = [f for child in below[node] for f in forks_below.get(child, ())]
            if len(below[node]) < 2:
                continue
            for child in on_the_way.intersection(below[node]):
                for position in range(len(below[node])):
                    order = [other for other in below[node] if other != child]
                    order.insert(position, child)
                    if order != below[node]:
                        yield {node: order}
            forks_below[node].append(node)
            if len(forks_below[node]) > 1:
                yield {fork: below[fork][::-1] for fork in forks_below[node]}

    def _crossings(self) -> float:
        slots, widths = self.backbone.slots(), self.backbone.widths
        total = 0.0
        for tail, head, passing in self._obstacles:
            # A sloping arrow can run down either flank of the clade below its tail.
            left, right, end = slots[tail], slots[tail] + widths[tail], slots[head]
            by_left = by_right = 0
            for node in passing:
                by_left += (slots[node] < left) != (slots[node] < end)
                by_right += (slots[node] < right) != (slots[node] < end)
            weight = 1 if self.backbone.is_level((tail, head)) else _SLOPING_CROSSING
            total += weight * min(by_left, by_right)
        return total

    def _disorder(self, order: list[int]) -> float:
        return sum(self._swaps[pair] for pair in combinations(order, 2))
