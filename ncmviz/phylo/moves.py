"""Edits of a network. Each returns a new one, or raises `InputError` to say why it cannot.

An edit that would make parallel edges dissolves that reticulation. A network with all its
lengths and γ keeps them all: a split edge is halved, joined edges add up, and a new
reticulation edge has length 0 and γ = 0.5.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from numbers import Real

from ncmviz.errors import InputError, check_count, shown
from ncmviz.phylo import move_rules as rules
from ncmviz.phylo.draft import Link
from ncmviz.phylo.move_rules import ABOVE_ROOT, all_edges
from ncmviz.phylo.network import MAX_RETICULATIONS, Edge, Network

_NEW_LENGTH = 1.0
"""For an edge that nothing else measures: the mean of the prior."""


def add_reticulation(network: Network, *, source: Edge, target: Edge) -> Network:
    r"""Join the middle of `source` to the middle of `target`, which gains a second parent.

          /\                /\
         /\ \      →       /\ \
        /  \ \            /  \←\
        A  B  C           A  B  C

    Args:
        network: The network.
        source: The edge that genes flow from.
        target: The edge that they flow into.

    Returns:
        The edited network.

    >>> tree = Network.from_tree((("A", "B"), "C"))
    >>> print(add_reticulation(tree, source=edge_to(tree, "C"), target=edge_to(tree, "B")))
    ((A,(B)#H1),(#H1,C));
    """
    edit = _Edit(network, source, target)
    _refuse(rules.add_refusals(network, source).get(target))
    edit.draft.add(
        edit.split(source),
        edit.split(target),
        length=0.0 if network.lengths else None,
        gamma=0.5 if network.lengths or network.gammas else None,
    )
    return edit.finish()


def delete_reticulation(network: Network, edge: Edge) -> Network:
    """Delete one of the two edges into a reticulation. The other becomes an ordinary edge.

    Args:
        network: The network.
        edge: A reticulation edge.

    Returns:
        The edited network.
    """
    edit = _Edit(network, edge)
    _refuse(rules.delete_refusal(network, edge))
    edit.draft.links.remove(edit.links[edge])
    return edit.finish()


def reverse(network: Network, edge: Edge) -> Network:
    """Turn the reticulation edge u→h into h→u. It keeps its length and γ.

    Args:
        network: The network.
        edge: A reticulation edge.

    Returns:
        The edited network.
    """
    return reverse_tracking_edges(network, edge)[0]


def reverse_tracking_edges(network: Network, edge: Edge) -> tuple[Network, dict[Edge, Edge]]:
    """`reverse`, and the edge that each old one became, since an edit renumbers the nodes."""
    edit = _Edit(network, edge)
    _refuse(rules.reverse_refusal(network, edge))
    link = edit.links[edge]
    link.parent, link.child = link.child, link.parent
    turned, number = Network.numbered(edit.draft, dissolve_parallel=True)
    now = {link: (number[link.parent], number[link.child]) for link in edit.draft.links}
    return turned, {old: now[link] for old, link in edit.links.items() if link in now}


def move_tail(network: Network, edge: Edge, *, target: Edge) -> Network:
    """Reattach the upper end of `edge` to `target`. Whatever hangs below comes with it.

    A reticulation that is left with nothing below it dissolves.

    Args:
        network: The network.
        edge: Any edge.
        target: The edge that it is to hang from.

    Returns:
        The edited network.

    >>> tree = Network.from_tree((("A", "B"), "C"))
    >>> print(move_tail(tree, edge_to(tree, "B"), target=edge_to(tree, "C")))
    (A,(B,C));
    """
    edit = _Edit(network, edge, target)
    _refuse(rules.tail_refusals(network, edge).get(target))
    edit.links[edge].parent = edit.split(target)
    return edit.finish()


def move_head(network: Network, edge: Edge, *, target: Edge) -> Network:
    """Point the reticulation edge `edge` at `target`. It keeps its length and γ.

    Args:
        network: The network.
        edge: A reticulation edge.
        target: The edge that it is to flow into.

    Returns:
        The edited network.
    """
    edit = _Edit(network, edge, target)
    _refuse(rules.head_refusals(network, edge).get(target))
    edit.links[edge].child = edit.split(target)
    return edit.finish()


def add_species(network: Network, name: str, *, target: Edge) -> Network:
    """Hang a new species from `target`, level with the furthest species below it.

    Args:
        network: The network.
        name: The new species.
        target: The edge that it is to hang from.

    Returns:
        The edited network.

    >>> tree = Network.from_tree(("A", "C"))
    >>> print(add_species(tree, "B", target=edge_to(tree, "A")))
    ((A,B),C);
    """
    edit = _Edit(network, target)
    _refuse(rules.add_species_refusal(network) or _name_refusal(network, name))
    parent = edit.split(target)
    length = (edit.links[target].length or 0.0) + _height(network, target[1])
    edit.draft.add(parent, name, length=length if network.lengths else None)
    edit.draft.names[name] = name
    return edit.finish()


def remove_species(network: Network, name: str) -> Network:
    """Remove a species, and any reticulation that led to it alone.

    Args:
        network: The network.
        name: The species.

    Returns:
        The edited network.

    >>> print(remove_species(Network.from_tree((("A", "B"), "C")), "B"))
    (A,C);
    """
    edit = _Edit(network)
    leaf = edge_to(network, name)[1]
    _refuse(rules.remove_species_refusal(network))
    del edit.draft.names[leaf]
    return edit.finish()


def rename_species(network: Network, old: str, new: str) -> Network:
    """Give a species another name.

    Args:
        network: The network.
        old: The name that it has.
        new: A name that no other species has.

    Returns:
        The edited network.

    >>> print(rename_species(Network.from_tree((("A", "B"), "C")), "A", "Z"))
    ((B,Z),C);
    """
    edit = _Edit(network)
    leaf = edge_to(network, old)[1]
    if new != old:
        _refuse(_name_refusal(network, new))
    edit.draft.names[leaf] = new
    return edit.finish()


def set_parameters(
    network: Network, edge: Edge, *, length: float | None = None, gamma: float | None = None
) -> Network:
    """Set an edge's length, its γ or both. The reticulation's other edge gets 1 − γ.

    Args:
        network: The network.
        edge: Any edge but that above the root.
        length: In coalescent units.
        gamma: The share of lineages that take this reticulation edge.

    Returns:
        The edited network.

    >>> tree = Network.from_tree(("A", "B"))
    >>> print(set_parameters(tree, edge_to(tree, "A"), length=0.3))
    (A:0.3,B);
    """
    _check_edges(network, edge)
    if edge[0] == ABOVE_ROOT:
        raise InputError("The edge above the root is endless: every lineage coalesces on it.")
    lengths, gammas = dict(network.lengths), dict(network.gammas)
    if length is not None:
        if not (isinstance(length, Real) and 0 <= length < math.inf):
            raise InputError(f"A length is a finite number, 0 or more, not {shown(length)}.")
        lengths[edge] = length
    if gamma is not None:
        if not rules.is_reticulation_edge(network, edge):
            raise InputError("Only a reticulation edge has a γ: choose one of the arrows.")
        if not (isinstance(gamma, Real) and 0 <= gamma <= 1):
            raise InputError(f"γ is a share of the lineages, from 0 to 1, not {shown(gamma)}.")
        for parent in network.parents[edge[1]]:
            gammas[parent, edge[1]] = gamma if parent == edge[0] else 1 - gamma
    return network.with_parameters(lengths=lengths, gammas=gammas)


def edge_to(network: Network, species: str) -> Edge:
    """The edge that ends at a species.

    Args:
        network: The network.
        species: Its name.

    Returns:
        Its parent and child, as in `network.edges`.
    """
    if species not in network.species:
        raise InputError(
            f"The network has no species {species!r}; it has {', '.join(network.species)}."
        )
    leaf = network.names.index(species)
    return network.parents[leaf][0], leaf


def reversals(network: Network) -> list[Network]:
    """The distinct other networks that reversing one reticulation edge gives.

    Args:
        network: The network.

    Returns:
        The networks, each once.
    """
    edges = (edge for edge in network.edges if not rules.reverse_refusal(network, edge))
    return _distinct((reverse(network, edge) for edge in edges), other_than=network)


def neighbours(network: Network, *, max_reticulations: int) -> list[Network]:
    """The distinct other networks one move away, with at most so many reticulations.

    A move adds, deletes or reverses a reticulation edge, or moves one end of an edge.

    Args:
        network: The network.
        max_reticulations: The most that a neighbour may have.

    Returns:
        The networks, each once.

    >>> len(neighbours(Network.from_tree((("A", "B"), "C")), max_reticulations=0))
    2
    """
    check_count(max_reticulations, "The number of reticulations", least=0, most=MAX_RETICULATIONS)
    moved = (move() for move in legal_moves(network, max_reticulations=max_reticulations))
    allowed = (other for other in moved if len(other.reticulations) <= max_reticulations)
    return _distinct(allowed, other_than=network)


def legal_moves(network: Network, *, max_reticulations: int) -> list[Callable[[], Network]]:
    """Every move, to be made by calling it. Reticulations are added only up to the limit.

    Several moves may give the same network, or give this one back.
    """
    edges = all_edges(network)
    moves: list[Callable[[], Network]] = []
    for edge in edges:
        if not rules.reverse_refusal(network, edge):
            moves.append(partial(reverse, network, edge))
        if not rules.delete_refusal(network, edge):
            moves.append(partial(delete_reticulation, network, edge))
        kinds: list[tuple[partial[Network], Callable[[Network, Edge], dict[Edge, str]]]]
        kinds = [(partial(move_head, network, edge), rules.head_refusals)]
        # Taking an edge from under a reticulation counts as two moves: a deletion comes first.
        if edge[0] not in network.reticulations:
            kinds.append((partial(move_tail, network, edge), rules.tail_refusals))
        if len(network.reticulations) < max_reticulations:
            kinds.append((partial(add_reticulation, network, source=edge), rules.add_refusals))
        for move, refusals in kinds:
            refused = refusals(network, edge)
            moves += [partial(move, target=target) for target in edges if target not in refused]
    return moves


class _Edit:
    """A network's draft, with the edge above the root and each edge's link at hand."""

    def __init__(self, network: Network, *edges: Edge) -> None:
        _check_edges(network, *edges)
        self.draft = network.draft()
        # Twice the usual length, since it only ever enters a network as one half of a split.
        length = 2 * _NEW_LENGTH if network.lengths else None
        self.draft.add(ABOVE_ROOT, network.root, length=length)
        self.links: dict[Edge, Link] = dict(zip(all_edges(network), self.draft.links, strict=True))

    def split(self, edge: Edge) -> Hashable:
        """Put a new node in the middle of an edge. The lower half keeps the γ."""
        link, middle = self.links[edge], object()
        if link.length is not None:
            link.length /= 2
        self.draft.add(link.parent, middle, length=link.length)
        link.parent = middle
        return middle

    def finish(self) -> Network:
        # The rules have refused all that a check would, and it would slow a search by a third.
        return Network.from_draft(self.draft, dissolve_parallel=True, check=False)


def _check_edges(network: Network, *edges: Edge) -> None:
    for edge in edges:
        if edge not in all_edges(network):
            raise InputError(f"The network has no edge {edge}; choose one of its `edges`.")


def _refuse(reason: str | None) -> None:
    if reason:
        raise InputError(reason)


def _name_refusal(network: Network, name: str) -> str | None:
    if not isinstance(name, str) or not name.strip():
        return "A species needs a name: type one."
    if not name.isprintable():
        return f"A name may hold only printable characters, unlike {name!r}."
    if name in network.species:
        return f"There is already a species called {name}: choose another name."
    return None


def _height(network: Network, top: int) -> float:
    heights: list[float] = []
    for node, below in enumerate(network.children[: top + 1]):
        paths = (heights[child] + network.lengths.get((node, child), 0.0) for child in below)
        heights.append(max(paths, default=0.0))
    return heights[top]


def _distinct(networks: Iterator[Network], *, other_than: Network) -> list[Network]:
    return [network for network in dict.fromkeys(networks) if network != other_than]
