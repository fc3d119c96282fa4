"""The fraction of correct trees against the inner length, for one design or a whole figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ncmviz.errors import InputError
from ncmviz.figures.style import FONT, INK, MDC, NCM, SERIES, blank_plot
from ncmviz.heterotachy.accuracy import HeterotachyAccuracy
from ncmviz.heterotachy.design import MODELS
from ncmviz.heterotachy.infinite_sites import VERDICTS, describe_threshold
from ncmviz.heterotachy.methods import METHODS

if TYPE_CHECKING:
    from bokeh.models import Column
    from bokeh.plotting import figure

INNER_LABEL = "Inner edge r (substitutions a site)"
LOOKS = {
    "parsimony": (MDC, "square", "dashed"),
    "likelihood": (NCM, "circle", "solid"),
    "mixture": (SERIES[0], "diamond", "dashdot"),
    "known": (INK, "triangle", "dotted"),
}
_KEY_HEIGHT = 30
_MOST_COLUMNS = 5
_MOST_LARGE_PANELS = 2


def heterotachy_plot(
    results: HeterotachyAccuracy | Sequence[HeterotachyAccuracy], *, height: int = 420
) -> Column:
    """Plot what `heterotachy_accuracy` or `heterotachy_figure` returns, with 95% bands.

    Upright lines mark the infinite-sites thresholds. Panels are grouped by which method leads.

    >>> from ncmviz.heterotachy.accuracy import heterotachy_accuracy
    >>> plot = heterotachy_plot(heterotachy_accuracy("AC+BD", replicates=5))
    """
    panels = [results] if isinstance(results, HeterotachyAccuracy) else list(results)
    if not panels:
        raise InputError("There is nothing to plot: give at least one result.")
    panels.sort(key=lambda panel: VERDICTS.index(panel.thresholds.verdict))
    methods = [name for name in METHODS if any(name in panel.correct for panel in panels)]
    entries = {METHODS[name]: LOOKS[name] for name in methods}
    entries["│ threshold with infinitely many sites"] = ("white", "", "solid")
    return keyed_grid(
        entries,
        [_accuracy_panel(panel, len(panels)) for panel in panels],
        columns=_MOST_COLUMNS,
        height=height,
        y_label="Correct trees"
        if len(panels) > _MOST_LARGE_PANELS
        else "Fraction of correct trees",
    )


def _accuracy_panel(result: HeterotachyAccuracy, panels: int) -> figure:
    from bokeh.models import ColumnDataSource, HoverTool

    small = panels > _MOST_LARGE_PANELS
    design, right = result.design, max(result.inner[-1], 0.01) * 1.04
    name = "All six" if design.name == "all" else design.name
    title = f"{name}: {result.thresholds.verdict.removesuffix(' ahead')}"
    if not small:
        title = f"{name}, {MODELS[design.model]}, {result.sites:,} sites"
    plot = titled_plot(title, small, x_range=(0, right), y_range=(-0.06, 1.06))
    plot.yaxis.ticker = [0, 0.5, 1] if small else [0, 0.25, 0.5, 0.75, 1]
    marks = []
    for method, fraction in result.correct.items():
        colour, marker, dash = LOOKS[method]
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
        colour, _, dash = LOOKS[method]
        plot.vspan(x=[x], line_color=colour, line_dash=dash)
        if panels <= _MOST_LARGE_PANELS:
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


def titled_plot(title: str, small: bool, **options: Any) -> figure:
    """One panel of a `keyed_grid`."""
    from bokeh.models import BasicTicker
    from bokeh.models.annotations import Title

    heading = Title(
        text=title, text_font=FONT, text_color=INK, text_font_size="11px" if small else "13px"
    )
    plot = blank_plot(title=heading, min_border=3, min_border_right=8, **options)
    plot.xaxis.ticker = BasicTicker(desired_num_ticks=3 if small else 5)
    if small:
        heading.update(standoff=2, text_font_style="normal")
        plot.axis.major_label_text_font_size = "10px"
    return plot


def keyed_grid(
    entries: dict[str, tuple[str, str, str]],
    plots: Sequence[figure],
    *,
    columns: int,
    height: int,
    y_label: str,
) -> Column:
    """Plots against r in rows, under one key. An entry is a label's colour, marker and dash."""
    from bokeh.layouts import column, row

    key = blank_plot(height=_KEY_HEIGHT, min_border=0, x_range=(0, 1), y_range=(0, 1))
    key.axis.visible = key.grid.visible = False
    for label, (colour, marker, dash) in entries.items():
        out_of_sight: dict[str, Any] = {
            "x": [-1],
            "y": [-1],
            "color": colour,
            "legend_label": label,
        }
        key.line(line_dash=dash, line_width=2, **out_of_sight)
        if marker:
            key.scatter(marker=marker, fill_alpha=float(marker == "circle"), **out_of_sight)
    key.legend.update(
        orientation="horizontal", location="center", border_line_color=None, margin=0, padding=0,
        spacing=16, glyph_width=28, label_text_font=FONT, label_text_color=INK,
        label_text_font_size="12px",
    )  # fmt: skip
    rows = [plots[first : first + columns] for first in range(0, len(plots), columns)]
    axis_room = 24
    row_height = (height - _KEY_HEIGHT - axis_room) // len(rows)
    for plots_in_row in rows:
        plots_in_row[0].yaxis.axis_label = y_label
        for plot in plots_in_row:
            plot.height = row_height
    for plot in rows[-1]:
        plot.xaxis.axis_label = INNER_LABEL if len(rows[0]) <= 3 else "Inner edge r"
        plot.height = row_height + axis_room
    laid_out = [row(*plots_in_row, sizing_mode="stretch_width") for plots_in_row in rows]
    return column(key, *laid_out, sizing_mode="stretch_width")
