"""The lines and names of one rectangular drawing, and the labels that go between them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from math import atan2, ceil, cos, dist, sin

from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.figures.drawings.names import shorten
from ncmviz.figures.layout.rectangular import lay_out_rectangular
from ncmviz.figures.result.placing import Box, Room, along
from ncmviz.figures.svg import Point, centred_text, path_data, svg_tag, text_width
from ncmviz.figures.theme import FAINT, INK, MUTED, RETICULATION
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.network import Edge, Network

LABEL_SIZE = 11

_ROOT_STUB, _NAME_GAP = 12, 6
_NAMES_SHARE = 0.42
"""Of the width, at most."""
_HEAD_LENGTH, _HEAD_ANGLE = 9, 0.42
_LINE_HEIGHT = 12.5
_ARROW_DISTANCE = 13
_KEY_NAME_ROOM = 11
"""In ems."""


class RectangularTree:
    """A network's major tree and arrows. Given a fit, its edges are to scale."""

    def __init__(
        self,
        network: Network,
        *,
        width: float,
        pitch: float,
        name_size: float,
        order: Sequence[str] = (),
        scale: Fit | None = None,
    ) -> None:
        self.layout = layout = lay_out_rectangular(network, order)
        self._scale, self._name_size = scale, name_size
        self._names = _display_names(layout.species, _NAMES_SHARE * width / name_size)
        longest = max(text_width(name, name_size) for name in self._names.values())
        self._tips = width - longest - _NAME_GAP
        span = self._tips - _ROOT_STUB
        if scale:
            across, unit = layout.scaled(scale.identified.lengths, scale.endless)
        else:
            across, unit = layout.unscaled(), 0.0
        self.unit = unit * span
        """The pixels in a coalescent unit."""
        self.height = pitch * layout.backbone.widths[-1]
        self._points = [
            (_ROOT_STUB + span * x, pitch * (row + 0.5))
            for x, row in zip(across, layout.rows, strict=True)
        ]
        self._bounds = Box(0, -pitch / 4, self._tips + 2, self.height + pitch / 4)
        self._room = Room(self._bounds)
        self.parts: list[Content] = [*self._branches(), *map(self._arrow, layout.arrows.values())]
        self.parts += self._tip_names()

    def clade_name(self, clade: Collection[str]) -> str:
        """By its top and bottom species, in few letters."""
        names = _display_names(self.layout.species, _KEY_NAME_ROOM)
        top, *rest = (names[name] for name in self.layout.species if name in clade)
        return f"{top} to {rest[-1]}" if rest else top

    def label_node(self, node: int, text: str) -> bool:
        """Write beside one of the network's nodes, if there is room."""
        x, y = self._points[self.layout.nodes[node]]
        width, height = _size([text])
        boxes = (
            Box(left, top, left + width, top + height)
            for gap in (3, 10)
            for left in (x - gap - width, x + gap)
            for top in (y - height - 2, y + 2, y - height / 2)
        )
        return self._write([text], boxes, MUTED)

    def label_arrow(self, edge: Edge, lines: Sequence[str]) -> bool:
        """Write beside the arrow of a minor edge, if there is room well away from the others."""
        ends = {e: [self._points[n] for n in nodes] for e, nodes in self.layout.arrows.items()}
        tail, head = ends.pop(edge)
        away = Room(self._bounds)
        for start, end in ends.values():
            away.block(start, end, margin=_ARROW_DISTANCE)
        width, height = _size(lines)
        steps = ceil(dist(tail, head) / 2)
        shares = sorted((step / steps for step in range(steps + 1)), key=lambda s: abs(s - 0.5))
        boxes = (
            Box(left, y + rise, left + width, y + rise + height)
            for rise in (-height / 2, -height - 4, 4)
            for x, y in (along(head, tail, share) for share in shares)
            for left in (x + 6, x - 6 - width)
        )
        return self._write(lines, filter(away.is_free, boxes), RETICULATION)

    def _write(self, lines: Sequence[str], boxes: Iterable[Box], colour: str) -> bool:
        box = self._room.claim(boxes)
        if box is None:
            return False
        for at, line in enumerate(lines):
            x, y = (box.left + box.right) / 2, box.top + _LINE_HEIGHT * (at + 0.8)
            self.parts.append(small_text(line, x, y, colour, anchor="middle"))
        return True

    def _branches(self) -> Iterator[Markup]:
        backbone, points, scale = self.layout.backbone, self._points, self._scale
        clades, known = backbone.clades(), scale.identified.lengths if scale else {}
        yield self._line([(0.0, points[-1][1]), points[-1]], INK)
        for (parent, child), edge in self.layout.edges.items():
            (x, y), end = points[parent], points[child]
            corner = x, end[1]
            if not clades[child]:
                yield self._line([(x, y), corner, end], RETICULATION, dashes="4 4")
                continue
            if scale and edge in scale.endless:
                middle = (x + end[0]) / 2
                yield self._line([corner, (middle - 8, end[1])], FAINT)
                yield self._line([(middle + 8, end[1]), end], FAINT)
                yield centred_text("∞", middle, end[1] + 4.5, size=14, colour=INK)
                self._room.block((middle, end[1]), (middle, end[1]), margin=7)
            else:
                yield self._line([corner, end], FAINT if scale and edge not in known else INK)
            if y != end[1]:
                yield self._line([(x, y), corner], INK)

    def _line(self, points: Sequence[Point], colour: str, dashes: str | None = None) -> Markup:
        for start, end in pairwise(points):
            self._room.block(start, end)
        return stroke(points, colour, dashes=dashes)

    def _arrow(self, ends: Edge) -> Markup:
        tail, head = (self._points[node] for node in ends)
        self._room.block(tail, head, margin=3.5)
        return arrow(tail, head)

    def _tip_names(self) -> Iterator[Markup]:
        left, size = self._tips + _NAME_GAP, self._name_size
        for name, (x, y) in zip(self.layout.backbone.network.names, self._points, strict=True):
            if not name:
                continue
            if x < self._tips - _NAME_GAP:
                yield self._line([(x + 4, y), (self._tips, y)], FAINT, dashes="1 4")
            shown = self._names[name]
            yield svg_tag(
                "text", shown, tag("title", name) if shown != name else None,
                x=left, y=y + 0.35 * size, font_size=size, font_style="italic", fill=INK,
            )  # fmt: skip


