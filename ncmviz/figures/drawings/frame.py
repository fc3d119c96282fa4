"""Fit a layout and its species names into a picture of a given size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from ncmviz.errors import InputError
from ncmviz.figures.drawings.names import shorten, without_genus
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.svg import Point, svg_tag, text_width
from ncmviz.figures.theme import INK
from ncmviz.markup import Markup
from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.network import Edge, Network

_SLANT = 40
"""Degrees, for names too long to stand side by side."""


@dataclass(frozen=True)
class Frame:
    """A layout in pixels."""

    width: float
    height: float
    points: tuple[Point, ...]
    paths: Mapping[Edge, tuple[Point, ...]]
    """Every edge, and the one above the root."""
    names: Mapping[int, str]
    """The species at each leaf, cut short if need be."""
    font_size: float
    slant: float
    """How far the names are turned, in degrees."""
    pen: float
    """The width of an ordinary line."""


def fit_frame(
    network: Network, layout: Layout, *, width: float, height: float, compact: bool = False
) -> Frame:
    """Names that do not fit side by side shrink, lose their genus, slant and are cut, in turn."""
    if not (40 <= width < math.inf and 40 <= height < math.inf):
        raise InputError(f"A drawing must be at least 40 by 40 pixels, not {width} by {height}.")
    size, smallest, edge = (11.0, 8.0, 3.0) if compact else (15.0, 11.0, 10.0)
    top = min(height / 6, 9 if compact else 36)
    whole = {leaf: name for leaf, name in enumerate(network.names) if name}
    for names in (whole, dict(zip(whole, without_genus(list(whole.values())), strict=True))):
        row = sorted((layout.positions[leaf][0], text_width(n, 1)) for leaf, n in names.items())
        # The width of the row of leaves, for each pixel of font size, at which no names touch.
        needed = max((a + b + 0.9) / 2 / (x_b - x_a) for (x_a, a), (x_b, b) in pairwise(row))
        overhang = max(row[0][1], row[-1][1], 2)
        upright = (width - 2 * edge) / (needed + overhang)
        if upright >= smallest:
            break
    if upright >= smallest:
        size, slant = min(size, upright), 0
        left = right = edge + size * overhang / 2
        bottom = edge / 2 + 1.6 * size
    else:
        gap = (width - 2 * edge) * 0.8 * min(b[0] - a[0] for a, b in pairwise(row))
        slant = _SLANT if gap > 1.7 * smallest else 90
        across, down = math.cos(math.radians(slant)), math.sin(math.radians(slant))
        size = min(smallest + 1, gap * down * 1.1)
        longest = min(0.3 * height / down, 0.4 * width)
        names = dict(zip(names, shorten(list(names.values()), longest / size), strict=True))
        reaches = [(layout.positions[leaf][0], text_width(n, size)) for leaf, n in names.items()]
        right = edge + size / 2
        left = edge + max(size, *(reach * across - x * width / 2 for x, reach in reaches))
        bottom = edge / 2 + 1.25 * size + down * max(reach for _, reach in reaches)

    # A few species do not spread over the whole width, which would flatten the forks.
    tall = height - top - bottom
    wide = min(width - left - right, max(size * needed, tall * (0.7 + 0.2 * len(names))))
    left += (width - left - right - wide) / 2

    def place(point: Point) -> Point:
        return left + point[0] * wide, top + point[1] * tall

    points = tuple(map(place, layout.positions))
    paths = {edge: tuple(map(place, path)) for edge, path in layout.paths.items()}
    paths[stem(network)] = ((points[-1][0], top / 4), points[-1])
    pen = min(1.4 if compact else 2.2, max(0.6, wide / len(names) / 6))
    return Frame(width, height, points, paths, names, size, slant, pen)


def species_names(network: Network, frame: Frame) -> Markup:
    """The names below the leaves. One that was cut short shows in full on hover."""
    texts = []
    for leaf, name in frame.names.items():
        x, y = frame.points[leaf]
        full = "" if name == network.names[leaf] else svg_tag("title", network.names[leaf])
        if frame.slant:
            turn = f"translate({x:.1f} {y + 0.85 * frame.font_size:.1f}) rotate(-{frame.slant})"
            text = svg_tag("text", name, full, dy="0.35em", transform=turn, data_leaf=leaf)
        else:
            baseline = y + 1.35 * frame.font_size
            text = svg_tag("text", name, full, x=x, y=baseline, data_leaf=leaf)
        texts.append(text)
    anchor = "end" if frame.slant else "middle"
    return svg_tag(
        "g", *texts, fill=INK, font_size=frame.font_size, font_weight=500, text_anchor=anchor
    )
