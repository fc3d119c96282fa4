"""Each gene tree's probability under two networks."""

import numpy as np
from bokeh.models import BasicTicker, HoverTool
from bokeh.plotting import figure

from ncmviz.figures.drawings.pair import NAMES
from ncmviz.figures.theme import FAINT, HIGHLIGHT, INK, blank_plot, empty_source, key_above
from ncmviz.phylo.trees import newick
from ncmviz.studies.direction.verdicts import DistributionVerdict

PLOTTED_TREES = 30


def distribution_plot(verdict: DistributionVerdict, *, height: int = 260) -> figure:
    """Each gene tree's probability under both networks, for the 30 that differ most.

    Args:
        verdict: What `compare_distributions` returns.
        height: In pixels.

    Returns:
        A Bokeh figure.

    >>> from ncmviz.studies.direction.compare import compare_distributions
    >>> plot = distribution_plot(compare_distributions("((A,B),C);", "(A,(B,C));"))
    """
    paired = DistributionFigure(height=height)
    paired.show(verdict)
    tips = [("Tree", "@tree"), (NAMES[0], "@first"), (NAMES[1], "@second")]
    paired.figure.add_tools(HoverTool(renderers=[*paired.marks], tooltips=tips))
    return paired.figure


class DistributionFigure:
    """The paired plot, built once so that it can follow a slider."""

    def __init__(self, *, height: int) -> None:
        self.figure = plot = blank_plot(
            y_label="NCM probability", height=height, x_range=(0, 1), y_range=(0, 1)
        )
        plot.xgrid.visible = False
        plot.xaxis.ticker = BasicTicker(min_interval=1)
        self._source = source = empty_source("place", "tree", "first", "second")
        plot.segment("place", "first", "place", "second", source=source, color=FAINT, line_width=3)
        self.marks = [
            plot.scatter("place", "first", source=source, size=6, color=INK, legend_label=NAMES[0]),
            plot.scatter(
                "place", "second", source=source, size=13, marker="diamond", color=HIGHLIGHT,
                fill_alpha=0, line_width=1.5, legend_label=NAMES[1],
            ),
        ]  # fmt: skip
        key_above(plot)

    def show(self, verdict: DistributionVerdict) -> None:
        count = min(len(verdict.trees), PLOTTED_TREES)
        first, second = verdict.first[:count], verdict.second[:count]
        self._source.data = {
            "place": np.arange(1, count + 1),
            "tree": [newick(tree) for tree in verdict.trees[:count]],
            "first": first,
            "second": second,
        }
        of_all = f"{len(verdict.trees):,}{'' if verdict.error is None else ' simulated'}"
        scope = f"All {of_all}" if count == len(verdict.trees) else f"{count} of {of_all}"
        self.figure.xaxis.axis_label = f"{scope} gene trees, widest gap first"
        self.figure.x_range.update(start=0.4, end=count + 0.6)
        self.figure.y_range.update(end=1.1 * max(first.max(), second.max()))
