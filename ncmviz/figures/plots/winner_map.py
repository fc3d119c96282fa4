"""Maps of where each criterion goes wrong with infinite data."""

from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import BasicTickFormatter, PlainText
from bokeh.plotting import figure
from contourpy import contour_generator

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.figures.theme import (
    FAINT,
    INK,
    LOOKS,
    blank_plot,
    empty_source,
    key_above,
    plain_log_ticks,
)
from ncmviz.studies.direction.map import DirectionMap
from ncmviz.studies.limits.consistency import LONGEST, SHORTEST, Consistency
from ncmviz.studies.limits.winner_map import WinnerMap

_FILLS: dict[CriterionName, tuple[str | None, float]] = {"ncm": (None, 0.22), "mdc": ("/", 0.06)}
"""Hatching and opacity."""


class _WinnerFigure:
    """Shades where NCM prefers a rival to the truth, and hatches where MDC does."""

    def __init__(self, winners: WinnerMap, height: int, **hatching: float) -> None:
        x, y = winners.x, winners.y
        self.figure = plot = blank_plot(
            height=height,
            x_range=(x.values[0], x.values[-1]),
            y_range=(y.values[0], y.values[-1]),
            x_axis_type="log" if x.log else "linear",
            y_axis_type="log" if y.log else "linear",
        )
        plot.axis.formatter = BasicTickFormatter()  # 0.1, not 10⁻¹
        # Species' names are never TeX.
        self._titles = PlainText(text=""), PlainText(text="")
        plot.xaxis.axis_label, plot.yaxis.axis_label = self._titles
        for criterion, (hatch, alpha) in _FILLS.items():
            colour, _, dash = LOOKS[criterion]
            self._add_zone(colour, dash, fill_alpha=alpha, hatch_pattern=hatch, **hatching)
        key_above(plot)
        plot.legend.glyph_width = 14

    def _add_zone(self, colour: str, dash: str, **fill: Any) -> None:
        self.figure.multi_polygons(
            source=empty_source("xs", "ys"), legend_label=colour, color=colour, line_dash=dash,
            line_width=2, **fill,
        )  # fmt: skip

    def _show_criteria(self, winners: WinnerMap) -> None:
        self._titles[0].text, self._titles[1].text = winners.x.label, winners.y.label
        for zone, criterion in enumerate(_FILLS):
            lead = winners.lead(criterion)
            note = "" if (lead < 0).any() else ": nowhere" if lead.any() else ": always a tie"
            label = f"{criterion_named(criterion).label} wrong{note}"
            self._show_zone(zone, winners, -lead, label)

    def _show_zone(self, zone: int, winners: WinnerMap, depth: Floats, label: str) -> None:
        """Mark where depth[y, x] is above 0, with a border interpolated between grid points."""
        x, y = winners.x.values, winners.y.values
        contours = contour_generator(x, y, depth, fill_type="OuterOffset")
        filled: Any = contours.filled(np.finfo(float).tiny, np.inf)
        polygons = [np.split(points, ends[1:-1]) for points, ends in zip(*filled, strict=True)]
        # The key needs a glyph to show, even where the zone is empty.
        polygons = polygons or [[np.array([[x[0], y[0]]])]]
        xs, ys = ([[[r[:, axis].tolist() for r in rings] for rings in polygons]] for axis in (0, 1))
        item: Any = self.figure.legend[0].items[zone]
        item.renderers[0].data_source.data, item.label = {"xs": xs, "ys": ys}, value(label)


class DirectionMapFigure(_WinnerFigure):
    """It can show any map with the same axes as the first."""

    def __init__(self, zones: DirectionMap, *, height: int = 360) -> None:
        super().__init__(zones.winners, height, hatch_scale=10, hatch_alpha=0.5)
        self._marker = empty_source("x", "y")
        self.figure.scatter(
            source=self._marker, marker="circle_cross", size=14, color=INK, fill_color="white"
        )
        self.show(zones)

    def show(self, zones: DirectionMap) -> None:
        self._show_criteria(zones.winners)

    def mark(self, t: float, y: float) -> None:
        self._marker.data = {"x": [t], "y": [y]}


class ConsistencyFigure(_WinnerFigure):
    def __init__(self, result: Consistency, *, height: int) -> None:
        # Three zones lie one inside another here, so the hatching has to be light.
        super().__init__(result.map, height, hatch_scale=30, hatch_alpha=0.35)
        self._add_zone(INK, "dotted", fill_alpha=0)
        self.figure.line([SHORTEST, LONGEST], [SHORTEST, LONGEST], color=FAINT)
        plain_log_ticks(self.figure.axis, (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3))
        self.show(result)

    def show(self, result: Consistency) -> None:
        self._show_criteria(result.map)
        depth = -result.map.lead("commonest")
        label = "Anomaly zone" + ": nowhere" * (not (depth > 0).any())
        self._show_zone(len(_FILLS), result.map, depth, label)


def direction_map_plot(zones: DirectionMap, *, height: int = 360) -> figure:
    """Where each criterion prefers the second network although the first is true.

    Args:
        zones: What `direction_map` returns.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.direction.map import direction_map
    >>> pair = "((A,((B,C))#H1),(#H1,D));", "((A,((B,C),#H1)),(D)#H1);"
    >>> plot = direction_map_plot(direction_map(*pair, against="tau"))
    """
    return DirectionMapFigure(zones, height=height).figure


def consistency_plot(result: Consistency, *, height: int = 420) -> figure:
    """Where each criterion picks the wrong tree, beside the anomaly zone. The thin line is x = y.

    Args:
        result: What `consistency` returns.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.limits.consistency import consistency
    >>> plot = consistency_plot(consistency(tau=1, points=10))
    """
    return ConsistencyFigure(result, height=height).figure
