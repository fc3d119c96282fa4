"""Networks as the objects of independent tools, and the crossings in a drawing."""

import math
from itertools import combinations, pairwise

import networkx as nx
from phylozoo.core.network.dnetwork import DirectedPhyNetwork


def to_phylozoo(network):
    leaves = [(node, {"label": name}) for node, name in enumerate(network.names) if name]
    return DirectedPhyNetwork(edges=list(network.edges), nodes=leaves)


def to_networkx(network):
    graph = nx.DiGraph(network.edges)
    nx.set_node_attributes(graph, dict(enumerate(network.names)), "name")
    return graph


def _side(a, b, point):
    turn = (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
    return 0 if abs(turn) < 1e-12 else math.copysign(1, turn)


def crossing_pairs(layout):
    return [
        (first, second)
        for first, second in combinations(layout.paths, 2)
        for a, b in pairwise(layout.paths[first])
        for c, d in pairwise(layout.paths[second])
        if _side(a, b, c) * _side(a, b, d) < 0 and _side(c, d, a) * _side(c, d, b) < 0
    ]
