"""Why A beats B: each gene tree's contribution to the two scores, and whether the lead is noise."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.contenders import CURRENT, contenders, pair_of, title_of
from ncmviz.app.panels.compare.leader_table import candidate_drawing
from ncmviz.app.widgets.controls import button, note, select, table
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import MDC, NCM, TABLE_RESAMPLING, term
from ncmviz.figures.plots.contributions import ContributionsFigure, plotted
from ncmviz.figures.theme import species_colours
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.contributions import Pulls, gene_tree_pulls
from ncmviz.studies.lead import FEWEST_LOCI, NESTED_NOTE, REPLICATES, Lead
from ncmviz.text import amount, percent

_REACH_PIXELS = 14
_TELLING_HEIGHT = 300


@dataclass(frozen=True)
class _Contest:
    options: list[tuple[str, str]]
    names: tuple[str, str]
    pulls: Pulls


class ContributionsPanel(Panel):
    depends_on = ("network", "genes", "tau", "pins", "ranking")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._wanted: tuple[str, str] | None = None
        self._picked: list[int] = []
        self._genes: object = None
        self.actions = {
            "A": partial(self._choose, 0),
            "B": partial(self._choose, 1),
            "open in A": partial(self._open, 0),
            "open in B": partial(self._open, 1),
            "test": lambda _: state.update(view="reticulations"),
        }
        self._figure = ContributionsFigure(height=430)
        self._pair, self._noise = self.view("ncm-pair"), self.view("ncm-noise")
        self._telling = self.view("ncm-telling")
        self._trees = self.new_slot(self._telling)
        plot = Plot(
            self._figure.figure, description="Each gene tree's contribution", click=self._click
        )
        self.results.remove_class("ncm-column").add_class("ncm-beside")
        self.results.children = (
            box(plot, self._noise, classes="ncm-column"),
            box(self._pair, self._telling, classes="ncm-column"),
        )
        self.body.children = (self.results,)

    def refresh(self, scene: Scene) -> None:
        if scene.genes is not self._genes:
            self._genes = scene.genes
            self._wanted, self._picked = None, []
        ranking, wanted = self.state.ranking, self._wanted
        if ranking and ranking.instant and ranking.table.tau != scene.tau:
            if self.state.ranker.following.running:
                return  # The ranking for this τ is a moment away, and will call again.
            ranking = None

        def work(progress: Progress) -> _Contest | None:
            networks = contenders(scene, ranking)
            if not (names := pair_of(networks, scene, wanted)):
                return None
            first, second = (networks[name] for name in names)
            pulls = self.state.results.fetch(
                ("contributions", first.key, second.key, scene.genes, scene.tau),
                lambda: gene_tree_pulls(
                    first, second, scene.genes, tau=scene.tau, progress=progress
                ),
            )
            is_current = ranking and ranking.table.tau == scene.tau
            options = [(name, title_of(name, ranking if is_current else None)) for name in networks]
            return _Contest(options, names, pulls)

        self.run(None, work, self._show, label="Resampling")

    def _show(self, contest: _Contest | None) -> None:
        self.results.layout.display = None if contest else "none"
        if contest is None:
            self.sentence.html = (
                "There is no second network yet. Pin this one under Candidates, and then edit it."
            )
            return
        pulls = contest.pulls
        self._figure.show(pulls)
        self.sentence.html, self._noise.html = _sentence(pulls), _noise(pulls)
        sides = zip("AB", contest.names, (pulls.first, pulls.second), strict=True)
        self._pair.html = html(
            tag(
                "div",
                select(tag("b", side), side, contest.options, name),
                candidate_drawing(network, 160, 100),
            )
            for side, name, network in sides
        )
        self._show_trees(pulls)

    def _show_trees(self, pulls: Pulls) -> None:
        picked = self._picked
        self._trees.run(
            None, lambda _: _telling(pulls, picked), partial(setattr, self._telling, "html")
        )

    def _choose(self, side: int, name: str) -> None:
        if contest := self.result:
            self._wanted = (contest.names[0], name) if side else (name, contest.names[1])
            self.refresh(self.state.scene)

    def _open(self, side: int, topology: str) -> None:
        if not (contest := self.result):
            return
        state, pulls, own = self.state, contest.pulls, self.state.scene.network
        network, (first, second) = (pulls.first, pulls.second)[side], contest.names
        self._wanted = first, second
        if network != own and CURRENT in contest.names:
            # The editor is about to show the other network, so this one needs a name of its own.
            state.pin([own])
            name = next(pin.name for pin in state.scene.pins if pin.network == own)
            self._wanted = (name, second) if first == CURRENT else (first, name)
        state.update(
            network=own if network == own else network,
            view="histories",
            gene_tree=pulls.genes.topologies[int(topology)],
        )

    def _click(self, pointer: Pointer) -> None:
        if not (contest := self.result):
            return
        pulls, points = contest.pulls, np.array(plotted(contest.pulls), np.intp)
        pixels = pointer.pixels_to(pulls.mdc.pulls[points], pulls.ncm.pulls[points])
        nearest = pixels.min(initial=_REACH_PIXELS)
        self._picked = points[pixels <= nearest + 1e-6].tolist()
        self._show_trees(pulls)


def _sentence(pulls: Pulls) -> Markup:
    def verdict(lead: Lead) -> Content:
        if not lead.total:
            return " ties them"
        winner = tag("b", "AB"[lead.total < 0])
        return " prefers network ", winner, f" by {amount(abs(lead.total))}"

    count, opposed, one_sided = len(pulls.opposed), pulls.opposed.sum(), pulls.one_sided.sum()
    return html(
        (NCM, verdict(pulls.ncm), ", and ", MDC, verdict(pulls.mdc)),
        (f". Of the {count:,} ", term("gene tree" if count == 1 else "gene trees"), ", "),
        f"{opposed:,}" if opposed else "none",
        f" pull{'' if opposed > 1 else 's'} the scores opposite ways",
        f", and {one_sided:,} move{'' if one_sided > 1 else 's'} only one score"
        if one_sided
        else "",
        ".",
    )


def _noise(pulls: Pulls) -> Markup:
    def row(criterion: Markup, lead: Lead) -> list[Content]:
        interval = " to ".join(amount(end, signed=True) for end in lead.interval)
        verdict = tag("b", lead.verdict) if lead.clear else lead.verdict
        return [criterion, amount(lead.total, signed=True), interval, percent(lead.wins), verdict]

    remarks: list[Content] = [f"Whole loci are resampled, {REPLICATES:,} times."]
    if pulls.genes.by_locus is None:
        remarks = [TABLE_RESAMPLING]
    if pulls.genes.loci < FEWEST_LOCI:
        remarks.append(f"Fewer than {FEWEST_LOCI} loci cannot show more than noise.")
    if pulls.ncm.nested:
        remarks = [NESTED_NOTE, button("How many reticulations?", "test", classes="ncm-quiet")]
    header = [
        "",
        term("A's lead", "The sum of the contributions. Above 0 favours A under either criterion."),
        term("95% range", "The middle 95% of the leads when the loci are drawn again. It does "
             "not allow for having chosen A and B by looking at these same loci."),
        term("A wins", "How often A is ahead when the loci are drawn again. Ties count a half."),
        "",
    ]  # fmt: skip
    rows = [row(NCM, pulls.ncm), row(MDC, pulls.mdc)]
    return html(table(header, rows), tag("div", joined(" ", remarks), class_="ncm-note"))


def _telling(pulls: Pulls, picked: list[int]) -> Markup:
    genes = pulls.genes
    colours = species_colours(pulls.first, genes.species_of)
    row_height = 14 * len(genes.individuals) + 4
    count = max(_TELLING_HEIGHT // row_height, 2)
    rows: list[list[Content]] = []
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
                (
                    joined(" ", opening),
                    tag("div", "◆ disagree", class_="ncm-opposed")
                    if pulls.opposed[topology]
                    else None,
                ),
            ]
        )
    meaning = "Click a point for its gene trees, or the background for the most telling ones."
    title = term("At that point" if picked else "Most telling", meaning)
    return table(
        [title, NCM, MDC, term("Histories", "Open this gene tree's histories in network A or B.")],
        rows,
    )


def _pull(pull: float, criterion: str) -> Markup:
    if not pull:
        return note("neither", inline=True)
    return tag("span", f"{amount(abs(pull))} for {'AB'[bool(pull < 0)]}", class_=f"ncm-{criterion}")