def stroke(points: Sequence[Point], colour: str, *, dashes: str | None = None) -> Markup:
    return svg_tag(
        "path", d=path_data(points), fill="none", stroke=colour, stroke_width=1.6,
        stroke_dasharray=dashes, stroke_linecap=None if dashes else "square",
    )  # fmt: skip


def arrow(tail: Point, head: Point) -> Markup:
    """From a dot on the donor. Its head is a shape, since markers need ids, which would clash."""
    angle = atan2(tail[1] - head[1], tail[0] - head[0])
    left, neck, right = (
        (head[0] + length * cos(angle + turn), head[1] + length * sin(angle + turn))
        for turn, length in [(-_HEAD_ANGLE, _HEAD_LENGTH), (0, 6), (_HEAD_ANGLE, _HEAD_LENGTH)]
    )
    return svg_tag(
        "g",
        stroke([tail, neck], RETICULATION),
        svg_tag("circle", cx=tail[0], cy=tail[1], r=2.6),
        svg_tag("path", d=path_data([left, head, right]) + "Z"),
        fill=RETICULATION,
    )


def small_text(text: str, x: float, y: float, colour: str, *, anchor: str | None = None) -> Markup:
    return svg_tag("text", text, x=x, y=y, font_size=LABEL_SIZE, fill=colour, text_anchor=anchor)


def _size(lines: Sequence[str]) -> tuple[float, float]:
    return max(text_width(line, LABEL_SIZE) for line in lines), _LINE_HEIGHT * len(lines)


def _display_names(species: Sequence[str], room: float) -> dict[str, str]:
    """Newick's underscores are spaces, unless that would confuse two species."""
    spaced = [name.replace("_", " ") for name in species]
    names = spaced if len(set(spaced)) == len(species) else species
    return dict(zip(species, shorten(names, room), strict=True))
