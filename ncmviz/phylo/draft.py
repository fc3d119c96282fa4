"""A mutable graph, in which networks are assembled and edited before they are frozen."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ncmviz.errors import InputError


@dataclass(eq=False)
class Link:
    """An edge of a draft. Its identity tells it from a parallel edge."""

    parent: Hashable
    child: Hashable
    length: float | None = None
    gamma: float | None = None


@dataclass
class Draft:
    """Links between nodes of any hashable kind, and the species names of the leaves."""

    links: list[Link] = field(default_factory=list)
    names: dict[Hashable, str] = field(default_factory=dict)

    def add(
        self,
        parent: Hashable,
        child: Hashable,
        *,
        length: float | None = None,
        gamma: float | None = None,
    ) -> Link:
        self.links.append(Link(parent, child, length, gamma))
        return self.links[-1]

    def adjacency(self) -> tuple[dict[Hashable, list[Link]], dict[Hashable, list[Link]]]:
        """The links above and the links below each node."""
        above: dict[Hashable, list[Link]] = {}
        below: dict[Hashable, list[Link]] = {}
        for link in self.links:
            above.setdefault(link.parent, [])
            above.setdefault(link.child, []).append(link)
            below.setdefault(link.child, [])
            below.setdefault(link.parent, []).append(link)
        return above, below

    def tidy(self, *, dissolve_parallel: bool = False) -> None:
        """Leave only the edges that the model knows, since every edge changes the NCM score.

        Nameless tips and one-child nodes go, and each reticulation gets exactly one edge
        below it. Parallel edges are refused, or merged if `dissolve_parallel` is set.
        """
        above, below = self.adjacency()
        pending = list(above)
        gone: set[Link] = set()

        def unlink(link: Link) -> None:
            above[link.child].remove(link)
            below[link.parent].remove(link)
            gone.add(link)
            pending.extend((link.parent, link.child))

        while pending:
            node = pending.pop()
            ups, downs = above[node], below[node]
            if not downs and node not in self.names:
                for link in list(ups):
                    unlink(link)
            elif len(ups) == 2 and ups[0].parent == ups[1].parent:
                if not dissolve_parallel:
                    raise InputError(
                        "Both parents of a reticulation are the same node. Parallel edges "
                        "are not allowed: move one of them or delete the reticulation."
                    )
                unlink(min(ups, key=lambda link: link.gamma or 0.0))
            elif len(downs) == 1 and len(ups) < 2:
                lower = downs[0]
                if not ups:
                    unlink(lower)
                    continue
                upper = ups.pop()
                gone.add(upper)
                downs.clear()
                siblings = below[upper.parent]
                siblings[siblings.index(upper)] = lower
                lower.parent, lower.length = upper.parent, _total(upper.length, lower.length)
                pending.append(lower.child)
        self.links = [link for link in self.links if link not in gone]
        for node, ups in above.items():
            if len(ups) > 1 and len(below[node]) != 1:
                self._add_edge_below(node, ups)

    def _add_edge_below(self, node: Hashable, ups: list[Link]) -> None:
        reticulation = object()
        for link in ups:
            link.child = reticulation
        has_lengths = any(link.length is not None for link in ups)
        self.add(reticulation, node, length=0.0 if has_lengths else None)


def _total(first: float | None, second: float | None) -> float | None:
    if first is None or second is None:
        return second if first is None else first
    return first + second
