"""The editor's layout with each edge as tall as its length."""

from dataclasses import replace
from typing import NamedTuple

from ncmviz.figures.drawings.frame import Frame
from ncmviz.figures.layout.curves import route
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.populations.ages import drawn_lengths, least_spans, node_ages, round_time
from ncmviz.figures.svg import Point, svg_tag
from ncmviz.figures.theme import MUTED
from ncmviz.markup import Markup
from ncmviz.phylo.network import Edge, Network
from ncmviz.text import amount

_SHORTEST = 0.02
"""Of the height. An edge that is not a level arrow needs some, to be seen and to be chosen."""


class ScaledLayout(NamedTuple):
    layout: Layout
    root_age: float
    inexact: frozenset[Edge]
    """The edges that have no length, or are drawn visibly taller than it."""


def scale_layout(network: Network, layout: Layout) -> ScaledLayout:
    """Nodes move up or down only."""
    lengths = drawn_lengths(network)
    shortest = _SHORTEST * (node_ages(network, lengths)[-1] or 1)
    level = {edge for edge, path in layout.paths.items() if path[0][1] == path[-1][1]}
    spans = least_spans(network, lengths)
    ages = node_ages(network, {e: t if e in level else max(t, shortest) for e, t in spans.items()})
    positions = tuple(
        (x, 1 - age / ages[-1]) for (x, _), age in zip(layout.positions, ages, strict=True)
    )
    paths: dict[Edge, tuple[Point, ...]] = {
        edge: (positions[edge[0]], positions[edge[1]]) for edge in network.edges
    }
    for edge in sorted(layout.arrows - level):
        others = [path for other, path in paths.items() if other != edge]
        paths[edge] = route(*paths[edge], nodes=positions, paths=others)
    inexact = frozenset(
        (parent, child)
        for parent, child in network.edges
        if (parent, child) not in lengths
        or abs(ages[parent] - ages[child] - network.lengths[parent, child]) > 1.5 * shortest
    )
    return ScaledLayout(replace(layout, positions=positions, paths=paths), ages[-1], inexact)


def scale_bar(scaled: ScaledLayout, frame: Frame) -> Markup:
    """It goes in the upper right corner, which a network leaves free."""
    length = round_time(scaled.root_age / 6)
    top, x = 40.0, frame.width - 8.0
    pixels = (frame.points[0][1] - frame.points[-1][1]) * length / scaled.root_age
    lines = [f"{amount(length)} coalescent unit{'s' * (length != 1)}"]
    if scaled.inexact:
        lines.append("Grey: not to scale")
    return svg_tag(
        "g",
        svg_tag("path", d=f"M{x - 5} {top}h5v{pixels:.1f}h-5", fill="none", stroke=MUTED),
        (svg_tag("text", line, x=x - 9, y=top + 9 + 14 * i) for i, line in enumerate(lines)),
        fill=MUTED,
        font_size=11,
        text_anchor="end",
        class_="ncm-scale-bar",
    )
