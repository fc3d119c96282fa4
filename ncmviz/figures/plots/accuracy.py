"""The mean distance to the true network against the number of loci."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.errors import InputError
from ncmviz.figures.plots.study_style import LOOKS, key_above, set_title
from ncmviz.figures.theme import blank_plot
from ncmviz.studies.accuracy.results import Accuracy

if TYPE_CHECKING:
    from bokeh.models import LayoutDOM
    from bokeh.plotting import figure

_MAX_COLUMNS = 4
_TIP = (
    "<b>$name, @label loci</b><br>mean distance @mean{0.00}<br>the truth in @correct{0%}<br>@error"
)


def accuracy_plot(results: Accuracy | Sequence[Accuracy], *, height: int = 260) -> LayoutDOM:
    """Plot one experiment, or several with a row for each scenario, each `height` pixels high.

    Bands span two standard errors either way. The marks at ∞ are exact.

    >>> from ncmviz.studies.accuracy.run import accuracy
    >>> plot = accuracy_plot(accuracy("((A,B):0.2,C);", replicates=5))
    """
    from bokeh.layouts import column, row

    if isinstance(results, Accuracy):
        return accuracy_panel(results, height=height)
    if not results:
        raise InputError("There is nothing to plot: give at least one result.")
    rows: dict[str, list[figure]] = {}
    for result in results:
        plot = accuracy_panel(result, height=height)
        set_title(plot, result.experiment.title)
        alike = rows.setdefault(result.experiment.scenario, [])
        alike.append(plot)
        plot.y_range = alike[0].y_range
    lines = [
        row(*plots[first : first + _MAX_COLUMNS], sizing_mode="stretch_width")
        for plots in rows.values()
        for first in range(0, len(plots), _MAX_COLUMNS)
    ]
    return column(*lines, sizing_mode="stretch_width")


def accuracy_panel(result: Accuracy, *, height: int) -> figure:
    """One experiment's plot. Each criterion's data source has that criterion's name."""
    from bokeh.models import ColumnDataSource, DataRange1d, HoverTool

    places = loci_places(result)
    plot = blank_plot(
        x_label="Loci",
        y_label="Distance to the truth",
        height=height,
        x_axis_type="log",
        x_range=(min(places.values()) / 1.3, max(places.values()) * 1.3),
        y_range=DataRange1d(),
    )
    plot.xaxis.ticker = list(places.values())
    plot.xaxis.major_label_overrides = {x: loci_label(loci) for loci, x in places.items()}
    plot.scatter([min(places.values())] * 2, [0, 1], alpha=0)  # Keeps 0 to 1 in view.
    marks = []
    for criterion in reversed(CRITERIA):
        colour, marker, dash = LOOKS[criterion]
        source = ColumnDataSource(accuracy_columns(result, criterion), name=criterion)
        shared: dict[str, Any] = {"source": source, "color": colour}
        name = criterion.upper()
        plot.varea("x_joined", "low", "high", alpha=0.16, **shared)
        plot.line("x_joined", "joined", line_dash=dash, line_width=2, legend_label=name, **shared)
        # A hollow square round a dot keeps both in sight where the criteria agree.
        size, fill = (11, 0) if criterion == "mdc" else (7, 1)
        marks.append(
            plot.scatter(
                "x", "mean", marker=marker, size=size, fill_alpha=fill, line_width=1.5,
                legend_label=name, name=name, **shared,
            )
        )  # fmt: skip
    plot.add_tools(HoverTool(renderers=[*marks], tooltips=_TIP))
    key_above(plot)
    return plot


def loci_places(result: Accuracy) -> dict[float, float]:
    """Where each number of loci lies along the axis. Infinity comes a little after the rest."""
    places: dict[float, float] = {loci: loci for loci in result.experiment.loci}
    return places | ({math.inf: 3 * max(places)} if result.limit else {})


def loci_label(loci: float) -> str:
    return "∞" if loci == math.inf else f"{loci / 1000:g}k" if loci >= 1000 else f"{loci:g}"


def accuracy_columns(result: Accuracy, criterion: CriterionName) -> dict[str, Any]:
    """A criterion's data source, for a plot that fills in as replicates finish."""
    places, mean = loci_places(result), result.mean(criterion)
    spread, correct = 2 * result.standard_error(criterion), result.correct(criterion)
    last = len(mean) - 1
    if result.limit:
        limit = result.limit[criterion]
        mean, correct = np.append(mean, limit.distance), np.append(correct, limit.correct)
    # The line and the band stop short of ∞ by repeating their last point.
    joined = np.minimum(np.arange(len(places)), last)
    x = np.array(list(places.values()), float)
    errors = [result.wrong_networks(criterion, loci, top=1) for loci in places]
    return {
        "x": x,
        "mean": mean,
        "x_joined": x[joined],
        "joined": mean[joined],
        "low": np.maximum(mean[joined] - spread[joined], 0),
        "high": mean[joined] + spread[joined],
        "correct": correct,
        "label": [loci_label(loci) for loci in places],
        "error": [f"commonest error: {wrong[0]}" if wrong else "" for wrong in errors],
    }
