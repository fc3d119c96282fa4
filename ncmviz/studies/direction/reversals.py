"""The reversals of a network, with the arrows that each one turns."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.move_rules import reverse_refusal
from ncmviz.phylo.moves import reverse
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.read_report import listed

_MAX_TURNED = 3


@dataclass(frozen=True)
class Reversal:
    edge: Edge
    name: str
    """The arrow in words, such as "D → B, C"."""
    network: Network | None
    """The network with that arrow turned round, if it can be."""
    refusal: str | None
    """Why it cannot."""


def list_reversals(network: NetworkLike) -> list[Reversal]:
    """What becomes of the network when each of its reticulation edges is turned round.

    >>> for reversal in list_reversals("((A,(B)#H1),(#H1,C));"):
    ...     print(reversal.name, reversal.network)
    A → B ((A)#H1,((#H1,B),C));
    C → B ((A,(B,(C)#H1)),#H1);
    """
    network = read_network(network)
    refusals = {edge: reverse_refusal(network, edge) for edge in arrows(network)}
    return [
        Reversal(edge, arrow_name(network, edge), None if why else reverse(network, edge), why)
        for edge, why in refusals.items()
    ]


def arrows(network: Network) -> list[Edge]:
    """The reticulation edges, those of one reticulation together."""
    return [(parent, node) for node in network.reticulations for parent in network.parents[node]]


def arrow_name(network: Network, edge: Edge) -> str:
    """An arrow by the species beside its tail and those below its head; numbered if need be."""
    name = _by_species(network, edge)
    namesakes = [arrow for arrow in arrows(network) if _by_species(network, arrow) == name]
    return f"{name} ({namesakes.index(edge) + 1})" if namesakes[1:] else name


def _by_species(network: Network, edge: Edge) -> str:
    tail, head = edge
    receivers = network.clusters[head]
    donors = listed(sorted(network.clusters[tail] - receivers), most=3)
    if tail == network.root:
        donors = "the root"
    elif tail in network.reticulations:
        donors = "a reticulation"
    elif not donors:
        donors = "an ancestor"
    return f"{donors} → {listed(sorted(receivers), most=3)}"


def turned_arrows(first: Network, second: Network) -> dict[Edge, Edge]:
    """The fewest arrows (up to three) whose reversal makes `second`, and the edges they become.

    >>> from ncmviz.examples.networks import paper_network, scenario
    >>> len(turned_arrows(scenario("II"), paper_network("4b")))
    2
    """
    if first == second or len(first.reticulations) != len(second.reticulations):
        return {}
    # Nodes are renumbered by every edit, so each arrow carries a mark in place of its length.
    edge_of = {float(mark): edge for mark, edge in enumerate(arrows(first), 1)}
    marked = first.with_parameters(lengths={e: mark for mark, e in edge_of.items()}, gammas={})
    for count in range(1, _MAX_TURNED + 1):
        for marks in combinations(edge_of, count):
            for turned in _turned(marked, marks):
                if turned == second:
                    return {edge_of[m]: edge for edge, m in turned.lengths.items() if m in marks}
    return {}


def _turned(network: Network, marks: tuple[float, ...]) -> Iterator[Network]:
    """The network with all the marked arrows turned, in each order that is possible."""
    if not marks:
        yield network
    for edge, mark in network.lengths.items():
        if mark in marks and not reverse_refusal(network, edge):
            yield from _turned(reverse(network, edge), tuple(m for m in marks if m != mark))
