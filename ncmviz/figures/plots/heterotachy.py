"""The fraction of correct trees against the inner length, for one design or a whole figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ncmviz.errors import InputError
from ncmviz.figures.theme import FONT, INK, LOOKS, SERIES, blank_plot, set_title, style_key
from ncmviz.heterotachy.accuracy import HeterotachyAccuracy
from ncmviz.heterotachy.design import MODELS
from ncmviz.heterotachy.infinite_sites import VERDICTS, describe_threshold
from ncmviz.heterotachy.methods import METHODS

if TYPE_CHECKING:
    from bokeh.models import Column
    from bokeh.plotting import figure

INNER_LABEL = "Inner edge r (substitutions a site)"
_LOOKS = {
    "parsimony": LOOKS["mdc"],
    "likelihood": LOOKS["ncm"],
    "mixture": (SERIES[0], "diamond", "dashdot"),
    "known": (INK, "triangle", "dotted"),
}
_KEY_HEIGHT = 42
_AXIS_LABEL_HEIGHT = 24
_MAX_COLUMNS = 5
_MAX_LARGE_PANELS = 2


def heterotachy_plot(
    results: HeterotachyAccuracy | Sequence[HeterotachyAccuracy], *, height: int = 420
) -> Column:
    """Plot the fraction of correct trees against the inner length, with 95% bands.

    Upright lines mark the infinite-sites thresholds. Panels are grouped by which method leads.

    Args:
        results: What `heterotachy_accuracy` or `heterotachy_figure` returns.
        height: In pixels.

    Returns:
        A Bokeh layout.

    >>> from ncmviz.heterotachy.accuracy import heterotachy_accuracy
    >>> plot = heterotachy_plot(heterotachy_accuracy("AC+BD", replicates=5))
    """
    from bokeh.layouts import column, row

    panels = [results] if isinstance(results, HeterotachyAccuracy) else list(results)
    if not panels:
        raise InputError("There is nothing to plot: give at least one result.")
    panels.sort(key=lambda panel: VERDICTS.index(panel.thresholds.verdict))
    methods = [name for name in METHODS if any(name in panel.correct for panel in panels)]
    plots = [_accuracy_panel(panel, len(panels)) for panel in panels]
    rows = [plots[first : first + _MAX_COLUMNS] for first in range(0, len(plots), _MAX_COLUMNS)]
    small = len(panels) > _MAX_LARGE_PANELS
    row_height = (height - _KEY_HEIGHT - _AXIS_LABEL_HEIGHT) // len(rows)
    for plots_in_row in rows:
        plots_in_row[0].yaxis.axis_label = "Correct trees" if small else "Fraction of correct trees"
        for plot in plots_in_row:
            plot.height = row_height
    for plot in rows[-1]:
        plot.xaxis.axis_label = "Inner edge r" if small else INNER_LABEL
        plot.height = row_height + _AXIS_LABEL_HEIGHT
    laid_out = [row(*plots_in_row, sizing_mode="stretch_width") for plots_in_row in rows]
    return column(_key(methods), *laid_out, sizing_mode="stretch_width")


def _accuracy_panel(result: HeterotachyAccuracy, panels: int) -> figure:
    from bokeh.models import BasicTicker, ColumnDataSource, HoverTool

    small = panels > _MAX_LARGE_PANELS
    design, right = result.design, max(result.inner[-1], 0.01) * 1.04
    name = "All six" if design.name == "all" else design.name
    plot = blank_plot(min_border=3, min_border_right=8, x_range=(0, right), y_range=(-0.06, 1.06))
    if small:
        title = f"{name}: {result.thresholds.verdict.removesuffix(' ahead')}"
        set_title(plot, title, standoff=2, text_font_style="normal", text_font_size="11px")
        plot.axis.major_label_text_font_size = "10px"
    else:
        set_title(plot, f"{name}, {MODELS[design.model]}, {result.sites:,} sites")
    plot.xaxis.ticker = BasicTicker(desired_num_ticks=3 if small else 5)
    plot.yaxis.ticker = [0, 0.5, 1] if small else [0, 0.25, 0.5, 0.75, 1]
    marks = []
    for method, fraction in result.correct.items():
        colour, marker, dash = _LOOKS[method]
        low, high = result.band(method)
        source = ColumnDataSource({"r": result.inner, "f": fraction, "low": low, "high": high})
        plot.varea("r", "low", "high", source=source, color=colour, alpha=0.16)
        plot.line("r", "f", source=source, color=colour, line_dash=dash, line_width=1.6)
        # Hollow marks of different sizes stay visible where the methods agree.
        size = (4 if small else 7) + {"parsimony": 2, "mixture": 5, "known": 2}.get(method, 0)
        marks.append(
            plot.scatter(
                "r", "f", source=source, marker=marker, size=size, color=colour,
                fill_alpha=float(method == "likelihood"), name=METHODS[method],
            )
        )  # fmt: skip
    tip = "$name at r = @r{0.[000]}: @f{0.0%} correct (95% band @low{0%} to @high{0%})"
    plot.add_tools(HoverTool(renderers=[*marks], tooltips=tip))
    _mark_thresholds(plot, result, right, panels)
    return plot


def _mark_thresholds(plot: figure, result: HeterotachyAccuracy, right: float, panels: int) -> None:
    from bokeh.models.annotations import Label

    shown = {
        method: threshold
        for method, threshold in result.thresholds._asdict().items()
        if method in result.correct and threshold and threshold < right
    }
    for place, (method, x) in enumerate(shown.items()):
        colour, _, dash = _LOOKS[method]
        plot.vspan(x=[x], line_color=colour, line_dash=dash)
        if panels <= _MAX_LARGE_PANELS:
            # Labels point away from each other where there is room.
            room = 0.18 * panels * right
            leftwards = x > right - room or room < x < max(shown.values())
            label = Label(
                x=x, y=0.62 - 0.24 * place, text=f"{METHODS[method]}: {describe_threshold(x)}",
                x_offset=-5 if leftwards else 5, text_align="right" if leftwards else "left",
                text_baseline="middle", text_color=colour, text_font=FONT, text_font_size="11px",
                background_fill_color="white", background_fill_alpha=0.8,
            )  # fmt: skip
            plot.add_layout(label)


def _key(methods: list[str]) -> figure:
    """A strip with one legend for all the panels."""
    key = blank_plot(height=_KEY_HEIGHT, min_border=0, x_range=(0, 1), y_range=(0, 1))
    key.axis.visible = key.grid.visible = False
    for method in methods:
        colour, marker, dash = _LOOKS[method]
        entry: dict[str, Any] = {"color": colour, "legend_label": METHODS[method]}
        key.line([-1], [-1], line_dash=dash, line_width=2, **entry)
        key.scatter([-1], [-1], marker=marker, fill_alpha=float(method == "likelihood"), **entry)
    key.line([-1], [-1], alpha=0, legend_label="│ threshold with unlimited sites")
    style_key(key, location="center", padding=0)
    return key
