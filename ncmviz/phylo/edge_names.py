"""Short names for edges, made of the species below them."""

from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from ncmviz.phylo.move_rules import ABOVE_ROOT, all_edges, is_reticulation_edge
from ncmviz.phylo.network import Edge, Network

Style = Literal["phrase", "label"]


def edge_name(network: Network, edge: Edge, style: Style = "phrase") -> str:
    """A "phrase" follows the words "the edge", and a "label" stands alone. No two edges share one.

    >>> from ncmviz.formats.networks import parse_network
    >>> network = parse_network("((A,(B)#H1),(#H1,C));")
    >>> arrow = network.parents[network.reticulations[0]][0], network.reticulations[0]
    >>> edge_name(network, arrow), edge_name(network, arrow, "label")
    ('above B (from A)', 'A → B')
    """
    return _names(network, style)[edge]


@lru_cache(maxsize=16)
def _names(network: Network, style: Style) -> dict[Edge, str]:
    """Edges that would share a name are numbered, from the lowest."""
    alike: dict[str, list[Edge]] = {}
    for edge in sorted(all_edges(network), key=lambda edge: edge[::-1]):
        alike.setdefault(_description(network, edge, style), []).append(edge)
    return {
        edge: name + f" ({number})" * (len(edges) > 1)
        for name, edges in alike.items()
        for number, edge in enumerate(edges, 1)
    }


def _description(network: Network, edge: Edge, style: Style) -> str:
    below = "the root" if edge[0] == ABOVE_ROOT else cluster_name(network, edge[1])
    if not is_reticulation_edge(network, edge):
        return f"above {below}" if style == "phrase" else f"Above {below}"
    donor = _donor(network, edge)
    return f"above {below} (from {donor})" if style == "phrase" else f"{donor} → {below}"


def _donor(network: Network, edge: Edge) -> str:
    tail, head = edge
    if tail == network.root:
        return "the root"
    if tail in network.reticulations:
        return "a reticulation"
    return listed(network.clusters[tail] - network.clusters[head]) or "an ancestor"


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
