"""How often the two criteria share an optimum, by the number of gene trees."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import FixedTicker, NumeralTickFormatter
from bokeh.plotting import figure

from ncmviz.errors import InputError
from ncmviz.figures.theme import (
    FAINT,
    FONT,
    GRID,
    HIGHLIGHT,
    INK,
    blank_plot,
    empty_source,
    key_above,
)
from ncmviz.studies.agreement import Agreement

_KINDS = {
    "disjoint": ("No best network shared", HIGHLIGHT, None),
    "overlapping": ("Some shared", "#f3dcea", "/"),
    "identical": ("All shared", GRID, None),
}


def agreement_plot(
    results: Agreement | Sequence[Agreement], *, chosen: int | None = None, height: int = 260
) -> figure:
    """A bar for each result, of the shares of sets on which the optima differ.

    Args:
        results: What `agreement` returns, or several of those.
        chosen: The place of a bar to outline, from 0.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.agreement import agreement
    >>> plot = agreement_plot([agreement(gene_trees=size) for size in (2, 3, 4)])
    """
    bars = [results] if isinstance(results, Agreement) else list(results)
    if not bars:
        raise InputError("There is nothing to plot: give at least one result.")
    drawing = AgreementFigure(height=height)
    drawing.show(bars, chosen)
    return drawing.figure


class AgreementFigure:
    """Built once, so that it can follow a slider."""

    def __init__(self, *, height: int) -> None:
        self.figure = plot = blank_plot(y_label="Sets", height=height, y_range=(0, 1.02))
        plot.xgrid.visible = False
        plot.xaxis.ticker = self._ticker = FixedTicker()
        plot.yaxis.formatter = NumeralTickFormatter(format="0%")
        self._bars, self._chosen = empty_source("x", "text", *_KINDS), empty_source("x")
        bottom: float | str = 0
        for top, (label, colour, hatch) in _KINDS.items():
            plot.vbar(
                x="x", width=0.8, bottom=bottom, top=top, source=self._bars, fill_color=colour,
                line_color=FAINT, hatch_pattern=hatch, hatch_color="white", legend_label=label,
            )  # fmt: skip
            bottom = top
        plot.text(
            "x", "disjoint", "text", source=self._bars, y_offset=-3, text_align="center",
            text_font={"value": FONT}, text_font_size="11px", text_color=INK,
        )  # fmt: skip
        plot.vbar("x", 0.8, 1, source=self._chosen, fill_alpha=0, line_color=INK, line_width=2)
        key_above(plot)

    def show(self, bars: Sequence[Agreement], chosen: int | None) -> None:
        places = list(range(len(bars)))
        tops = np.cumsum([[getattr(bar, kind) / bar.sets for bar in bars] for kind in _KINDS], 0)
        texts = [f"{share:.{int(0 < share < 0.095)}%}" for share in tops[0]]
        self._bars.data = {"x": places, "text": texts, **dict(zip(_KINDS, tops, strict=True))}
        self._chosen.data = {"x": [] if chosen is None else [chosen]}
        self._ticker.ticks = places
        labels = {x: f"{bar.gene_trees}{'*' * (not bar.exhaustive)}" for x, bar in enumerate(bars)}
        sampled = " (* a random sample of the sets)" * any(not bar.exhaustive for bar in bars)
        self.figure.xaxis[0].update(
            major_label_overrides=labels, axis_label=f"Gene trees in a set{sampled}"
        )
