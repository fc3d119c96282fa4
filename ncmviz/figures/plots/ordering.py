"""Every gene tree's −log P against its MDC cost, and how often the two orders clash."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.figures.plots.study_style import key_above, plain_log_ticks
from ncmviz.figures.theme import HIGHLIGHT, INK, MUTED, blank_plot
from ncmviz.studies.ordering import Ordering, OrderingCurve

if TYPE_CHECKING:
    from bokeh.plotting import figure

_GOLDEN = (5**0.5 - 1) / 2


def ordering_plot(result: Ordering, *, height: int = 380) -> figure:
    """Plot what `ordering` returns. Trees in an inverted pair are triangles.

    >>> from ncmviz.studies.ordering import ordering
    >>> plot = ordering_plot(ordering("(((A,B),C),D);", tau=0.1))
    """
    from bokeh.models import BasicTicker, ColumnDataSource, DataRange1d

    plot = blank_plot(x_label="MDC cost (extra lineages)", y_label="NCM −log P", height=height)
    # The points lie beside their costs, which the margin keeps on the axis.
    plot.x_range = DataRange1d(range_padding=0.3, range_padding_units="absolute")
    plot.xaxis.ticker = BasicTicker(min_interval=1, desired_num_ticks=10)
    kept, inverted, pair = (
        ColumnDataSource(data, name=name) for name, data in ordering_columns(result).items()
    )
    dots: dict[str, Any] = {"size": "size", "alpha": 0.7, "line_width": 0}
    plot.scatter(source=kept, color=MUTED, legend_label="In order", **dots)
    plot.scatter(
        source=inverted, marker="triangle", color=HIGHLIGHT, legend_label="Out of order", **dots
    )
    plot.line(source=pair, color=INK, line_width=1.5, legend_label="The pair shown")
    plot.scatter(source=pair, size=16, color=INK, fill_alpha=0, line_width=1.5)
    key_above(plot)
    return plot


def spread_costs(result: Ordering) -> Floats:
    """Each tree's place along the x axis, beside its cost so that equal trees do not hide."""
    return result.costs + 0.44 * (np.arange(len(result.costs)) * _GOLDEN % 1 - 0.5)


def ordering_columns(
    result: Ordering, pair: tuple[int, ...] | None = None
) -> dict[str, dict[str, Any]]:
    """The plot's data sources by name. The ringed `pair` is by default the worst."""
    x, is_inverted = spread_costs(result), result.inversions > 0
    size = np.full(len(x), 9 if len(x) < 200 else 5 if len(x) < 2000 else 3)
    chosen = {"kept": ~is_inverted, "inverted": is_inverted}
    chosen["pair"] = np.array((result.worst_pair or ()) if pair is None else pair, np.intp)
    columns = {"x": x, "y": result.surprisals, "size": size}
    # A source that is never empty keeps its glyph in the key.
    return {
        name: {
            key: np.append(v[rows], 9 if key == "size" else np.nan) for key, v in columns.items()
        }
        for name, rows in chosen.items()
    }


def ordering_curve_plot(curve: OrderingCurve, *, tau: float = np.inf, height: int = 200) -> figure:
    """Plot what `ordering_curve` returns, with a line at τ."""
    from bokeh.models import NumeralTickFormatter
    from bokeh.models.annotations import Span

    plot = blank_plot(
        x_label="τ",
        y_label="Inverted pairs",
        height=height,
        x_axis_type="log",
        x_range=(curve.taus[0], 1.1 * curve.taus[-1]),
        y_range=(0, 1.1 * max(curve.shares.max(), 0.01)),
    )
    plain_log_ticks(plot.xaxis, (0.01, 0.1, 1, 10))
    plot.yaxis.formatter = NumeralTickFormatter(format="0.[0]%")
    plot.varea(curve.taus, 0, curve.shares, color=HIGHLIGHT, alpha=0.12)
    plot.line(curve.taus, curve.shares, color=HIGHLIGHT, line_width=2)
    place = min(tau, curve.taus[-1])
    plot.add_layout(Span(location=place, dimension="height", line_color=INK, name="tau"))
    return plot
