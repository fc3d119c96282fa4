"""One gene tree's histories, down to the last factor; or the extra lineages of them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.histories import text as words
from ncmviz.app.panels.histories.controls import ArrowKeys, StyledFigure
from ncmviz.app.widgets.html_view import HtmlView, box, button
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories, TooManyResolutions, histories_of
from ncmviz.coalescent.histories.narrowing import narrowed
from ncmviz.errors import InputError
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.plots.histories import HistoryBars, HistoryPage
from ncmviz.figures.tubes.history import species_colours
from ncmviz.figures.tubes.table import crowded_edges, explain_history
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, part
from ncmviz.state.cache import scored
from ncmviz.state.scene import Scene
from ncmviz.state.state import State

_PAGE = 50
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


@dataclass(frozen=True)
class _Shown:
    whole: Histories
    page: HistoryPage
    index: int
    sentence: str
    resolutions: str
    figure: str


class HistoriesPanel(Panel):
    depends_on = ("network", "genes", "tau", "gene_tree")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._choice, self._averaged = _Choice(), False
        self._subject: object = None
        self._drawn: object = None
        self._shown: _Shown | None = None
        self._drawing_tree = state.new_job()
        self._bars = HistoryBars(height=_TOP_HEIGHT)
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._tree = HtmlView(classes="ncm-gene-tree")
        self._steps = HtmlView(on_action=self._act, classes="ncm-row ncm-history-steps")
        self._figure = StyledFigure()
        plot = Plot(self._bars.figure, description="The histories' shares", click=self._click)
        self._ranks = box(self._tree, plot, classes="ncm-history-ranks")
        keys = ArrowKeys(lambda key: None if self._averaged else self._act(*_KEYS[key]))
        self.body.children = (self._controls, self._ranks, self._steps, self._figure.widget, keys)
        state.watch(["view"], self._reopen)

    def refresh(self, scene: Scene) -> None:
        trees, places = _by_frequency(scene.genes)
        tree = trees[places.get(scene.gene_tree, 0)][0]
        subject = (scene.network, scene.genes, tree)
        if subject != self._subject:
            self._subject, self._choice, self._shown = subject, _Choice(), None
        elif self._shown and self._shown.page.start + self._shown.index:
            self._choice = replace(self._choice, wanted=self._history.__eq__)
        self._update()

    def _reopen(self, scene: Scene) -> None:
        """Whoever comes back to this view has come for a gene tree, not for the averages."""
        if self._averaged and scene.view == "histories":
            self._averaged = False
            self._update()

    @property
    def _history(self) -> History:
        assert self._shown
        return self._shown.page.listed[self._shown.index]

    def _update(self) -> None:
        scene, choice, shown = self.state.scene, self._choice, self._shown
        network, genes, layout = scene.network, scene.genes, self.state.layout_of(scene.network)
        trees, places = _by_frequency(genes)
        tree = trees[places.get(scene.gene_tree, 0)][0]

        def average(progress: Progress) -> tuple[str, str]:
            cost = scored(network, genes, scene.tau, part(progress, 0, 0.3)).mdc_cost
            stage = part(progress, 0.3, 1)
            extra = expected_extra_lineages(network, genes, tau=scene.tau, progress=stage)
            figure = crowded_edges(network, genes, extra, layout)
            return words.averages(sum(extra.values()), cost), figure

        def explain(progress: Progress) -> _Shown:
            whole = (shown.whole if shown else _open(scene, tree, progress)).at(scene.tau)
            found = whole
            if choice.resolution:
                found = next(p for p in whole.by_resolution if p.gene_tree == choice.resolution)
            if shown and (shown.page.found, shown.page.start) == (found, choice.start):
                page = shown.page
            else:
                page = HistoryPage.of(found, choice.start, _PAGE)
            index = min(choice.index, len(page.listed) - 1)
            if choice.wanted:
                index = next((i for i, h in enumerate(page.listed) if choice.wanted(h)), 0)
            figure = explain_history(page.listed[index], height=350, layout=layout)
            sentence = words.summary(page, whole, tree, progress)
            return _Shown(
                whole, page, index, sentence, words.resolution_picker(whole, found), figure
            )

        if self._averaged:
            self.job.start(average, self._show_average, label="Averaging", failed=self._refuse)
        else:
            self.job.start(explain, self._show, label="Listing histories", failed=self._refuse)

    def _show(self, shown: _Shown) -> None:
        if not self._shown or shown.page is not self._shown.page:
            self._bars.show(shown.page)
        self._bars.choose(shown.page.places[shown.index])
        self._shown, self._choice = shown, replace(self._choice, index=shown.index, wanted=None)
        self._lay_out(shown.sentence, shown.figure, words.steps(shown.page, shown.index))
        found = shown.page.found
        self._show_tree(found.gene_tree, species_colours(found.network, found.species_of))

    def _show_tree(self, tree: Tree, colours: dict[str, str]) -> None:
        """toytree takes a while to load, and the rest need not wait for it."""
        if (tree, colours) == self._drawn:
            return
        self._drawn, height = (tree, colours), min(22 * len(colours), _TOP_HEIGHT)
        self._drawing_tree.start(
            lambda _: draw_tree(tree, width=112, height=height, colours=colours),
            lambda drawing: setattr(self._tree, "html", drawing),
        )

    def _show_average(self, parts: tuple[str, str]) -> None:
        self._lay_out(*parts, steps="")

    def _refuse(self, error: InputError) -> None:
        self._lay_out("", "", steps="")
        self.job.problem = str(error)

    def _lay_out(self, sentence: str, figure: str, steps: str) -> None:
        scene = self.state.scene
        self.sentence.html, self._steps.html = sentence, steps
        self._figure.show(figure)
        self._ranks.layout.display = None if steps else "none"
        if self._averaged:
            self._controls.html = button("‹ Back to one history", "average")
            return
        trees, places = _by_frequency(scene.genes)
        hint = "Colour the edges by their expected extra lineages, over all histories and loci"
        self._controls.html = (
            words.tree_picker(trees, places.get(scene.gene_tree, 0))
            + (self._shown.resolutions if self._shown else "")
            + button("Average over all loci", "average", classes="ncm-pushed", hint=hint)
        )

    def _act(self, action: str, value: str) -> None:
        scene, choice, shown = self.state.scene, self._choice, self._shown
        if action in ("tree", "next tree"):
            trees, places = _by_frequency(scene.genes)
            place = int(value) + (places.get(scene.gene_tree, 0) if action == "next tree" else 0)
            self.state.update(gene_tree=trees[min(max(place, 0), len(trees) - 1)][0])
            return
        if action == "average":
            self._averaged = not self._averaged
        elif shown is None:
            return
        elif action == "resolution":
            parts = shown.whole.by_resolution
            self._choice = _Choice(parts[int(value)].gene_tree if int(value) >= 0 else None)
        elif action == "step":
            rank = choice.start + min(choice.index + int(value), _PAGE - (int(value) < 0))
            page, index = divmod(min(max(rank, 0), shown.page.found.count - 1), _PAGE)
            self._choice = _Choice(choice.resolution, page * _PAGE, index)
        elif action == "cheapest":
            cost = shown.page.found.mdc_cost
            self._choice = _Choice(choice.resolution, wanted=lambda h: h.extra_lineages == cost)
        else:
            self._choice = _Choice(choice.resolution)
        self._update()

    def _click(self, pointer: Pointer) -> None:
        if self._shown and round(pointer.x) in self._shown.page.places:
            page = self._shown.page
            index = page.places.index(round(pointer.x))
            self._choice = _Choice(self._choice.resolution, page.start, index)
            self._update()


def _open(scene: Scene, tree: Tree, progress: Progress) -> Histories:
    """The histories of a gene tree or, past the limit, of a few of its likely resolutions."""
    network, species_of = scene.network, scene.genes.species_of
    try:
        return histories_of(network, tree, species_of, progress=progress)
    except TooManyResolutions:
        likely = narrowed(network, tree, species_of, tau=scene.tau, progress=progress)
        return histories_of(network, likely, species_of, progress=progress)


@lru_cache(maxsize=2)
def _by_frequency(genes: GeneTrees) -> tuple[list[tuple[Tree, float]], dict[Tree | None, int]]:
    """The gene trees with their weights, most frequent first, and the place of each."""
    order = np.argsort(-genes.weights.round(9), stable=True).tolist()
    trees = [(genes.topologies[topology], genes.weights.item(topology)) for topology in order]
    return trees, {tree: place for place, (tree, _) in enumerate(trees)}
