"""One gene tree's histories, down to the last factor; or the extra lineages of them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.histories.controls import ArrowKeys, StyledFigure
from ncmviz.app.widgets.controls import (
    button,
    select,
    stepper,
)
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories, TooManyResolutions, histories_of
from ncmviz.coalescent.histories.narrowing import narrowed
from ncmviz.coalescent.scores import ncm_probabilities
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.plots.histories import HistoryBars, HistoryPage
from ncmviz.figures.theme import species_colours
from ncmviz.figures.tubes.table import crowded_edges, explain_history
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import count_resolutions
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import amount, chance, is_short, percent

_PAGE, _MAX_OPTIONS = 50, 100
_TOP_HEIGHT = 134
_KEYS = {
    "ArrowLeft": ("step", "-1"),
    "ArrowRight": ("step", "1"),
    "ArrowUp": ("next tree", "-1"),
    "ArrowDown": ("next tree", "1"),
}


@dataclass(frozen=True)
class _Choice:
    resolution: Tree | None = None
    start: int = 0
    index: int = 0
    wanted: Callable[[History], bool] | None = None
    """Picks the history on the page in place of `index`, since a move of τ reorders them."""


class _Explained(NamedTuple):
    whole: Histories
    page: HistoryPage
    """Of the whole gene tree's histories, or of one resolution's."""
    place: int
    sentence: Markup
    figure: Content


class HistoriesPanel(Panel):
    depends_on = ("network", "genes", "tau", "gene_tree")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._choice, self._averaged = _Choice(), False
        self._subject: object = None
        self._count = 1
        """Of the histories last shown."""
        self.actions = {
            "tree": lambda place: self._open_tree(int(place)),
            "next tree": lambda step: self._open_tree(self._trees()[1] + int(step)),
            "average": self._toggle_average,
            "resolution": self._resolve,
            "step": self._step,
            "likeliest": lambda _: self._choose(),
            "cheapest": self._find_cheapest,
        }
        self._controls, self._steps = self.view("ncm-row"), self.view("ncm-row ncm-history-steps")
        self._tree, self._figure = self.view("ncm-gene-tree"), StyledFigure()
        self._drawing = self.new_slot(self._tree)
        self._bars = HistoryBars(height=_TOP_HEIGHT)
        plot = Plot(self._bars.figure, description="The histories' shares", click=self._click)
        self._ranks = box(self._tree, plot, classes="ncm-history-ranks")
        keys = ArrowKeys(lambda key: None if self._averaged else self.act(*_KEYS[key]))
        self.results.children = (self._ranks, self._steps, self._figure.widget)
        self.body.children = (self._controls, self.results, keys)

    def refresh(self, scene: Scene) -> None:
        subject = (scene.network, scene.genes, scene.open_gene_tree)
        if subject != self._subject:
            self._subject, self._choice, self._count = subject, _Choice(), 1
        elif (shown := self._explained) and shown.page.start + shown.place:
            self._choice = replace(self._choice, wanted=shown.page.listed[shown.place].__eq__)
        self._update()

    def release(self) -> None:
        # Whoever comes back to this view has come for a gene tree, not for the averages.
        self._averaged = False

    @property
    def _explained(self) -> _Explained | None:
        return self.result if isinstance(self.result, _Explained) else None

    def _update(self) -> None:
        scene, choice, fetch = self.state.scene, self._choice, self.state.results.fetch
        network, genes, tau, tree = scene.network, scene.genes, scene.tau, scene.open_gene_tree
        layout, subject = self.state.layout_of(network), (network, genes, tree)

        def average(progress: Progress) -> tuple[Markup, Content]:
            cost = self.state.scores.one("mdc", network, genes, tau, part(progress, 0, 0.3))
            stage = part(progress, 0.3, 1)
            extra = expected_extra_lineages(network, genes, tau=tau, progress=stage)
            figure = crowded_edges(network, genes, extra, layout)
            return _averages(sum(extra.values()), cost), figure

        def list_page(progress: Progress) -> tuple[Histories, HistoryPage, Markup]:
            whole = fetch(("histories", subject), lambda: _histories(scene, progress)).at(tau)
            parts = whole.by_resolution if choice.resolution else ()
            found = next((each for each in parts if each.gene_tree == choice.resolution), whole)
            page = HistoryPage.of(found, choice.start, _PAGE)
            if whole.gene_tree != tree:
                return whole, page, _partial_summary(found, tree, progress)
            return whole, page, _summary(page, whole)

        def explain(progress: Progress) -> _Explained:
            key = ("page of histories", subject, tau, choice.resolution, choice.start)
            whole, page, sentence = fetch(key, lambda: list_page(progress))
            place = min(choice.index, len(page.listed) - 1)
            if choice.wanted:
                place = next((i for i, h in enumerate(page.listed) if choice.wanted(h)), 0)
            figure = explain_history(page.listed[place], height=350, layout=layout)
            return _Explained(whole, page, place, sentence, figure)

        if self._averaged:
            self._controls.html = button("‹ Back to one history", "average")
            self.run(None, average, lambda parts: self._fill(*parts), label="Averaging")
        else:
            if not (shown := self._explained) or shown.whole.gene_tree != tree:
                self._show_controls()
            self.run(None, explain, self._show, label="Listing histories")

    def _show(self, shown: _Explained) -> None:
        page, found = shown.page, shown.page.found
        self._choice = replace(self._choice, index=shown.place, wanted=None)
        self._count = found.count
        self._bars.show(page)
        self._bars.choose(page.places[shown.place])
        self._show_controls(_resolution_picker(shown.whole, found))
        self._fill(shown.sentence, shown.figure, _steps(page, shown.place))
        # toytree takes a while to load, and the rest need not wait for it.
        tree, colours = found.gene_tree, species_colours(found.network, found.species_of)
        height = min(22 * len(colours), _TOP_HEIGHT)
        self._drawing.run(
            (tree, *colours.items()),
            lambda _: draw_tree(tree, width=112, height=height, colours=colours),
            self._tree.show,
        )

    def _fill(self, sentence: Markup, figure: Content, steps: Content = None) -> None:
        self.sentence.html, self._steps.html = sentence, html(steps)
        self._figure.show(figure)
        self._ranks.layout.display = None if steps else "none"

    def _show_controls(self, resolutions: Content = None) -> None:
        hint = "Colour the edges by their expected extra lineages, over all histories and loci"
        average = button("Average over all loci", "average", classes="ncm-pushed", hint=hint)
        genes = self.state.scene.genes
        self._controls.html = html(_tree_picker(genes, *self._trees()), resolutions, average)

    def _trees(self) -> tuple[list[int], int]:
        """The topologies, most frequent first, and the place of the open one."""
        scene = self.state.scene
        order = np.argsort(-scene.genes.weights.round(9), stable=True).tolist()
        return order, order.index(scene.genes.topologies.index(scene.open_gene_tree))

    def _open_tree(self, place: int) -> None:
        order, _ = self._trees()
        topology = order[min(max(place, 0), len(order) - 1)]
        self.state.update(gene_tree=self.state.scene.genes.topologies[topology])

    def _toggle_average(self, _: str) -> None:
        self._averaged = not self._averaged
        self._update()

    def _choose(self, **changes: Any) -> None:
        self._choice = replace(_Choice(self._choice.resolution), **changes)
        self._update()

    def _resolve(self, place: str) -> None:
        if shown := self._explained:
            parts = shown.whole.by_resolution
            self._count = 1
            self._choose(resolution=parts[int(place)].gene_tree if int(place) >= 0 else None)

    def _step(self, step: str) -> None:
        # A key held down must keep counting while its earlier steps are worked out.
        choice = self._choice
        rank = choice.start + min(choice.index + int(step), _PAGE - (int(step) < 0))
        page, index = divmod(min(max(rank, 0), self._count - 1), _PAGE)
        self._choose(start=page * _PAGE, index=index)

    def _find_cheapest(self, _: str) -> None:
        if shown := self._explained:
            cost = shown.page.found.mdc_cost
            self._choose(wanted=lambda history: history.extra_lineages == cost)

    def _click(self, pointer: Pointer) -> None:
        if (shown := self._explained) and round(pointer.x) in shown.page.places:
            self._choose(start=shown.page.start, index=shown.page.places.index(round(pointer.x)))


def _histories(scene: Scene, progress: Progress) -> Histories:
    """The histories of the open gene tree or, past the limit, of a few likely resolutions."""
    network, tree, species_of = scene.network, scene.open_gene_tree, scene.genes.species_of
    try:
        return histories_of(network, tree, species_of, progress=progress)
    except TooManyResolutions:
        likely = narrowed(network, tree, species_of, tau=scene.tau, progress=progress)
        return histories_of(network, likely, species_of, progress=progress)


def _summary(page: HistoryPage, whole: Histories) -> Markup:
    found, ties = page.found, page.found.mdc_optimal.count
    total = chance(found.probability)
    if found.fraction and is_short(found.fraction):
        total = f"{found.fraction} ≈ {total}"
    scope = html("its only ", term("history"))
    if found.count > 1:
        scope = html(f"all {found.count:,} ", term("histories"))
    if found is not whole:
        share = percent(found.probability / whole.probability)
        scope += f" of this resolution, which hold {share} of the whole"
    elif len(whole.by_resolution) > 1:
        scope += f" of {len(whole.by_resolution):,} resolutions"
    listed, rest = page.start + len(page.ranked), ""
    if listed < found.count:
        share = percent(found.remaining(listed) / found.probability)
        rest = f" Beyond these bars, {found.count - listed:,} more: {share} in all."
    return html(
        NCM, " sums ", scope, ": P(g) = ", tag("b", total), ". ",
        MDC, " keeps just one, with ", tag("b", found.mdc_cost), " ",
        term("extra lineages") if found.mdc_cost != 1 else "extra lineage",
        f" ({ties:,} tie)" * (ties > 1), ".", rest,
    )  # fmt: skip


def _partial_summary(found: Histories, tree: Tree, progress: Progress) -> Markup:
    genes = GeneTrees.from_frequencies({tree: 1}, species_of=found.species_of)
    total = ncm_probabilities([found.network], genes, tau=found.tau, progress=progress).item()
    return html(
        NCM, f" sums over {count_resolutions(tree):,} resolutions, too many to list: ",
        tag("b", chance(total)),
        f". Below, g is the partly resolved tree that is drawn, with {found.count:,} ",
        term("histories"), " and P(g) = ", tag("b", chance(found.probability)), ".",
    )  # fmt: skip


def _averages(total: float, mdc_cost: float) -> Markup:
    return html(
        "Weighing every ", term("history"), " of every locus by its probability, ",
        NCM, " expects ", tag("b", amount(total)), " ", term("extra lineages"), ". ",
        MDC, " counts only the cheapest histories, and finds ", tag("b", amount(mdc_cost)), ".",
    )  # fmt: skip


def _steps(page: HistoryPage, index: int) -> Markup:
    history, found = page.listed[index], page.found
    marks = [f"{percent(history.probability / found.probability)} of P(g)"]
    if page.is_likeliest(history):
        marks.append(tag("span", "● likeliest", class_="ncm-ncm"))
    if history.extra_lineages == found.mdc_cost:
        marks.append(tag("span", "□ MDC-optimal", class_="ncm-mdc"))
    rank, name = page.start + min(index, len(page.ranked) - 1), tag("b", page.name(index))
    jumps = (
        button("the likeliest", "likeliest", classes="ncm-quiet"),
        button("MDC's", "cheapest", classes="ncm-quiet"),
    )
    return html(
        stepper(name, "step", "history", back=rank > 0, forward=rank + 1 < found.count),
        tag("span", joined(" · ", marks), aria_live="polite"),
        tag("span", "Use ← →, or go to", jumps, class_="ncm-pushed ncm-note"),
    )


def _tree_picker(genes: GeneTrees, order: list[int], place: int) -> Markup:
    """A long list is cut to the gene trees near the chosen one."""
    first = max(place - _MAX_OPTIONS // 2, 0)
    options = (
        (rank, f"{newick(genes.topologies[tree])[:-1]} × {amount(genes.weights[tree])}")
        for rank, tree in enumerate(order[first : first + _MAX_OPTIONS], first)
    )
    label = term("Gene tree", "Most frequent first, with its number of loci. Use ↑ and ↓ to step.")
    picker = select(label, "tree", options, place)
    return stepper(picker, "next tree", "gene tree", back=place > 0, forward=place + 1 < len(order))


def _resolution_picker(whole: Histories, found: Histories) -> Content:
    parts = whole.by_resolution
    if len(parts) == 1:
        return None
    options = [(-1, f"all {len(parts):,}")] + [
        (place, f"{percent(each.probability / whole.probability)} {newick(each.gene_tree)[:-1]}")
        for place, each in enumerate(parts)
    ]
    meaning = "A polytomy stands for every binary tree that resolves it. NCM sums over them all."
    chosen = parts.index(found) if found in parts else -1
    picker = select(term("Resolution", meaning), "resolution", options, chosen)
    return tag("span", picker, class_="ncm-stepper ncm-resolutions")
