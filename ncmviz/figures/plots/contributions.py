"""Each gene tree's contribution to the difference in NCM against that in MDC."""

from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import ColumnDataSource, HoverTool
from bokeh.plotting import figure

from ncmviz.figures.theme import (
    FAINT,
    FONT,
    HIGHLIGHT,
    MDC,
    MUTED,
    NCM,
    SERIES,
    blank_plot,
    key_above,
)
from ncmviz.phylo.trees import newick
from ncmviz.studies.contributions import Pulls
from ncmviz.text import amount

_MAX_POINTS = 3000
_KINDS = {
    "Agree": ("circle", MUTED),
    "One is indifferent": ("triangle", SERIES[2]),
    "Disagree": ("diamond", HIGHLIGHT),
}
# Em spaces, since SVG closes up a run of plain ones.
_AXIS_TITLE = "← for B\u2003\u2003Contribution to {}\u2003\u2003for A →"


def pulls_plot(pulls: Pulls, *, height: int = 420) -> figure:
    """Plot `gene_tree_pulls`. The shaded corners hold the gene trees that part the criteria.

    Args:
        pulls: What `gene_tree_pulls` returns.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.contributions import gene_tree_pulls
    >>> plot = pulls_plot(gene_tree_pulls("((A,B),C);", "((A,C),B);", "((A,B),C);"))
    """
    genes, xs, ys = pulls.genes, pulls.mdc.pulls, pulls.ncm.pulls
    across, up = (1.2 * float(abs(values).max()) or 1 for values in (xs, ys))
    plot = blank_plot(
        x_label=_AXIS_TITLE.format("the MDC cost"), y_label=_AXIS_TITLE.format("NCM log L"),
        height=height, x_range=(-across, across), y_range=(-up, up), min_border_left=62,
    )  # fmt: skip
    plot.grid.visible = False
    plot.xaxis.axis_label_text_color, plot.yaxis.axis_label_text_color = MDC, NCM
    _mark_corners(plot, across, up)
    shown = (
        np.arange(len(xs)) if len(xs) <= _MAX_POINTS else np.array(pulls.telling(_MAX_POINTS), int)
    )
    sizes = 5 + (11 if len(shown) < 200 else 6) * np.sqrt(genes.weights / genes.weights.max())
    kinds, points = (pulls.one_sided + 2 * pulls.opposed)[shown], []
    for kind, (label, (marker, colour)) in enumerate(_KINDS.items()):
        chosen = shown[kinds == kind]
        columns = {
            "x": xs[chosen],
            "y": ys[chosen],
            "size": sizes[chosen] * (1 + 0.2 * kind),
            "tree": [newick(genes.topologies[topology]) for topology in chosen],
            "words": [
                f"Loci: {amount(genes.weights[t])}; NCM {amount(ys[t], signed=True)}, "
                f"MDC {amount(xs[t], signed=True)}"
                for t in chosen
            ],
        }
        look: dict[str, Any] = {"marker": marker, "color": colour, "fill_alpha": 0.55}
        points.append(plot.scatter(source=ColumnDataSource(columns), size="size", **look))
        # The key has a point of its own, out of sight, since a kind may have no gene trees.
        plot.scatter([np.nan], [np.nan], size=11, legend_label=label, **look)
    plot.add_tools(HoverTool(renderers=[*points], tooltips="<b>@tree</b><br>@words", limit=4))
    key_above(plot)
    return plot


def _mark_corners(plot: figure, across: float, up: float) -> None:
    plot.quad(
        left=[-across, 0], right=[0, across], bottom=[0, -up], top=[up, 0], color=HIGHLIGHT,
        alpha=0.06, line_color=None,
    )  # fmt: skip
    plot.segment([-across, 0], [0, -up], [across, 0], [0, up], color=FAINT)
    plot.text(
        0.97 * across * np.array([-1, 1, 1, -1]), 0.95 * up * np.array([1, -1, 1, -1]),
        ["NCM for A, MDC for B", "NCM for B, MDC for A", "both for A", "both for B"],
        text_align=["left", "right", "right", "left"], text_baseline="middle",
        text_color=[HIGHLIGHT, HIGHLIGHT, MUTED, MUTED], text_font=value(FONT),
        text_font_size="11px",
    )  # fmt: skip
