"""NCM log-likelihood against MDC cost, over a set of candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import CustomJS, DataRange1d, LogColorMapper, NumeralTickFormatter
from bokeh.palettes import interp_palette
from bokeh.plotting import figure

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.figures.theme import (
    FONT,
    HIGHLIGHT,
    INK,
    LOOKS,
    MDC,
    ML,
    MUTED,
    NCM,
    RETICULATION,
    blank_plot,
    empty_source,
    key_above,
)
from ncmviz.inference.results import Scored
from ncmviz.inference.score_table import Density, ScoreTable

_MAX_POINTS = 3000
_LEADING_POINTS = 600
_IN_CORNER = 20
# Once zoomed, a range stops following its data, which may then lie wholly out of sight.
_END_ZOOM = """
if (plot.x_range.have_updated_interactively || plot.y_range.have_updated_interactively)
    plot.reset.emit()
"""


@dataclass(frozen=True, eq=False)
class Picture:
    """What the plot shows of a board: a few thousand points at most, and the rest as density."""

    board: ScoreTable
    points: Ints
    ncm_optima: Ints
    mdc_optima: Ints
    front: Ints
    density: Density | None
    corner: Ints
    """The few leaders under each criterion."""

    @classmethod
    def of(cls, board: ScoreTable) -> Picture:
        optima = [board.optima(criterion) for criterion in CRITERIA]
        leaders = [board.top(criterion, _LEADING_POINTS) for criterion in CRITERIA]
        corner = np.concatenate([best[:_IN_CORNER] for best in leaders])
        if len(board) <= _MAX_POINTS:
            points, density = np.arange(len(board)), None
        else:
            points = np.unique(np.concatenate([*leaders, board.pareto_front]))
            density = board.density()
        return cls(board, points, optima[0], optima[1], board.pareto_front, density, corner)


class LandscapeFigure:
    """A figure whose data can be replaced, which is much quicker than drawing a new one."""

    def __init__(self) -> None:
        self.figure = plot = blank_plot(
            x_label="MDC cost (← better)",
            y_label="NCM log-likelihood (better →)",
            height=420,
            tools="box_zoom,wheel_zoom,reset",
            toolbar_location="right",
        )
        plot.toolbar.autohide = True
        plot.axis.formatter = NumeralTickFormatter(format="0,0.[00]")
        names = ("all", "front", "mdc", "ncm", "ml", "truth", "pinned", "current", "frame")
        sources = self._sources = {name: empty_source("x", "y", "name") for name in names}
        self._density = empty_source("image", "x", "y", "dw", "dh")
        shades = LogColorMapper(
            palette=interp_palette(("#e9edf2", "#8391a4"), 32), low=1, nan_color="#ffffff00"
        )
        plot.image(source=self._density).glyph.color_mapper = shades
        plot.scatter(source=sources["all"], size=5, color=MUTED, fill_alpha=0.6, line_color=None)
        # Unseen points set the ranges, which leaves the zoom and reset tools working.
        frame = plot.scatter(source=sources["frame"], size=0, alpha=0)
        plot.x_range, plot.y_range = (
            DataRange1d(renderers=[frame], range_padding=0.16) for _ in "xy"
        )
        sources["frame"].js_on_change("data", CustomJS(args={"plot": plot}, code=_END_ZOOM))
        front: dict[str, Any] = {"source": sources["front"], "legend_label": "Pareto front"}
        plot.step(mode="after", line_dash="dotted", color=INK, **front)
        plot.scatter(size=5, color=INK, **front)
        plot.scatter(
            source=sources["truth"], marker="star", size=28, color=RETICULATION, fill_alpha=0.15,
            legend_label="True",
        )  # fmt: skip
        plot.scatter(
            source=sources["ml"], marker=LOOKS["ml"].marker, size=22, color=ML, fill_alpha=0,
            line_width=2, legend_label="ML best",
        )  # fmt: skip
        plot.scatter(
            source=sources["mdc"], marker="square", size=13, color=MDC, fill_alpha=0.15,
            line_width=2, legend_label="MDC best",
        )  # fmt: skip
        plot.scatter(
            source=sources["ncm"], size=10, color=NCM, line_color="white", legend_label="NCM best"
        )
        plot.scatter(
            source=sources["current"], marker="diamond", size=32, color=HIGHLIGHT, fill_alpha=0,
            line_width=2, legend_label="Yours",
        )  # fmt: skip
        plot.scatter(source=sources["pinned"], marker="hex", size=9, color=INK)
        halo: dict[str, Any] = {"background_fill_color": "white", "background_fill_alpha": 0.8}
        plot.text(
            source=sources["pinned"], text="name", x_offset=8, text_font=value(FONT),
            text_font_size="11px", text_baseline="middle", text_color=INK,
            **halo,
        )  # fmt: skip
        key_above(plot)
        items: Any = plot.legend[0].items
        self._optional = dict(zip(("front", "truth", "ml"), items, strict=False))
        self._optional["ml"].visible = False
        plot.legend.update(items=items[::-1], ncols=3, spacing=4, glyph_width=22)

    def show_candidates(self, picture: Picture) -> None:
        board = picture.board
        for name, indices in (
            ("all", picture.points),
            ("front", picture.front),
            ("ncm", picture.ncm_optima[:_LEADING_POINTS]),
            ("mdc", picture.mdc_optima[:_LEADING_POINTS]),
        ):
            # Tied candidates are many, and one mark serves them all.
            places = np.unique(
                (board.mdc_costs[indices] + 1j * board.log_likelihoods[indices]).round(7)
            )
            self._sources[name].data = {"x": places.real.copy(), "y": places.imag.copy()}

    def _shade(self, density: Density | None) -> None:
        if density:
            counts, rows, columns = density
            self._density.data = {
                "image": [np.where(counts, counts, np.nan).astype(np.float32)],
                "x": [columns[0]],
                "y": [rows[0]],
                "dw": [columns[-1] - columns[0]],
                "dh": [rows[-1] - rows[0]],
            }
        elif len(self._density.data["image"]):
            self._density.data = {key: [] for key in self._density.data}

    def show_own(
        self,
        current: Scored | None,
        pinned: Mapping[str, Scored],
        *,
        likeliest: Sequence[Scored] = (),
        truth: Sequence[Scored] = (),
    ) -> None:
        """Mark the user's networks, the best by ML and the true one."""
        marks = {"current": [current] if current else [], "ml": likeliest, "truth": truth}
        for name, networks in (*marks.items(), ("pinned", list(pinned.values()))):
            self._sources[name].data = {
                "x": [scored.mdc_cost for scored in networks],
                "y": [scored.log_likelihood for scored in networks],
                "name": list(pinned) if name == "pinned" else [""] * len(networks),
            }
        self._optional["truth"].visible = bool(truth)
        self._optional["ml"].visible |= bool(likeliest)  # Or the key would jump with every fit.

    def show_front(self, is_shown: bool) -> None:
        for model in (self._optional["front"], *self._optional["front"].renderers):
            model.visible = is_shown

    def frame(self, picture: Picture, own: Sequence[Scored], *, corner: bool = False) -> None:
        """Fit the axes to some marked networks, and to all the candidates or the leaders alone."""
        board, shown = picture.board, picture.corner if corner else slice(None)
        self._shade(None if corner else picture.density)
        costs, likelihoods = board.mdc_costs[shown], board.log_likelihoods[shown]
        marked = np.array([scored.mdc_cost for scored in own])
        low, high = _extent(np.append(costs, marked))
        self._sources["frame"].data = {
            # A pin's name stands to its right.
            "x": _extent(np.r_[low, high, marked + 0.15 * (high - low)]),
            "y": _extent(np.append(likelihoods, [scored.log_likelihood for scored in own])),
        }


def _extent(values: Floats) -> list[float]:
    finite = values[np.isfinite(values)]
    return [float(finite.min()), float(finite.max())] if len(finite) else [0, 0]


def landscape_plot(board: ScoreTable, *, current: Scored | None = None) -> figure:
    """Plot a `landscape`, with each criterion's optima and the Pareto front marked.

    Args:
        board: What `landscape` returns.
        current: A scored network to mark as "Yours".

    Returns:
        A Bokeh figure.

    >>> from ncmviz.inference.landscape import landscape
    >>> plot = landscape_plot(landscape("((A,B),C);", reticulations=1))
    """
    drawing, picture = LandscapeFigure(), Picture.of(board)
    drawing.show_candidates(picture)
    drawing.show_own(current, {})
    drawing.frame(picture, [current] if current else [])
    return drawing.figure
