"""Find room for labels among the lines of a drawing."""

from collections.abc import Iterable
from math import ceil, dist
from typing import NamedTuple

from ncmviz.figures.svg import Point

_CLEARANCE = 2.0
_PIECE = 6.0


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: Box) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


class Room:
    """The free part of a rectangle."""

    def __init__(self, bounds: Box) -> None:
        self._bounds = bounds
        self._taken: list[Box] = []

    def block(self, start: Point, end: Point, margin: float = _CLEARANCE) -> None:
        """Keep labels off a line. One that slopes is covered piece by piece."""
        slopes = start[0] != end[0] and start[1] != end[1]
        count = ceil(dist(start, end) / _PIECE) if slopes else 1
        for piece in range(count):
            xs, ys = zip(*(along(start, end, at / count) for at in (piece, piece + 1)), strict=True)
            self._taken.append(
                Box(min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)
            )

    def claim(self, choices: Iterable[Box]) -> Box | None:
        """The first of these boxes that is free, which is then taken."""
        box = next(filter(self.is_free, choices), None)
        if box:
            self._taken.append(box)
        return box

    def is_free(self, box: Box) -> bool:
        left, top, right, bottom = self._bounds
        is_inside = left <= box.left and box.right <= right and top <= box.top
        return is_inside and box.bottom <= bottom and not any(map(box.meets, self._taken))


def along(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
