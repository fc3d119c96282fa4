"""Is NCM some other parsimony? Every gene tree's −log P against its MDC cost."""

import math
from typing import NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.pages import page_switch
from ncmviz.app.widgets.controls import answer, note
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.plots.ordering import OrderingCurveFigure, OrderingFigure, spread_costs
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.ordering import Ordering, OrderingCurve, ordering, ordering_curve
from ncmviz.text import amount, chance, counted

_REACH_PIXELS = 12
_INVERTED = "A pair of gene trees in which the one with more extra lineages is also the likelier."


class _Orders(NamedTuple):
    now: Ordering
    curve: OrderingCurve
    pair: tuple[int, ...]
    cards: Markup


class OrderingPanel(Panel):
    depends_on = ("network", "prior")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._clicked: dict[Network, int | None] = {}
        """The gene tree last clicked, under the network that it was on."""
        self._scatter, self._shares = OrderingFigure(height=380), OrderingCurveFigure(height=170)
        self._pair = self.view("ncm-inverted-pair")
        scatter = Plot(
            self._scatter.figure,
            description="−log P against MDC cost for every gene tree",
            hover=self._hover,
            click=self._click,
        )
        shares = Plot(self._shares.figure, description="The share of inverted pairs against τ")
        side = box(shares, self._pair, classes="ncm-column")
        self.results.children = (box(scatter, side, classes="ncm-study-split"),)
        self.body.children = (page_switch(self, "ordering"), self.results)

    def refresh(self, scene: Scene) -> None:
        network, tree = scene.network, self._clicked.get(scene.network)

        def compute(progress: Progress) -> _Orders:
            result = ordering(network, tau=scene.tau, prior_mean=scene.prior_mean)
            curve = self.state.results.fetch(
                ("ordering curve", network, scene.prior_mean),
                lambda: ordering_curve(network, prior_mean=scene.prior_mean, progress=progress),
            )
            pair = _pair(result, tree)
            return _Orders(result, curve, pair, _pair_cards(result, pair))

        self.run(None, compute, self._show, label="Scoring every gene tree", subject=network)

    def _show(self, found: _Orders) -> None:
        self._scatter.show(found.now, found.pair)
        self._shares.show(found.curve, found.now.tau)
        self.sentence.html, self._pair.html = _sentence(found.now, found.curve), found.cards

    def _nearest(self, pointer: Pointer) -> int | None:
        pixels = pointer.pixels_to(spread_costs(self.result.now), self.result.now.surprisals)
        return int(pixels.argmin()) if pixels.min() <= _REACH_PIXELS else None

    def _hover(self, pointer: Pointer) -> Content:
        if not self.result or (tree := self._nearest(pointer)) is None:
            return None
        result = self.result.now
        clashes = note(f"Out of order with {result.inversions[tree]:,}.", inline=True)
        lines = tag("code", newick(result.trees[tree])), _scores(result, tree), clashes
        return joined(tag("br"), lines)

    def _click(self, pointer: Pointer) -> None:
        if self.result:
            self._clicked = {self.result.now.network: self._nearest(pointer)}
            self.refresh(self.state.scene)


def _pair(result: Ordering, tree: int | None) -> tuple[int, ...]:
    if tree is None:
        return result.worst_pair or ()
    rival = result.rival(tree)
    return (tree,) if rival is None else tuple(sorted((tree, rival), key=result.costs.item))


def _scores(result: Ordering, tree: int) -> str:
    probability = math.exp(-result.surprisals[tree])
    return f"cost {result.costs[tree]:g}, P = {chance(probability, digits=3)}"


def _pair_cards(result: Ordering, pair: tuple[int, ...]) -> Markup:
    if len(pair) == 2:
        ratio = amount(math.exp(result.surprisals[pair[0]] - result.surprisals[pair[1]]))
        words = f"MDC prefers the first, but NCM finds the second {ratio} times as likely."
    else:
        words = "This tree is in order with all others." if pair else "No pair is out of order."
    cards = (
        tag("div", draw_tree(result.trees[tree], width=130), tag("br"), _scores(result, tree))
        for tree in pair
    )
    hint = (
        "Each point is a gene tree: click one. If NCM were MDC on another scale, each column of "
        "points would be flat, and higher than the last."
    )
    return html(tag("p", words), tag("div", cards, class_="ncm-halves"), note(hint))


def _sentence(result: Ordering, curve: OrderingCurve) -> Markup:
    among = f" Among the {counted(len(result.trees), 'gene tree')} on your network, "
    if count := result.inverted_pairs:
        return html(
            answer("No, NCM is not MDC on another scale."), among, counted(count, "pair"),
            f" ({count / result.pairs:.1%}) {'are' if count > 1 else 'is'} ",
            term("inverted", _INVERTED), ": ", NCM, " favours the tree that ",
            MDC, " charges more.",
        )  # fmt: skip
    hint = "Add a species, or move τ, and see whether that lasts."
    if 0 < curve.breaks_below < result.tau:
        hint = f"Drag τ below {curve.breaks_below:.3g} and that order breaks."
    return html(
        answer("Here the two orders agree."), among,
        "one with a higher ", MDC, " cost is never likelier under ", NCM, ". ", hint,
    )  # fmt: skip
