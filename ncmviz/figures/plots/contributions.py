"""Each gene tree's contribution to the difference in NCM against that in MDC."""

from typing import Any

import numpy as np
from bokeh.core.properties import value
from bokeh.models import HoverTool, Range1d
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
    empty_source,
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
_COLUMNS = ("x", "y", "size", "tree", "words")


def plotted(found: Pulls) -> list[int]:
    """The topologies that get a point: past a few thousand, the most telling ones."""
    count = len(found.genes.topologies)
    return list(range(count)) if count <= _MAX_POINTS else found.telling(_MAX_POINTS)


class ContributionsFigure:
    """A figure whose data can be replaced, which is much quicker than drawing a new one."""

    def __init__(self, *, height: int = 420) -> None:
        # The corners have ranges of their own, so that they stay as the data's change.
        self._across, self._up = Range1d(start=-1, end=1), Range1d(start=-1, end=1)
        self.figure = plot = blank_plot(
            x_label=_AXIS_TITLE.format("the MDC cost"),
            y_label=_AXIS_TITLE.format("NCM log L"),
            height=height, x_range=self._across, y_range=self._up, min_border_left=62,
        )  # fmt: skip
        plot.grid.visible = False
        plot.xaxis.axis_label_text_color, plot.yaxis.axis_label_text_color = MDC, NCM
        plot.extra_x_ranges, plot.extra_y_ranges = (
            {"unit": Range1d(start=-1, end=1)},
            {"unit": Range1d(start=-1, end=1)},
        )
        unit: dict[str, Any] = {"x_range_name": "unit", "y_range_name": "unit"}
        plot.quad(
            left=[-1, 0], right=[0, 1], bottom=[0, -1], top=[1, 0], color=HIGHLIGHT, alpha=0.06,
            line_color=None, **unit,
        )  # fmt: skip
        plot.segment([-1, 0], [0, -1], [1, 0], [0, 1], color=FAINT, **unit)
        plot.text(
            [-0.97, 0.97, 0.97, -0.97], [0.95, -0.95, 0.95, -0.95],
            ["NCM for A, MDC for B", "NCM for B, MDC for A", "both for A", "both for B"],
            text_align=["left", "right", "right", "left"], text_baseline="middle",
            text_color=[HIGHLIGHT, HIGHLIGHT, MUTED, MUTED], text_font=value(FONT),
            text_font_size="11px", **unit,
        )  # fmt: skip
        self._sources = [empty_source(*_COLUMNS) for _ in _KINDS]
        points = []
        for source, (label, (marker, colour)) in zip(self._sources, _KINDS.items(), strict=True):
            look: dict[str, Any] = {"marker": marker, "color": colour, "fill_alpha": 0.55}
            points.append(plot.scatter(source=source, size="size", **look))
            # The key has a point of its own, out of sight, since a kind may have no gene trees.
            plot.scatter([np.nan], [np.nan], size=11, legend_label=label, **look)
        plot.add_tools(HoverTool(renderers=[*points], tooltips="<b>@tree</b><br>@words", limit=4))
        key_above(plot)

    def show(self, found: Pulls) -> None:
        genes, shown = found.genes, np.array(plotted(found), np.intp)
        xs, ys = found.mdc.pulls, found.ncm.pulls
        sizes = 5 + (11 if len(shown) < 200 else 6) * np.sqrt(genes.weights / genes.weights.max())
        kinds = (found.one_sided + 2 * found.opposed)[shown]
        for kind, source in enumerate(self._sources):
            chosen = shown[kinds == kind]
            source.data = {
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
        for span, values in ((self._across, xs), (self._up, ys)):
            reach = 1.2 * float(abs(values).max()) or 1
            span.update(start=-reach, end=reach)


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
    drawing = ContributionsFigure(height=height)
    drawing.show(pulls)
    return drawing.figure
