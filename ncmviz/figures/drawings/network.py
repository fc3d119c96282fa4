"""Draw a network as SVG."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from ncmviz.errors import InputError
from ncmviz.figures.drawings.frame import Frame, fit_frame, species_names
from ncmviz.figures.drawings.labels import Label, edge_labels
from ncmviz.figures.layout.place import Layout, lay_out
from ncmviz.figures.svg import Point, Svg, document, path_data, svg_tag
from ncmviz.figures.theme import HIGHLIGHT, INK, MUTED, RETICULATION
from ncmviz.formats.networks import read_network
from ncmviz.markup import Markup
from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.network import Edge, Network

if TYPE_CHECKING:
    from ncmviz.formats.networks import NetworkLike


def draw_network(
    network: NetworkLike,
    *,
    width: float | None = None,
    height: float | None = None,
    compact: bool = False,
    lengths: bool = False,
    gammas: bool = False,
    highlight: Collection[Edge] = (),
    colours: Mapping[Edge, str] | None = None,
    labels: Mapping[Edge, str] | None = None,
    hollow: Collection[int] = (),
    layout: Layout | None = None,
) -> Svg:
    """Draw a network with the root on top and an arrow on each reticulation edge.

    Args:
        network: A network, its Newick or a file.
        width: In pixels. The default is 440, and more for many species.
        height: In pixels. The default is 300.
        compact: Draw a thumbnail, by default 160 by 100.
        lengths: Write the lengths beside the edges.
        gammas: Write γ beside the reticulation edges.
        highlight: Edges as in `network.edges`, or `(-1, network.root)` for the one above the root.
        colours: A CSS colour for each of some edges.
        labels: A text for each of some edges.
        hollow: Reticulations to draw with a ring and dashed arrows.
        layout: From `lay_out`, to keep the arrangement of another drawing.

    Returns:
        An SVG document, as a string.

    >>> svg = draw_network("((A,(B)#H1:::0.7),(#H1,C));", gammas=True)
    >>> svg.startswith("<svg") and "γ 0.7" in svg
    True
    """
    network = read_network(network)
    layout = layout or lay_out(network)
    if layout.paths.keys() != set(network.edges):
        raise InputError("That layout belongs to another network: make one with `lay_out`.")
    if width is None:
        width = max(160, 14 * len(layout.order)) if compact else max(440, 24 * len(layout.order))
    if height is None:
        height = 100 if compact else 300
    frame = fit_frame(network, layout, width=width, height=height, compact=compact)
    colours, labels = colours or {}, labels or {}
    for edge in (*highlight, *colours, *labels):
        if edge not in frame.paths:
            raise InputError(f"The network has no edge {edge}; choose one of its `edges`.")

    inks = {
        edge: RETICULATION if is_reticulation_edge(network, edge) else INK for edge in frame.paths
    }
    inks |= dict.fromkeys(highlight, HIGHLIGHT) | dict(colours)
    body = [
        _lines(network, layout, frame, inks, highlight=highlight, hollow=hollow),
        species_names(network, frame),
    ]
    texts = [Label(edge, text, inks[edge]) for edge, text in labels.items()]
    if gammas:
        texts += [Label(e, f"γ {gamma:.3g}", inks[e]) for e, gamma in network.gammas.items()]
    if lengths:
        texts += [Label(e, f"{length:.3g}", MUTED) for e, length in network.lengths.items()]
    if texts:
        body.append(edge_labels(frame, texts))
    description = f"Network {network.newick(lengths=False, gammas=False)}"
    return document(body, width=width, height=height, description=description)


def _lines(
    network: Network,
    layout: Layout,
    frame: Frame,
    inks: Mapping[Edge, str],
    *,
    highlight: Collection[Edge],
    hollow: Collection[int],
) -> Markup:
    pen, radius = frame.pen, 1.7 * frame.pen
    glows = [
        svg_tag("path", d=path_data(frame.paths[e]), stroke=inks[e], stroke_width=5 * pen)
        for e in highlight
    ]
    parts = [svg_tag("g", *glows, opacity=0.2)] if glows else []
    for edge in sorted(frame.paths, key=layout.arrows.__contains__):
        path = frame.paths[edge]
        if not is_reticulation_edge(network, edge):
            parts.append(svg_tag("path", d=path_data(path), stroke=inks[edge]))
            continue
        shaft, head = _arrow(path, gap=radius, size=4.6 * pen)
        if edge in layout.arrows:
            # A white edging lifts the arrow over whatever it crosses.
            middle = _trim(_trim(shaft[::-1], 5 * pen)[::-1], pen)
            parts.append(svg_tag("path", d=path_data(middle), stroke="#fff", stroke_width=3 * pen))
        dashes = f"{1.5 * pen:.1f} {2.2 * pen:.1f}" if edge[1] in hollow else None
        parts.append(
            svg_tag("path", d=path_data(shaft), stroke=inks[edge], stroke_dasharray=dashes)
        )
        parts.append(svg_tag("path", d=path_data(head) + "Z", fill=inks[edge], stroke="none"))
    for tail, _ in sorted(layout.arrows):
        x, y = frame.points[tail]
        parts.append(svg_tag("circle", cx=x, cy=y, r=1.3 * pen, fill=INK, stroke="none"))
    for node in network.reticulations:
        x, y = frame.points[node]
        fill = "#fff" if node in hollow else RETICULATION
        ring = {"fill": fill, "stroke": RETICULATION}
        parts.append(svg_tag("circle", cx=x, cy=y, r=radius, stroke_width=0.7 * pen, **ring))
    return svg_tag(
        "g",
        *parts,
        class_="ncm-lines",
        fill="none",
        stroke_width=pen,
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def _arrow(path: Sequence[Point], *, gap: float, size: float) -> tuple[list[Point], list[Point]]:
    """The shaft and the head's corners of an arrow that stops `gap` short of the path's end."""
    to_tip = _trim(path, gap)
    shaft = _trim(to_tip, 0.75 * size)
    tip, notch = complex(*to_tip[-1]), complex(*shaft[-1])
    back = (notch - tip) / 0.75
    corners = [tip, tip + back * (1 + 0.42j), notch, tip + back * (1 - 0.42j)]
    return shaft, [(corner.real, corner.imag) for corner in corners]


def _trim(path: Sequence[Point], distance: float) -> list[Point]:
    """A path without its last pixels. A very short one keeps a stub."""
    points = [complex(*point) for point in path]
    while len(points) > 2 and abs(points[-1] - points[-2]) <= distance:
        distance -= abs(points.pop() - points[-1])
    last = points[-1] - points[-2]
    points[-1] -= last * (distance / max(abs(last), distance / 0.8))
    return [(point.real, point.imag) for point in points]
