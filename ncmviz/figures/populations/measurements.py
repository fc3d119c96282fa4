"""The numbers beside the populations: τ on a ruler, each γ, and the lengths that matter."""

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.figures.populations.geometry import LEFT, PADDING, Population, Populations
from ncmviz.figures.svg import path_data, svg_tag, text_width
from ncmviz.figures.theme import INK, NCM, RETICULATION
from ncmviz.figures.tubes.spines import Points
from ncmviz.markup import Content, Markup
from ncmviz.text import amount, brief, tau_text

_SIZE = 12.5
_MOST_LENGTHS = 8
"""With more, nobody could tell which tube a number belongs to. Hovering still shows each."""
_SHIFTS = (np.linspace(-1.3, 1.3, 27), np.linspace(-24, 24, 13))
"""Where a number may go: across, in the distance that clears its tube, and down, in pixels."""


def length_text(length: float) -> str:
    """
    >>> length_text(0.693), length_text(0.04321), length_text(float("inf"))
    ('0.693', '0.043', '∞')
    """
    return brief(length).replace("inf", "∞") if length >= 0.001 else amount(length)


def measurements(populations: Populations, tau: float) -> Markup:
    """A number that finds no room is left out."""
    network, page = populations.network, _InkMap(populations)
    marks = [_ruler(page, tau)]
    for edge, gamma in sorted(network.gammas.items()):
        side = 1 if populations.is_right_parent(edge) else -1
        tube = populations.by_edge[edge]
        marks.append(page.label(f"γ = {gamma:.2g}", f"γ {edge}", RETICULATION, tube, 0, side))
    edges = sorted(edge for edge in populations.measured if network.lengths[edge])
    for edge in edges if len(edges) <= _MOST_LENGTHS else ():
        text, tube = f"t = {length_text(network.lengths[edge])}", populations.by_edge[edge]
        marks.append(page.label(text, f"length {edge}", INK, tube, tube.length / 2))
    return svg_tag("g", marks, font_size=_SIZE, text_anchor="middle")


class _InkMap:
    """Knows where there is ink already."""

    def __init__(self, populations: Populations) -> None:
        self.populations = populations
        self._ink = np.concatenate([
            self._points(tube, np.linspace(tube.start, tube.end, 40), across)
            for tube in populations.by_edge.values()
            for across in (0, 0.5, 1)
        ])  # fmt: skip

    def label(
        self, text: str, key: str, colour: str, tube: Population, time: float, side: int = 0
    ) -> Content:
        """Beside a tube at some time up it: on the left (−1), the right (1) or either side."""
        anchor = complex(self._points(tube, tube.start + time, 0.5))
        half = text_width(text, _SIZE) / 2
        reach = (tube.bottom[1] - tube.bottom[0]) / 2 + half
        across, down, ink = _SHIFTS[0] * reach, _SHIFTS[1], self._ink - anchor
        xs = anchor.real + across
        is_inside = (xs > LEFT + half) & (xs < self.populations.width - half)
        across = across[is_inside & (side * across >= abs(side) * half), None]
        in_column = abs(across - ink.real) < half + PADDING / 2
        in_row = abs(down - ink.imag[:, None]) < _SIZE
        if not len(free := (across + 1j * down)[~(in_column @ in_row)]):
            return None
        place = anchor + free[np.hypot(free.real / 2, free.imag).argmin()]
        return self.write(text, place, fill=colour, data_key=key)

    def write(self, text: str, centre: complex, **style: str | float) -> Markup:
        half = text_width(text, _SIZE) / 2
        self.cover(np.linspace(centre - half, centre + half, 5, dtype=np.complex128))
        return svg_tag(
            "text", text, x=centre.real, y=centre.imag + 4, stroke="#fff", stroke_width=3,
            stroke_linejoin="round", paint_order="stroke", **style,
        )  # fmt: skip

    def cover(self, points: Points) -> None:
        self._ink = np.r_[self._ink, points]

    def _points(self, tube: Population, ages: Floats | float, across: float) -> Points:
        return np.asarray(tube.x(ages, across) + 1j * self.populations.y(ages))


def _ruler(page: _InkMap, tau: float) -> Content:
    """It stands by the longest population, which is the nearest to being cut."""
    populations = page.populations
    tubes = [populations.by_edge[edge] for edge in sorted(populations.measured)]
    longest = max(tubes, key=lambda tube: tube.length, default=None)
    if longest is None or longest.start + tau > 0.94 * populations.span:
        return None
    walls = [*longest.bottom, *longest.top]
    low, high = populations.y(np.array([longest.start, longest.start + tau])).tolist()
    inwards = 1 if sum(walls) / 4 < populations.xs[-1] + 1 else -1
    x, far = (min(walls) - PADDING, max(walls) + PADDING)[::inwards]
    page.cover(np.linspace(complex(x, low), complex(x, high), 12))
    text, foot = f"τ = {tau_text(tau)}", (x + 5 * inwards, low)
    centre = complex(x + inwards * text_width(text, 14) / 2, high - 11)
    return svg_tag(
        "g",
        svg_tag("title", "No population can be longer than this"),
        svg_tag("path", d=path_data([foot, (x, low), (x, high)]), data_key="ruler"),
        svg_tag("path", d=f"M{x:.1f} {high:.1f}H{far:.1f}", stroke_dasharray="5 4", data_key="lid"),
        page.write(text, centre, fill=NCM, font_size=14, font_weight=700, data_key="τ"),
        fill="none",
        stroke=NCM,
        stroke_width=1.8,
    )
