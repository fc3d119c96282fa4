"""The mean distance to the true network against the number of loci."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.layouts import column, row
from bokeh.models import DataRange1d, HoverTool, LayoutDOM
from bokeh.models.annotations import Span
from bokeh.plotting import figure

from ncmviz.errors import InputError
from ncmviz.figures.theme import INK, LOOKS, blank_plot, empty_source, key_above, set_title
from ncmviz.studies.accuracy.experiment import STUDY_CRITERIA, StudyCriterion
from ncmviz.studies.accuracy.results import Accuracy

_MAX_COLUMNS = 4
_TIP = (
    "<b>$name, @label loci</b><br>mean distance @mean{0.00}<br>the truth in @correct{0%}<br>@error"
)


def accuracy_plot(results: Accuracy | Sequence[Accuracy], *, height: int = 260) -> LayoutDOM:
    """Plot one experiment, or several with a row for each scenario.

    Bands span two standard errors either way. The marks at ∞ are exact.

    Args:
        results: What `accuracy` returns, or several of those.
        height: Of each row, in pixels.

    Returns:
        A Bokeh layout.

    >>> from ncmviz.studies.accuracy.run import accuracy
    >>> plot = accuracy_plot(accuracy("((A,B):0.2,C);", replicates=5))
    """
    if isinstance(results, Accuracy):
        return AccuracyFigure(results, height=height).figure
    if not results:
        raise InputError("There is nothing to plot: give at least one result.")
    rows: dict[str, list[figure]] = {}
    for result in results:
        plot = AccuracyFigure(result, height=height).figure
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


class AccuracyFigure:
    """One experiment's plot, whose data can be replaced."""

    def __init__(self, result: Accuracy, *, height: int) -> None:
        self.places = places = loci_places(result)
        self.figure = plot = blank_plot(
            x_label="Loci",
            y_label="Mean distance to the truth",
            height=height,
            x_axis_type="log",
            x_range=(min(places.values()) / 1.3, max(places.values()) * 1.3),
            y_range=DataRange1d(),
        )
        plot.xaxis.ticker = list(places.values())
        plot.xaxis.major_label_overrides = {x: loci_label(loci) for loci, x in places.items()}
        plot.scatter([min(places.values())] * 2, [0, 1], alpha=0)  # Keeps 0 to 1 in view.
        marks = []
        self._sources = {
            criterion: empty_source(name=criterion) for criterion in result.experiment.criteria
        }
        self.show(result)
        for criterion in reversed(self._sources):
            colour, marker, dash = LOOKS[criterion]
            shared: dict[str, Any] = {"source": self._sources[criterion], "color": colour}
            name = STUDY_CRITERIA[criterion]
            plot.varea("x_joined", "low", "high", alpha=0.16, **shared)
            plot.line(
                "x_joined", "joined", line_dash=dash, line_width=2, legend_label=name, **shared
            )
            # Hollow marks round a dot keep all in sight where the criteria agree.
            size, fill = (7, 1) if marker == "circle" else (11, 0)
            marks.append(
                plot.scatter(
                    "x", "mean", marker=marker, size=size, fill_alpha=fill, line_width=1.5,
                    legend_label=name, name=name, **shared,
                )
            )  # fmt: skip
        plot.add_tools(HoverTool(renderers=[*marks], tooltips=_TIP))
        key_above(plot)
        self._chosen = Span(dimension="height", line_color=INK, line_alpha=0.07, line_width=26)
        plot.add_layout(self._chosen)

    def can_show(self, result: Accuracy) -> bool:
        same_criteria = tuple(self._sources) == result.experiment.criteria
        return same_criteria and self.places == loci_places(result)

    def show(self, result: Accuracy) -> None:
        for criterion, source in self._sources.items():
            source.data = accuracy_columns(result, criterion)

    def choose(self, loci: float) -> None:
        self._chosen.location = self.places[loci]


def loci_places(result: Accuracy) -> dict[float, float]:
    """Where each number of loci lies along the axis. Infinity comes a little after the rest."""
    places: dict[float, float] = {loci: loci for loci in result.experiment.loci}
    return places | ({math.inf: 3 * max(places)} if result.limit else {})


def loci_label(loci: float) -> str:
    return "∞" if loci == math.inf else f"{loci / 1000:g}k" if loci >= 1000 else f"{loci:g}"


def accuracy_columns(result: Accuracy, criterion: StudyCriterion) -> dict[str, Any]:
    places, mean = loci_places(result), result.mean(criterion)
    spread, correct = 2 * result.standard_error(criterion), result.correct(criterion)
    last = len(mean) - 1
    if limit := result.limit.get(criterion):
        mean, correct = np.append(mean, limit.distance), np.append(correct, limit.correct)
    else:
        places.pop(math.inf, None)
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
