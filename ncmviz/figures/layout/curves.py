"""Bend an arrow that cannot be level round whatever is in its way."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ncmviz.figures.svg import Point

_BENDS = np.array([0, 0.15, -0.15, 0.3, -0.3, 0.45, -0.45, 0.7, -0.7, 1, -1])
_ALONG = np.linspace(0, 1, 21)
_CLEARANCE = 0.05
_ASPECT = 1.4
"""Drawings are about this much wider than tall, which matters for distances."""


def route(
    start: Point, end: Point, *, nodes: Sequence[Point], paths: Iterable[Sequence[Point]]
) -> tuple[Point, ...]:
    """The straightest arc in the unit square that stays clear of the nodes and paths."""
    first, last = _complex([start, end])
    controls = (first + last) / 2 + 1j * (last - first) * _BENDS[:, None]
    arcs = (1 - _ALONG) ** 2 * first + 2 * _ALONG * (1 - _ALONG) * controls + _ALONG**2 * last
    segments = [segment for path in paths for segment in pairwise(path)]
    starts, ends = (_complex(points) for points in zip(*segments, strict=True))

    # Each point of each arc as seen from each segment, which then runs from 0 to 1.
    seen = (arcs[:, 1:-1, None] - starts) / (ends - starts)
    to_paths = (abs(seen - seen.real.clip(0, 1)) * abs(ends - starts)).min(axis=2)
    before, after = seen[:, :-1], seen[:, 1:]
    meeting, rise = (before.conj() * after).imag, after.imag - before.imag
    crossings = (before.imag * after.imag < 0) & (meeting * rise > 0) & (abs(meeting) < abs(rise))
    others = _complex([node for node in nodes if node not in (start, end)])
    to_nodes = abs(arcs[:, :, None] - others).min(axis=(1, 2))
    outside = np.maximum(abs(arcs.real / _ASPECT - 0.5), abs(arcs.imag - 0.5)).max(axis=1) > 0.501
    costs = (
        crossings.sum(axis=(1, 2))
        + 6 * ((1 - to_paths / _CLEARANCE).clip(0) ** 2).mean(axis=1)
        + 4 * (1 - to_nodes / _CLEARANCE).clip(0)
        + 20 * outside
        + 3 * (np.diff(arcs.imag) < 0).mean(axis=1)
        + abs(_BENDS)
    )
    best = int(costs.argmin())
    if best == 0:
        return start, end
    return start, *((point.real / _ASPECT, point.imag) for point in arcs[best, 1:-1].tolist()), end


def _complex(points: Sequence[Point]) -> np.ndarray:
    return np.array([complex(x * _ASPECT, y) for x, y in points])
