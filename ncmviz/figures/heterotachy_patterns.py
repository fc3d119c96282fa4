"""Why the methods err: the expected frequencies of the informative site patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ncmviz.figures.heterotachy import keyed_grid, titled_plot
from ncmviz.figures.style import HIGHLIGHT, INK, MUTED, SERIES
from ncmviz.heterotachy.design import (
    DesignLike,
    HeterotachyDesign,
    as_design,
    check_length,
)
from ncmviz.heterotachy.infinite_sites import INFORMATIVE_PATTERNS, informative_frequencies
from ncmviz.heterotachy.patterns import TREES, Floats

if TYPE_CHECKING:
    from bokeh.models import Column

_LOOKS = ((INK, "", "solid"), (HIGHLIGHT, "", "dashed"), (SERIES[2], "", "dotted"))


def site_pattern_plot(
    design: DesignLike = "AC+BD", *, inner: float = 0.1, longest: float = 0.4, height: int = 320
) -> Column:
    """The three informative patterns as r goes to `longest`, by partition and for all sites.

    Parsimony chooses the tree whose pattern is commonest in all sites. `inner` is marked.

    >>> plot = site_pattern_plot("AC+AD", inner=0.08)
    """
    from bokeh.models import (
        BasicTicker,
        ColumnDataSource,
        DataRange1d,
        HoverTool,
        NumeralTickFormatter,
    )

    design = as_design(design)
    curves, marks = pattern_columns(design, inner=inner, longest=longest)
    curve_source = ColumnDataSource(dict(curves), name="curves")
    mark_source = ColumnDataSource(dict(marks), name="marks")
    titles = [f"{pair[0]} and {pair[1]} long" for pair in design.partitions]
    if len(titles) > 1:
        titles.append("All sites together")
    shared = {"x_range": DataRange1d(range_padding=0), "y_range": DataRange1d(start=0)}
    plots = []
    for panel, title in enumerate(titles):
        plot = titled_plot(title, len(titles) > 3, **shared)
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[00]%")
        plot.yaxis.ticker = BasicTicker(desired_num_ticks=4)
        plot.vspan(x="r", source=mark_source, line_color=MUTED)
        names = [f"{pattern}{panel}" for pattern in INFORMATIVE_PATTERNS]
        lines = []
        for name, (colour, _, dash) in zip(names, _LOOKS, strict=True):
            lines.append(
                plot.line(
                    "r", name, source=curve_source, color=colour, line_dash=dash, line_width=2
                )
            )
            plot.scatter("r", name, source=mark_source, color=colour, size=7)
        tips = [("r", "@r{0.000}"), *((name[:4], f"@{name}{{0.00%}}") for name in names)]
        plot.add_tools(HoverTool(renderers=[lines[0]], tooltips=tips, mode="vline"))
        plots.append(plot)
    plots[-1].background_fill_color = "#f7f9fb"
    labels = [
        f"{pattern} favours {tree}" + (" (true)" if tree == TREES[0] else "")
        for pattern, tree in zip(INFORMATIVE_PATTERNS, TREES, strict=True)
    ]
    entries = dict(zip(labels, _LOOKS, strict=True))
    return keyed_grid(entries, plots, columns=4, height=height, y_label="Share of sites")


def pattern_columns(
    design: HeterotachyDesign, *, inner: float, longest: float
) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """The data of the plot's sources "curves" and "marks", so that a slider can replace them."""

    def columns(lengths: Floats) -> dict[str, Floats]:
        apart = informative_frequencies(design, lengths)
        together = np.average(apart, axis=1, weights=design.proportions)
        panels = [*apart.swapaxes(0, 1), together]
        return {"r": lengths} | {
            f"{pattern}{panel}": frequencies[:, place].copy()
            for panel, frequencies in enumerate(panels)
            for place, pattern in enumerate(INFORMATIVE_PATTERNS)
        }

    marks = columns(np.array([inner]))
    right = max(check_length("The longest r", longest), inner, 0.001)
    return columns(np.linspace(0, right, 61)), marks
