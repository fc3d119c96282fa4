"""Short names for edges, made of the species below them."""

from collections.abc import Collection

from ncmviz.phylo.move_rules import ABOVE_ROOT, is_reticulation_edge
from ncmviz.phylo.network import Edge, Network


def edge_name(network: Network, edge: Edge) -> str:
    """A few words for a table. An arrow is named from its parent's other species to its own.

    >>> network = Network.from_tree((("A", "B"), "C"))
    >>> sorted(edge_name(network, edge) for edge in network.edges)
    ['above A', 'above A, B', 'above B', 'above C']
    """
    parent, child = edge
    if parent == ABOVE_ROOT:
        return "above the root"
    below = network.clusters[child]
    if not is_reticulation_edge(network, edge):
        return f"above {listed(below)}"
    donors = network.clusters[parent] - below
    return f"{'root' if parent == network.root else listed(donors or below)} → {listed(below)}"


def listed(species: Collection[str]) -> str:
    names = sorted(species)
    return ", ".join(names) if len(names) <= 4 else f"{names[0]} and {len(names) - 1} others"
