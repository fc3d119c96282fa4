"""The shape of a network whose edges are tubes wide enough to hold lineages.

Points are complex numbers in pixels. Everything runs back in time, from child to parent, and
left and right are those of a traveller going that way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.figures.drawings.frame import Frame
from ncmviz.figures.tubes.spines import Points
from ncmviz.phylo.network import Edge, Network

SAMPLE = -1
"""`(leaf, SAMPLE)` is the short upright tube in which a species' individuals stand."""

_HALF = 5
_BEND = np.linspace(0, 1, 2 * _HALF + 1)


class Pose(NamedTuple):
    point: complex
    heading: complex


@dataclass(frozen=True, eq=False)
class Tube:
    """The part of an edge that lies between its two junctions."""

    spine: Points
    width: float

    @cached_property
    def _distances(self) -> NDArray[np.float64]:
        return np.concatenate([[0], abs(np.diff(self.spine)).cumsum()])

    @cached_property
    def _headings(self) -> Points:
        steps = np.gradient(self.spine)
        return steps / abs(steps)

    @property
    def length(self) -> float:
        return float(self._distances[-1])

    def at(self, along: NDArray[np.float64], offset: NDArray[np.float64] | float = 0) -> Points:
        """Points at fractions of the length, some pixels to the right of the spine."""
        distances = along * self.length
        headings = np.interp(distances, self._distances, self._headings)
        return np.interp(distances, self._distances, self.spine) + 1j * headings * offset

    def mouth(self, end: int, offset: float = 0) -> Pose:
        """At the bottom (0) or the top (−1)."""
        heading = complex(self._headings[end])
        return Pose(complex(self.spine[end]) + 1j * heading * offset, heading)

    def wall(self, side: int) -> Points:
        """On the left (−1) or the right (1)."""
        return self.spine + 0.5j * side * self.width * self._headings

    def trimmed(self, bottom: float, top: float) -> Tube:
        along = np.linspace(bottom / self.length, 1 - top / self.length, len(self.spine))
        return Tube(self.at(along), self.width)


class Junction(NamedTuple):
    """The tubes that meet at a node, each side from left to right."""

    below: tuple[Edge, ...]
    above: tuple[Edge, ...]


class Outline(NamedTuple):
    """Two walls, each running upwards, and the middles of the junctions at their ends."""

    left: Points
    right: Points
    bottom: complex
    top: complex


@dataclass(frozen=True, eq=False)
class Tubes:
    network: Network
    frame: Frame
    """Its leaves are where the species' names hang."""
    tubes: Mapping[Edge, Tube]
    junctions: Sequence[Junction]
    unit: float
    """The width of a tube for one lineage."""

    @cached_property
    def outlines(self) -> dict[Edge, Outline]:
        """Each tube with its share of the junctions at its ends, so that they tile the network."""
        lefts = {edge: [tube.wall(-1)] for edge, tube in self.tubes.items()}
        rights = {edge: [tube.wall(1)] for edge, tube in self.tubes.items()}
        hubs: dict[tuple[Edge, int], complex] = {}
        for below, above in self.junctions:
            ring = [(edge, -1) for edge in below[::-1]] + [(edge, 0) for edge in above]
            middles = []
            # Clockwise, a fillet joins each tube's wall to the next tube's.
            for (one, end), (other, other_end) in pairwise([*ring, ring[0]]):
                point, heading = self._inwards(other, other_end, 1)
                fillet = bend(self._inwards(one, end, -1), Pose(point, -heading))
                near, far = fillet[: _HALF + 1], fillet[_HALF:]
                if end:
                    lefts[one].append(near)
                else:
                    rights[one].insert(0, near[::-1])
                if other_end:
                    rights[other].append(far[::-1])
                else:
                    lefts[other].insert(0, far)
                middles.append(fillet[_HALF])
            hubs |= dict.fromkeys(ring, sum(middles) / len(middles))
        return {
            edge: Outline(
                np.concatenate(lefts[edge]),
                np.concatenate(rights[edge]),
                *(hubs.get((edge, end), tube.spine[end]) for end in (0, -1)),
            )
            for edge, tube in self.tubes.items()
        }

    def _inwards(self, edge: Edge, end: int, side: int) -> Pose:
        """The end of a wall, on the left (−1) or right (1) of one who faces the junction."""
        tube, sign = self.tubes[edge], 1 if end else -1
        point, heading = tube.mouth(end, side * sign * tube.width / 2)
        return Pose(point, sign * heading)


def bend(start: Pose, end: Pose) -> Points:
    """A smooth curve that leaves one pose and arrives in another."""
    chord, turn = end.point - start.point, (start.heading.conjugate() * end.heading).imag
    out = back = 0.4 * abs(chord)
    if abs(turn) > 0.1:
        # Where the two headings meet in a corner, round that corner off.
        to_corner = (chord.conjugate() * end.heading).imag / turn
        from_corner = (start.heading.conjugate() * chord).imag / turn
        if min(to_corner, from_corner) > 0.3 * abs(chord):
            out, back = (min(0.62 * reach, abs(chord)) for reach in (to_corner, from_corner))
    first, second = start.point + out * start.heading, end.point - back * end.heading
    t, s = _BEND, 1 - _BEND
    return s**3 * start.point + 3 * s * t * (s * first + t * second) + t**3 * end.point
