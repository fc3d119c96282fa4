"""The map of where each criterion goes wrong with infinite data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.figures.plots.study_style import LOOKS, key_above
from ncmviz.figures.theme import blank_plot
from ncmviz.studies.limits.winner_map import WinnerMap

if TYPE_CHECKING:
    from bokeh.plotting import figure

_FILLS = {"ncm": (None, 0.22), "mdc": ("/", 0.06)}


def winner_map_plot(
    winners: WinnerMap, *, wrong: str = "picks a wrong network", height: int = 340
) -> figure:
    """Shade where NCM prefers a rival to the truth, and hatch where MDC does.

    `wrong` completes "NCM …" in the key.
    """
    from bokeh.models import BasicTickFormatter, PlainText

    x, y = winners.x, winners.y
    plot = blank_plot(
        x_label=x.label,
        height=height,
        x_range=(x.values[0], x.values[-1]),
        y_range=(y.values[0], y.values[-1]),
        x_axis_type="log" if x.log else "linear",
        y_axis_type="log" if y.log else "linear",
    )
    plot.yaxis.axis_label = PlainText(text=y.label)  # species names in it are never TeX
    plot.axis.formatter = BasicTickFormatter()  # 0.1, not 10⁻¹
    for criterion, look in LOOKS.items():
        lead = winners.lead(criterion)
        note = "" if (lead < 0).any() else ": nowhere" if lead.any() else ": always a tie"
        hatch, alpha = _FILLS[criterion]
        shade_zone(
            plot, winners, -lead, label=f"{criterion.upper()} {wrong}{note}",
            colour=look.colour, dash=look.dash, hatch=hatch, alpha=alpha,
        )  # fmt: skip
    key_above(plot)
    return plot


def shade_zone(
    plot: figure,
    winners: WinnerMap,
    depth: Floats,
    *,
    label: str,
    colour: str,
    dash: str,
    hatch: str | None,
    alpha: float,
) -> None:
    """Mark where depth[y, x] is above 0, with a border interpolated between the grid's points."""
    from contourpy import contour_generator

    contours = contour_generator(winners.x.values, winners.y.values, depth, fill_type="OuterOffset")
    filled: Any = contours.filled(np.finfo(float).tiny, np.inf)
    polygons = [np.split(points, ends[1:-1]) for points, ends in zip(*filled, strict=True)]
    # The key needs a glyph to show, even where the zone is empty.
    polygons = polygons or [[np.array([[winners.x.values[0], winners.y.values[0]]])]]
    xs, ys = ([[[r[:, axis].tolist() for r in rings] for rings in polygons]] for axis in (0, 1))
    plot.multi_polygons(
        xs, ys, legend_label=label, color=colour, fill_alpha=alpha, line_dash=dash, line_width=2,
        hatch_pattern=hatch, hatch_alpha=0.5, hatch_scale=10,
    )  # fmt: skip
