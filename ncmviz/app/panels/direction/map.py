"""Why NCM reverses: where each direction wins with infinite data, and the trees that tip it."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.direction.second_network import (
    CHOICE_FIELDS,
    Second,
    choose_reversal,
    individuals_control,
    individuals_of,
    second_of,
    set_individuals,
)
from ncmviz.app.widgets.controls import (
    button,
    field,
    note,
    row,
    select,
    table,
)
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import small_tree
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.prior import Prior
from ncmviz.figures.drawings.pair import draw_pair
from ncmviz.figures.glossary import CRITERION_NAMES, term
from ncmviz.figures.plots.winner_map import DirectionMapFigure
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.map import DirectionMap, direction_map
from ncmviz.studies.direction.reversals import list_reversals
from ncmviz.studies.lead import Lead
from ncmviz.text import chance

_LOADED_LOCI = 1000
_HINT = note("Where the map is white, the truth is not beaten. Click any point.")


class _MapPoint(NamedTuple):
    zones: DirectionMap
    t: float
    y: float
    sentence: Markup
    pair: Content
    details: Markup


class DirectionMapPanel(Panel):
    depends_on = (*CHOICE_FIELDS, "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chosen = {"axis": "γ", "criterion": "ncm"}
        self._point = {"t": 3.0, "γ": 0.5, "τ": 1.0}
        self._figures: dict[str, DirectionMapFigure] = {}
        """The one on screen, under the name of its upright axis."""
        self.actions = {
            "individuals": partial(set_individuals, state),
            "second": self._choose_second,
            "load": self._load,
            "t": partial(self._type, "x"),
            "y": partial(self._type, "y"),
        }
        self.actions |= {name: partial(self._choose, name) for name in self._chosen}
        self._controls, self._pair = self.view("ncm-row ncm-sample"), self.view()
        self._details = self.view("ncm-details")
        self._plot = Plot(
            description="Where each criterion prefers the second network to the true one",
            hover=self._hover,
            click=self._click,
        )
        drawings = box(self._plot, self._pair, classes="ncm-column")
        self.results.children = (box(drawings, self._details, classes="ncm-zones"),)
        self.body.children = (self._controls, self.results)

    def refresh(self, scene: Scene) -> None:
        network, second = scene.network, second_of(scene)
        axis = self._chosen["axis"] if network.reticulations else "τ"
        self._controls.html = _controls(scene, second, axis)
        if (other := second.network) is None:
            self.results.layout.display = "none"
            self.show_nothing(second.words)
            return
        counts, criterion = individuals_of(scene), self._chosen["criterion"]
        key = (
            "direction map",
            network.newick(lengths=False),
            other,
            second.edge,
            axis,
            str(counts),
        )
        t, y = self._point["t"], self._point[axis]

        def compute(progress: Progress) -> _MapPoint:
            zones = self.state.results.fetch(
                key,
                lambda: direction_map(
                    network, other, against="gamma" if axis == "γ" else "tau", arrow=second.edge,
                    individuals=counts, progress=progress,
                ),
            ).with_prior(Prior(scene.tau), progress=progress)  # fmt: skip
            pair = draw_pair(network, other, width=480, height=140)
            details = _details(zones, t, y, criterion)
            return _MapPoint(zones, t, y, _sentence(zones, y, progress), pair, details)

        self.results.layout.display = None
        self.run(None, compute, self._show, label="Mapping")

    def _show(self, found: _MapPoint) -> None:
        axis = found.zones.winners.y.name
        if axis not in self._figures:
            self._figures = {axis: DirectionMapFigure(found.zones)}
            self._plot.show(self._figures[axis].figure)
        self._figures[axis].show(found.zones)
        self._figures[axis].mark(found.t, found.y)
        self.sentence.html, self._details.html = found.sentence, found.details
        self._pair.show(found.pair, _HINT)

    def _choose(self, name: str, value: str) -> None:
        self._chosen[name] = value
        self.refresh(self.state.scene)

    def _choose_second(self, value: str) -> None:
        kind, _, place = value.partition("-")
        if kind == "arrow":
            choose_reversal(self.state, place)
        elif kind == "pin":
            self.state.update(
                edge=None, second=self.state.scene.comparable_pins[int(place)].network
            )

    def _type(self, direction: str, value: str) -> None:
        if value and self.result:
            axis = getattr(self.result.zones.winners, direction)
            self._point[axis.name] = float(np.clip(float(value), *axis.values[[0, -1]]))
            self.refresh(self.state.scene)

    def _load(self, _: str) -> None:
        if not self.result:
            return
        zones, t, y = self.result[:3]
        truth = zones.truth_at(t, y)
        genes = expected_gene_trees(truth, loci=_LOADED_LOCI, individuals=zones.individuals)
        label = f"Expected gene trees at t = {t:.3g}" + f", γ = {y:.3g}" * bool(zones.arrow)
        tau = self.state.scene.tau if zones.arrow else y
        self.state.update(data=DataSet(genes, label), network=truth, tau=tau, view="direction")

    def _click(self, pointer: Pointer) -> None:
        if self.result:
            y = self.result.zones.winners.y.name
            self._point |= {"t": round(pointer.x, 2), y: float(f"{pointer.y:.2g}")}
            self.refresh(self.state.scene)

    def _hover(self, pointer: Pointer) -> Content:
        if not self.result:
            return None
        winners = self.result.zones.winners
        x, y = winners.x.values, winners.y.values
        across, up = np.abs(x - pointer.x).argmin(), np.abs(y - pointer.y).argmin()
        return (
            f"t = {x[across]:.2f}, {winners.y.name} = {y[up]:.2f}",
            [_lead(name, winners.lead(name)[up, across]) for name in winners.scores],
            note("Click for the gene trees that tip it.", inline=True),
        )


def _controls(scene: Scene, second: Second, axis: str) -> Markup:
    reversals = {f"arrow-{place}": r for place, r in enumerate(list_reversals(scene.network))}
    pins = {f"pin-{place}": pin for place, pin in enumerate(scene.comparable_pins)}
    options = {key: f"Reverse {reversal.name}" for key, reversal in reversals.items()}
    options |= {key: pin.name for key, pin in pins.items()}
    picked = [key for key, reversal in reversals.items() if reversal.edge == second.edge]
    picked += [key for key, pin in pins.items() if pin.network == second.network]
    if not picked:
        options = {"other": "The other network" if second.network else "None yet"} | options
    axes = [("γ", "γ")] * bool(reversals) + [("τ", "τ")]
    return html(
        select("Second", "second", options.items(), [*picked, "other"][0]),
        select("Against", "axis", axes, axis),
        individuals_control(scene),
    )


def _sentence(zones: DirectionMap, y: float, progress: Progress) -> Markup:
    verdicts = joined("; ", (_verdict(zones, y, criterion, progress) for criterion in CRITERIA))
    given = f"With your network true, {zones.winners.y.name} = {y:.3g} and infinitely many loci, "
    return html(given, verdicts, ".")


def _verdict(zones: DirectionMap, y: float, criterion: CriterionName, progress: Progress) -> Markup:
    borders = zones.borders(y, criterion, progress=progress)
    spans = list(pairwise([zones.winners.x.values[0], *borders, zones.winners.x.values[-1]]))
    leads = [zones.at((low + high) / 2, y)[criterion].total for low, high in spans]
    wrong = []
    for (low, high), lead in zip(spans, leads, strict=True):
        limits = [f"above t = {low:.4f}"] * (low in borders)
        limits += [f"below t = {high:.4f}"] * (high in borders)
        if lead < 0:
            wrong.append(" and ".join(limits) or "at every t shown")
    verdict = "is right throughout" if any(leads) else "always ties"
    return html(
        CRITERION_NAMES[criterion], " ", f"errs {', and '.join(wrong)}" if wrong else verdict
    )


def _lead(criterion: str, lead: float) -> Markup:
    verdict = f"prefers the {'first' if lead > 0 else 'second'} by {chance(abs(lead), digits=3)}"
    return tag("div", CRITERION_NAMES[criterion], f" {verdict} a locus." if lead else " ties.")


def _details(zones: DirectionMap, t: float, y: float, criterion: str) -> Markup:
    found = zones.at(t, y)
    hint = f"Load the expected gene trees of {_LOADED_LOCI:,} loci at this point"
    labels = [(name, criterion_named(name).label) for name in CRITERIA]
    return html(
        row(
            field("t", "t", f"{t:g}", type="number"),
            field(zones.winners.y.name, "y", f"{y:g}", type="number"),
            button("Use as data", "load", hint=hint),
        ),
        (_lead(name, lead.total) for name, lead in found.items()),
        _tipping_table(found[criterion], select("Trees that tip", "criterion", labels, criterion)),
    )


def _tipping_table(lead: Lead, heading: Markup) -> Markup:
    parts, genes = lead.pulls, lead.genes
    rows = (
        (
            small_tree(genes.topologies[tree]),
            f"{100 * genes.weights[tree]:.3g}%",
            (
                chance(abs(parts[tree]), digits=2),
                tag("br"),
                "to first" if parts[tree] > 0 else "to second",
            ),
        )
        for tree in lead.tipping()
    )
    share = term("Share", "The true share of the loci that have this gene tree.")
    meaning = "The tree's share times the difference between its two scores."
    return table((heading, share, term("Contribution", meaning)), rows)
