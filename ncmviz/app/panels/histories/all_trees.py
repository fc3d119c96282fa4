"""Every distinct gene tree, a page at a time, with its part in the scores."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.histories.controls import StyledFigure, stepper
from ncmviz.app.widgets.html_view import HtmlView, box, select
from ncmviz.coalescent.edge_laws import Floats
from ncmviz.figures.drawings.cards import cards_of
from ncmviz.figures.page import MDC, NCM, tag, term
from ncmviz.figures.svg import plain
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.topologies import ORDERS, TopologyScores, topology_scores
from ncmviz.text import amount, percent


@dataclass(frozen=True)
class _Wish:
    order: str = "count"
    locus: str = ""
    page: int = 0


@dataclass(frozen=True)
class _Shown:
    scores: TopologyScores
    matching: int
    page: int
    topologies: list[int]
    cards: str


class GeneTreesPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._wish = _Wish()
        self._shown: _Shown | None = None
        # The fields are apart from the pager, so that a repaint cannot interrupt typing.
        self._fields = HtmlView(on_action=self._act, classes="ncm-row")
        self._pager = HtmlView(on_action=self._act, classes="ncm-pushed")
        self._cards = StyledFigure(self._act)
        self.body.children = (box(self._fields, self._pager, classes="ncm-row"), self._cards.widget)

    def refresh(self, scene: Scene) -> None:
        known = self._shown.scores if self._shown else None
        if known and known.genes is not scene.genes:
            self._wish = _Wish(self._wish.order)
        if known and (known.network, known.genes, known.tau) != (
            scene.network,
            scene.genes,
            scene.tau,
        ):
            known = None
        wish, size = self._wish, _page_size(len(scene.genes.individuals))

        def work(progress: Progress) -> _Shown:
            scores = known or topology_scores(
                scene.network, scene.genes, tau=scene.tau, progress=part(progress, 0, 0.6)
            )
            order = scores.order(wish.order)
            if wish.locus:
                order = order[scores.of_loci(wish.locus)[order]]
            page = max(min(wish.page, (len(order) - 1) // size), 0)
            chosen = order[page * size : (page + 1) * size].tolist()
            stage = part(progress, 0.6, 1)
            cards = cards_of(scores, chosen, action="open", progress=stage) if chosen else ""
            return _Shown(scores, len(order), page, chosen, cards)

        self.job.start(work, self._show, label="Drawing gene trees")

    def _show(self, shown: _Shown) -> None:
        self._shown, self._wish = shown, replace(self._wish, page=shown.page)
        genes = shown.scores.genes
        first = shown.page * _page_size(len(genes.individuals))
        last = first + len(shown.topologies)
        self.sentence.html = _sentence(shown, self._wish.locus)
        self._cards.show(shown.cards)
        finder = tag(
            "input", type="text", data_action="locus", value=self._wish.locus,
            placeholder="Find a locus by name", aria_label="Find a locus by name",
        )  # fmt: skip
        self._fields.html = select("Sort by", "order", ORDERS.items(), self._wish.order) + (
            finder if genes.by_locus else ""
        )
        count = f"{min(first + 1, last):,}–{last:,} of {shown.matching:,}"
        self._pager.html = stepper(
            count, "page", "page", back=first > 0, forward=last < shown.matching
        )

    def _act(self, action: str, value: str) -> None:
        if action == "open" and self._shown:
            tree = self._shown.scores.genes.topologies[int(value)]
            self.state.update(view="histories", gene_tree=tree)
            return
        if action == "page":
            self._wish = replace(self._wish, page=self._wish.page + int(value))
        elif action == "order":
            self._wish = _Wish(value, self._wish.locus)
        else:
            self._wish = _Wish(self._wish.order, value.strip())
        self.refresh(self.state.scene)


def _page_size(individuals: int) -> int:
    return 12 if individuals <= 6 else 9 if individuals <= 9 else 6


def _sentence(shown: _Shown, locus: str) -> str:
    scores, chosen = shown.scores, shown.topologies
    if not chosen:
        return f"No locus has “{plain(locus)}” in its name."

    def share(parts: Floats) -> str:
        return plain(percent(parts[chosen].sum() / (parts.sum() or 1)))

    these = f"These {len(chosen)} {term('gene trees')} make"
    if len(chosen) == 1:
        these = f"This {term('gene tree')} makes"
    return (
        f"{these} {share(scores.genes.weights)} of the {amount(scores.genes.loci)} {term('loci')}, "
        f"{share(-scores.log_likelihoods)} of the {NCM} score and {share(scores.mdc_costs)} of "
        f"the {MDC} cost. Click one for its {term('histories')}."
    )
