"""Which edits of a network are impossible, and why, in a student's words.

The `*_refusals` functions map each edge that cannot be a move's target to the reason. They
build no network, so an editor can light up every legal target at once.
"""

from ncmviz.phylo.network import MAX_RETICULATIONS, MAX_SPECIES, Edge, Network

ABOVE_ROOT = -1
"""The parent in the edge above the root."""

_SAME_EDGE = "A reticulation joins two different edges: choose another edge."
_BACK_IN_TIME = "Genes cannot flow back in time: that edge is ancestral to the arrow's start."
_OWN_DESCENDANT = "A lineage cannot descend from itself: that edge lies below the one being moved."
_ALREADY_THERE = "It is attached there already: choose an edge further away."
_STEM_IS_FIXED = "The edge above the root carries the whole network, so it has nowhere to go."
_NOT_AN_ARROW = "This edge is not a reticulation edge: choose one of the arrows."
_FULL = f"A network may have at most {MAX_RETICULATIONS} reticulations: delete one first."


def stem(network: Network) -> Edge:
    """The edge above the root, which edits may use like any other.

    Args:
        network: The network.

    Returns:
        An edge whose child is the root.
    """
    return ABOVE_ROOT, network.root


def all_edges(network: Network) -> tuple[Edge, ...]:
    """The network's edges and the one above its root."""
    return *network.edges, stem(network)


def is_reticulation_edge(network: Network, edge: Edge) -> bool:
    return len(network.parents[edge[1]]) == 2


def add_refusals(network: Network, source: Edge) -> dict[Edge, str]:
    """Where a new reticulation edge from `source` cannot end."""
    if len(network.reticulations) >= MAX_RETICULATIONS:
        return dict.fromkeys(all_edges(network), _FULL)
    return dict.fromkeys(_edges_above(network, source[0]), _BACK_IN_TIME) | {source: _SAME_EDGE}


def tail_refusals(network: Network, edge: Edge) -> dict[Edge, str]:
    """Where the upper end of `edge` cannot go."""
    parent, child = edge
    if parent == ABOVE_ROOT:
        return dict.fromkeys(all_edges(network), _STEM_IS_FIXED)
    # The neighbouring edges are new places at a polytomy or a reticulation, which the move undoes.
    in_place = _edges_at(network, parent) if len(network.children[parent]) == 2 else [edge]
    below = dict.fromkeys(_edges_below(network, child), _OWN_DESCENDANT)
    return below | dict.fromkeys(in_place, _ALREADY_THERE)


def head_refusals(network: Network, edge: Edge) -> dict[Edge, str]:
    """Where the lower end of `edge` cannot go."""
    if not is_reticulation_edge(network, edge):
        return dict.fromkeys(all_edges(network), _NOT_AN_ARROW)
    above = dict.fromkeys(_edges_above(network, edge[0]), _BACK_IN_TIME)
    return above | dict.fromkeys(_edges_at(network, edge[1]), _ALREADY_THERE)


def delete_refusal(network: Network, edge: Edge) -> str | None:
    return None if is_reticulation_edge(network, edge) else _NOT_AN_ARROW


def reverse_refusal(network: Network, edge: Edge) -> str | None:
    parent, child = edge
    if not is_reticulation_edge(network, edge):
        return _NOT_AN_ARROW
    if parent == network.root:
        return "This arrow starts at the root, and nothing can flow into the root."
    if parent in network.reticulations:
        return "This arrow starts at a reticulation, which cannot take a third parent."
    if any(other != edge and other[1] == child for other in _edges_below(network, parent)):
        return "Another path joins this arrow's ends, so turning it round would make a cycle."
    return None


def add_species_refusal(network: Network) -> str | None:
    if len(network.species) < MAX_SPECIES:
        return None
    return f"A network may have at most {MAX_SPECIES} species: remove one first."


def remove_species_refusal(network: Network) -> str | None:
    if len(network.species) > 2:
        return None
    return "A network needs at least two species: add another first."


def _edges_at(network: Network, node: int) -> list[Edge]:
    above = [(parent, node) for parent in network.parents[node] or (ABOVE_ROOT,)]
    return above + [(node, child) for child in network.children[node]]


def _edges_below(network: Network, top: int) -> list[Edge]:
    edges, reached = [], {top}
    for node in range(top, -1, -1):
        if node in reached:
            reached.update(network.children[node])
            edges += [(node, child) for child in network.children[node]]
    return edges


def _edges_above(network: Network, bottom: int) -> list[Edge]:
    edges, reached = [], {bottom}
    for node in range(network.root + 1):
        if node in reached:
            reached.update(network.parents[node])
            edges += [(parent, node) for parent in network.parents[node] or (ABOVE_ROOT,)]
    return edges
