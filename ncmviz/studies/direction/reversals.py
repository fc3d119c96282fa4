"""What becomes of a network when each of its arrows is turned round."""

from dataclasses import dataclass

from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.move_rules import reverse_refusal
from ncmviz.phylo.moves import reverse
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.reversals import arrows
from ncmviz.tabular import Columns, Tabular, one_row


@dataclass(frozen=True)
class Reversal(Tabular):
    edge: Edge
    name: str
    """The arrow in words, such as "D → B, C"."""
    network: Network | None
    """The network with that arrow turned round, if it can be."""
    refusal: str | None
    """Why it cannot."""

    def headline(self) -> str:
        return f"{self.name} {f'gives {self.network}' if self.network else 'cannot be turned'}"

    def columns(self) -> Columns:
        return one_row(arrow=self.name, network=self.network, refusal=self.refusal)


def list_reversals(network: NetworkLike) -> list[Reversal]:
    """Turn each reticulation edge round, one at a time.

    Args:
        network: The network.

    Returns:
        A `Reversal` for each reticulation edge, with the new network or why there is none.

    >>> for reversal in list_reversals("((A,(B)#H1),(#H1,C));"):
    ...     print(reversal.name, reversal.network)
    A → B ((A)#H1,((#H1,B),C));
    C → B ((A,(B,(C)#H1)),#H1);
    """
    network = read_network(network)
    refusals = {edge: reverse_refusal(network, edge) for edge in arrows(network)}
    return [
        Reversal(
            edge, edge_name(network, edge, "label"), None if why else reverse(network, edge), why
        )
        for edge, why in refusals.items()
    ]
