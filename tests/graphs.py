"""Networks as the objects of independent tools."""

import networkx as nx
from phylozoo.core.network.dnetwork import DirectedPhyNetwork


def to_phylozoo(network):
    leaves = [(node, {"label": name}) for node, name in enumerate(network.names) if name]
    return DirectedPhyNetwork(edges=list(network.edges), nodes=leaves)


def to_networkx(network):
    graph = nx.DiGraph(network.edges)
    nx.set_node_attributes(graph, dict(enumerate(network.names)), "name")
    return graph
