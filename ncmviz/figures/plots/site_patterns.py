"""Why the methods err: the expected frequencies of the informative site patterns.

The panels share one canvas, a unit of x apart. Separate plots repaint too slowly for a slider.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ncmviz.figures.plots.heterotachy import INNER_LABEL
from ncmviz.figures.theme import FONT, GRID, HIGHLIGHT, INK, MUTED, SERIES, blank_plot, key_above
from ncmviz.heterotachy.design import DesignLike, HeterotachyDesign, as_design, check_length
from ncmviz.heterotachy.infinite_sites import INFORMATIVE_PATTERNS, informative_frequencies
from ncmviz.heterotachy.patterns import TREES, Floats

if TYPE_CHECKING:
    from bokeh.plotting import figure

_LOOKS = ((INK, "solid"), (HIGHLIGHT, "dashed"), (SERIES[2], "dotted"))
_PANEL_WIDTH = 0.84
_MOST_WORDY_PANELS = 2


def site_pattern_plot(
    design: DesignLike = "AC+BD", *, inner: float = 0.1, longest: float = 0.4, height: int = 320
) -> figure:
    """The three informative patterns as r goes to `longest`, by partition and for all sites.

    Parsimony chooses the tree whose pattern is commonest in all sites.

    Args:
        design: A `HeterotachyDesign`, or its partitions as in "AC+BD".
        inner: The inner length r to mark.
        longest: The r at which the axis ends.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> plot = site_pattern_plot("AC+AD", inner=0.08)
    """
    return SitePatternFigure(as_design(design), inner=inner, longest=longest, height=height).figure


class SitePatternFigure:
    """It can show any design with the same partitions, up to the same `longest` r."""

    def __init__(
        self, design: HeterotachyDesign, *, inner: float, longest: float, height: int
    ) -> None:
        from bokeh.models import ColumnDataSource, DataRange1d, HoverTool, NumeralTickFormatter

        self.partitions, self.longest = design.partitions, longest
        curves, marks = pattern_columns(design, inner=inner, longest=longest)
        self._curves = ColumnDataSource(dict(curves), name="curves")
        self._marks = ColumnDataSource(dict(marks), name="marks")
        self.figure = plot = blank_plot(
            x_label=INNER_LABEL,
            y_label="Share of sites",
            height=height,
            x_range=(0, np.nanmax(curves["x"]) + 0.02),
            y_range=DataRange1d(start=0),
        )
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[00]%")
        _divide_into_panels(plot, design, np.nanmax(curves["r"]))
        plot.vspan(x="x", source=self._marks, line_color=MUTED)
        for pattern, tree, (colour, dash) in zip(INFORMATIVE_PATTERNS, TREES, _LOOKS, strict=True):
            label = f"{pattern} favours {tree}" + " (true)" * (tree == TREES[0])
            line = plot.line(
                "x", pattern, source=self._curves, color=colour, line_dash=dash, line_width=2,
                legend_label=label,
            )  # fmt: skip
            plot.scatter("x", pattern, source=self._marks, color=colour, size=7)
        tips = [("r", "@r{0.000}"), *((name, f"@{name}{{0.00%}}") for name in INFORMATIVE_PATTERNS)]
        plot.add_tools(HoverTool(renderers=[line], tooltips=tips, mode="vline"))
        key_above(plot, "center")

    def show(self, design: HeterotachyDesign, inner: float) -> None:
        curves, marks = pattern_columns(design, inner=inner, longest=self.longest)
        self._curves.data, self._marks.data = dict(curves), dict(marks)


def _divide_into_panels(plot: figure, design: HeterotachyDesign, right: float) -> None:
    from bokeh.models import LinearAxis, NoOverlap

    titles = [f"{pair[0]} and {pair[1]} long" for pair in design.partitions]
    if len(titles) > _MOST_WORDY_PANELS:
        titles = [*design.partitions, "All"]
    elif len(titles) > 1:
        titles.append("All sites")
    starts = np.arange(len(titles), dtype=np.float64)
    plot.vstrip(x0=starts, x1=starts + _PANEL_WIDTH, color=GRID, alpha=0.45, level="image")
    shares = np.linspace(0, 1, 5 if len(titles) <= 3 else 3)
    ticks = {
        float(start + _PANEL_WIDTH * share): f"{right * share:.3g}"
        for start in starts
        for share in shares
    }
    plot.xaxis.update(ticker=list(ticks), major_label_overrides=ticks, axis_line_color=None)
    plot.xaxis.major_label_policy = NoOverlap(min_distance=4)
    plot.xgrid.visible = False
    middles = (starts + _PANEL_WIDTH / 2).tolist()
    headings = LinearAxis()
    headings.update(
        ticker=middles,
        major_label_overrides=dict(zip(middles, titles, strict=True)),
        axis_line_color=None,
        major_tick_line_color=None,
        major_label_standoff=0,
        major_label_text_color=INK,
        major_label_text_font=FONT,
        major_label_text_font_size="0.95em",
        major_label_text_font_style="bold",
    )
    plot.add_layout(headings, "above")


def pattern_columns(
    design: HeterotachyDesign, *, inner: float, longest: float
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The data of the plot's sources "curves" and "marks"."""
    inner = check_length("The inner length r", inner)
    right = max(check_length("The longest r", longest), inner, 0.001)

    def columns(lengths: Floats) -> dict[str, Floats]:
        """By panel and length."""
        panels = informative_frequencies(design, lengths).swapaxes(0, 1)
        if len(panels) > 1:
            panels = np.array([*panels, np.average(panels, axis=0, weights=design.proportions)])
        x = np.arange(len(panels))[:, None] + _PANEL_WIDTH * lengths / right
        frequencies = dict(zip(INFORMATIVE_PATTERNS, np.moveaxis(panels, 2, 0), strict=True))
        return {"x": x, "r": np.broadcast_to(lengths, x.shape), **frequencies}

    # A gap after each panel's points lifts the pen.
    curves = {
        name: np.pad(values, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        for name, values in columns(np.linspace(0, right, 41)).items()
    }
    return curves, {name: values.flatten() for name, values in columns(np.array([inner])).items()}
