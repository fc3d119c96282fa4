"""All that the editor's JavaScript needs to know about a network, as plain data.

Edges are named by their place in `all_edges`. The rules of each move travel with the drawing, so
that a drag gives feedback without waiting for Python, and JavaScript holds no rule of its own.
"""

import math
from functools import lru_cache
from typing import Any

from ncmviz.app.editor.to_scale import scale_bar, scale_layout
from ncmviz.figures.drawings.frame import Frame, fit_frame
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.svg import Point
from ncmviz.phylo import move_rules as rules
from ncmviz.phylo.displayed import count_displayed_trees, idle_reticulations
from ncmviz.phylo.edge_names import listed
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.properties import describe
from ncmviz.text import counted

WIDTH, HEIGHT = 440, 290
_NOT_TO_SCALE = "#97a1ae"


def view_model(
    network: Network, layout: Layout, *, show_values: bool, to_scale: bool = False
) -> dict[str, Any]:
    scaled = scale_layout(network, layout) if to_scale and network.lengths else None
    layout = scaled.layout if scaled else layout
    frame = fit_frame(network, layout, width=WIDTH, height=HEIGHT)
    edges = rules.all_edges(network)
    numbers = {edge: number for number, edge in enumerate(edges)}
    summary, idle = _summary(network)

    def by_reason(refusals: dict[Edge, str]) -> dict[str, list[int]]:
        grouped: dict[str, list[int]] = {}
        for target, reason in refusals.items():
            grouped.setdefault(reason, []).append(numbers[target])
        return grouped

    def entry(edge: Edge) -> dict[str, Any]:
        is_arrow = rules.is_reticulation_edge(network, edge)
        return {
            "parent": edge[0],
            "child": edge[1],
            "path": [(round(x, 1), round(y, 1)) for x, y in frame.paths[edge]],
            "name": _edge_name(network, edge),
            "species": network.names[edge[1]],
            "arrow": is_arrow,
            "idle": edge[1] in idle,
            "length": f"{network.lengths[edge]:.6g}" if edge in network.lengths else "",
            "gamma": f"{network.gammas[edge]:.6g}" if edge in network.gammas else "",
            "irreversible": rules.reverse_refusal(network, edge),
            "refusals": {
                "add": by_reason(rules.add_refusals(network, edge)),
                "tail": by_reason(rules.tail_refusals(network, edge)),
                "head": by_reason(rules.head_refusals(network, edge)) if is_arrow else {},
            },
        }

    return {
        "width": WIDTH,
        "height": HEIGHT,
        "svg": draw_network(
            network,
            layout=layout,
            width=WIDTH,
            height=HEIGHT,
            lengths=show_values,
            gammas=show_values,
            hollow=idle,
            colours=dict.fromkeys(scaled.inexact, _NOT_TO_SCALE) if scaled else None,
        ),
        "scale": scaled and scale_bar(scaled, frame),
        "summary": summary,
        "caption": _caption(network),
        "new_name": _unused_name(network),
        "nodes": [
            # The key finds a node again after an edit, to slide it to its new place.
            {"at": point, "key": repr((sorted(cluster), len(parents)))}
            for point, cluster, parents in zip(
                frame.points, network.clusters, network.parents, strict=True
            )
        ],
        "edges": [entry(edge) for edge in edges],
        "handles": [
            {"move": move, "edge": numbers[edge], "at": point, "shape": shape}
            for move, edge, point, shape in _handles(network, layout, frame)
        ],
    }


@lru_cache(maxsize=64)
def _summary(network: Network) -> tuple[str, tuple[int, ...]]:
    if not network.reticulations:
        return f"{describe(network)} · {len(network.species)} species", ()
    trees = count_displayed_trees(network)
    summary = f"{describe(network)} · displays {counted(trees, 'tree')}"
    return summary, idle_reticulations(network)


def _caption(network: Network) -> str:
    """In words that need no explaining. The summary has the literature's."""
    if not (count := len(network.reticulations)):
        return f"Tree of {len(network.species)} species, with no gene flow"
    nodes = "a node" if count == 1 else "nodes"
    return f"Network with {counted(count, 'reticulation')} ({nodes} with two parents)"


def _handles(network: Network, layout: Layout, frame: Frame) -> list[tuple[str, Edge, Point, str]]:
    """What can be dragged: both ends of each arrow, and the node on top of each subtree."""
    tails = [tail for tail, _ in layout.arrows]
    handles = []
    for edge in network.edges:
        parent, child = edge
        path = frame.paths[edge]
        if rules.is_reticulation_edge(network, edge):
            handles.append(("head", edge, _towards(path[-1], path[-2], 9), "end"))
            owns_node = edge in layout.arrows and tails.count(parent) == 1
            tail = path[0] if owns_node else _towards(path[0], path[1], 14)
            handles.append(("tail", edge, tail, "end"))
        elif child not in tails:
            handles.append(("tail", edge, path[-1], "node"))
    return handles


def _towards(start: Point, end: Point, distance: float) -> Point:
    share = min(distance / math.dist(start, end), 1)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _edge_name(network: Network, edge: Edge) -> str:
    parent, child = edge
    below = network.clusters[child]
    if parent == rules.ABOVE_ROOT:
        return "Edge above the root"
    if not rules.is_reticulation_edge(network, edge):
        return f"Edge {'to' if network.names[child] else 'above'} {listed(below)}"
    donors = network.clusters[parent] - below
    source = f" from the lineage of {listed(donors)}" if donors else ""
    return f"Arrow{source} into {listed(below)}"


def _unused_name(network: Network) -> str:
    letters = (chr(ord("A") + i) for i in range(26))
    numbered = (f"S{i + 1}" for i in range(len(network.species)))
    return next(name for name in (*letters, *numbered) if name not in network.species)
