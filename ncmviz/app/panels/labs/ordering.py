"""Is NCM some other parsimony? Every gene tree's −log P against its MDC cost."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from bokeh.plotting import figure

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.page import MDC, NCM, term
from ncmviz.figures.plots.ordering import (
    ordering_columns,
    ordering_curve_plot,
    ordering_plot,
    spread_costs,
)
from ncmviz.figures.svg import plain
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress
from ncmviz.state.jobs import Follower
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.ordering import Ordering, OrderingCurve, ordering, ordering_curve

_REACH_PIXELS = 12
_INVERTED = "A pair of gene trees in which the one with more extra lineages is also the likelier."


@dataclass(frozen=True)
class _Figures:
    """What stays the same while τ moves."""

    curve: OrderingCurve
    scatter: figure
    shares: figure


class OrderingPanel(Panel):
    depends_on = ("network", "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._shown: tuple[Ordering, _Figures] | None = None
        self._tree: int | None = None
        self._follower = Follower(self.job)
        self._scatter = Plot(
            description="−log P against MDC cost for every gene tree",
            hover=self._hover,
            click=self._click,
        )
        self._shares = Plot(description="The share of inverted pairs against τ")
        self._pair = HtmlView(classes="ncm-inverted-pair")
        side = box(self._shares, self._pair, classes="ncm-column")
        self.body.children = (box(self._scatter, side, classes="ncm-study-split"),)

    def refresh(self, scene: Scene) -> None:
        shown = self._shown
        if shown and shown[0].network != scene.network:
            shown = self._shown = self._tree = None
            self.sentence.html = ""
            self.body.add_class("ncm-stale")
        tree = self._tree

        def work(progress: Progress) -> tuple[Ordering, _Figures, tuple[int, ...], str]:
            result = ordering(scene.network, tau=scene.tau)
            if shown:
                figures = shown[1]
            else:
                curve = ordering_curve(scene.network, progress=progress)
                shares = ordering_curve_plot(curve, height=220)
                figures = _Figures(curve, ordering_plot(result, height=550), shares)
            pair = _pair(result, tree)
            return result, figures, pair, _pair_cards(result, pair)

        self._follower.start(scene.network, work, self._show)

    def _show(self, outcome: tuple[Ordering, _Figures, tuple[int, ...], str]) -> None:
        result, figures, pair, self._pair.html = outcome
        for name, data in ordering_columns(result, pair).items():
            figures.scatter.set_select({"name": name}, {"data": data})
        place = float(np.clip(result.tau, *figures.curve.taus[[0, -1]]))
        figures.shares.set_select({"name": "tau"}, {"location": place})
        if self._shown is None or self._shown[1] is not figures:
            self._scatter.show(figures.scatter)
            self._shares.show(figures.shares)
        self._shown, self.sentence.html = (result, figures), _sentence(result, figures.curve)
        self.body.remove_class("ncm-stale")

    def _nearest(self, pointer: Pointer) -> int | None:
        if self._shown is None:
            return None
        result = self._shown[0]
        pixels = pointer.pixels_to(spread_costs(result), result.surprisals)
        return int(pixels.argmin()) if pixels.min() <= _REACH_PIXELS else None

    def _hover(self, pointer: Pointer) -> str:
        if self._shown is None or (tree := self._nearest(pointer)) is None:
            return ""
        result = self._shown[0]
        return (
            f"<code>{plain(newick(result.trees[tree]))}</code><br>{_scores(result, tree)}<br>"
            f'<span class="ncm-note">Out of order with {result.inversions[tree]:,}.</span>'
        )

    def _click(self, pointer: Pointer) -> None:
        self._tree = self._nearest(pointer)
        self.refresh(self.state.scene)


def _pair(result: Ordering, tree: int | None) -> tuple[int, ...]:
    if tree is None:
        return result.worst_pair or ()
    rival = result.rival(tree)
    return (tree,) if rival is None else tuple(sorted((tree, rival), key=result.costs.item))


def _scores(result: Ordering, tree: int) -> str:
    return f"cost {result.costs[tree]:g}, P = {math.exp(-result.surprisals[tree]):.3g}"


def _pair_cards(result: Ordering, pair: tuple[int, ...]) -> str:
    if len(pair) == 2:
        ratio = math.exp(result.surprisals[pair[0]] - result.surprisals[pair[1]])
        words = f"MDC prefers the first, but NCM finds the second {ratio:.3g} times as likely."
    else:
        words = "This tree is in order with all others." if pair else "No pair is out of order."
    cards = "".join(
        f"<div>{draw_tree(result.trees[tree], width=130)}<br>{_scores(result, tree)}</div>"
        for tree in pair
    )
    return (
        f'<p>{words}</p><div class="ncm-halves">{cards}</div><p class="ncm-note">Click a point to '
        "see the tree that clashes most with it. If NCM were MDC on another scale, each column "
        "of points would be flat, and higher than the last.</p>"
    )


def _sentence(result: Ordering, curve: OrderingCurve) -> str:
    start = f"Of the {len(result.trees):,} gene trees on your network,"
    if result.inverted_pairs:
        return (
            f"{start} {result.inverted_pairs:,} pairs ({result.inverted_pairs / result.pairs:.1%} "
            f"of those that differ in cost) are {term('inverted', _INVERTED)}: {NCM} "
            f"favours the tree that {MDC} charges more. No rescaled cost would do that."
        )
    hint = (
        f"Drag τ below {curve.breaks_below:.3g} and that order breaks."
        if 0 < curve.breaks_below < result.tau
        else "Add a species, or move τ, and see whether that lasts."
    )
    return f"{start} one with a higher {MDC} cost is never likelier under {NCM} at this τ. {hint}"
