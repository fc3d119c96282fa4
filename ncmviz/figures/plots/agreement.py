"""How often the two criteria share an optimum, by the number of gene trees."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import NumeralTickFormatter
from bokeh.plotting import figure

from ncmviz.errors import InputError
from ncmviz.figures.theme import FAINT, FONT, GRID, HIGHLIGHT, INK, blank_plot, key_above
from ncmviz.studies.agreement import Agreement

_KINDS = {
    "disjoint": ("No optimum in common", HIGHLIGHT, None),
    "overlapping": ("Some in common", "#f3dcea", "/"),
    "identical": ("The same optima", GRID, None),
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
    sampled = " (* a random sample of the sets)" * any(not bar.exhaustive for bar in bars)
    plot = blank_plot(
        x_label=f"Gene trees in a set{sampled}", y_label="Sets", height=height, y_range=(0, 1.02)
    )
    places, bottom = np.arange(float(len(bars))), np.zeros(len(bars))
    plot.xgrid.visible = False
    plot.xaxis.ticker = places.tolist()
    plot.xaxis.major_label_overrides = {
        place: f"{bar.gene_trees}{'*' * (not bar.exhaustive)}" for place, bar in enumerate(bars)
    }
    plot.yaxis.formatter = NumeralTickFormatter(format="0%")
    for kind, (label, colour, hatch) in _KINDS.items():
        top = bottom + [getattr(bar, kind) / bar.sets for bar in bars]
        plot.vbar(
            x=places, width=0.8, bottom=bottom, top=top, fill_color=colour, line_color=FAINT,
            hatch_pattern=hatch, hatch_color="white", legend_label=label,
        )  # fmt: skip
        bottom = top
    shares = [bar.disjoint / bar.sets for bar in bars]
    plot.text(
        places, shares, [f"{share:.1%}" for share in shares], y_offset=-3, text_align="center",
        text_font={"value": FONT}, text_font_size="11px", text_color=INK,
    )  # fmt: skip
    if chosen is not None:
        plot.vbar(x=[chosen], width=0.8, top=1, fill_alpha=0, line_color=INK, line_width=2)
    key_above(plot)
    return plot
