"""The candidates under both criteria: a plot, and a table of the leaders."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.leader_table import LeaderTable, scores_line, thumbnail
from ncmviz.app.widgets.html_view import HtmlView, box, button, select
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.page import MDC, NCM, term
from ncmviz.figures.plots.landscape import LandscapeFigure, Picture
from ncmviz.inference.results import Scored
from ncmviz.progress import Progress
from ncmviz.state.cache import scored
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import MAX_RETICULATIONS, Scene
from ncmviz.state.state import State

_REACH_PIXELS = 12
_picture_of = lru_cache(maxsize=1)(Picture.of)


@dataclass(frozen=True)
class _Shown:
    ranking: CandidateRanking
    picture: Picture
    current: Scored
    pinned: dict[str, Scored]


class CandidatesPanel(Panel):
    depends_on = ("network", "genes", "pins", "ranking", "reticulations")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._shown: _Shown | None = None
        self._part = "all"
        self._figure = LandscapeFigure()
        self._figure.figure.sizing_mode = "stretch_both"
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._table = LeaderTable(state)
        plot = Plot(
            self._figure.figure,
            description="NCM log-likelihood against MDC cost",
            hover=self._hover,
            click=self._click,
        )
        self._results = box(plot, self._table.widget, classes="ncm-compare")
        self.body.children = (self._controls, self._results)

    def refresh(self, scene: Scene) -> None:
        self._show_controls(scene)
        ranking = scene.ranking
        if ranking is None:
            self.job.cancel()
            self._table.clear()
            self._shown, self.sentence.html = None, "The candidates have not been scored yet."
            self._results.add_class("ncm-stale")
            return

        def work(progress: Progress) -> _Shown:
            genes, tau = scene.genes, ranking.board.tau
            self._table.prepare(ranking, genes)
            return _Shown(
                ranking,
                _picture_of(ranking.board),
                scored(scene.network, genes, tau, progress),
                {
                    pin.name: scored(pin.network, genes, tau, progress)
                    for pin in scene.comparable_pins
                },
            )

        self.job.start(work, self._show, label="Plotting")

    def _show(self, shown: _Shown) -> None:
        if self._shown is None or shown.picture is not self._shown.picture:
            self._figure.show_candidates(shown.picture)
        self._figure.show_own(shown.current, shown.pinned)
        self._shown = shown
        self._frame()
        self._results.remove_class("ncm-stale")
        self._table.show(shown.ranking, shown.current, shown.pinned)

    def _frame(self) -> None:
        if shown := self._shown:
            own = [shown.current, *shown.pinned.values()]
            corner = self._part == "leaders"
            self._figure.frame(shown.picture, own, corner=corner)
            self.sentence.html = _sentence(shown.ranking, shown.picture, corner=corner)

    def _show_controls(self, scene: Scene) -> None:
        counts = ((count, str(count)) for count in range(MAX_RETICULATIONS + 1))
        label = f"{term('Candidates', 'The networks scored for comparison.')} with at most"
        unproved = scene.ranking is not None and scene.ranking.kind in ("neighbours", "few")
        self._controls.html = (
            f"<span>{select(label, 'reticulations', counts, scene.reticulations)} "
            f"{term('reticulations')}</span>"
            + select("Plot", "part", ((part, part) for part in ("all", "leaders")), self._part)
            + button("Find best", "search", classes="ncm-primary") * unproved
            + button("Pin this network", "pin", hint="Keep it on the plot while you edit")
            + '<input type="text" data-action="paste" placeholder="or paste networks to pin" '
            'aria-label="Networks to pin, in extended Newick">'
        )

    def _act(self, action: str, value: str) -> None:
        if action == "reticulations":
            self.state.update(reticulations=int(value))
        elif action == "part":
            self._part = value
            self._frame()
            self._show_controls(self.state.scene)
        elif action == "search":
            self.state.ranker.find_best()
        elif action == "pin":
            self.state.pin([self.state.scene.network])
        elif value.strip():
            self._table.pin_text(value)

    def _nearest(self, pointer: Pointer) -> tuple[Scored, int] | None:
        """The network under the pointer, and how many share its place."""
        if self._shown is None:
            return None
        board, points = self._shown.ranking.board, self._shown.picture.points
        own = list(self._shown.pinned.values())
        costs = np.append(board.mdc_costs[points], [s.mdc_cost for s in own])
        likelihoods = np.append(board.log_likelihoods[points], [s.log_likelihood for s in own])
        pixels = pointer.pixels_to(costs, likelihoods)
        if not pixels.min() <= _REACH_PIXELS:
            return None
        here = np.flatnonzero(pixels <= pixels.min() + 1e-6)
        found = board[points[here[0]]] if here[0] < len(points) else own[here[0] - len(points)]
        return found, int(np.count_nonzero(here < len(points)))

    def _hover(self, pointer: Pointer) -> str:
        if not (nearest := self._nearest(pointer)):
            return ""
        found, count = nearest
        others = f"One of {count:,} with these scores. " if count > 1 else ""
        return (
            f"{thumbnail(found.network, 190, 120)}<div>{scores_line(found)}</div>"
            f'<div class="ncm-note">{others}Click to edit it.</div>'
        )

    def _click(self, pointer: Pointer) -> None:
        if nearest := self._nearest(pointer):
            self.state.update(network=nearest[0].network)


def _sentence(ranking: CandidateRanking, picture: Picture, *, corner: bool) -> str:
    count = len(ranking.board)
    if ranking.kind == "leaders":
        return f"Only the {count} leaders are rescored at this τ; the full ranking is catching up."
    agree = len(np.intersect1d(picture.ncm_optima, picture.mdc_optima)) > 0
    verdict = f"{NCM} and {MDC} " + (
        "agree on a best network" if agree else "choose different networks"
    )
    ties = [
        f"{len(optima):,} tie under {name}"
        for name, optima in (("NCM", picture.ncm_optima), ("MDC", picture.mdc_optima))
        if len(optima) > 1
    ]
    verdict += f" ({', '.join(ties)})." if ties else "."
    if ranking.proved:
        shading = " Shading stands for all but the leaders." * bool(picture.density and not corner)
        hint = " Lower τ and see if they still do." if agree and ranking.board.tau > 2 else ""
        return f"Among all {count:,} candidates, {verdict} That is proved.{shading}{hint}"
    scope = (
        f"the {count:,} networks that are one move away, pinned or found"
        if ranking.kind == "neighbours"
        else f"the {count:,} scored so far"
    )
    if count == 1:
        return "Each network takes a while to score on this data. <b>Find best</b> starts a search."
    return f"Among {scope}, {verdict} <b>Not proved</b>: a better one may lie elsewhere."
