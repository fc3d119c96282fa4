"""How long ago each node of a network was, for drawing it to scale."""

import math
from collections.abc import Mapping

from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.network import Edge, Network

_SHORTEST_ENDLESS = 5.0


def drawn_lengths(network: Network) -> dict[Edge, float]:
    """The lengths that the network has. An infinite one is as long as any, and none is below 0."""
    endless = max([_SHORTEST_ENDLESS, *filter(math.isfinite, network.lengths.values())])
    return {edge: min(max(length, 0.0), endless) for edge, length in network.lengths.items()}


def least_spans(network: Network, lengths: Mapping[Edge, float]) -> dict[Edge, float]:
    """An edge with no length spans at least 1, or 0 if it enters a reticulation."""
    return {
        edge: lengths.get(edge, 0.0 if is_reticulation_edge(network, edge) else 1.0)
        for edge in network.edges
    }


def round_time(rough: float) -> float:
    """1, 2 or 5 times a power of ten, for an axis or a scale bar.

    >>> round_time(0.43), round_time(70)
    (0.5, 100.0)
    """
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * m for m in (1, 2, 5, 10) if power * m >= 0.8 * rough)


def node_ages(network: Network, lengths: Mapping[Edge, float]) -> list[float]:
    """Ages at which every edge spans at least its length, and the species are at 0.

    Lengths in coalescent units need not add up alike along all paths, as populations differ in
    size. Only an edge into a species or a reticulation is then left longer than its length.

    >>> from ncmviz.formats.networks import parse_network
    >>> network = parse_network("((A,B):2,(C,D):0.5);")
    >>> sorted(node_ages(network, network.lengths))
    [0.0, 0.0, 0.0, 0.0, 1.0, 2.5, 3.0]
    """
    least = least_spans(network, lengths)
    ages: list[float] = []
    for node, below in enumerate(network.children):
        ages.append(max((ages[child] + least[node, child] for child in below), default=0.0))
    for node in reversed(range(network.root)):
        if network.children[node]:
            latest = min(ages[parent] - least[parent, node] for parent in network.parents[node])
            ages[node] = max(ages[node], latest)
    return ages
