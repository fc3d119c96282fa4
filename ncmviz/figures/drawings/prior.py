"""A small picture of the prior on edge lengths."""

import math

from ncmviz.coalescent.prior import Prior
from ncmviz.figures.svg import Svg, centred_text, document, path_data, svg_tag
from ncmviz.figures.theme import FAINT, MUTED, NCM

_LONGEST_SHOWN = 4.0
_POINTS = 32


def draw_prior(
    *, tau: float = math.inf, prior_mean: float = 1.0, width: float = 240, height: float = 110
) -> Svg:
    """The exponential density, with the part that τ keeps filled in.

    Args:
        tau: Where the prior on edge lengths is cut off.
        prior_mean: The mean of the prior's exponential.
        width: In pixels.
        height: In pixels.

    Returns:
        An SVG document, as a string.

    >>> svg = draw_prior(tau=1)
    """
    prior, floor = Prior(tau, prior_mean), height - 12

    def curve(stop: float) -> list[tuple[float, float]]:
        lengths = (stop * step / _POINTS for step in range(_POINTS + 1))
        return [(across(t), floor - (floor - 2) * math.exp(-t / prior.mean)) for t in lengths]

    def across(length: float) -> float:
        return 4 + (width - 8) * length / _LONGEST_SHOWN

    kept = curve(min(tau, _LONGEST_SHOWN))
    area = path_data([(kept[0][0], floor), *kept, (kept[-1][0], floor)]) + "Z"
    body = [
        svg_tag("path", d=path_data(curve(_LONGEST_SHOWN)), fill="none", stroke=FAINT),
        svg_tag("path", d=path_data([(4, floor), (width - 4, floor)]), stroke=FAINT),
        svg_tag("path", d=area, fill=NCM, fill_opacity=0.3, stroke=NCM, stroke_linejoin="round"),
        *(centred_text(str(t), across(t), height - 1, size=10, colour=MUTED) for t in (0, 2, 4)),
    ]
    description = "The prior on edge lengths" + ("" if math.isinf(tau) else f", cut off at {tau:g}")
    return document(body, width=width, height=height, description=description)
