"""Curves over τ: the leading networks' log-likelihoods, and the chances p_uv on an edge."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import FixedTicker, HoverTool, Range1d
from bokeh.plotting import figure

from ncmviz.arrays import Floats
from ncmviz.coalescent.edge_laws import ncm_law
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.coalescent.prior import check_tau
from ncmviz.errors import check_count
from ncmviz.figures.theme import (
    FAINT,
    FONT,
    HIGHLIGHT,
    INK,
    MUTED,
    NCM,
    RETICULATION,
    SERIES,
    blank_plot,
    empty_source,
    style_key,
)
from ncmviz.studies.tau_curves import TAUS, TauCurves

INFINITY_AT = 15.0
"""Where τ = ∞ stands on the axis."""
_TICKS = {0.01: "0.01", 0.03: "0.03", 0.1: "0.1", 0.3: "0.3", 1: "1", 3: "3", INFINITY_AT: "∞"}
_COLOURS = tuple(colour for colour in SERIES if colour not in (HIGHLIGHT, RETICULATION))
_TEXT: dict[str, Any] = {"text_font": value(FONT), "text_font_size": "1em"}


def curve_colour(curves: TauCurves, curve: int) -> str:
    """Grey for a network that never wins."""
    wins = curve == 0 or any(crossing.below == curve for crossing in curves.crossings)
    return _COLOURS[curve % len(_COLOURS)] if wins else MUTED


def winning_bands(curves: TauCurves) -> list[tuple[int, float, float]]:
    """The winner in each stretch of the axis, and that stretch's ends, from left to right."""
    ends = [TAUS[0], *_on_axis(np.array([c.tau for c in curves.crossings[::-1]])), INFINITY_AT]
    winners = [*(crossing.below for crossing in curves.crossings[::-1]), 0]
    return [(winner, *pair) for winner, pair in zip(winners, pairwise(ends), strict=True)]


def _on_axis(taus: Floats | float) -> Floats:
    return np.clip(taus, TAUS[0], INFINITY_AT)


class _OverTau:
    """A plot with τ across and a cursor, whose data can be replaced."""

    def __init__(self, y_label: str, height: int, right: float) -> None:
        self._up = Range1d(start=0, end=1)
        self.figure = plot = blank_plot(
            x_label="τ", y_label=y_label, height=height, x_axis_type="log",
            x_range=(TAUS[0], right), y_range=self._up,
        )  # fmt: skip
        plot.xaxis.update(ticker=FixedTicker(ticks=list(_TICKS)), major_label_overrides=_TICKS)
        plot.xaxis.axis_label_standoff = 0
        plot.xgrid.visible = False
        self._cursor = empty_source("x")
        plot.vspan(x="x", source=self._cursor, line_color=NCM, line_width=2, level="annotation")

    def move_cursor(self, tau: float) -> None:
        check_tau(tau)
        self._cursor.data = {"x": [float(_on_axis(tau))]}


class TauFigure(_OverTau):
    def __init__(self, *, height: int = 340) -> None:
        super().__init__("NCM log L minus the best", height, 1.12 * INFINITY_AT)
        plot = self.figure
        plot.update(min_border_left=76, min_border_right=10, min_border_top=0)
        plot.extra_y_ranges = {"unit": Range1d(start=0, end=1)}
        self._spans = empty_source("left", "right", "middle", "colour", "name")
        self._lines = empty_source("xs", "ys", "colour", "name", "network")
        self._crossings, self._own = empty_source("x", "y", "text", "lift"), empty_source("x", "y")
        self._names = empty_source("x", "y", "name", "colour")
        band: dict[str, Any] = {"source": self._spans, "y_range_name": "unit"}
        plot.quad(bottom=0, top=1, fill_color="colour", line_color=None, alpha=0.12, **band)
        plot.text(
            "middle", 0.96, "name", text_color="colour", text_align="center",
            text_baseline="middle", text_font_style="bold", **band, **_TEXT,
        )  # fmt: skip
        plot.vspan(x="x", source=self._crossings, line_color=FAINT, line_dash="dashed")
        plot.line(source=self._own, color=HIGHLIGHT, line_width=10, alpha=0.2, legend_label="Yours")
        lines = plot.multi_line(source=self._lines, color="colour", line_width=2)
        plot.scatter(
            source=self._crossings, size=9, color=INK, fill_color="white", line_width=2,
            legend_label="The winner changes",
        )  # fmt: skip
        halo: dict[str, Any] = {
            "background_fill_color": "white",
            "background_fill_alpha": 0.85,
            "padding": 1,
        }
        plot.text(source=self._crossings, y_offset="lift", text_align="center", **halo, **_TEXT)
        plot.text(
            text="name", source=self._names, text_color="colour", text_align="center",
            text_baseline="middle", text_font_style="bold", **halo, **_TEXT,
        )  # fmt: skip
        plot.add_tools(
            HoverTool(renderers=[lines], tooltips="@name: @network", line_policy="interp")
        )
        style_key(plot, location="left")
        plot.add_layout(plot.legend[0], "below")

    def show(self, curves: TauCurves, *, relative: bool = True, own: Floats | None = None) -> None:
        """`own` is one more network's log-likelihood at each of the curves' τ."""
        best = curves.log_likelihoods.max(axis=0)
        base = best if relative else 0
        xs, ys = _on_axis(curves.taus), curves.log_likelihoods - base
        yours = np.empty(0) if own is None else own - base
        low, high = float(ys.min()), float(np.append(ys, yours).max())
        if relative:
            # Show the runner-up everywhere, and let the far losers leave the picture.
            near = np.sort(ys, axis=0)[-2:].min()
            low = min(max(low, 2 * near), yours.max() * 1.1 if len(yours) else 0)
        span = high - low or 1
        self._up.update(start=high - 1.04 * span, end=high + 0.34 * span)
        self.figure.yaxis.axis_label = "NCM log L" + " minus the best" * relative
        names = [str(curve + 1) for curve in range(len(ys))]
        colours = [curve_colour(curves, curve) for curve in range(len(ys))]
        self._lines.data = {
            "xs": [xs] * len(ys),
            "ys": list(ys),
            "colour": colours,
            "name": names,
            "network": [str(tied[0]) for tied in curves.networks],
        }
        self._own.data = {"x": xs[: len(yours)], "y": yours}
        spots = [_clearest(ys, curve, low, span) for curve in range(len(ys))]
        self._names.data = {
            "x": xs[spots],
            "y": ys[range(len(ys)), spots],
            "name": names,
            "colour": colours,
        }
        changes = np.array([crossing.tau for crossing in curves.crossings])
        self._crossings.data = {
            "x": _on_axis(changes),
            "y": np.interp(_on_axis(changes), xs, best - base),
            "text": [f"{tau:.4f}" for tau in changes],
            "lift": _lifts(changes),
        }
        bands = winning_bands(curves)
        self._spans.data = {
            "left": [left for _, left, _ in bands],
            "right": [right for _, _, right in bands],
            "middle": [math.sqrt(right * left) for _, left, right in bands],
            "colour": [colours[winner] for winner, _, _ in bands],
            "name": [_span_label(names[winner], right / left) for winner, left, right in bands],
        }


