"""A small picture of the prior on edge lengths."""

import math

from ncmviz.figures.svg import Svg, document, element, path_data
from ncmviz.figures.theme import FAINT, MUTED, NCM

_LONGEST_SHOWN = 4.0
_POINTS = 32


def draw_prior(*, tau: float = math.inf, width: float = 240, height: float = 110) -> Svg:
    """The exponential density, with the part that τ keeps filled in."""
    floor = height - 12

    def curve(stop: float) -> list[tuple[float, float]]:
        lengths = (stop * step / _POINTS for step in range(_POINTS + 1))
        return [(across(t), floor - (floor - 2) * math.exp(-t)) for t in lengths]

    def across(length: float) -> float:
        return 4 + (width - 8) * length / _LONGEST_SHOWN

    kept = curve(min(tau, _LONGEST_SHOWN))
    area = path_data([(kept[0][0], floor), *kept, (kept[-1][0], floor)]) + "Z"
    body = [
        element("path", d=path_data(curve(_LONGEST_SHOWN)), fill="none", stroke=FAINT),
        element("path", d=path_data([(4, floor), (width - 4, floor)]), stroke=FAINT),
        element("path", d=area, fill=NCM, fill_opacity=0.3, stroke=NCM, stroke_linejoin="round"),
        *(
            element(
                "text",
                str(t),
                x=across(t),
                y=height - 1,
                font_size=10,
                fill=MUTED,
                text_anchor="middle",
            )
            for t in (0, 2, 4)
        ),
    ]
    description = "The prior on edge lengths" + ("" if math.isinf(tau) else f", cut off at {tau:g}")
    return document(body, width=width, height=height, description=description)
