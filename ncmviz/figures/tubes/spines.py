"""Ease a layout apart until tubes fit round its edges.

The editor's layout spends its space on the edges to the leaves, but lineages meet on the inner
ones. Here nodes push away from edges in small steps, too small to pass through one, so the
picture keeps its arrangement and its crossings.
"""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

from ncmviz.phylo.network import Edge

Points = NDArray[np.complex128]

_STEPS = np.linspace(4.0, 0.5, 80)
"""The farthest that a node moves in each round, in pixels."""
_ARC = np.linspace(0, 1, 15)
_TENSION, _BEARING, _FALL, _SPEED = 0.004, 0.006, 0.25, 4.0


def eased_spines(
    paths: Mapping[Edge, Points], widths: Mapping[Edge, float], arrows: Collection[Edge]
) -> dict[Edge, Points]:
    """A frame's paths moved apart, and reversed. The leaves stay; the root keeps its height."""
    where = {
        node: path[end]
        for edge, path in paths.items()
        for node, end in zip(edge, (0, -1), strict=True)
    }
    points = [where[node] for node in range(len(where))]
    root, elbows = len(points) - 1, {}
    # A curved arrow moves as two straight links with an elbow between them.
    links: list[tuple[int, int, Edge]] = []
    for edge, path in paths.items():
        if len(path) == 2:
            links.append((*edge, edge))
            continue
        elbows[edge] = len(points)
        points.append(path[len(path) // 2])
        links += [(edge[0], elbows[edge], edge), (elbows[edge], edge[1], edge)]
    tops, bottoms, edges = zip(*links, strict=True)
    moved = _ease(
        np.array(points),
        np.array(tops),
        np.array(bottoms),
        np.array([widths[edge] for edge in edges]),
        np.array([edge in arrows for edge in edges]),
        root,
    )
    spines, leaves = {}, set(bottoms) - set(tops)
    for edge in paths:
        top, bottom = moved[list(edge)]
        spines[edge] = np.array([bottom, top])
        if edge in elbows:
            bulge = moved[elbows[edge]] - (top + bottom) / 2
            spines[edge] = bottom + (top - bottom) * _ARC + 4 * _ARC * (1 - _ARC) * bulge
        elif edge[1] in leaves:
            # The edge to a species sweeps round to stand upright on it.
            knee = bottom + 0.3j * (top - bottom).imag
            spines[edge] = (1 - _ARC) ** 2 * bottom + _ARC * (2 * (1 - _ARC) * knee + _ARC * top)
    return spines


def _ease(
    points: Points,
    tops: NDArray[np.intp],
    bottoms: NDArray[np.intp],
    widths: NDArray[np.float64],
    is_arrow: NDArray[np.bool_],
    root: int,
) -> Points:
    nodes = np.arange(len(points))[:, None]
    is_top, is_bottom = (nodes == tops).astype(float), (nodes == bottoms).astype(float)
    touches = is_top + is_bottom
    is_free = is_top.any(axis=1)
    radii = (touches * widths).max(axis=1) / 2
    clearances = (1 - touches) * (radii[:, None] + widths / 2 + widths.min() / 2)
    to_leaf = ~is_free[bottoms]
    # Beside its two junctions, a tube needs room for coalescences in proportion to its width.
    needs = radii[tops] + radii[bottoms] + 1.7 * widths - 0.9 * widths.min()
    needs[to_leaf] *= 1.25
    bearings = points[bottoms] - points[tops]
    bearings /= abs(bearings)
    stiffness = _BEARING * np.where(to_leaf, 0.25, np.where(is_arrow, 3, 1))
    least_fall = np.where(is_arrow, 0.12, 0.66)
    low, high = points.real.min(), points.real.max()
    velocity = np.zeros_like(points)
    for step in _STEPS:
        spans = points[bottoms] - points[tops]
        lengths = abs(spans) + 1e-9
        # Forces on the lower end of each link; its upper end gets the opposite.
        pulls = spans / lengths * np.minimum(needs / lengths, 2.5) ** 3 - _TENSION * spans
        pulls -= stiffness * 1j * bearings * (spans / bearings).imag
        pulls += _FALL * 1j * np.maximum(least_fall * lengths - spans.imag, 0)

        from_tops = points[:, None] - points[tops]
        along = ((from_tops * spans.conj()).real / lengths**2).clip(0, 1)
        away = from_tops - along * spans
        distances = abs(away) + 1e-9
        closeness = np.minimum(clearances / distances, 2.0)
        pushes = away * (closeness * closeness * closeness / distances)
        on_bottoms = (pushes * along).sum(axis=0)
        on_tops = pushes.sum(axis=0) - on_bottoms
        forces = pushes.sum(axis=1) + is_bottom @ (pulls - on_bottoms) - is_top @ (pulls + on_tops)

        velocity = 0.6 * velocity + _SPEED * step / _STEPS[0] * forces * is_free
        velocity *= step / np.maximum(abs(velocity), step)
        points = points + velocity
        ceiling = points[root].imag - velocity[root].imag
        points = points.real.clip(low, high) + 1j * np.maximum(points.imag, ceiling)
        points[root] = complex(points[root].real, ceiling)
    return points