def _span_label(name: str, ratio: float) -> str:
    """As much of "3 wins" as fits, on a phone too, in a band whose ends are in that ratio."""
    return f"{name} wins" if ratio > 4.5 else name


def _lifts(taus: Floats) -> list[int]:
    """How far above its crossing each label goes: close neighbours take turns on two lines."""
    lifts = [-6] * len(taus)
    for place in range(1, len(taus)):
        if taus[place - 1] < 4.5 * taus[place] and lifts[place - 1] == -6:
            lifts[place] = -21
    return lifts


def _clearest(ys: Floats, curve: int, low: float, span: float) -> int:
    """Where a curve is in view and farthest from the others, for its name."""
    apart = abs(np.delete(ys, curve, axis=0) - ys[curve]).min(axis=0, initial=span)
    in_view = ys[curve] > low + 0.05 * span
    return 2 + int((np.minimum(apart, 0.3 * span) * in_view)[2:-2].argmax())


class EdgeLawFigure(_OverTau):
    def __init__(self, *, height: int = 260) -> None:
        super().__init__("Chance", height, 6 * INFINITY_AT)
        plot = self.figure
        self._up.update(start=-0.04, end=1.04)
        plot.yaxis.ticker, plot.xaxis.bounds = [0, 0.5, 1], (TAUS[0], INFINITY_AT)
        plot.xaxis.ticker = [0.01, 0.1, 1, INFINITY_AT]
        self._lines, self._names = (
            empty_source("xs", "ys", "colour", "name"),
            empty_source("y", "text", "colour"),
        )
        lines = plot.multi_line(source=self._lines, color="colour", line_width=2)
        plot.text(
            INFINITY_AT, source=self._names, x_offset=6, text_color="colour",
            text_baseline="middle", text_font=value(FONT), text_font_size="11px",
        )  # fmt: skip
        plot.add_tools(HoverTool(renderers=[lines], tooltips="@name", line_policy="interp"))

    def show(self, lineages: int, prior_mean: float = 1.0) -> None:
        check_count(lineages, "The number of lineages", least=1, most=MAX_LEAVES)
        laws = (ncm_law(lineages, tau, prior_mean) for tau in TAUS.tolist())
        chances = np.array([law[lineages, 1:] for law in laws]).T
        names = [f"{lineages} → {v}" for v in range(1, lineages + 1)]
        colours = [NCM, *[MUTED] * (lineages - 1)]
        self._lines.data = {
            "xs": [_on_axis(TAUS)] * lineages,
            "ys": list(chances),
            "colour": colours,
            "name": names,
        }
        # At τ = ∞ the chances fall as v rises, so the names stack upwards from the last.
        named = sorted({*range(min(lineages, 5)), lineages - 1}, reverse=True)
        step = 15 / (self.figure.height - 45)  # type: ignore[operator]
        heights = step * np.arange(len(named))
        self._names.data = {
            "y": np.maximum.accumulate(chances[named, -1] - heights) + heights,
            "text": [names[v] for v in named],
            "colour": [colours[v] for v in named],
        }


def tau_plot(
    curves: TauCurves, *, tau: float | None = None, relative: bool = True, height: int = 340
) -> figure:
    """Plot the leading networks' log-likelihoods against τ.

    Args:
        curves: What `tau_curves` returns.
        tau: Where to put a cursor.
        relative: Subtract the best log-likelihood at each τ.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.tau_curves import tau_curves
    >>> plot = tau_plot(tau_curves("((A,B),C); ((A,C),B);", reticulations=1))
    """
    drawing = TauFigure(height=height)
    drawing.show(curves, relative=relative)
    if tau is not None:
        drawing.move_cursor(tau)
    return drawing.figure


def edge_law_plot(
    lineages: int, *, tau: float | None = None, prior_mean: float = 1.0, height: int = 260
) -> figure:
    """Plot p_uv against τ for every v.

    Args:
        lineages: The number u that enter the edge.
        tau: Where to put a cursor.
        prior_mean: The mean of the prior's exponential.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> plot = edge_law_plot(3, tau=1)
    """
    drawing = EdgeLawFigure(height=height)
    drawing.show(lineages, prior_mean)
    if tau is not None:
        drawing.move_cursor(tau)
    return drawing.figure
