"""Short names for edges, made of the species below them."""

from collections.abc import Collection
from functools import lru_cache

from ncmviz.phylo.move_rules import ABOVE_ROOT, all_edges, is_reticulation_edge
from ncmviz.phylo.network import Edge, Network


def edge_name(network: Network, edge: Edge) -> str:
    """A few words to follow "the edge". An arrow adds the species that it comes from.

    >>> network = Network.from_tree((("A", "B"), "C"))
    >>> sorted(edge_name(network, edge) for edge in network.edges)
    ['above A', 'above A, B', 'above B', 'above C']
    """
    return _names(network)[edge]


@lru_cache(maxsize=16)
def _names(network: Network) -> dict[Edge, str]:
    """Edges that would share a name are numbered, from the lowest."""
    alike: dict[str, list[Edge]] = {}
    for edge in sorted(all_edges(network), key=lambda edge: edge[::-1]):
        alike.setdefault(_description(network, edge), []).append(edge)
    return {
        edge: name + f" ({number})" * (len(edges) > 1)
        for name, edges in alike.items()
        for number, edge in enumerate(edges, 1)
    }


def _description(network: Network, edge: Edge) -> str:
    parent, child = edge
    if parent == ABOVE_ROOT:
        return "above the root"
    name = f"above {cluster_name(network, child)}"
    if not is_reticulation_edge(network, edge):
        return name
    if parent == network.root:
        return f"{name} (from the root)"
    donors = network.clusters[parent] - network.clusters[child]
    return f"{name} (from {listed(donors) if donors else 'a relative'})"


def cluster_name(network: Network, node: int) -> str:
    """The species below a node, or those that are not if that is shorter."""
    below = network.clusters[node]
    others = set(network.species) - below
    if len(below) < 4 or len(others) > 2:
        return listed(below)
    return f"all but {listed(others)}" if others else "all species"


def listed(species: Collection[str]) -> str:
    names = sorted(species)
    return ", ".join(names) if len(names) <= 4 else f"{names[0]} and {len(names) - 1} others"
