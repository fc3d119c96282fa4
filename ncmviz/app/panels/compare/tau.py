"""The leading networks' log-likelihoods as τ moves, and what τ does to one edge."""

from __future__ import annotations

import math
from functools import lru_cache

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.edge_laws import EdgeLaw
from ncmviz.app.panels.compare.leader_table import thumbnail
from ncmviz.app.widgets.html_view import HtmlView, box, button, select
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.edge_laws import Floats
from ncmviz.figures.page import MDC, NCM, tag, term
from ncmviz.figures.plots.tau_curves import TauFigure, curve_colour
from ncmviz.figures.svg import plain
from ncmviz.inference.effort import search_effort
from ncmviz.inference.landscape import Landscape
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Pin, Scene
from ncmviz.state.state import State
from ncmviz.studies.tau_curves import TAUS, TauCurves, leading_curves, scores_over, tau_curves
from ncmviz.text import tau_text

_UNASKED_SECONDS = 0.5
"""A ranking of all candidates that takes longer is repeated at other τ only on request."""
_SHORTLIST = {"ncm": 4, "mdc": 1}
_NAMED_CROSSINGS = 4


class TauPanel(Panel):
    depends_on = ("network", "genes", "tau", "pins", "ranking", "edge")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._subject: object = None
        self._curves: TauCurves | None = None
        self._own: tuple[Network, Floats] | None = None
        self._relative = True
        self._complete: CandidateRanking | None = None
        self._scoring_own = state.new_job()
        self._figure, self._edge = TauFigure(height=305), EdgeLaw(state)
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._key = HtmlView(on_action=self._act, classes="ncm-curve-key")
        plot = Plot(self._figure.figure, description="Log L against τ", click=self._click)
        self._plot = box(plot, classes="ncm-column")
        below = box(self._key, self._edge.widget, classes="ncm-beside")
        self.body.children = (JobBar(self._scoring_own), self._controls, self._plot, below)

    def refresh(self, scene: Scene) -> None:
        self._figure.move_cursor(scene.tau)
        self._edge.show(scene)
        ranking = scene.ranking
        if ranking is None:
            self.job.cancel()
            self._scoring_own.cancel()
            self._subject = self._curves = self._complete = None
            self.sentence.html = "The candidates have not been scored yet."
            self._key.html = self._controls.html = ""
            self._plot.add_class("ncm-stale")
            return
        # The curves cover every τ, so a ranking that only follows the slider changes nothing.
        listed = ranking.kind in ("neighbours", "few")
        candidates = frozenset(ranking.board.candidates) if listed else len(ranking.board)
        subject = (scene.genes, scene.comparable_pins, candidates)
        if ranking.kind != "leaders" and subject != self._subject:
            self._subject, self._complete = subject, ranking if ranking.proved else None
            self._trace(scene, ranking, asked=False)
        self._follow(scene)

    def _trace(self, scene: Scene, ranking: CandidateRanking, *, asked: bool) -> None:
        genes, pins = scene.genes, [pin.network for pin in scene.comparable_pins]

        def work(progress: Progress) -> TauCurves:
            if isinstance(ranking.board, Landscape):
                effort = search_effort(
                    genes, reticulations=scene.reticulations, species=scene.network.species
                )
                if asked or effort.seconds < _UNASKED_SECONDS:
                    return leading_curves(ranking.board, genes, pins, progress=progress)
            best = [s.network for c in CRITERIA for s in ranking.top(c, _SHORTLIST[c])]
            return tau_curves(genes, networks=best + pins, progress=progress)

        self.job.start(work, self._show, label="Following τ")

    def _show(self, curves: TauCurves) -> None:
        self._curves, self._own = curves, None
        self._plot.remove_class("ncm-stale")
        self._figure.show(curves, relative=self._relative)
        self._follow(self.state.scene)

    def _follow(self, scene: Scene) -> None:
        """Bring up to date all that depends on the slider or on the user's own network."""
        curves, network = self._curves, scene.network
        if curves is None:
            return
        self.sentence.html = _sentence(curves, scene.tau)
        self._key.html = _key(curves, network, scene.comparable_pins)
        self._show_controls(curves)
        if self._own and self._own[0] == network:
            self._scoring_own.cancel()
            return

        def done(scores: Floats) -> None:
            self._own = network, scores[0]
            self._figure.show(curves, relative=self._relative, own=scores[0])

        self._scoring_own.start(
            lambda progress: scores_over([network], curves.genes, curves.taus, progress),
            done,
            label="Following your network",
        )

    def _show_controls(self, curves: TauCurves) -> None:
        scales = [("relative", "log L minus the best"), ("absolute", "log L")]
        scope = "Only these networks were followed; another may win at some τ."
        if curves.candidates:
            scope = (
                f"All {curves.candidates:,} candidates were ranked at {curves.probes} values of τ "
                "and at each change."
            )
        can_check = self._complete is not None and not curves.candidates
        self._controls.html = (
            select("Show", "scale", scales, scales[not self._relative][0])
            + f'<span class="ncm-note">{scope} Click the plot to set τ.</span>'
            + button("Check all candidates", "check") * can_check
        )

    def _act(self, action: str, value: str) -> None:
        if self._curves is None:
            return
        if action == "load":
            self.state.update(network=self._curves.networks[int(value)][0])
        elif action == "check" and self._complete:
            self._trace(self.state.scene, self._complete, asked=True)
        elif action == "scale":
            self._relative = value == "relative"
            own = self._own[1] if self._own else None
            self._figure.show(self._curves, relative=self._relative, own=own)
            self._show_controls(self._curves)

    def _click(self, pointer: Pointer) -> None:
        self.state.update(tau=math.inf if pointer.x > TAUS[-2] else float(f"{pointer.x:.3g}"))


def _sentence(curves: TauCurves, tau: float) -> str:
    winner = curves.winner(tau)
    name = tag("b", f"network {winner + 1}", style=f"color:{curve_colour(winner)}")
    now = f"At {term('τ')} = {tau_text(tau)}, {NCM} prefers {name}."
    if tau < TAUS[0]:
        now = f"The curves stop at {term('τ')} = {TAUS[0]:g}, short of the slider."
    changes = [f"<b>{crossing.tau:.4f}</b>" for crossing in curves.crossings]
    if not changes:
        return f"{now} The winner is the same from {TAUS[0]:g} to ∞."
    if len(changes) > _NAMED_CROSSINGS:
        return f"{now} The winner changes {len(changes)} times. {MDC} ignores τ."
    where = " and ".join(filter(None, [", ".join(changes[:-1]), changes[-1]]))
    return f"{now} The winner changes at τ = {where}. {MDC} ignores τ."


@lru_cache(maxsize=1)
def _key(curves: TauCurves, current: Network, pins: tuple[Pin, ...]) -> str:
    cards = []
    for curve, tied in enumerate(curves.networks):
        notes = [pin.name for pin in pins if pin.network in tied]
        notes += [f"+{len(tied) - 1} tied"] * (len(tied) > 1)
        title = tag(
            "span",
            tag("b", f"{curve + 1} ", style=f"color:{curve_colour(curve)}"),
            tag("span", plain(", ".join(notes)), class_="ncm-note"),
        )
        cards.append(
            tag(
                "button", title, thumbnail(tied[0], 92, 70), type="button", data_action="load",
                data_value=curve, title=f"Edit {tied[0]}",
                aria_current="true" if current in tied else None,
            )
        )  # fmt: skip
    return "".join(cards)
