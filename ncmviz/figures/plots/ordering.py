"""Every gene tree's −log P against its MDC cost, and how often the two orders clash."""

from typing import Any

import numpy as np
from bokeh.models import BasicTicker, DataRange1d, NumeralTickFormatter
from bokeh.plotting import figure

from ncmviz.arrays import Floats
from ncmviz.figures.theme import (
    HIGHLIGHT,
    INK,
    MUTED,
    blank_plot,
    empty_source,
    key_above,
    plain_log_ticks,
)
from ncmviz.studies.ordering import Ordering, OrderingCurve

_GOLDEN = (5**0.5 - 1) / 2


def spread_costs(result: Ordering) -> Floats:
    """Each tree's place along the x axis, beside its cost so that equal trees do not hide."""
    return result.costs + 0.44 * (np.arange(len(result.costs)) * _GOLDEN % 1 - 0.5)


class OrderingFigure:
    def __init__(self, *, height: int) -> None:
        self.figure = plot = blank_plot(
            x_label="MDC cost (extra lineages)",
            y_label="NCM −log P (rarer is higher)",
            height=height,
        )
        # The points lie beside their costs, which the margin keeps on the axis.
        plot.x_range = DataRange1d(range_padding=0.3, range_padding_units="absolute")
        plot.xaxis.ticker = BasicTicker(min_interval=1, desired_num_ticks=10)
        self._sources = kept, inverted, pair = [
            empty_source("x", "y", "size", name=name) for name in ("kept", "inverted", "pair")
        ]
        dots: dict[str, Any] = {"size": "size", "alpha": 0.7, "line_width": 0}
        plot.scatter(source=kept, color=MUTED, legend_label="In order", **dots)
        plot.scatter(
            source=inverted, marker="triangle", color=HIGHLIGHT, legend_label="Out of order", **dots
        )
        plot.line(source=pair, color=INK, line_width=1.5, legend_label="Pair")
        plot.scatter(source=pair, size=16, color=INK, fill_alpha=0, line_width=1.5)
        key_above(plot)

    def show(self, result: Ordering, ringed: tuple[int, ...]) -> None:
        x, is_inverted = spread_costs(result), result.inversions > 0
        size = np.full(len(x), 9 if len(x) < 200 else 5 if len(x) < 2000 else 3)
        chosen: list[Any] = [~is_inverted, is_inverted, np.array(ringed, np.intp)]
        for source, rows in zip(self._sources, chosen, strict=True):
            # A source that is never empty keeps its glyph in the key.
            source.data = {
                "x": np.append(x[rows], np.nan),
                "y": np.append(result.surprisals[rows], np.nan),
                "size": np.append(size[rows], 9),
            }


class OrderingCurveFigure:
    def __init__(self, *, height: int) -> None:
        self.figure = plot = blank_plot(
            x_label="τ", y_label="Inverted pairs", height=height, x_axis_type="log",
            x_range=(0.01, 1), y_range=(0, 1),
        )  # fmt: skip
        plain_log_ticks(plot.xaxis, (0.01, 0.1, 1, 10))
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")
        self._curve, self._cursor = empty_source("x", "y"), empty_source("x")
        plot.varea("x", 0, "y", source=self._curve, color=HIGHLIGHT, alpha=0.12)
        plot.line(source=self._curve, color=HIGHLIGHT, line_width=2)
        plot.vspan(x="x", source=self._cursor, line_color=INK)

    def show(self, curve: OrderingCurve, tau: float) -> None:
        self._curve.data = {"x": curve.taus, "y": curve.shares}
        self._cursor.data = {"x": [float(np.clip(tau, *curve.taus[[0, -1]]))]}
        self.figure.x_range.update(start=curve.taus[0], end=1.1 * curve.taus[-1])
        self.figure.y_range.update(end=1.1 * max(curve.shares.max(), 0.01))


def ordering_plot(result: Ordering, *, height: int = 380) -> figure:
    """Plot each gene tree's two scores. Trees in an inverted pair are triangles.

    Args:
        result: What `ordering` returns.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.ordering import ordering
    >>> plot = ordering_plot(ordering("(((A,B),C),D);", tau=0.1))
    """
    drawing = OrderingFigure(height=height)
    drawing.show(result, result.worst_pair or ())
    return drawing.figure


def ordering_curve_plot(curve: OrderingCurve, *, tau: float = np.inf, height: int = 200) -> figure:
    """Plot the share of inverted pairs against τ.

    Args:
        curve: What `ordering_curve` returns.
        tau: Where to put a cursor.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.ordering import ordering_curve
    >>> plot = ordering_curve_plot(ordering_curve("(((A,B),C),D);"), tau=1)
    """
    drawing = OrderingCurveFigure(height=height)
    drawing.show(curve, tau)
    return drawing.figure
