"""The leading networks' log-likelihoods as τ moves, with each winner over its band."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.claims import candidate_drawing
from ncmviz.app.panels.compare.edge_laws import page_switch
from ncmviz.app.widgets.controls import button, note, select
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.figures.glossary import MDC, NCM, term
from ncmviz.figures.plots.tau_curves import TauFigure, curve_colour, winning_bands
from ncmviz.formats.networks import parse_network
from ncmviz.inference.effort import search_effort
from ncmviz.inference.landscape import Landscape
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.state.jobs import wait_for_repaint
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.tau_curves import TAUS, TauCurves, leading_curves, scores_over, tau_curves
from ncmviz.text import tau_text

_UNASKED_SECONDS = 0.5
"""A ranking of all candidates that takes longer is repeated at other τ only on request."""
_FEW_CANDIDATES = 5000
"""They are ranked at every τ about as soon as the curves on screen could be moved."""
_SHORTLIST = {"ncm": 4, "mdc": 1}
_NAMED_CROSSINGS = 4
_SCALES = {"relative": "log L minus the best", "absolute": "log L"}


@dataclass(frozen=True, eq=False)
class _Traced:
    curves: TauCurves
    own: Floats
    bands: Markup
    others: Markup


class TauPanel(Panel):
    depends_on = ("network", "genes", "prior", "pins", "ranking", "tau.scale")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._checked: Hashable = None
        """The candidates that the user asked to have ranked at every τ."""
        self._drawn: tuple[_Traced, str] | None = None
        self.actions = {
            "load": lambda text: state.edit(parse_network(text)),
            "check": self._check,
            "turn": lambda view: state.update(view=view),
        }
        self._figure = TauFigure(height=250)
        self._controls, self._scope = self.view("ncm-row"), self.view("ncm-row")
        self._bands, self._others = self.view("ncm-bands"), self.view("ncm-also-ran")
        plot = Plot(self._figure.figure, description="Log L against τ", click=self._click)
        below = box(self._others, self._scope, classes="ncm-row ncm-tau-scope")
        self.results.children = (self._bands, plot, below)
        self.body.children = (self._controls, self.results)
        self.slot.observe(lambda change: self.release() if change.new else None, "stale")

    def refresh(self, scene: Scene, *, asked: bool = False) -> None:
        self._figure.move_cursor(scene.tau)
        scale = select("Show", "tau.scale", _SCALES.items(), scene.option("tau.scale"))
        self._controls.show(page_switch("tau"), scale)
        if (ranking := self.state.ranking) is None:
            self._scope.html = ""
            self.show_nothing("The candidates have not been scored yet.")
            return
        is_behind = ranking.prior.mean != scene.prior_mean
        if is_behind and self.state.ranker.following.running:
            return  # The ranking for this mean is on its way, and will call again.
        # The curves cover every τ, so a ranking that only follows the slider changes nothing.
        listed = is_behind if ranking.kind == "all" else frozenset(ranking.table.candidates)
        own = scene.network, scene.comparable_pins, scene.truth
        checked = self._checked == _problem(scene)
        of_all = (_problem(scene), own, False, checked)
        is_covered = ranking.kind == "leaders" and self.slot.known(of_all)
        is_slow = ranking.candidates > _FEW_CANDIDATES
        drawn = self._drawn[0].curves if self._drawn and is_slow else None
        self.run(
            of_all if is_covered else (_problem(scene), own, listed, checked),
            lambda progress: self._trace(scene, ranking, checked, drawn, progress),
            self._show,
            label="Following τ",
            asked=asked,
            subject=scene.genes if ranking.instant and not is_slow else None,
        )

    def release(self) -> None:
        self._drawn = None

    def _trace(
        self,
        scene: Scene,
        ranking: CandidateRanking,
        checked: bool,
        drawn: TauCurves | None,
        progress: Progress,
    ) -> _Traced:
        genes, table, mean = scene.genes, ranking.table, scene.prior_mean
        pins = tuple(pin.network for pin in scene.comparable_pins)

        def follow(networks: list[Network], stage: Progress) -> _Traced:
            networks = [*networks, *pins, scene.network]
            curves = tau_curves(genes, networks=networks, prior_mean=mean, progress=stage)
            return _with_own(curves, scene, part(stage, 1, 1))

        is_wanted = table.prior_mean == mean and (checked or _is_quick(scene))
        if not (isinstance(table, Landscape) and is_wanted):
            best = [s.network for c in CRITERIA for s in ranking.top(c, _SHORTLIST[c])]
            return follow(best, progress)
        given = pins if scene.is_candidate else (*pins, scene.network)

        def rank_all() -> TauCurves:
            # The curves on screen move at once, since their networks seldom change.
            if drawn and drawn.genes is genes and _species(drawn) == scene.network.species:
                shown = [network for tied in drawn.networks for network in tied]
                self.report(follow(shown, part(progress, 0, 0)))
                wait_for_repaint(progress)
            return leading_curves(table, genes, given, progress=progress)

        curves = self.state.results.fetch(("leading curves", _problem(scene), given), rank_all)
        return _with_own(curves, scene, part(progress, 1, 1))

    def _show(self, traced: _Traced) -> None:
        curves, ranking, scene = traced.curves, self.state.ranking, self.state.scene
        if (traced, scale := scene.option("tau.scale")) != self._drawn:
            self._drawn = traced, scale
            self._bands.html, self._others.html = traced.bands, traced.others
            self._figure.show(curves, relative=scale == "relative", own=traced.own)
        self.sentence.html = html(_sentence(curves, scene.tau))
        scope = "Only these networks were followed; another may win at some τ."
        if curves.candidates:
            scope = (
                f"All {curves.candidates:,} candidates were ranked at {curves.probes} values of τ "
                "and at each change."
            )
        is_due = self._checked == _problem(scene) or _is_quick(scene)
        can_check = ranking and ranking.kind == "all" and not (curves.candidates or is_due)
        self._scope.show(
            note(scope, " Click the plot to set τ.", inline=True),
            button("Check all candidates", "check") if can_check else None,
        )

    def _check(self, _: str) -> None:
        if self.state.ranking and self.state.ranking.kind == "all":
            self._checked = _problem(self.state.scene)
            self.refresh(self.state.scene, asked=True)

    def _click(self, pointer: Pointer) -> None:
        self.state.update(tau=math.inf if pointer.x > TAUS[-2] else float(f"{pointer.x:.3g}"))


def _problem(scene: Scene) -> Hashable:
    return scene.genes, scene.network.species, scene.reticulations, scene.prior_mean


def _species(curves: TauCurves) -> tuple[str, ...]:
    return curves.networks[0][0].species


def _with_own(curves: TauCurves, scene: Scene, progress: Progress) -> _Traced:
    own = next((row for row, tied in enumerate(curves.networks) if scene.network in tied), None)
    if own is not None:
        return _Traced(curves, curves.log_likelihoods[own], *_keys(curves, scene))
    mean = scene.prior_mean
    scores = scores_over([scene.network], scene.genes, curves.taus, progress, prior_mean=mean)
    return _Traced(curves, scores[0], *_keys(curves, scene))


def _is_quick(scene: Scene) -> bool:
    species = scene.network.species
    effort = search_effort(scene.genes, reticulations=scene.reticulations, species=species)
    return effort.is_quick(_UNASKED_SECONDS)


def _sentence(curves: TauCurves, tau: float) -> Content:
    winner = curves.winner(tau)
    name = tag("b", f"network {winner + 1}", style=f"color:{curve_colour(curves, winner)}")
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


def _card(curves: TauCurves, curve: int, scene: Scene, size: tuple[int, int], style: str) -> Markup:
    tied = curves.networks[curve]
    notes = [pin.name for pin in scene.comparable_pins if pin.network in tied]
    notes += ["yours"] * (scene.network in tied) + ["★ true"] * (scene.truth in tied)
    notes += [f"+{len(tied) - 1} tied"] * (len(tied) > 1)
    number = tag("b", str(curve + 1), style=f"color:{curve_colour(curves, curve)}")
    shown = next((n for n in (scene.truth, scene.network) if n and n in tied), tied[0]).topology()
    return tag(
        "button", tag("span", number, " ", tag("small", ", ".join(notes))),
        candidate_drawing(shown, *size), type="button", data_action="load", data_value=str(shown),
        title=f"Edit {shown}", style=style or None,
    )  # fmt: skip


def _keys(curves: TauCurves, scene: Scene) -> tuple[Markup, Markup]:
    """Each winner, to stand over its band; and the networks that never win."""
    bands, cards = winning_bands(curves), []
    for curve, left, right in bands:
        style = f"--share:{math.log(right / left):.3f};--colour:{curve_colour(curves, curve)}"
        cards.append(_card(curves, curve, scene, (130, 74), style))
    winners = {curve for curve, _, _ in bands}
    others = [
        _card(curves, curve, scene, (76, 50), "")
        for curve in range(len(curves.networks))
        if curve not in winners
    ]
    return html(cards), html(("Never best:", others) if others else None)
