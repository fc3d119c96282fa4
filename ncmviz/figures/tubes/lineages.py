"""The curve that each branch of a gene tree follows through the tubes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ncmviz.coalescent.histories.history import Passage
from ncmviz.figures.tubes.geometry import SAMPLE, Pose, Tube, Tubes, bend
from ncmviz.figures.tubes.lanes import order_lanes
from ncmviz.figures.tubes.spines import Points
from ncmviz.phylo.network import Edge
from ncmviz.phylo.trees import Tree

_STEPS = np.linspace(0, 1, 9)
_CLOSE_IN = _STEPS**2.2
"""Two lineages meet at an angle, like the branches of a tree, and not like railway lines."""


@dataclass
class Strands:
    curves: dict[Tree, list[Points]] = field(default_factory=dict)
    """Each lineage's curve in pieces, from its sample or coalescence up to the next."""
    gap: float = np.inf
    """The least distance between neighbouring lanes."""


def trace_lineages(tubes: Tubes, passages: Mapping[Edge, Passage]) -> Strands:
    lanes = order_lanes(passages, tubes.junctions)
    strands = Strands()
    poses: dict[Tree, Pose] = {}
    for below, above in tubes.junctions:
        if below[0][1] == SAMPLE:
            individuals = lanes[above[0]].entering
            foot = tubes.tubes[below[0]]
            for name, offset in zip(individuals, _offsets(foot, individuals, np.inf), strict=True):
                strands.curves[name] = [foot.at(np.array([0.0, 1.0]), offset)]
                poses[name] = foot.mouth(-1, offset)
        for edge in above:
            _trace_tube(tubes, edge, lanes[edge], strands, poses)
    return strands


def _offsets(tube: Tube, lineages: tuple[Tree, ...], widest: float) -> list[float]:
    gap = min(tube.width / (len(lineages) + 0.4), widest)
    return [gap * (place - (len(lineages) - 1) / 2) for place in range(len(lineages))]


def _trace_tube(
    tubes: Tubes, edge: Edge, lanes: Passage, strands: Strands, poses: dict[Tree, Pose]
) -> None:
    tube, curves = tubes.tubes[edge], strands.curves
    offsets = _offsets(tube, lanes.entering, 0.55 * tubes.unit + 2)
    if len(offsets) > 1:
        strands.gap = min(strands.gap, offsets[1] - offsets[0])
    places = {x: (0, offset) for x, offset in zip(lanes.entering, offsets, strict=True)}
    """The level at which each lineage starts in this tube, and its lane."""
    for lineage, (_, offset) in places.items():
        curves[lineage].append(bend(poses[lineage], tube.mouth(0, offset)))

    def place(lineage: Tree) -> tuple[int, float]:
        if lineage not in places:
            levels, lanes = zip(*map(place, lineage), strict=True)
            places[lineage], curves[lineage] = (max(levels) + 1, sum(lanes) / 2), []
        return places[lineage]

    top = max((place(lineage)[0] for lineage in lanes.leaving), default=0)
    rise = 1 / (top + 0.5)
    reach = min(rise, 2 * tubes.unit / tube.length)
    """The part of the tube over which two lineages close in."""

    def run(lineage: Tree, stop: float) -> None:
        level, offset = places[lineage]
        curves[lineage].append(tube.at(np.linspace(level * rise, stop, len(tube.spine)), offset))

    for lineage, (level, offset) in places.items():
        for child in lineage if level else ():
            start, lane = level * rise - reach, places[child][1]
            run(child, start)
            curves[child].append(
                tube.at(start + reach * _STEPS, lane + (offset - lane) * _CLOSE_IN)
            )
    for lineage in lanes.leaving:
        run(lineage, 1)
        poses[lineage] = tube.mouth(-1, places[lineage][1])
