"""Why NCM reverses: where each direction wins with infinite data, and the trees that tip it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from bokeh.models import ColumnDataSource

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.direction.choice import (
    CHOICE_FIELDS,
    Choice,
    chosen,
    individuals_control,
    individuals_of,
    set_individuals,
)
from ncmviz.app.panels.direction.evidence import small_tree
from ncmviz.app.widgets.html_view import HtmlView, box, button, select, table
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.errors import InputError
from ncmviz.figures.page import CRITERION_NAMES, term
from ncmviz.figures.plots.direction import direction_map_plot, draw_pair
from ncmviz.figures.theme import INK
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.map import DirectionMap, direction_map
from ncmviz.studies.direction.preference import Preference
from ncmviz.studies.direction.reversals import list_reversals

_LOADED_LOCI = 1000
_HINT = '<p class="ncm-note">Where the map is white, the truth is not beaten. Click any point.</p>'


@dataclass(frozen=True)
class _Shown:
    zones: DirectionMap
    t: float
    y: float
    sentence: str
    pair: str
    details: str


class DirectionMapPanel(Panel):
    depends_on = (*CHOICE_FIELDS, "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._by_gamma, self._criterion = True, "ncm"
        self._point = {"t": 3.0, "γ": 0.5, "τ": 1.0}
        self._kept: tuple[Hashable, DirectionMap] | None = None
        self._shown: _Shown | None = None
        self._marker = ColumnDataSource()
        self._controls = HtmlView(on_action=self._act, classes="ncm-row ncm-sample")
        self._pair = HtmlView()
        self._details = HtmlView(on_action=self._act, classes="ncm-details")
        self._plot = Plot(
            description="Where each criterion prefers the second network to the true one",
            hover=self._hover,
            click=self._click,
        )
        drawings = box(self._plot, self._pair, classes="ncm-column")
        self._results = box(drawings, self._details, classes="ncm-zones")
        self.body.children = (self._controls, self._results)

    def refresh(self, scene: Scene) -> None:
        choice = chosen(scene)
        other = choice.network
        by_gamma = self._by_gamma and bool(scene.network.reticulations)
        self._controls.html = _controls(scene, choice, by_gamma)
        self._results.layout.display = "none" if other is None else None
        if other is None:
            self.job.cancel()
            self.sentence.html = choice.refusal
            return
        counts, criterion = individuals_of(scene), self._criterion
        key = (scene.network.newick(lengths=False), other, choice.edge, by_gamma, str(counts))
        t, y = self._point["t"], self._point["γ" if by_gamma else "τ"]

        def work(progress: Progress) -> _Shown:
            if self._kept is None or self._kept[0] != key:
                zones = direction_map(
                    scene.network, other, against="gamma" if by_gamma else "tau",
                    arrow=choice.edge, tau=scene.tau, individuals=counts, progress=progress,
                )  # fmt: skip
            else:
                zones = self._kept[1]
            if zones.tau != scene.tau:
                zones = zones.with_tau(scene.tau)
            self._kept = key, zones
            pair = draw_pair(scene.network, other, width=480, height=140) + _HINT
            details = _details(zones, t, y, criterion)
            return _Shown(zones, t, y, _sentence(zones, y, progress), pair, details)

        self._results.add_class("ncm-stale")
        self.job.start(work, self._show, label="Mapping", failed=self._refuse)

    def _show(self, shown: _Shown) -> None:
        point = {"x": [shown.t], "y": [shown.y]}
        if self._shown is not None and shown.zones is self._shown.zones:
            self._marker.data = dict(point)
        else:
            figure, self._marker = direction_map_plot(shown.zones), ColumnDataSource(point)
            figure.scatter(
                source=self._marker, marker="circle_cross", size=14, color=INK, fill_color="white"
            )
            self._plot.show(figure)
        self._shown = shown
        self.sentence.html, self._pair.html = shown.sentence, shown.pair
        self._details.html = shown.details
        self._results.remove_class("ncm-stale")

    def _refuse(self, error: InputError) -> None:
        self._results.layout.display = "none"
        self.sentence.html, self.job.problem = "", str(error)

    def _act(self, action: str, value: str) -> None:
        scene = self.state.scene
        if action.startswith("individuals"):
            set_individuals(self.state, action, value)
        elif action == "second":
            kind, _, place = value.partition("-")
            if kind == "arrow":
                self.state.update(edge=list_reversals(scene.network)[int(place)].edge)
            else:
                rival = scene.comparable_pins[int(place)].network if place else scene.second
                self.state.update(edge=None, second=rival)
        elif action == "load" and self._shown:
            self._load(self._shown)
        else:
            if action == "axis":
                self._by_gamma = value == "γ"
            elif action == "criterion":
                self._criterion = value
            elif value and self._shown:
                winners = self._shown.zones.winners
                axis = winners.x if action == "t" else winners.y
                self._point[axis.name] = float(np.clip(float(value), *axis.values[[0, -1]]))
            self.refresh(scene)

    def _load(self, shown: _Shown) -> None:
        zones = shown.zones
        truth = zones.truth_at(shown.t, shown.y)
        genes = expected_gene_trees(truth, loci=_LOADED_LOCI, individuals=zones.individuals)
        label = f"Expected gene trees at t = {shown.t:.3g}"
        label += f", γ = {shown.y:.3g}" if zones.arrow else ""
        tau = zones.tau if zones.arrow else shown.y
        self.state.update(data=DataSet(genes, label), network=truth, tau=tau, view="direction")

    def _click(self, pointer: Pointer) -> None:
        if self._shown:
            y = self._shown.zones.winners.y.name
            self._point |= {"t": round(pointer.x, 2), y: float(f"{pointer.y:.2g}")}
            self.refresh(self.state.scene)

    def _hover(self, pointer: Pointer) -> str:
        if self._shown is None:
            return ""
        winners = self._shown.zones.winners
        x, y = winners.x.values, winners.y.values
        column, row = np.abs(x - pointer.x).argmin(), np.abs(y - pointer.y).argmin()
        leads = "".join(_lead(name, winners.lead(name)[row, column]) for name in winners.scores)
        return (
            f"t = {x[column]:.2f}, {winners.y.name} = {y[row]:.2f}{leads}"
            '<div class="ncm-note">Click for the gene trees that tip it.</div>'
        )


def _controls(scene: Scene, choice: Choice, by_gamma: bool) -> str:
    reversals = {f"arrow-{place}": r for place, r in enumerate(list_reversals(scene.network))}
    pins = {f"pin-{place}": pin for place, pin in enumerate(scene.comparable_pins)}
    options = {key: f"Reverse {reversal.name}" for key, reversal in reversals.items()}
    options |= {key: pin.name for key, pin in pins.items()}
    picked = [key for key, reversal in reversals.items() if reversal.edge == choice.edge]
    picked += [key for key, pin in pins.items() if pin.network == choice.network]
    if not picked:
        options = {"other": "The other network" if choice.network else "None yet"} | options
    axes = [("γ", "γ")] * bool(reversals) + [("τ", "τ")]
    return (
        select("Second", "second", options.items(), [*picked, "other"][0])
        + select("Against", "axis", axes, "γ" if by_gamma else "τ")
        + individuals_control(scene)
    )


def _sentence(zones: DirectionMap, y: float, progress: Progress) -> str:
    ncm, mdc = (_verdict(zones, y, criterion, progress) for criterion in CRITERION_NAMES)
    return (
        f"With your network true, {zones.winners.y.name} = {y:.3g} and endless loci, {ncm}; {mdc}."
    )


def _verdict(zones: DirectionMap, y: float, criterion: str, progress: Progress) -> str:
    borders = zones.borders(y, criterion, progress=progress)
    spans = list(pairwise([zones.winners.x.values[0], *borders, zones.winners.x.values[-1]]))
    leads = [zones.at((low + high) / 2, y)[criterion].lead for low, high in spans]
    wrong = []
    for (low, high), lead in zip(spans, leads, strict=True):
        limits = [f"above t = {low:.4f}"] * (low in borders)
        limits += [f"below t = {high:.4f}"] * (high in borders)
        if lead < 0:
            wrong.append(" and ".join(limits) or "at every t shown")
    verdict = "is right throughout" if any(leads) else "always ties"
    return f"{CRITERION_NAMES[criterion]} {'errs ' + ', and '.join(wrong) if wrong else verdict}"


def _lead(criterion: str, lead: float) -> str:
    verdict = "ties"
    if lead:
        verdict = f"prefers the {'first' if lead > 0 else 'second'} by {abs(lead):.3g}"
        verdict += " a locus"
    return f"<div>{CRITERION_NAMES[criterion]} {verdict}.</div>"


def _details(zones: DirectionMap, t: float, y: float, criterion: str) -> str:
    found = zones.at(t, y)
    fields = "".join(
        f'<label class="ncm-field">{name} <input type="number" step="any" value="{value:g}" '
        f'data-action="{action}"></label>'
        for name, action, value in (("t", "t", t), (zones.winners.y.name, "y", y))
    )
    hint = f"Load the expected gene trees of {_LOADED_LOCI:,} loci at this point"
    order = select("Trees that tip", "criterion", [(c, c.upper()) for c in found], criterion)
    return (
        f'<div class="ncm-row">{fields}{button("Use as data", "load", hint=hint)}</div>'
        + "".join(_lead(name, preference.lead) for name, preference in found.items())
        + _tipping_table(found[criterion], order)
    )


def _tipping_table(preference: Preference, heading: str) -> str:
    pulls, genes = preference.pulls, preference.genes
    rows = [
        (
            small_tree(genes.topologies[tree]),
            f"{100 * genes.weights[tree]:.3g}%",
            f"{abs(pulls[tree]):.2g}<br>to {'first' if pulls[tree] > 0 else 'second'}",
        )
        for tree in preference.tipping()
    ]
    share = term("Share", "The true share of the loci that have this gene tree.")
    pull = term("Pull", "The tree's share times the difference between its two scores.")
    return table((heading, share, pull), rows)
