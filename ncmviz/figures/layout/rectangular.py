"""A network as its major tree, with the root on the left and a row for each tip."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ncmviz.analysis.arrows import arrows as read_arrows
from ncmviz.figures.layout.backbone import Backbone
from ncmviz.figures.layout.order import LayoutPreferences, choose_backbone
from ncmviz.phylo.network import Edge, Network

_SWAP_COST = 0.04
_UNKNOWN_LENGTH, _ENDLESS_LENGTH = 0.35, 1.25
"""As shares of the longest edge whose length is known."""


@dataclass(frozen=True)
class RectangularLayout:
    """An unsampled donor is one more tip, from which its arrow leaves."""

    backbone: Backbone
    nodes: Sequence[int]
    """The number here of each of the network's nodes."""
    arrows: Mapping[Edge, Edge]
    """For each minor edge of the network, the ends of its arrow."""
    edges: Mapping[Edge, Edge]
    """For each branch here, the network's edge."""
    rows: Sequence[float]

    @property
    def species(self) -> list[str]:
        """From the top down."""
        tips = zip(self.rows, self.backbone.network.names, strict=True)
        return [name for _, name in sorted(tips) if name]

    def unscaled(self) -> list[float]:
        """How far across each node is, from 0 to 1. Arrows are upright, and none hides another."""
        backbone, heights = self.backbone, [0] * len(self.rows)
        taken: list[tuple[int, float, float]] = []
        for nodes in backbone.rows_upwards():
            below = [child for node in nodes for child in backbone.network.children[node]]
            height = max((heights[child] + 1 for child in below if child not in nodes), default=0)
            if below:
                rows = [self.rows[n] for node in nodes for n in (node, *backbone.below[node])]
                top, bottom = min(rows), max(rows)
                while any(h == height and a <= bottom and top <= b for h, a, b in taken):
                    height += 1
                taken.append((height, top, bottom))
            for node in nodes:
                heights[node] = height
        return [1 - height / heights[-1] for height in heights]

    def scaled(
        self, lengths: Mapping[Edge, float], endless: Collection[Edge]
    ) -> tuple[list[float], float]:
        """How far across each node is, from 0 to 1, and how far one coalescent unit reaches.

        Minor edges and unknown lengths stretch, to keep an arrow upright or to reach the names.
        """
        backbone, depths = self.backbone, [0.0] * len(self.rows)
        lengths = {edge: length for edge, length in lengths.items() if edge not in self.arrows}
        longest = max([*lengths.values(), 0.0]) or 1.0
        for nodes in reversed(backbone.rows_upwards()):
            elastic = []
            for node in filter(backbone.above.__contains__, nodes):
                edge = self.edges[backbone.above[node], node]
                is_long = edge in endless and edge not in self.arrows
                share = _ENDLESS_LENGTH if is_long else _UNKNOWN_LENGTH
                depths[node] = depths[backbone.above[node]] + lengths.get(edge, share * longest)
                elastic += [node] * (edge not in lengths)
            for node in elastic:
                depths[node] = max(depths[other] for other in nodes)
        deepest = max(depths) or 1.0
        for (_, node), edge in self.edges.items():
            if backbone.network.names[node] and edge not in lengths:
                depths[node] = deepest
        return [depth / deepest for depth in depths], 1 / deepest


def lay_out_rectangular(network: Network, order: Sequence[str] = ()) -> RectangularLayout:
    """The network's γ decide its major tree. The species stay close to `order`, if it is given."""
    minors = read_arrows(network)
    ghosts = [edge for edge, arrow in minors.items() if arrow.unsampled_donor]
    numbers = _numbers(network, ghosts)
    children: list[tuple[int, ...]] = [()] * len(numbers)
    names = [""] * len(numbers)
    edges = {(numbers[e[0]], numbers[e if e in ghosts else e[1]]): e for e in network.edges}
    for parent, child in edges:
        children[parent] += (child,)
    for node, name in enumerate(network.names):
        names[numbers[node]] = name
    arrows = {e: (numbers[e if e in ghosts else e[0]], numbers[e[1]]) for e in minors}
    for edge in ghosts:
        children[numbers[edge]] = (numbers[edge[1]],)
    # With these γ, only the major tree can be the backbone.
    gammas = {
        (parent, child): float((parent, child) not in arrows.values())
        for parent, below in enumerate(children)
        for child in below
        if any(child == head for _, head in arrows.values())
    }
    ranks = {name: rank for rank, name in enumerate(order or _ladder(network, minors))}
    backbone = choose_backbone(
        Network(tuple(children), tuple(names), gammas=gammas), LayoutPreferences(ranks, _SWAP_COST)
    )
    branches = {branch: edge for branch, edge in edges.items() if branch not in arrows.values()}
    nodes = [numbers[node] for node in range(len(network.names))]
    return RectangularLayout(backbone, nodes, arrows, branches, _rows(backbone))


def _numbers(network: Network, ghosts: Collection[Edge]) -> dict[int | Edge, int]:
    """New numbers for the nodes and the unsampled donors, with children still before parents."""
    ordered: list[int | Edge] = []
    for node in range(len(network.names)):
        ordered += [*(edge for edge in ghosts if edge[0] == node), node]
    return {item: number for number, item in enumerate(ordered)}


def _ladder(network: Network, minors: Collection[Edge]) -> list[str]:
    """The species of the major tree, with the larger clade of each fork first."""
    tips: list[list[str]] = []
    for node, (name, below) in enumerate(zip(network.names, network.children, strict=True)):
        clades = [tips[child] for child in below if (node, child) not in minors]
        clades.sort(key=lambda clade: (-len(clade), clade))
        tips.append([name] if name else [tip for clade in clades for tip in clade])
    return tips[-1]


def _rows(backbone: Backbone) -> list[float]:
    """A lineage runs straight past the unsampled ones that leave it."""
    rows, clades = list(map(float, backbone.slots())), backbone.clades()
    for node, below in enumerate(backbone.below):
        if kept := [child for child in below if clades[child]] or below:
            rows[node] = (rows[kept[0]] + rows[kept[-1]]) / 2
    return rows
