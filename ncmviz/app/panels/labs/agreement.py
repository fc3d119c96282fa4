"""When do the criteria agree? Sets of gene trees on which they do not, ready to load."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ncmviz.app.panels.pages import page_switch
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.widgets.controls import answer, button, note, row, select, table
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import thumbnail
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.examples.data_sets import figure_7
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.agreement import AgreementFigure
from ncmviz.inference.effort import approximate_count
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Pin, Scene
from ncmviz.state.state import State
from ncmviz.state.view_options import options_of
from ncmviz.studies.agreement import Agreement, Counterexample, agreement_by_size, can_compare
from ncmviz.text import counted

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 50)
_SUMS_PER_BAR, _FEWEST_SETS, _MAX_SETS = 6e7, 200, 200_000
_PAGE, _TREES_SHOWN = 3, 4


class AgreementPanel(SettingsPanel):
    depends_on = ("prior", *options_of("agreement"))
    key = "agreement"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.actions = {"page": lambda page: self._list(int(page)), "load": self._load}
        self.add_settings("species", "reticulations", "repeats", "size")
        self._controls, self._table = self.view("ncm-row"), self.view("ncm-counterexamples")
        self._figure = AgreementFigure(height=380)
        self._plot = Plot(
            self._figure.figure, description="How often the optima differ", click=self._click
        )
        self._listing = self.new_slot(self._table)
        self.results.children = (box(self._plot, self._table, classes="ncm-study-split"),)
        top = box(page_switch(self, "agreement"), self._controls, classes="ncm-row")
        self.body.children = (top, self.results, JobBar(self._listing.job))

    def refresh(self, scene: Scene) -> None:
        species, repeats = self.setting("species"), bool(self.setting("repeats"))
        allowed = [count for count in range(3) if can_compare(species, count)]
        count, asked = min(self.setting("reticulations"), allowed[-1]), self.was_asked()
        self._show_controls(allowed, count)
        sizes = [size for size in _SIZES if repeats or size <= tree_count(species)]
        sets = _SUMS_PER_BAR / approximate_count(species, count)

        def compute(progress: Progress) -> list[Agreement]:
            bars = [(size, int(min(max(sets / size, _FEWEST_SETS), _MAX_SETS))) for size in sizes]
            return agreement_by_size(species, count, scene.prior, bars, repeats, progress=progress)

        problem = species, count, repeats, scene.prior
        self.run(problem, compute, lambda _: self._list(), label="Comparing", asked=asked)

    def _show_controls(self, allowed: list[int], count: int) -> None:
        def choice(label: Content, name: str, options: dict[int, str]) -> Markup:
            return select(label, name, options.items(), chosen[name])

        chosen = {name: self.setting(name) for name in ("species", "repeats")}
        chosen["reticulations"] = count
        kinds = {0: "trees", 1: "up to 1 reticulation", 2: "up to 2 reticulations"}
        self._controls.show(
            choice("Species", "species", {count: str(count) for count in range(3, 7)}),
            choice(term("candidates"), "reticulations", {k: kinds[k] for k in allowed}),
            choice("gene trees", "repeats", {0: "all different", 1: "may repeat"}),
        )

    def _click(self, pointer: Pointer) -> None:
        if self.result and 0 <= (place := round(pointer.x)) < len(self.result):
            self.choose(size=self.result[place].gene_trees)

    def _list(self, page: int = 0) -> None:
        if not (bars := self.result):
            return
        sizes, size = [bar.gene_trees for bar in bars], self.setting("size")
        place = sizes.index(size) if size in sizes else len(sizes) - 1
        bar = bars[place]
        self.sentence.html = _sentence(bar)
        self._figure.show(bars, place)

        def compute(progress: Progress) -> tuple[list[Counterexample], Markup]:
            numbers = _in_order(bar)[page * _PAGE :][:_PAGE]
            listed = [bar.counterexample(each, progress=progress) for each in numbers]
            return listed, html(_heading(sizes, bar, page), _table(listed))

        def show(found: tuple[list[Counterexample], Markup]) -> None:
            self._table.html = found[1]

        self._listing.run(None, compute, show, label="Drawing")

    def _load(self, place: str) -> None:
        if not (self.result and self._listing.result):
            return
        example = self._listing.result[0][int(place)]
        ncm, mdc = (example.optima[criterion].networks[0] for criterion in CRITERIA)
        credit = "Gene trees on which NCM and MDC share no optimum."
        self.state.update(
            data=DataSet(example.genes, "Counterexample", credit),
            network=mdc,
            pins=(Pin("NCM", ncm), Pin("MDC", mdc)),
            reticulations=self.result[0].reticulations,
            view="compare",
        )


def _is_figure_7(trees: Iterable[Tree]) -> bool:
    return Counter(trees) == Counter(figure_7().topologies)


def _in_order(bar: Agreement) -> Sequence[int]:
    """The counterexamples' numbers, with the paper's first if it is among them."""
    trees, numbers = all_gene_trees(bar.species), range(bar.disjoint)
    if (len(bar.species), bar.gene_trees) != (4, 3):
        return numbers
    return sorted(numbers, key=lambda n: not _is_figure_7(trees[i] for i in bar.disjoint_sets[n]))


def _sentence(bar: Agreement) -> Markup:
    sets = f"all {bar.sets:,} sets" if bar.exhaustive else f"{bar.sets:,} random sets"
    return html(
        answer("Not always." if bar.disjoint or bar.overlapping else "Here, always."),
        f" On {bar.disjoint:,} of {sets if bar.sets > 1 else 'the 1 set'} of ",
        f"{counted(bar.gene_trees, 'gene tree')} ({bar.disjoint / bar.sets:.1%}), ",
        NCM, " and ", MDC, " share no best network. ",
        f"On {bar.overlapping:,} more, one of them has a best network that the other lacks.",
    )  # fmt: skip


def _heading(sizes: list[int], bar: Agreement, page: int) -> Markup:
    label = tag("b", "Counterexamples"), " among sets of"
    chooser = select(label, "size", ((size, str(size)) for size in sizes), bar.gene_trees)
    if not bar.disjoint:
        return row(
            chooser, note("There are none. Click another bar, or add a species.", inline=True)
        )
    first, last = page * _PAGE + 1, min((page + 1) * _PAGE, bar.disjoint)
    return row(
        chooser,
        note(f"{first:,} to {last:,} of {bar.disjoint:,}", inline=True),
        button("‹ Previous", "page", page - 1, classes="ncm-quiet") * (page > 0),
        button("Next ›", "page", page + 1, classes="ncm-quiet") * (last < bar.disjoint),
    )


def _table(listed: list[Counterexample]) -> Content:
    def more(count: int, words: str = "") -> Markup:
        return note(f"+{count:,}{words}", inline=True) * (count > 0)

    rows = []
    for place, example in enumerate(listed):
        counts = zip(example.genes.topologies, example.genes.weights, strict=True)
        trees = [tree for tree, count in counts for _ in range(int(count))]
        drawn = [draw_tree(tree, width=80, height=92) for tree in trees[:_TREES_SHOWN]]
        cells: list[Content] = [(drawn, more(len(trees) - _TREES_SHOWN))]
        for optima in example.optima.values():
            best = optima.candidates[optima.indices[0]]
            picture = thumbnail(best, 110, 96, hollow=idle_reticulations(best))
            cells.append((picture, more(len(optima.indices) - 1, " tied")))
        rows.append(
            [*cells, button("Load Fig. 7" if _is_figure_7(trees) else "Load", "load", place)]
        )
    picks = ((CRITERION_NAMES[criterion], " picks") for criterion in CRITERIA)
    return table(("Gene trees", *picks, ""), rows) if rows else None
