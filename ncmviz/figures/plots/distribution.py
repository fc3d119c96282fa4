"""Each gene tree's probability under two networks."""

import numpy as np
from bokeh.models import BasicTicker, ColumnDataSource, DataRange1d, HoverTool
from bokeh.plotting import figure

from ncmviz.figures.drawings.pair import NAMES
from ncmviz.figures.theme import FAINT, HIGHLIGHT, INK, blank_plot, key_above
from ncmviz.phylo.trees import newick
from ncmviz.studies.direction.verdicts import DistributionVerdict

_MAX_TREES = 30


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
    count = min(len(verdict.trees), _MAX_TREES)
    of_all = f"{len(verdict.trees):,}{'' if verdict.error is None else ' simulated'}"
    scope = f"All {of_all}" if count == len(verdict.trees) else f"{count} of {of_all}"
    plot = blank_plot(
        x_label=f"{scope} gene trees, widest gap first", y_label="Probability", height=height,
        y_range=DataRange1d(start=0),
    )  # fmt: skip
    plot.xgrid.visible = False
    plot.xaxis.ticker = BasicTicker(min_interval=1)
    source = ColumnDataSource(
        {
            "place": np.arange(1, count + 1),
            "tree": [newick(tree) for tree in verdict.trees[:count]],
            "first": verdict.first[:count],
            "second": verdict.second[:count],
        }
    )
    plot.segment("place", "first", "place", "second", source=source, color=FAINT, line_width=3)
    first = plot.scatter("place", "first", source=source, size=6, color=INK, legend_label=NAMES[0])
    second = plot.scatter(
        "place", "second", source=source, size=13, marker="diamond", color=HIGHLIGHT,
        fill_alpha=0, line_width=1.5, legend_label=NAMES[1],
    )  # fmt: skip
    tips = [("Tree", "@tree"), (NAMES[0], "@first"), (NAMES[1], "@second")]
    plot.add_tools(HoverTool(renderers=[first, second], tooltips=tips))
    key_above(plot)
    return plot
