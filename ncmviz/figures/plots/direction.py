"""The evidence for each verdict on two networks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.plots.study_style import key_above
from ncmviz.figures.plots.winner_map import winner_map_plot
from ncmviz.figures.svg import Svg, document, element, plain
from ncmviz.figures.theme import FAINT, HIGHLIGHT, INK, MUTED, blank_plot
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.trees import newick
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.map import DirectionMap
from ncmviz.studies.direction.reversals import turned_arrows
from ncmviz.studies.direction.verdicts import DisplayedVerdict, DistributionVerdict

if TYPE_CHECKING:
    from bokeh.plotting import figure

PLOTTED_TREES = 30
NAMES = ("First", "Second")

_CAPTION = 18
_TREE_WIDTH, _ROW_TITLE, _MAX_COLUMNS = 130, 90, 8


def draw_pair(
    first: NetworkLike, second: NetworkLike, *, width: float = 560, height: float = 220
) -> Svg:
    """Two networks side by side, with the arrows marked whose reversal turns one into the other.

    >>> svg = draw_pair("((A,(B)#H1),(#H1,C));", "((A,(B,#H1)),(C)#H1);")
    """
    first, second = read_pair(first, second)
    turned = turned_arrows(first, second)
    # Without γ the layouts can agree more closely.
    first, second = (n.with_parameters(lengths={}, gammas={}) for n in (first, second))
    layout = lay_out(first)
    sides = [(first, list(turned), layout), (second, list(turned.values()), None)]
    body = []
    for side, (network, marked, own) in enumerate(sides):
        drawing = draw_network(
            network, width=width / 2, height=height - _CAPTION, highlight=marked,
            layout=own or lay_out(network, previous=layout),
        )  # fmt: skip
        body.append(_placed(drawing, side * width / 2, _CAPTION))
        body.append(_caption(NAMES[side], (side + 0.5) * width / 2, 12))
    return document(body, width=width, height=height, description="The two networks compared")


def draw_displayed_trees(verdict: DisplayedVerdict, *, row_height: float | None = None) -> Svg:
    """A row of displayed trees for each network, with equal trees in one column.

    Of more than eight columns, those that differ are kept.

    >>> from ncmviz.studies.direction.compare import compare_displayed
    >>> svg = draw_displayed_trees(compare_displayed("((A,(B)#H1),(#H1,C));", "((A,B),C);"))
    >>> svg.count("not displayed")
    1
    """
    columns = [(tree, (True, False)) for tree in verdict.only_first]
    columns += [(tree, (False, True)) for tree in verdict.only_second]
    columns += [(tree, (True, True)) for tree in verdict.shared]
    shown, left_out = columns[:_MAX_COLUMNS], len(columns) - _MAX_COLUMNS
    row = row_height or 16 * len(columns[0][0].species) + 4
    middles = (row / 2 + 4, 1.5 * row + _CAPTION + 4)
    body = [_caption(name, _ROW_TITLE / 2, y) for name, y in zip(NAMES, middles, strict=True)]
    for column, (tree, present) in enumerate(shown):
        left = _ROW_TITLE + column * _TREE_WIDTH
        centre = left + _TREE_WIDTH / 2 - 10
        drawing = draw_tree(tree.newick(), width=_TREE_WIDTH - 20, height=row)
        for side, is_there in enumerate(present):
            absent = _caption("not displayed", centre, middles[side], HIGHLIGHT)
            body.append(_placed(drawing, left, side * (row + _CAPTION)) if is_there else absent)
        sign = ("=", MUTED) if all(present) else ("≠", HIGHLIGHT)
        body.append(_caption(sign[0], centre, row + 13, sign[1]))
    width = _ROW_TITLE + len(shown) * _TREE_WIDTH
    if left_out > 0:
        body.append(_caption(f"and {left_out:,} more", width + _ROW_TITLE / 2, row + 13))
        width += _ROW_TITLE
    description = "The trees that each network displays"
    return document(body, width=width, height=2 * row + _CAPTION, description=description)


def distribution_plot(verdict: DistributionVerdict, *, height: int = 260) -> figure:
    """Each gene tree's probability under both networks, for the 30 that differ most.

    >>> from ncmviz.studies.direction.compare import compare_distributions
    >>> plot = distribution_plot(compare_distributions("((A,B),C);", "(A,(B,C));"))
    """
    from bokeh.models import HoverTool

    paired = DistributionFigure(height=height)
    paired.show(verdict)
    tips = [("Tree", "@tree"), (NAMES[0], "@first"), (NAMES[1], "@second")]
    paired.figure.add_tools(HoverTool(renderers=[*paired.marks], tooltips=tips))
    return paired.figure


class DistributionFigure:
    """The paired plot, built once so that it can follow a slider."""

    def __init__(self, *, height: int) -> None:
        from bokeh.models import BasicTicker, ColumnDataSource

        self.figure = plot = blank_plot(
            y_label="NCM probability", height=height, x_range=(0, 1), y_range=(0, 1)
        )
        plot.xgrid.visible = False
        plot.xaxis.ticker = BasicTicker(min_interval=1)
        columns: dict[str, Any] = {name: [] for name in ("place", "tree", "first", "second")}
        self._source = source = ColumnDataSource(columns)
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


def direction_map_plot(zones: DirectionMap, *, height: int = 360) -> figure:
    """Where each criterion prefers the second network although the first is true.

    >>> from ncmviz.studies.direction.map import direction_map
    >>> pair = "((A,((B,C))#H1),(#H1,D));", "((A,((B,C),#H1)),(D)#H1);"
    >>> plot = direction_map_plot(direction_map(*pair, against="tau"))
    """
    return winner_map_plot(zones.winners, wrong="prefers the second", height=height)


def _placed(drawing: Svg, x: float, y: float) -> str:
    return element("g", drawing, transform=f"translate({x:g} {y:g})")


def _caption(text: str, x: float, y: float, colour: str = MUTED) -> str:
    return element(
        "text", plain(text), x=x, y=y, fill=colour, font_size=12.5, font_weight=600,
        text_anchor="middle",
    )  # fmt: skip
