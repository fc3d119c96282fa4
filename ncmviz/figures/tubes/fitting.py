"""Fit tubes round a layout, in a picture of a given size.

A tube's width depends on how many individuals can reach it, not on how many do, so the tubes
stay still from one history to the next.
"""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ncmviz.errors import InputError
from ncmviz.figures.drawings.frame import fit_frame
from ncmviz.figures.layout.place import Layout, lay_out
from ncmviz.figures.svg import Point
from ncmviz.figures.tubes.geometry import SAMPLE, Junction, Tube, Tubes
from ncmviz.figures.tubes.spines import eased_spines
from ncmviz.phylo.move_rules import all_edges, stem
from ncmviz.phylo.network import Edge, Network

_WIDEST = 23.0
"""Of a tube for one lineage."""
_COVER = 0.06
"""About the share of the picture that the junctions cover."""
_FOOT, _SAMPLE_GAP = 8, 15.0


def sample_gap(network: Network, sampled: Mapping[str, int], width: float) -> float:
    """The distance between the individuals of a species."""
    return min(_SAMPLE_GAP, 0.75 * width / len(network.species) / (max(sampled.values()) + 0.4))


def build_tubes(
    network: Network,
    sampled: Mapping[str, int],
    *,
    layout: Layout | None,
    width: float,
    height: float,
    footer: float = 0,
) -> Tubes:
    """Tubes for so many individuals of each species, with `footer` pixels free below them."""
    if not (200 <= width < math.inf and 200 <= height < math.inf):
        raise InputError(f"Tubes need at least 200 by 200 pixels, not {width} by {height}.")
    layout = layout or lay_out(network)
    if layout.paths.keys() != set(network.edges):
        raise InputError("That layout belongs to another network: make one with `lay_out`.")
    counts = tuple(sampled.get(name, 0) for name in network.names)
    return _build(network, _Drawn(**vars(layout)), counts, width, height, footer)


class _Drawn(Layout):
    """A layout that can be a cache's key."""

    def __hash__(self) -> int:
        return hash(self.positions)


@lru_cache(maxsize=8)
def _build(
    network: Network,
    layout: Layout,
    counts: tuple[int, ...],
    width: float,
    height: float,
    footer: float,
) -> Tubes:
    sampled = dict(zip(network.names, counts, strict=True))
    reach = [max(sum(sampled[name] for name in cluster), 1) for cluster in network.clusters]
    gap = sample_gap(network, sampled, width)
    # Whatever is left must coalesce above the root, which takes room.
    head, side = min(30 + 4 * reach[-1], 0.125 * height), max(gap * max(counts) / 2 - 12, 0)
    foot = _FOOT + gap * min(max(counts) - 1, 1)
    frame = fit_frame(network, layout, width=width - 2 * side, height=height - head - foot - footer)

    def pixel(point: Point) -> complex:
        return complex(point[0] + side, point[1] + head)

    ends = list(map(pixel, frame.points))
    bulk = {edge: reach[edge[1]] ** 0.45 for edge in all_edges(network)}
    row = sorted((ends[leaf].real, bulk[network.parents[leaf][0], leaf]) for leaf in frame.names)
    apart = min((b[0] - a[0]) / (a[1] + b[1]) for a, b in pairwise(row))
    area = (row[-1][0] - row[0][0]) * (ends[0] - ends[-1]).imag
    unit = math.sqrt(_COVER * area / sum(bulk[edge] ** 1.6 for edge in network.edges))
    unit = min(unit, apart, _WIDEST)
    widths = {edge: unit * bulk[edge] for edge in bulk}

    paths = {edge: np.array(list(map(pixel, frame.paths[edge]))) for edge in network.edges}
    spines = eased_spines(paths, widths, layout.arrows)
    top = spines[network.edges[-1]][-1]
    spines[stem(network)] = np.array([top, top.real + 2j])
    whole = {edge: Tube(spine, widths[edge]) for edge, spine in spines.items()}
    for leaf in frame.names:
        # The foot flares, to give each individual room for its name.
        flare = gap * (counts[leaf] + 0.4) * (counts[leaf] > 1)
        wide = max(widths[network.parents[leaf][0], leaf], flare)
        whole[leaf, SAMPLE] = Tube(np.array([ends[leaf] + foot * 1j, ends[leaf]]), wide)
    junctions = [_junction(network, whole, node) for node in range(len(ends))]
    tubes = {}
    for edge, trims in _trims(whole, junctions).items():
        low, high = (trim + 0.25 * unit * (trim > 0) for trim in trims)
        squeeze = min(0.7 * whole[edge].length / (low + high), 1)
        tubes[edge] = whole[edge].trimmed(squeeze * low, squeeze * high)
    feet = tuple((end.real, end.imag + foot + footer + 2) for end in ends)
    frame = replace(frame, width=width, height=height, points=feet)
    return Tubes(network, frame, tubes, junctions, unit)


def _junction(network: Network, tubes: Mapping[Edge, Tube], node: int) -> Junction:
    below = [(node, child) for child in network.children[node] or (SAMPLE,)]
    above = [(parent, node) for parent in network.parents[node]] or [stem(network)]
    arriving, leaving = tubes[below[0]].mouth(-1).heading, tubes[above[0]].mouth(0).heading
    # A tube on the left arrives heading to the right.
    below.sort(key=lambda edge: -cmath.phase(tubes[edge].mouth(-1).heading / leaving))
    above.sort(key=lambda edge: cmath.phase(tubes[edge].mouth(0).heading / arriving))
    return Junction(tuple(below), tuple(above))


def _trims(tubes: Mapping[Edge, Tube], junctions: Sequence[Junction]) -> dict[Edge, list[float]]:
    """How far from its bottom and top nodes each tube comes clear of its neighbours."""
    trims = {edge: [0.0, 0.0] for edge in tubes}
    for below, above in junctions:
        arms = [(edge, -1, -tubes[edge].mouth(-1).heading) for edge in below]
        arms += [(edge, 0, tubes[edge].mouth(0).heading) for edge in above]
        for edge, end, direction in arms:
            own = tubes[edge].width / 2
            for other, _, away in arms:
                theirs = tubes[other].width / 2
                angle = max(abs(cmath.phase(away / direction)), 0.3)
                if other == edge:
                    continue
                if angle < math.pi / 2:
                    clear = (theirs + own * math.cos(angle)) / math.sin(angle)
                else:
                    clear = min(own, theirs) / math.tan(angle / 2) + abs(own - theirs) + 0.1
                trims[edge][end] = max(trims[edge][end], clear)
    return trims
