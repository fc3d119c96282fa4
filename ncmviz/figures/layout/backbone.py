"""A network seen as a tree, its backbone, with one arrow across to each reticulation."""

from collections.abc import Callable, Mapping

from ncmviz.phylo.network import Edge, Network


class Backbone:
    """The tree that keeps one parent of each reticulation, and the order of its branches.

    Each tip has a slot along the bottom, one unit wide, and heights are in the same unit. A tip
    is a species, or a node from which only arrows leave.
    """

    def __init__(self, network: Network, chosen: Mapping[int, int]) -> None:
        self.network = network
        self.below = [
            [child for child in children if chosen.get(child, node) == node]
            for node, children in enumerate(network.children)
        ]
        self.above = {child: node for node, below in enumerate(self.below) for child in below}
        self.arrows = [
            (parent, node)
            for node in network.reticulations
            for parent in network.parents[node]
            if parent != chosen[node]
        ]
        self.widths: list[int] = []
        self._reach: list[int] = []
        for node, children in enumerate(network.children):
            self.widths.append(sum(self.widths[child] for child in self.below[node]) or 1)
            reach = 1 << node
            for child in children:
                reach |= self._reach[child]
            self._reach.append(reach)
        self.step = max(0.5, self.widths[-1] / 16)
        """The least height of an edge that is not level."""
        self.rows: dict[int, tuple[int, ...]] = {}
        """For each node that a level arrow touches, all the nodes that share its height."""
        for tail, head in self.arrows:
            if head not in self.rows:
                self.make_level(tail, head)

    def make_level(self, tail: int, head: int) -> bool:
        """Put `tail` at the height of its child `head`, unless the order of events forbids it."""
        others = (child for child in self.network.children[tail] if child != head)
        if tail in self.rows or any(self._reach[child] >> head & 1 for child in others):
            return False
        row = (*self.rows.get(head, (head,)), tail)
        self.rows.update(dict.fromkeys(row, row))
        below_row = self._reach[tail]
        self._reach = [reach | below_row if reach >> head & 1 else reach for reach in self._reach]
        return True

    def is_level(self, edge: Edge) -> bool:
        return edge[0] in self.rows.get(edge[1], ())

    def rows_upwards(self) -> list[tuple[int, ...]]:
        """Every node, alone or in its row, after all that must be lower."""
        nodes = sorted(range(len(self.below)), key=lambda node: self._reach[node].bit_count())
        return list(dict.fromkeys(self.rows.get(node, (node,)) for node in nodes))

    def heights(
        self, spans: list[int], adjust: Callable[[tuple[int, ...], float], float] | None = None
    ) -> list[float]:
        """The least height of each node. A fork is at least half as high as its span is wide."""
        heights = [0.0] * len(self.below)
        for row in self.rows_upwards():
            height = 0.0
            for node in row:
                for child in self.network.children[node]:
                    if child not in row:
                        height = max(height, heights[child] + self.step, spans[node] / 2)
            if adjust and height:
                height = adjust(row, height)
            for node in row:
                heights[node] = height
        return heights

    def slots(self) -> list[int]:
        """The first slot below each node."""
        slots, widths = [0] * len(self.below), self.widths
        for node in range(len(slots) - 1, -1, -1):
            slot = slots[node]
            for child in self.below[node]:
                slots[child] = slot
                slot += widths[child]
        return slots

    def lineage(self, node: int) -> list[int]:
        """A node and its ancestors in the backbone."""
        nodes = [node]
        while nodes[-1] in self.above:
            nodes.append(self.above[nodes[-1]])
        return nodes

    def clades(self) -> list[frozenset[str]]:
        """The species below each node in the backbone."""
        clades: list[frozenset[str]] = []
        for name, below in zip(self.network.names, self.below, strict=True):
            clades.append(frozenset([name] if name else []).union(*(clades[c] for c in below)))
        return clades
