"""One gene tree's histories as a sum, and the factors of each; or the extra lineages of all."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.histories.controls import ArrowKeys, StyledFigure
from ncmviz.app.panels.histories.terms import KEPT, draw_sum, history_at
from ncmviz.app.widgets.controls import button, note, select, stepper
from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories, TooManyResolutions, histories_of
from ncmviz.coalescent.histories.narrowing import narrowed
from ncmviz.coalescent.scores import ncm_probabilities
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.tubes.table import crowded_edges, explain_history
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import count_resolutions
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import amount, chance, is_short, percent

_PAGE = "histories.page"
_MAX_OPTIONS = 100
_SEARCHED = 50
"""How many ranks the open history is followed down, when a new prior reorders them."""
_KEYS = {
    "ArrowLeft": ("step", "-1"),
    "ArrowRight": ("step", "1"),
    "ArrowUp": ("next tree", "-1"),
    "ArrowDown": ("next tree", "1"),
}
_KEY = note(
    "Read upwards, back in time: ", term("lineages"), " ", term("coalesce"),
    " at the dots. ", tag("span", "A ring", class_="ncm-mdc"),
    " marks MDC's choice. Click a history for its factors.",
)  # fmt: skip


@dataclass(frozen=True)
class _Choice:
    resolution: Tree | None = None
    start: int = 0
    """The rank of the first term of the sum."""
    rank: int = 0
    """Of the history whose factors are shown."""
    followed: History | None = None
    """The open history, which outranks `rank` under a new prior."""


class _Explained(NamedTuple):
    whole: Histories
    found: Histories
    """The whole gene tree's histories, or one resolution's."""
    rank: int | None
    """None while the sum is shown."""
    sentence: Markup
    figure: Content


class HistoriesPanel(Panel):
    depends_on = ("network", "genes", "prior", "gene_tree", _PAGE)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._choice = _Choice()
        self._subject: object = None
        self.actions = {
            "tree": lambda place: self._open_tree(int(place)),
            "next tree": lambda step: self._open_tree(self._trees()[1] + int(step)),
            "resolution": self._resolve,
            "from": lambda start: self._choose(start=int(start)),
            "open": lambda rank: self._open(int(rank)),
            "step": self._step,
        }
        self._controls, self._steps = self.view("ncm-row"), self.view("ncm-row ncm-history-steps")
        self._figure = StyledFigure(self.act)
        keys = ArrowKeys(self._press)
        self.results.children = (self._steps, self._figure.widget)
        self.body.children = (self._controls, self.results, keys)

    def refresh(self, scene: Scene) -> None:
        subject = (scene.network, scene.genes, scene.open_gene_tree)
        if subject != self._subject:
            self._subject, self._choice = subject, _Choice()
        elif (shown := self._explained) and shown.rank not in (None, KEPT):
            self._choice = replace(self._choice, followed=shown.found[shown.rank])
        self._update()

    @property
    def _explained(self) -> _Explained | None:
        return self.result if isinstance(self.result, _Explained) else None

    def _update(self) -> None:
        scene, choice, fetch = self.state.scene, self._choice, self.state.results.fetch
        network, genes, tree = scene.network, scene.genes, scene.open_gene_tree
        page = scene.option(_PAGE)
        layout, subject = self.state.layout_of(network), (network, genes, tree)

        def average(progress: Progress) -> tuple[Markup, Content]:
            cost = self.state.scores.one("mdc", network, genes, scene.prior, part(progress, 0, 0.3))
            extra = expected_extra_lineages(
                network, genes, tau=scene.tau, prior_mean=scene.prior_mean,
                progress=part(progress, 0.3, 1),
            )  # fmt: skip
            figure = crowded_edges(network, genes, extra, layout)
            return _averages(sum(extra.values()), cost), figure

        def rank_all(progress: Progress) -> tuple[Histories, Histories, Markup]:
            whole = fetch(("histories", subject), lambda: _histories(scene, progress))
            whole = whole.at(scene.tau, scene.prior_mean)
            parts = whole.by_resolution if choice.resolution else ()
            found = next((each for each in parts if each.gene_tree == choice.resolution), whole)
            if whole.gene_tree != tree:
                return whole, found, _partial_summary(found, tree, progress)
            return whole, found, _summary(found, whole)

        def explain(progress: Progress) -> _Explained:
            key = ("ranked histories", subject, scene.prior, choice.resolution)
            whole, found, sentence = fetch(key, lambda: rank_all(progress))
            if page == "sum":
                figure = html(draw_sum(found, choice.start, layout, self.state.results), _KEY)
                return _Explained(whole, found, None, sentence, figure)
            rank = min(choice.rank, found.count - 1)
            if choice.followed:
                nearby = enumerate(islice(found, rank + _SEARCHED))
                rank = next((place for place, each in nearby if each == choice.followed), rank)
            factors = explain_history(history_at(found, rank), height=380, layout=layout)
            return _Explained(whole, found, rank, sentence, factors)

        if page == "average":
            self._controls.html = button("‹ Back to one gene tree", _PAGE, "sum")
            self.run(None, average, lambda parts: self._fill(*parts), label="Averaging")
        else:
            if not (shown := self._explained) or shown.whole.gene_tree != tree:
                self._show_controls()
            self.run(None, explain, self._show, label="Listing histories")

    def _show(self, shown: _Explained) -> None:
        self._choice = replace(self._choice, rank=shown.rank or 0, followed=None)
        self._show_controls(_resolution_picker(shown.whole, shown.found))
        steps = None if shown.rank is None else _steps(shown.found, shown.rank)
        self._fill(shown.sentence, shown.figure, steps)

    def _fill(self, sentence: Markup, figure: Content, steps: Content = None) -> None:
        self.sentence.html, self._steps.html = sentence, html(steps)
        self._figure.show(figure)

    def _show_controls(self, resolutions: Content = None) -> None:
        hint = "Colour the edges by their expected extra lineages, over all histories and loci"
        average = button("Average over all loci", _PAGE, "average", classes="ncm-pushed", hint=hint)
        genes = self.state.scene.genes
        self._controls.html = html(_tree_picker(genes, *self._trees()), resolutions, average)

    def _trees(self) -> tuple[list[int], int]:
        """The topologies, most frequent first, and the place of the open one."""
        scene = self.state.scene
        order = scene.genes.commonest_first()
        return order, order.index(scene.genes.topologies.index(scene.open_gene_tree))

    def _open_tree(self, place: int) -> None:
        order, _ = self._trees()
        topology = order[min(max(place, 0), len(order) - 1)]
        self.state.update(gene_tree=self.state.scene.genes.topologies[topology])

    def _choose(self, **changes: Any) -> None:
        self._choice = replace(self._choice, followed=None, **changes)
        self._update()

    def _resolve(self, place: str) -> None:
        if shown := self._explained:
            tree = shown.whole.by_resolution[int(place)].gene_tree if int(place) >= 0 else None
            self._choose(resolution=tree, start=0, rank=0)

    def _press(self, key: str) -> None:
        if self.state.scene.option(_PAGE) != "average":
            self.act(*_KEYS[key])

    def _step(self, step: str) -> None:
        # From the choice, not the result: a key held down keeps counting while steps are drawn.
        choice, is_open = self._choice, self.state.scene.option(_PAGE) == "factors"
        self._open(max(choice.rank + int(step), 0) if is_open else choice.start)

    def _open(self, rank: int) -> None:
        self._choose(rank=rank)
        self.state.set_option(_PAGE, "factors")


def _histories(scene: Scene, progress: Progress) -> Histories:
    """The histories of the open gene tree or, past the limit, of a few likely resolutions."""
    network, tree, species_of = scene.network, scene.open_gene_tree, scene.genes.species_of
    try:
        return histories_of(network, tree, species_of, progress=progress)
    except TooManyResolutions:
        likely = narrowed(
            network, tree, species_of, tau=scene.tau, prior_mean=scene.prior_mean, progress=progress
        )
        return histories_of(network, likely, species_of, progress=progress)


def _summary(found: Histories, whole: Histories) -> Markup:
    ties = found.mdc_optimal.count
    total = chance(found.probability)
    if found.fraction and is_short(found.fraction):
        total = f"{found.fraction} ≈ {total}"
    scope = html("its only ", term("history"))
    if found.count > 1:
        scope = html("both " if found.count == 2 else f"all {found.count:,} ", term("histories"))
    if found is not whole:
        share = percent(found.probability / whole.probability)
        scope += f" of this resolution, which hold {share} of the whole"
    elif len(whole.by_resolution) > 1:
        scope += f" of {len(whole.by_resolution):,} resolutions"
    keeping = " keeps just one, with " if whole.count > 1 else " keeps it, with "
    return html(
        NCM, " adds up ", scope, ": the gene tree has probability ", tag("b", total), ". ",
        MDC, keeping, tag("b", found.mdc_cost), " ",
        term("extra lineages" if found.mdc_cost != 1 else "extra lineage"),
        f" ({ties:,} tie)." if ties > 1 else ".",
    )  # fmt: skip


def _partial_summary(found: Histories, tree: Tree, progress: Progress) -> Markup:
    genes = GeneTrees.from_frequencies({tree: 1}, species_of=found.species_of)
    total = ncm_probabilities(
        [found.network], genes, tau=found.tau, prior_mean=found.prior_mean, progress=progress
    ).item()
    return html(
        NCM, f" sums over {count_resolutions(tree):,} resolutions, too many to list: ",
        tag("b", chance(total)),
        f". Below is a partly resolved tree, with {found.count:,} ",
        term("histories"), " and probability ", tag("b", chance(found.probability)), ".",
    )  # fmt: skip


def _averages(total: float, mdc_cost: float) -> Markup:
    return html(
        "Weighing every ", term("history"), " of every locus by its probability, ",
        NCM, " expects ", tag("b", amount(total)), " ", term("extra lineages"), ". ",
        MDC, " counts only the cheapest histories, and finds ", tag("b", amount(mdc_cost)), ".",
    )  # fmt: skip


def _steps(found: Histories, rank: int) -> Markup:
    history = history_at(found, rank)
    name = "MDC's history" if rank == KEPT else f"History {rank + 1:,} of {found.count:,}"
    is_kept = history.extra_lineages == found.mdc_cost
    return html(
        button("‹ Back to the sum", _PAGE, "sum"),
        stepper(tag("b", name), "step", "history", back=rank > 0, forward=rank + 1 < found.count),
        tag(
            "span",
            f"{percent(history.probability / found.probability)} of the sum",
            tag("span", " · MDC-optimal", class_="ncm-mdc") * is_kept,
            aria_live="polite",
        ),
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
