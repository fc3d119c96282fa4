"""Write beside edges, where the text hides the least."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncmviz.figures.drawings.frame import Frame
from ncmviz.figures.svg import Point, svg_tag, text_width
from ncmviz.markup import Markup
from ncmviz.phylo.network import Edge

_SIZE = 11
_FRACTIONS = np.array([0.5, 0.38, 0.62, 0.26, 0.74])
"""How far along its edge a label may go, best first."""


class Label(NamedTuple):
    edge: Edge
    text: str
    colour: str


def edge_labels(frame: Frame, labels: Sequence[Label]) -> Markup:
    ink = np.concatenate([_along(path, np.linspace(0, 1, 40)) for path in frame.paths.values()])
    floor = frame.points[0][1] + 3
    centres, halves = np.empty(0, complex), np.empty(0, complex)
    texts = []
    # Short edges have the least choice, so they go first.
    for edge, text, colour in sorted(
        labels, key=lambda each: _distances(frame.paths[each.edge])[-1]
    ):
        path = frame.paths[edge]
        half = complex(text_width(text, _SIZE) / 2, _SIZE / 2)
        on_edge = _along(path, _FRACTIONS)
        normal = (_along(path, _FRACTIONS + 0.01) - on_edge) * -1j
        normal /= abs(normal)
        offset = normal * (abs(normal.real) * half.real + abs(normal.imag) * half.imag + 4)
        # Of the two sides, the upper one is tried first.
        offset = np.where(offset.imag > 0.1, -offset, offset)
        places = np.stack([on_edge + offset, on_edge - offset], axis=1).ravel()
        costs = (
            np.minimum(_overlaps(places, ink, half + 1 + 1j), 4)
            + 8 * _overlaps(places, centres, halves + half + 2)
            + 8 * (abs(places.real - frame.width / 2) + half.real > frame.width / 2)
            + 8 * ((places.imag + half.imag > floor) | (places.imag < half.imag))
        )
        place = places[costs.argmin()]
        centres, halves = np.append(centres, place), np.append(halves, half)
        y = place.imag + 0.35 * _SIZE
        texts.append(svg_tag("text", text, x=place.real, y=y, fill=colour))
    return svg_tag(
        "g",
        *texts,
        font_size=_SIZE,
        text_anchor="middle",
        stroke="#fff",
        stroke_width=3,
        stroke_linejoin="round",
        paint_order="stroke",
    )


def _overlaps(places: np.ndarray, others: np.ndarray, reach: np.ndarray | complex) -> np.ndarray:
    """How many of the others lie within a box round each place."""
    apart = places[:, None] - others
    return ((abs(apart.real) < reach.real) & (abs(apart.imag) < reach.imag)).sum(axis=1)


def _distances(path: Sequence[Point]) -> np.ndarray:
    return np.cumsum([0, *(abs(complex(*a) - complex(*b)) for a, b in pairwise(path))])


def _along(path: Sequence[Point], fractions: np.ndarray) -> np.ndarray:
    distances = _distances(path)
    return np.interp(fractions * distances[-1], distances, [complex(*point) for point in path])
