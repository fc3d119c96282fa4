"""Every distinct gene tree, a page at a time, with its part in the scores."""

from typing import NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.histories.controls import StyledFigure
from ncmviz.app.widgets.controls import paste_box, select, stepper
from ncmviz.app.widgets.html_view import box
from ncmviz.arrays import Floats
from ncmviz.figures.drawings.cards import cards_of
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.markup import Content, Markup, html
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.topologies import ORDERS, TopologyScores, topology_scores
from ncmviz.text import amount, percent

_FIND = "Find a locus by name"


class _Page(NamedTuple):
    scores: TopologyScores
    topologies: list[int]
    first: int
    matching: int
    cards: Content


class GeneTreesPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._order, self._locus, self._first = "count", "", 0
        self._genes: GeneTrees | None = None
        self.actions = {
            "open": self._open, "page": self._turn, "order": self._sort, "locus": self._find
        }  # fmt: skip
        # The fields are apart from the pager, so that a repaint cannot interrupt typing.
        self._fields, self._pager = self.view("ncm-row"), self.view("ncm-pushed")
        self._cards = StyledFigure(self.act)
        self.results.children = (self._cards.widget,)
        self.body.children = (box(self._fields, self._pager, classes="ncm-row"), self.results)

    def refresh(self, scene: Scene) -> None:
        network, genes, prior = scene.network, scene.genes, scene.prior
        if genes is not self._genes:
            self._genes, self._locus, self._first = genes, "", 0
        by, locus, wanted, size = self._order, self._locus, self._first, _page_size(genes)
        finder = paste_box("locus", _FIND, name=_FIND, value=locus) if genes.by_locus else None
        self._fields.html = html(select("Sort by", "order", ORDERS.items(), by), finder)

        def compute(progress: Progress) -> _Page:
            scores = self.state.results.fetch(
                ("topology scores", network, genes, prior),
                lambda: topology_scores(
                    network,
                    genes,
                    tau=prior.tau,
                    prior_mean=prior.mean,
                    progress=part(progress, 0, 0.6),
                ),
            )
            order = scores.order(by)
            if locus:
                order = order[scores.of_loci(locus)[order]]
            first = max(min(wanted, len(order) - 1), 0) // size * size
            chosen, stage = order[first : first + size].tolist(), part(progress, 0.6, 1)
            cards = cards_of(scores, chosen, action="open", progress=stage) if chosen else None
            return _Page(scores, chosen, first, len(order), cards)

        self.run(None, compute, self._show, label="Drawing gene trees")

    def _show(self, page: _Page) -> None:
        self._first = first = page.first
        last = first + len(page.topologies)
        self.sentence.html = _sentence(page, self._locus)
        self._cards.show(page.cards)
        count = f"{min(first + 1, last):,}–{last:,} of {page.matching:,}"
        self._pager.html = stepper(
            count, "page", "page", back=first > 0, forward=last < page.matching
        )

    def _open(self, topology: str) -> None:
        if self.result:
            tree = self.result.scores.genes.topologies[int(topology)]
            self.state.set_option("histories.page", "sum")
            self.state.update(view="histories", gene_tree=tree)

    def _turn(self, step: str) -> None:
        self._first += int(step) * _page_size(self.state.scene.genes)
        self.refresh(self.state.scene)

    def _sort(self, order: str) -> None:
        self._order, self._first = order, 0
        self.refresh(self.state.scene)

    def _find(self, locus: str) -> None:
        self._locus, self._first = locus.strip(), 0
        self.refresh(self.state.scene)


def _page_size(genes: GeneTrees) -> int:
    return 12 if len(genes.individuals) <= 6 else 9 if len(genes.individuals) <= 9 else 6


def _sentence(page: _Page, locus: str) -> Markup:
    scores, chosen = page.scores, page.topologies
    if not chosen:
        return html(f"No locus has “{locus}” in its name.")

    def share(parts: Floats) -> str:
        return percent(parts[chosen].sum() / (parts.sum() or 1))

    these = html(f"These {len(chosen)} ", term("gene trees"), " make")
    return html(
        these if len(chosen) > 1 else ("This ", term("gene tree"), " makes"),
        f" {share(scores.genes.weights)} of the {amount(scores.genes.loci)} ",
        "locus" if scores.genes.loci == 1 else term("loci"),
        f", {share(-scores.log_likelihoods)} of the ", NCM,
        f" score and {share(scores.mdc_costs)} of the ", MDC,
        " cost. Click one for its ", term("histories"), ".",
    )  # fmt: skip
