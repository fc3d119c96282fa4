"""Where a network's nodes and edges go: the root on top and the species along the bottom.

The network is drawn as a tree of straight lines, its backbone, with level arrows between the
branches. Every subtree fills a triangle inside its parent's, so branches never cross.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ncmviz.figures.layout.backbone import Backbone
from ncmviz.figures.layout.curves import route
from ncmviz.figures.layout.order import MAJOR, LayoutPreferences, choose_backbone
from ncmviz.figures.svg import Point
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Edge, Network

Row = tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    """Points in the unit square: x runs to the right, and y from 0 at the root to 1 at the leaves.

    Heights show the order of events, not the lengths of edges.
    """

    positions: tuple[Point, ...]
    """By node number."""
    paths: Mapping[Edge, tuple[Point, ...]]
    """From parent to child: two points for a straight edge, and more along a curved one."""
    arrows: frozenset[Edge]
    """The edges drawn across the backbone, level where time allows. All enter reticulations."""
    order: tuple[str, ...]
    """The species from left to right."""
    clades: frozenset[frozenset[str]]
    """The species below each fork of the backbone."""

    def renamed(self, old: str, new: str) -> Layout:
        """This layout as the `previous` one for a network in which a species has a new name."""
        return replace(
            self,
            order=tuple(new if name == old else name for name in self.order),
            clades=frozenset(c - {old} | {new} if old in c else c for c in self.clades),
        )


def lay_out(network: NetworkLike, *, previous: Layout | None = None) -> Layout:
    """A layout with few crossings.

    Args:
        network: A network, its Newick or a file.
        previous: A layout to stay close to. Without one, species tend to alphabetical order.

    Returns:
        The places of the nodes and the paths of the edges.

    >>> layout = lay_out("((A,C),B);")
    >>> layout.order, layout.positions[-1]
    (('A', 'C', 'B'), (0.5, 0.0))
    """
    network = read_network(network)
    preferences = _preferences(network, previous)
    backbone = choose_backbone(network, preferences)
    plan = _Plan(backbone, preferences)
    heights = plan.heights()
    right, top = backbone.widths[-1] - 1, heights[-1]
    positions = tuple(
        (x / right, 1 - height / top) for x, height in zip(plan.xs(heights), heights, strict=True)
    )

    sloping = [arrow for arrow in backbone.arrows if not backbone.is_level(arrow)]
    paths: dict[Edge, tuple[Point, ...]] = {
        edge: (positions[edge[0]], positions[edge[1]])
        for edge in network.edges
        if edge not in sloping
    }
    for tail, head in sloping:
        path = route(positions[tail], positions[head], nodes=positions, paths=paths.values())
        paths[tail, head] = path
    leaves = sorted(zip(plan.slots, network.names, strict=True))
    forks = (plan.clades[node] for node, below in enumerate(plan.below) if len(below) > 1)
    return Layout(
        positions=positions,
        paths={edge: paths[edge] for edge in network.edges},
        arrows=frozenset(backbone.arrows) | {(backbone.above[h], h) for h in plan.hanging},
        order=tuple(name for _, name in leaves if name),
        clades=frozenset(forks),
    )


def _preferences(network: Network, previous: Layout | None) -> LayoutPreferences:
    species = frozenset(network.species)
    if previous is None or len(species.intersection(previous.order)) < 2:
        alphabetical = sorted(network.species, key=str.casefold)
        return LayoutPreferences(
            {name: rank for rank, name in enumerate(alphabetical)}, 0.5 / len(species) ** 2
        )
    known = {name: rank for rank, name in enumerate(previous.order)}
    ranks: dict[str, float] = {}
    for leaf, name in enumerate(network.names):
        if name:
            # A new species goes to the right of its closest relatives.
            relatives = network.clusters[network.parents[leaf][0]] & known.keys()
            ranks[name] = known.get(name, max(map(known.__getitem__, relatives), default=-1) + 0.5)
    clades = {clade & species for clade in previous.clades}
    return LayoutPreferences(ranks, 0.3, frozenset(clade for clade in clades if len(clade) > 1))


class _Plan:
    """Heights and places for a backbone whose branches are in their final order."""

    def __init__(self, backbone: Backbone, preferences: LayoutPreferences) -> None:
        self.backbone = backbone
        self.slots, self.clades = backbone.slots(), backbone.clades()
        self.hanging = {
            head
            for tail, head in backbone.arrows
            if self._lies_between_parents(tail, head)
            and self.clades[backbone.above[head]] not in preferences.clades
            and abs(backbone.network.gammas.get((tail, head), 0.5) - 0.5) < MAJOR - 0.5
            and backbone.make_level(backbone.above[head], head)
        }
        """Reticulations drawn as hybrids, hanging between two level arrows."""
        self.below = [[c for c in below if c not in self.hanging] for below in backbone.below]
        self.bases: list[tuple[int, int]] = []
        """The first and last slot that lines from each node run down to."""
        for slot, below in zip(self.slots, self.below, strict=True):
            ends = (self.bases[below[0]][0], self.bases[below[-1]][1]) if below else (slot, slot)
            self.bases.append(ends)

    def heights(self) -> list[float]:
        """Heights at which no level arrow runs through a node or along another arrow."""
        backbone, step = self.backbone, self.backbone.step
        placed: dict[Row, float] = {}
        extents = {row: self._extent(row) for row in backbone.rows_upwards()}
        level_rows = [row for row in extents if len(row) > 1]

        def is_clear(row: Row, height: float) -> bool:
            left, right = extents[row]
            return not any(
                abs(placed[other] - height) < 0.49 * step
                and extents[other][0] <= right
                and left <= extents[other][1]
                for other in (placed if len(row) > 1 else level_rows)
                if other != row and other in placed
            )

        def first_clear(row: Row, height: float) -> float:
            while not is_clear(row, height):
                height += step / 2
            placed[row] = height
            return height

        heights = backbone.heights([right - left for left, right in self.bases], first_clear)

        def crossings(row: Row, height: float) -> int:
            left, right = extents[row]
            return sum(
                heights[node] < height < heights[parent] and left <= self.slots[node] <= right
                for node, parent in backbone.above.items()
                if node not in row and parent not in row
            )

        # Arrows with room to spare rise over the forks in their way, or else to mid-branch.
        for row in reversed(level_rows):
            parents = {parent for node in row for parent in backbone.network.parents[node]}
            lowest, highest = placed[row], min(heights[p] for p in parents - set(row)) - step
            trials = [lowest + i * step / 2 for i in range(int(2 * (highest - lowest) / step) + 1)]
            placed[row] = min(
                (height for height in trials if is_clear(row, height)),
                key=lambda height: (crossings(row, height), abs(2 * height - lowest - highest)),
                default=lowest,
            )
            for node in row:
                heights[node] = placed[row]
        return heights

    def xs(self, heights: list[float]) -> list[float]:
        """Put each node on the line from its parent to the outermost slot on its own side."""
        xs = [sum(base) / 2 for base in self.bases]
        aims = list(xs)
        for node in range(len(xs) - 1, -1, -1):
            if node in self.hanging:
                left, right = sorted(xs[parent] for parent in self.backbone.network.parents[node])
                margin = (right - left) / 3
                xs[node] = min(max(xs[node], left + margin), right - margin)
            below = self.below[node]
            if len(below) == 1:
                aims[below[0]] = aims[node]
            elif below:
                aims[below[0]], aims[below[-1]] = self.bases[node]
            for child in below:
                xs[child] = aims[child] + (xs[node] - aims[child]) * heights[child] / heights[node]
        return xs

    def _extent(self, row: Row) -> tuple[int, int]:
        widths = self.backbone.widths
        return min(self.slots[n] for n in row), max(self.slots[n] + widths[n] - 1 for n in row)

    def _lies_between_parents(self, tail: int, head: int) -> bool:
        backbone = self.backbone
        parent = backbone.above[head]
        if not backbone.is_level((tail, head)) or parent == backbone.network.root:
            return False
        if len(backbone.below[tail]) != 1 or len(backbone.below[parent]) != 2:
            return False
        left, right = (head, tail) if backbone.below[parent][1] == head else (tail, head)
        return self.slots[left] + backbone.widths[left] == self.slots[right]
