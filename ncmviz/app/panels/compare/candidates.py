"""The candidates under both criteria: a plot, and a table of the leaders."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.leader_table import (
    Leader,
    LeaderTable,
    candidate_drawing,
    leaders_of,
)
from ncmviz.app.widgets.controls import button, paste_box, select
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.plots.landscape import LandscapeFigure, Picture
from ncmviz.inference.results import Scored
from ncmviz.markup import Content, html, joined, tag
from ncmviz.progress import Progress
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import MAX_RETICULATIONS, Scene
from ncmviz.state.state import State
from ncmviz.text import score_text

_REACH_PIXELS = 12


@dataclass(frozen=True)
class _Standings:
    ranking: CandidateRanking
    picture: Picture
    sorted_by: CriterionName
    leaders: tuple[Leader, ...]
    current: Scored
    pins: dict[str, Scored]


class CandidatesPanel(Panel):
    depends_on = ("network", "genes", "pins", "ranking", "reticulations")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._part = "all"
        self._sorted_by: CriterionName = "ncm"
        self._drawn: _Standings | None = None
        self._figure = LandscapeFigure()
        self._figure.figure.sizing_mode = "stretch_both"
        self.actions = {
            "reticulations": lambda count: state.update(reticulations=int(count)),
            "part": self._choose_part,
            "sort": self._sort,
            "search": lambda _: state.ranker.find_best(),
            "pin-own": lambda _: state.pin([state.scene.network]),
        }
        self._controls, self._table = self.view("ncm-row"), LeaderTable(self)
        self._plot = Plot(
            self._figure.figure,
            description="NCM log-likelihood against MDC cost",
            hover=self._hover,
            click=self._click,
        )
        self.results.remove_class("ncm-column").add_class("ncm-compare")
        self.results.children = (self._plot, self._table.widget)
        self.body.children = (self._controls, self.results)
        state.ranker.following.observe(self._show_sentence, ["stopped", "problem"])

    def refresh(self, scene: Scene) -> None:
        self._show_controls(scene)
        ranking, sorted_by, drawn = self.state.ranking, self._sorted_by, self._drawn
        if ranking is None:
            self.release()
            self.show_nothing("The candidates have not been scored yet.")
            return

        def work(progress: Progress) -> _Standings:
            genes, prior, scores = scene.genes, ranking.prior, self.state.scores
            same = drawn if drawn and drawn.ranking is ranking else None
            return _Standings(
                ranking,
                same.picture if same else Picture.of(ranking.table),
                sorted_by,
                same.leaders
                if same and same.sorted_by == sorted_by
                else leaders_of(ranking, sorted_by, genes, progress),
                scores.both(scene.network, genes, prior, progress),
                {
                    name: scores.both(pin, genes, prior, progress)
                    for name, pin in scene.comparable_pins
                },
            )

        self.run(None, work, self._show, label="Plotting")

    def release(self) -> None:
        self._drawn = None
        self._table.clear()

    def _show(self, standings: _Standings) -> None:
        drawn, self._drawn = self._drawn, standings
        if drawn is None or standings.picture is not drawn.picture:
            self._figure.show_candidates(standings.picture)
        self._figure.show_own(standings.current, standings.pins)
        self._frame()
        self._table.show(standings.sorted_by, standings.leaders, standings.pins)

    def _frame(self) -> None:
        if drawn := self._drawn:
            own = [drawn.current, *drawn.pins.values()]
            self._figure.frame(drawn.picture, own, corner=self._part == "leaders")
            self._show_sentence()

    def _show_sentence(self, _: Any = None) -> None:
        if drawn := self._drawn:
            job = self.state.ranker.following
            is_stopped = job.stopped or bool(job.problem)
            self.sentence.html = html(
                _sentence(drawn, corner=self._part == "leaders", is_stopped=is_stopped)
            )

    def _show_controls(self, scene: Scene) -> None:
        counts = ((count, str(count)) for count in range(MAX_RETICULATIONS + 1))
        label = term("Candidates", "The networks scored for comparison."), " with at most"
        limit = select(label, "reticulations", counts, scene.reticulations)
        kind = self.state.ranking.kind if self.state.ranking else None
        self._controls.html = html(
            tag("span", limit, " ", term("reticulations")),
            select("Plot", "part", ((part, part) for part in ("all", "leaders")), self._part),
            button("Find best", "search", classes="ncm-primary")
            if kind in ("neighbours", "few")
            else None,
            button("Rank all", "search", hint="Score every candidate again, to plot them all")
            if kind == "saved"
            else None,
            button("Pin this network", "pin-own", hint="Keep it on the plot while you edit"),
            paste_box(
                "paste", "or paste networks to pin", name="Networks to pin, in extended Newick"
            ),
        )

    def _choose_part(self, part: str) -> None:
        self._part = part
        self._frame()
        self._show_controls(self.state.scene)

    def _sort(self, name: CriterionName) -> None:
        self._sorted_by = name
        self.refresh(self.state.scene)

    def _nearest(self, pointer: Pointer) -> tuple[Scored, int] | None:
        """The network under the pointer, and how many share its place."""
        if (drawn := self._drawn) is None:
            return None
        table, points, own = drawn.ranking.table, drawn.picture.points, list(drawn.pins.values())
        costs = np.append(table.mdc_costs[points], [s.mdc_cost for s in own])
        likelihoods = np.append(table.log_likelihoods[points], [s.log_likelihood for s in own])
        pixels = pointer.pixels_to(costs, likelihoods)
        if not pixels.min() <= _REACH_PIXELS:
            return None
        here = np.flatnonzero(pixels <= pixels.min() + 1e-6)
        found = table[points[here[0]]] if here[0] < len(points) else own[here[0] - len(points)]
        return found, int(np.count_nonzero(here < len(points)))

    def _hover(self, pointer: Pointer) -> Content:
        if not (nearest := self._nearest(pointer)):
            return None
        found, count = nearest
        scores = (
            (tag("b", criterion_named(c).label, class_=f"ncm-{c}"), " ", score_text(found.score(c)))
            for c in CRITERIA
        )
        others = f"One of {count:,} with these scores. " if count > 1 else ""
        return html(
            candidate_drawing(found.network, 190, 120),
            tag("div", joined(" · ", scores)),
            tag("div", others, "Click to edit it.", class_="ncm-note"),
        )

    def _click(self, pointer: Pointer) -> None:
        if nearest := self._nearest(pointer):
            self.state.edit(nearest[0].network)


def _sentence(standings: _Standings, *, corner: bool, is_stopped: bool) -> Content:
    ranking, picture, count = standings.ranking, standings.picture, standings.ranking.candidates
    if ranking.kind == "leaders":
        rest = "was stopped" if is_stopped else "is catching up"
        return f"Only the {count} leaders are rescored at this τ; the full ranking {rest}."
    if is_stopped:
        return "The ranking was stopped, so this is the one from before your last change."
    agree = len(np.intersect1d(picture.ncm_optima, picture.mdc_optima)) > 0
    ties = [
        f"{len(optima):,} tie under {name}"
        for name, optima in (("NCM", picture.ncm_optima), ("MDC", picture.mdc_optima))
        if len(optima) > 1 and ranking.kind != "saved"
    ]
    verdict = (
        (NCM, " and ", MDC),
        " agree on a best network" if agree else " choose different networks",
        f" ({', '.join(ties)})." if ties else ".",
    )
    if ranking.proved:
        shading = " Shading stands for all but the leaders." * bool(picture.density and not corner)
        hint = " Lower τ and see if they still do." if agree and ranking.table.tau > 2 else ""
        rest = " Only its leaders were saved." if ranking.kind == "saved" else shading + hint
        proved = " A search proved that." if ranking.kind == "saved" else " That is proved."
        return f"Among all {count:,} candidates, ", verdict, proved, rest
    if count == 1:
        slow = "Each network takes a while to score on this data. "
        return slow, tag("b", "Find best"), " starts a search."
    scope = (
        f"the {count:,} networks that are one move away, pinned or found"
        if ranking.kind == "neighbours"
        else f"the {count:,} scored so far"
    )
    doubt = tag("b", "Not proved"), ": a better one may lie elsewhere."
    return f"Among {scope}, ", verdict, " ", doubt
