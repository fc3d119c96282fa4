"""When do the criteria agree? Sets of gene trees on which they do not, ready to load."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from bokeh.plotting import figure

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.leader_table import thumbnail
from ncmviz.app.widgets.html_view import HtmlView, box, button, select, table
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.examples.data_sets import figure_7
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.page import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.agreement import agreement_plot
from ncmviz.inference.effort import approximate_count
from ncmviz.phylo.read_report import counted
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, nth_part
from ncmviz.state.scene import DataSet, Pin, Scene
from ncmviz.state.state import State
from ncmviz.studies.agreement import Agreement, Counterexample, agreement, can_compare

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 50)
_SUMS_PER_BAR, _FEWEST_SETS, _MAX_SETS = 6e7, 200, 200_000
_PAGE, _TREES_SHOWN = 3, 4


class AgreementPanel(Panel):
    depends_on = ("tau",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chosen = {"species": 4, "reticulations": 0, "repeats": 0}
        self._size = 3
        self._bars: list[Agreement] = []
        self._listed: list[Counterexample] = []
        self._listing = state.new_job()
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._plot = Plot(description="How often the optima differ", click=self._click)
        self._list = HtmlView(on_action=self._act, classes="ncm-counterexamples")
        self._results = box(self._plot, self._list, classes="ncm-column")
        self.body.children = (self._controls, self._results, JobBar(self._listing))

    def refresh(self, scene: Scene) -> None:
        species, repeats = self._chosen["species"], bool(self._chosen["repeats"])
        allowed = [count for count in range(3) if can_compare(species, count)]
        count = self._chosen["reticulations"] = min(self._chosen["reticulations"], allowed[-1])
        self._show_controls(allowed)
        self._listing.cancel()
        self._bars = []
        self._results.add_class("ncm-stale")
        sizes = [size for size in _SIZES if repeats or size <= tree_count(species)]

        def work(progress: Progress) -> list[Agreement]:
            sets = _SUMS_PER_BAR / approximate_count(species, count)
            return [
                agreement(
                    species=species,
                    gene_trees=size,
                    reticulations=count,
                    tau=scene.tau,
                    repeats=repeats,
                    most_sets=int(min(max(sets / size, _FEWEST_SETS), _MAX_SETS)),
                    progress=nth_part(progress, done, len(sizes)),
                )
                for done, size in enumerate(sizes)
            ]

        def done(bars: list[Agreement]) -> None:
            self._bars = bars
            self._choose(self._size if self._size in sizes else sizes[-1], page=0)

        self.job.start(work, done, label="Comparing")

    def _show_controls(self, allowed: list[int]) -> None:
        def choice(label: str, name: str, options: dict[int, str]) -> str:
            return select(label, name, options.items(), self._chosen[name])

        kinds = {0: "trees", 1: "up to 1 reticulation", 2: "up to 2 reticulations"}
        self._controls.html = (
            choice("Species", "species", {count: str(count) for count in range(3, 7)})
            + choice(term("candidates"), "reticulations", {k: kinds[k] for k in allowed})
            + choice("gene trees", "repeats", {0: "all different", 1: "may repeat"})
        )

    def _act(self, action: str, value: str) -> None:
        if action in self._chosen:
            self._chosen[action] = int(value)
            self.refresh(self.state.scene)
        elif self._bars and action == "size":
            self._choose(int(value), page=0)
        elif self._bars and action == "page":
            self._choose(self._size, page=int(value))
        elif self._bars:
            self._load(self._listed[int(value)])

    def _click(self, pointer: Pointer) -> None:
        if 0 <= (place := round(pointer.x)) < len(self._bars):
            self._choose(self._bars[place].gene_trees, page=0)

    def _choose(self, size: int, *, page: int) -> None:
        bars, self._size = self._bars, size
        place = [bar.gene_trees for bar in bars].index(size)
        bar = bars[place]

        def work(_: Progress) -> tuple[figure | None, list[Counterexample], str]:
            numbers = _in_order(bar)[page * _PAGE : (page + 1) * _PAGE]
            listed = [bar.counterexample(number) for number in numbers]
            plot = None if page else agreement_plot(bars, chosen=place, height=215)
            return plot, listed, _heading(bars, bar, page) + _table(listed)

        def done(outcome: tuple[figure | None, list[Counterexample], str]) -> None:
            plot, self._listed, self._list.html = outcome
            if plot is not None:
                self._plot.show(plot)
            self.sentence.html = _sentence(bar)
            self._results.remove_class("ncm-stale")

        self._listing.start(work, done, label="Drawing")

    def _load(self, example: Counterexample) -> None:
        ncm, mdc = (example.optima[criterion].networks[0] for criterion in CRITERIA)
        credit = "Gene trees on which NCM and MDC share no optimum."
        self.state.update(
            data=DataSet(example.genes, "Counterexample", credit),
            network=mdc,
            pins=(Pin("NCM", ncm), Pin("MDC", mdc)),
            reticulations=self._chosen["reticulations"],
            view="compare",
        )


def _is_figure_7(trees: Iterable[Tree]) -> bool:
    return Counter(trees) == Counter(figure_7().topologies)


@lru_cache(maxsize=1)
def _in_order(bar: Agreement) -> list[int]:
    """The counterexamples' numbers, with the paper's first if it is among them."""
    trees, numbers = all_gene_trees(bar.species), range(bar.disjoint)
    if (len(bar.species), bar.gene_trees) != (4, 3):
        return list(numbers)
    return sorted(numbers, key=lambda n: not _is_figure_7(trees[i] for i in bar.disjoint_sets[n]))


def _sentence(bar: Agreement) -> str:
    sets = f"all {bar.sets:,}" if bar.exhaustive else f"{bar.sets:,} random"
    return (
        f"On {bar.disjoint:,} of {sets} sets of {counted(bar.gene_trees, 'gene tree')} "
        f"({bar.disjoint / bar.sets:.1%}), {NCM} and {MDC} have no optimum in "
        f"common. On {bar.overlapping:,} more, one of them has an optimum that the other lacks."
    )


def _heading(bars: list[Agreement], bar: Agreement, page: int) -> str:
    sizes = ((other.gene_trees, str(other.gene_trees)) for other in bars)
    first, last = page * _PAGE + 1, min((page + 1) * _PAGE, bar.disjoint)
    pages = (
        f'<span class="ncm-note">{first:,} to {last:,} of {bar.disjoint:,}</span>'
        + button("‹ Previous", "page", page - 1, classes="ncm-quiet") * (page > 0)
        + button("Next ›", "page", page + 1, classes="ncm-quiet") * (last < bar.disjoint)
    )
    none = '<span class="ncm-note">There are none. Click another bar, or add a species.</span>'
    chooser = select("<b>Counterexamples</b> among sets of", "size", sizes, bar.gene_trees)
    return f'<div class="ncm-row">{chooser}{pages if bar.disjoint else none}</div>'


def _table(listed: list[Counterexample]) -> str:
    rows = []
    for number, example in enumerate(listed):
        genes = example.genes
        trees = [
            t for t, n in zip(genes.topologies, genes.weights, strict=True) for _ in range(int(n))
        ]
        drawn = "".join(draw_tree(tree, width=76, height=74) for tree in trees[:_TREES_SHOWN])
        more = len(trees) - _TREES_SHOWN
        cells = [drawn + f'<span class="ncm-note">+{more}</span>' * (more > 0)]
        for optima in example.optima.values():
            ties = len(optima.indices) - 1
            tied = f'<span class="ncm-note">+{ties:,} tied</span>' * (ties > 0)
            cells.append(thumbnail(optima.candidates[optima.indices[0]], 110, 74) + tied)
        name = "Load Fig. 7" if _is_figure_7(trees) else "Load"
        rows.append([*cells, button(name, "load", number)])
    header = ("Gene trees", *(f"{CRITERION_NAMES[criterion]} picks" for criterion in CRITERIA), "")
    return table(header, rows) if rows else ""
