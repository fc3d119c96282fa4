"""A fitted network read as a major tree, with an arrow from a donor to each recipient."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ncmviz.phylo.network import Edge, Network

Clade = frozenset[str]


class Arrow(NamedTuple):
    donor: Clade
    recipient: Clade
    unsampled_donor: bool

    def __str__(self) -> str:
        return arrow_text(*self)


def arrow_text(donor: Collection[str], recipient: Collection[str], unsampled_donor: bool) -> str:
    """
    >>> arrow_text("A", "BC", False), arrow_text("AB", "B", True)
    ('A → (B, C)', 'an unsampled relative of (A, B) → B')
    """
    source, target = (
        f"({', '.join(sorted(clade))})" if len(clade) > 1 else "".join(clade)
        for clade in (donor, recipient)
    )
    return f"{'an unsampled relative of ' * unsampled_donor}{source} → {target}"


def minor_edges(network: Network) -> tuple[Edge, ...]:
    """The edge of lesser γ into each reticulation."""
    return tuple(
        min(((parent, node) for parent in network.parents[node]), key=network.gammas.__getitem__)
        for node in network.reticulations
    )


def arrows(network: Network) -> dict[Edge, Arrow]:
    """
    >>> from ncmviz import read_network
    >>> print(*arrows(read_network("((A,(B)#H1:::0.7),(#H1,C));")).values())
    C → B
    >>> print(*arrows(read_network("(((A,(B)#H1:::0.7),C),#H1);")).values())
    an unsampled relative of (A, B, C) → B
    """
    return _arrows(network.topology(), minor_edges(network))


def with_parents_exchanged(network: Network) -> list[Arrow]:
    """For each reticulation, the arrow that it would have if its major parent were the minor."""
    minors, exchanged = minor_edges(network), []
    for minor in minors:
        parent, node = minor
        major = sum(network.parents[node]) - parent, node
        edges = tuple(major if edge == minor else edge for edge in minors)
        exchanged.append(_arrows(network.topology(), edges)[major])
    return exchanged


def major_clades(network: Network) -> dict[Clade, int]:
    """The clades of the major tree other than its root, with the node at which each forks."""
    nodes: dict[Clade, int] = {}
    for node, clade in enumerate(_clades(network, minor_edges(network))):
        if 1 < len(clade) < len(network.species):
            nodes.setdefault(clade, node)
    return nodes


def _clades(network: Network, minors: Collection[Edge]) -> list[Clade]:
    clades: list[Clade] = []
    for node, (name, below) in enumerate(zip(network.names, network.children, strict=True)):
        kept = (clades[child] for child in below if (node, child) not in minors)
        clades.append(frozenset([name] if name else []).union(*kept))
    return clades


@lru_cache(maxsize=1024)
def _arrows(network: Network, minors: tuple[Edge, ...]) -> dict[Edge, Arrow]:
    clades, found = _clades(network, minors), dict[Edge, Arrow]()
    for edge in minors:
        tail, head = edge
        source = tail
        while not clades[source]:  # A lineage that has no living species of its own.
            source = next(up for up in network.parents[source] if (up, source) not in minors)
        level = [other for other, arrow in found.items() if not arrow.unsampled_donor]
        is_unsampled = source != tail or _must_take_time(network, edge, level)
        found[edge] = Arrow(clades[source], clades[head] or network.clusters[head], is_unsampled)
    return found


def _must_take_time(network: Network, edge: Edge, level: Collection[Edge]) -> bool:
    """Whether an edge's tail is older than its head, given some edges that take no time."""
    steps = [*(set(network.edges) - {edge}), *(other[::-1] for other in level)]
    reached = {edge[0]}
    while new := {below for above, below in steps if above in reached} - reached:
        reached |= new
    return edge[1] in reached
