"""Which reticulation edges must be turned round to make one network into another."""

from ncmviz.phylo.move_rules import reverse_refusal
from ncmviz.phylo.moves import reverse_tracking_edges
from ncmviz.phylo.network import Edge, Network

_MAX_TURNED = 3


def arrows(network: Network) -> list[Edge]:
    """The reticulation edges, those of one reticulation together."""
    return [(parent, node) for node in network.reticulations for parent in network.parents[node]]


def turned_arrows(first: Network, second: Network) -> dict[Edge, Edge]:
    """The fewest arrows (up to three) whose reversal makes `second`, and the edges they become.

    >>> from ncmviz.examples.networks import paper_network, scenario
    >>> len(turned_arrows(scenario("II"), paper_network("4b")))
    2
    """
    if first == second or len(first.reticulations) != len(second.reticulations):
        return {}
    # For each set of turned arrows: the network, and where each arrow of `first` now is.
    level = {frozenset[Edge](): (first, {arrow: arrow for arrow in arrows(first)})}
    for _ in range(_MAX_TURNED):
        earlier, level = level, {}
        for turned, (network, places) in earlier.items():
            for arrow, edge in places.items():
                chosen = turned | {arrow}
                if arrow in turned or chosen in level or reverse_refusal(network, edge):
                    continue
                after, edges = reverse_tracking_edges(network, edge)
                moved = {old: edges[now] for old, now in places.items() if now in edges}
                if after == second:
                    return {old: now for old, now in moved.items() if old in chosen}
                level[chosen] = after, moved
    return {}
