"""The leading networks' log-likelihoods as τ moves, and what τ does to one edge."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.edge_laws import EdgeLaw
from ncmviz.app.panels.compare.leader_table import candidate_drawing
from ncmviz.app.widgets.controls import button, note, select
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.plots.tau_curves import TauFigure, curve_colour
from ncmviz.inference.effort import search_effort
from ncmviz.inference.landscape import Landscape
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.progress import Progress, part
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.tau_curves import TAUS, TauCurves, leading_curves, scores_over, tau_curves
from ncmviz.text import tau_text

_UNASKED_SECONDS = 0.5
"""A ranking of all candidates that takes longer is repeated at other τ only on request."""
_SHORTLIST = {"ncm": 4, "mdc": 1}
_NAMED_CROSSINGS = 4
_SCALES = {"relative": "log L minus the best", "absolute": "log L"}


@dataclass(frozen=True, eq=False)
class _Traced:
    curves: TauCurves
    own: Floats
    key: Markup


class TauPanel(Panel):
    depends_on = ("network", "genes", "tau", "pins", "ranking", "edge")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scale = "relative"
        self._checked: Hashable = None
        """The candidates that the user asked to have ranked at every τ."""
        self._drawn: _Traced | None = None
        self.actions = {"load": self._load, "check": self._check, "scale": self._rescale}
        self._figure, self._edge = TauFigure(height=305), EdgeLaw(state)
        self._controls, self._key = self.view("ncm-row"), self.view("ncm-curve-key")
        self.results.children = (
            Plot(self._figure.figure, description="Log L against τ", click=self._click),
        )
        below = box(self._key, self._edge.widget, classes="ncm-beside")
        self.body.children = (self._controls, self.results, below)
        self.slot.observe(lambda change: self.release() if change.new else None, "stale")

    def refresh(self, scene: Scene, *, asked: bool = False) -> None:
        self._figure.move_cursor(scene.tau)
        self._edge.show(scene)
        if (ranking := self.state.ranking) is None:
            self._controls.html = ""
            self.show_nothing("The candidates have not been scored yet.")
            return
        # The curves cover every τ, so a ranking that only follows the slider changes nothing.
        is_of_all = ranking.kind in ("all", "leaders")
        listed = None if is_of_all else frozenset(ranking.table.candidates)
        checked = self._checked == _problem(scene)
        self.run(
            (_problem(scene), scene.network, scene.comparable_pins, listed, checked),
            lambda progress: self._trace(scene, ranking, checked, progress),
            self._show,
            label="Following τ",
            asked=asked,
        )

    def release(self) -> None:
        self._drawn, self._key.html = None, ""

    def _trace(
        self, scene: Scene, ranking: CandidateRanking, checked: bool, progress: Progress
    ) -> _Traced:
        genes, table, stage = scene.genes, ranking.table, part(progress, 0, 0.9)
        pins = tuple(pin.network for pin in scene.comparable_pins)
        if isinstance(table, Landscape) and (checked or _is_quick(scene)):
            given = pins if scene.is_candidate else (*pins, scene.network)
            curves = self.state.results.fetch(
                ("leading curves", _problem(scene), given),
                lambda: leading_curves(table, genes, given, progress=stage),
            )
        else:
            best = [s.network for c in CRITERIA for s in ranking.top(c, _SHORTLIST[c])]
            curves = tau_curves(genes, networks=[*best, *pins, scene.network], progress=stage)
        own = scores_over([scene.network], genes, curves.taus, part(progress, 0.9, 1))[0]
        return _Traced(curves, own, _key(curves, scene))

    def _show(self, traced: _Traced) -> None:
        curves, ranking = traced.curves, self.state.ranking
        if traced is not self._drawn:
            self._drawn, self._key.html = traced, traced.key
            self._figure.show(curves, relative=self._scale == "relative", own=traced.own)
        self.sentence.html = html(_sentence(curves, self.state.scene.tau))
        scope = "Only these networks were followed; another may win at some τ."
        if curves.candidates:
            scope = (
                f"All {curves.candidates:,} candidates were ranked at {curves.probes} values of τ "
                "and at each change."
            )
        can_check = ranking and ranking.kind == "all" and not curves.candidates
        self._controls.html = html(
            select("Show", "scale", _SCALES.items(), self._scale),
            note(scope, " Click the plot to set τ.", inline=True),
            button("Check all candidates", "check") if can_check else None,
        )

    def _load(self, curve: str) -> None:
        if self._drawn:
            self.state.edit(self._drawn.curves.networks[int(curve)][0])

    def _check(self, _: str) -> None:
        if self.state.ranking and self.state.ranking.kind == "all":
            self._checked = _problem(self.state.scene)
            self.refresh(self.state.scene, asked=True)

    def _rescale(self, scale: str) -> None:
        self._scale, self._drawn = scale, None
        self.refresh(self.state.scene)

    def _click(self, pointer: Pointer) -> None:
        self.state.update(tau=math.inf if pointer.x > TAUS[-2] else float(f"{pointer.x:.3g}"))


def _problem(scene: Scene) -> Hashable:
    return scene.genes, scene.network.species, scene.reticulations


def _is_quick(scene: Scene) -> bool:
    species = scene.network.species
    effort = search_effort(scene.genes, reticulations=scene.reticulations, species=species)
    return effort.seconds < _UNASKED_SECONDS


def _sentence(curves: TauCurves, tau: float) -> Content:
    winner = curves.winner(tau)
    name = tag("b", f"network {winner + 1}", style=f"color:{curve_colour(winner)}")
    among = "" if curves.candidates else " of these"
    now: Content = "At ", term("τ"), f" = {tau_text(tau)}, ", NCM, " prefers ", name, among, "."
    if tau < TAUS[0]:
        now = "The curves stop at ", term("τ"), f" = {TAUS[0]:g}, short of the slider."
    changes = [tag("b", f"{crossing.tau:.4f}") for crossing in curves.crossings]
    if not changes:
        return now, f" The winner is the same from {TAUS[0]:g} to ∞."
    where: Content = f"{len(changes)} times"
    if len(changes) <= _NAMED_CROSSINGS:
        where = "at τ = ", joined(" and ", filter(None, [joined(", ", changes[:-1]), changes[-1]]))
    return now, " The winner changes ", where, ". ", MDC, " ignores τ."


def _key(curves: TauCurves, scene: Scene) -> Markup:
    cards = []
    for curve, tied in enumerate(curves.networks):
        notes = [pin.name for pin in scene.comparable_pins if pin.network in tied]
        notes += [f"+{len(tied) - 1} tied"] * (len(tied) > 1)
        number = tag("b", f"{curve + 1} ", style=f"color:{curve_colour(curve)}")
        cards.append(
            tag(
                "button", tag("span", number, note(", ".join(notes), inline=True)),
                candidate_drawing(tied[0], 92, 70), type="button", data_action="load",
                data_value=curve, title=f"Edit {tied[0]}",
                aria_current=scene.network in tied and "true",
            )
        )  # fmt: skip
    return html(cards)
