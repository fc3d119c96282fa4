"""Why A beats B: each gene tree's pull on the two scores, and whether the lead is noise."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.contenders import CURRENT, contenders, pair_of
from ncmviz.app.panels.compare.leader_table import thumbnail
from ncmviz.app.widgets.html_view import HtmlView, box, button, select, table
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import TABLE_RESAMPLING
from ncmviz.figures.page import MDC, NCM, tag, term
from ncmviz.figures.plots.contributions import PullsFigure, plotted
from ncmviz.figures.svg import plain
from ncmviz.figures.tubes.history import species_colours
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.contributions import FEWEST_LOCI, Lead, Pulls, gene_tree_pulls
from ncmviz.text import amount, percent

_REACH_PIXELS = 14
_TELLING_HEIGHT = 300


@dataclass(frozen=True)
class _Shown:
    options: list[str]
    names: tuple[str, str]
    pulls: Pulls


class ContributionsPanel(Panel):
    depends_on = ("network", "genes", "tau", "pins", "ranking")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._wanted: tuple[str, str] | None = None
        self._shown: _Shown | None = None
        self._picked: list[int] = []
        self._drawing_trees = state.new_job()
        self._figure = PullsFigure(height=430)
        self._pair = HtmlView(on_action=self._act, classes="ncm-pair")
        self._noise = HtmlView(classes="ncm-noise")
        self._telling = HtmlView(on_action=self._act, classes="ncm-telling")
        plot = Plot(self._figure.figure, description="Each gene tree's pulls", click=self._click)
        left = box(plot, self._noise, classes="ncm-column")
        right = box(self._pair, self._telling, classes="ncm-column")
        self._results = box(left, right, classes="ncm-beside")
        self.body.children = (self._results,)

    def refresh(self, scene: Scene) -> None:
        if scene.ranking and scene.ranking.instant and scene.ranking.board.tau != scene.tau:
            return  # The ranking for this τ is a moment away, and will call again.
        if self._shown and self._shown.pulls.genes is not scene.genes:
            self._shown, self._wanted, self._picked = None, None, []
        wanted = self._wanted

        def work(progress: Progress) -> _Shown | None:
            networks = contenders(scene)
            if not (names := pair_of(networks, scene, wanted)):
                return None
            first, second = (networks[name] for name in names)
            pulls = gene_tree_pulls(first, second, scene.genes, tau=scene.tau, progress=progress)
            return _Shown(list(networks), names, pulls)

        self.job.start(work, self._show, label="Resampling")

    def _show(self, shown: _Shown | None) -> None:
        self._shown = shown
        self._results.layout.display = None if shown else "none"
        if shown is None:
            self.sentence.html = (
                "There is no second network yet. Pin this one under Candidates, and then edit it."
            )
            return
        pulls, options = shown.pulls, [(name, name) for name in shown.options]
        self._figure.show(pulls)
        self.sentence.html = _sentence(pulls)
        self._noise.html = _noise(pulls)
        self._pair.html = "".join(
            tag("div", select(tag("b", side), side, options, name), thumbnail(network, 160, 100))
            for side, name, network in zip(
                "AB", shown.names, (pulls.first, pulls.second), strict=True
            )
        )
        self._show_trees(pulls)

    def _show_trees(self, pulls: Pulls) -> None:
        picked = self._picked
        self._drawing_trees.start(
            lambda _: _telling(pulls, picked), lambda html: setattr(self._telling, "html", html)
        )

    def _act(self, action: str, value: str) -> None:
        if self._shown is None:
            return
        scene, pulls, (first, second) = self.state.scene, self._shown.pulls, self._shown.names
        if action in ("A", "B"):
            self._wanted = (value, second) if action == "A" else (first, value)
            self.refresh(scene)
            return
        network = pulls.first if action == "open in A" else pulls.second
        self._wanted = first, second
        if network != scene.network and CURRENT in self._wanted:
            # The editor is about to show the other network, so this one needs a name of its own.
            self.state.pin([scene.network])
            name = next(
                p.name for p in self.state.scene.comparable_pins if p.network == scene.network
            )
            self._wanted = (name, second) if first == CURRENT else (first, name)
        self.state.update(
            network=scene.network if network == scene.network else network,
            view="histories",
            gene_tree=pulls.genes.topologies[int(value)],
        )

    def _click(self, pointer: Pointer) -> None:
        if self._shown is None:
            return
        pulls, points = self._shown.pulls, np.array(plotted(self._shown.pulls), np.intp)
        pixels = pointer.pixels_to(pulls.mdc.pulls[points], pulls.ncm.pulls[points])
        nearest = pixels.min(initial=_REACH_PIXELS)
        self._picked = points[pixels <= nearest + 1e-6].tolist()
        self._show_trees(pulls)


def _sentence(pulls: Pulls) -> str:
    def verdict(criterion: str, lead: Lead) -> str:
        if not lead.total:
            return f"{criterion} ties them"
        winner = "AB"[lead.total < 0]
        return f"{criterion} prefers network <b>{winner}</b> by {amount(abs(lead.total))}"

    opposed, one_sided = int(pulls.opposed.sum()), int(pulls.one_sided.sum())
    return (
        f"{verdict(NCM, pulls.ncm)}, and {verdict(MDC, pulls.mdc)}. Of the {len(pulls.opposed):,} "
        f"{term('gene trees')}, {f'{opposed:,}' if opposed else 'none'} "
        f"pull{'s' * (opposed < 2)} the scores opposite ways"
        + f", and {one_sided:,} move{'s' * (one_sided == 1)} only one score" * (one_sided > 0)
        + "."
    )


def _noise(pulls: Pulls) -> str:
    def row(criterion: str, lead: Lead) -> list[str]:
        interval = " to ".join(amount(end, signed=True) for end in lead.interval)
        verdict = "<b>more than noise</b>" if lead.clear else "could be noise"
        if not lead.pulls.any():
            verdict = "always tied"
        return [
            criterion,
            amount(lead.total, signed=True),
            interval,
            plain(percent(lead.wins)),
            verdict,
        ]

    note = "Whole loci are resampled, 1,000 times."
    if pulls.genes.by_locus is None:
        note = TABLE_RESAMPLING
    if pulls.genes.loci < FEWEST_LOCI:
        note += f" Fewer than {FEWEST_LOCI} loci cannot show more than noise."
    header = [
        "",
        term("A's lead", "The sum of the pulls. Above 0 favours A under either criterion."),
        term("95% range", "The middle 95% of the leads when the loci are drawn again. It does "
             "not allow for having chosen A and B by looking at these same loci."),
        term("A wins", "How often A is ahead when the loci are drawn again. Ties count a half."),
        "",
    ]  # fmt: skip
    rows = [row(NCM, pulls.ncm), row(MDC, pulls.mdc)]
    return f'{table(header, rows)}<div class="ncm-note">{note}</div>'


def _telling(pulls: Pulls, picked: list[int]) -> str:
    genes = pulls.genes
    colours = species_colours(pulls.first, genes.species_of)
    row_height = 14 * len(genes.individuals) + 4
    count = max(_TELLING_HEIGHT // row_height, 2)
    rows = []
    for topology in picked[:count] or pulls.telling(count):
        tree = genes.topologies[topology]
        height = 14 * len(list(leaves(tree))) + 4
        opening = (
            button(side, f"open in {side}", topology, hint=f"Edit {side}, and open these histories")
            for side in "AB"
        )
        rows.append(
            [
                draw_tree(tree, width=88, height=height, colours=colours),
                _pull(pulls.ncm.pulls[topology], "ncm"),
                _pull(pulls.mdc.pulls[topology], "mdc"),
                " ".join(opening)
                + '<div class="ncm-opposed">◆ disagree</div>' * bool(pulls.opposed[topology]),
            ]
        )
    meaning = "Click a point for its gene trees, or the background for the most telling ones."
    title = term("At that point" if picked else "Most telling", meaning)
    return table(
        [title, NCM, MDC, term("Histories", "Open this gene tree's histories in network A or B.")],
        rows,
    )


def _pull(pull: float, criterion: str) -> str:
    if not pull:
        return '<span class="ncm-note">neither</span>'
    return f'<span class="ncm-{criterion}">{amount(abs(pull))} for {"AB"[bool(pull < 0)]}</span>'
