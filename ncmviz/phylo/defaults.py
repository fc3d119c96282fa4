"""The lengths and γ that stand in for those that a network lacks."""

from collections.abc import Collection

from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.network import Network
from ncmviz.phylo.reversals import arrows

DEFAULTS_NOTE = "Missing lengths are taken as 1 (0 on reticulation edges), and missing γ as 0.5."


def with_defaults(network: Network, sampled: Collection[str]) -> Network:
    """The network with the paper's values for the lengths and γ that it needs and lacks."""
    lengths = {
        edge: 0.0 if is_reticulation_edge(network, edge) else 1.0
        for edge in network.edges
        if sum(species in network.clusters[edge[1]] for species in sampled) > 1
    }
    return network.with_parameters(
        lengths=lengths | dict(network.lengths),
        gammas=dict.fromkeys(arrows(network), 0.5) | dict(network.gammas),
    )
