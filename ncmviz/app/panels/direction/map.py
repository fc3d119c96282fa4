"""Why NCM reverses: where each direction wins with infinite data, and the trees that decide it."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncmviz.app.panels.direction.second_network import (
    CHOICE_FIELDS,
    SecondChooser,
    individuals_of,
    second_of,
)
from ncmviz.app.panels.pages import page_switch
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.widgets.controls import button, field, note, row, select, table
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import small_tree
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.figures.drawings.pair import draw_pair
from ncmviz.figures.glossary import CRITERION_NAMES, term
from ncmviz.figures.plots.winner_map import DirectionMapFigure
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.view_options import options_of
from ncmviz.studies.direction.map import Against, DirectionMap, direction_map
from ncmviz.studies.lead import Lead
from ncmviz.text import chance, percent

_LOADED_LOCI = 1000
_AXIS, _CRITERION = "direction_map.axis", "direction_map.criterion"
_AXES = {"gamma": "the true γ", "tau": "τ", "prior_mean": "the prior's mean μ"}
_HINT = note("Click any point of the map.", inline=True)


class _MapPoint(NamedTuple):
    zones: DirectionMap
    t: float
    y: float
    sentence: Markup
    pair: Content
    details: Markup


class DirectionMapPanel(SettingsPanel):
    depends_on = (*CHOICE_FIELDS, "prior", *options_of("direction_map"))
    key = "direction_map"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._figures: dict[str, DirectionMapFigure] = {}
        """The one on screen, under the name of its upright axis."""
        self.actions = {
            "load": self._load,
            "t": partial(self._type, "t"),
            "y": partial(self._type, "y"),
        }
        self._chooser, self._axis = SecondChooser(self), self.view("ncm-row")
        self._pair, self._details = self.view(), self.view("ncm-details")
        self._plot = Plot(
            description="Where each criterion prefers the other network to the true one",
            hover=self._hover,
            click=self._click,
        )
        side = box(self._pair, self._details, classes="ncm-column")
        self.results.children = (box(self._plot, side, classes="ncm-zones"),)
        top = box(page_switch(self, "direction_map"), self._axis, classes="ncm-row")
        self.body.children = (top, self._chooser.widget, self.results)

    def refresh(self, scene: Scene) -> None:
        network, second = scene.network, second_of(scene)
        axes = {key: name for key, name in _AXES.items() if network.reticulations or key != "gamma"}
        axis: Against = scene.option(_AXIS) if scene.option(_AXIS) in axes else "tau"
        self._axis.show(select("Edge length against", _AXIS, axes.items(), axis), _HINT)
        self._chooser.refresh(scene, second)
        self.results.layout.display = None if second.network else "none"
        if (other := second.network) is None:
            self.show_nothing(second.words)
            return
        counts, point = individuals_of(scene), (self.setting("t"), self.setting(axis))
        key = (
            "direction map",
            network.newick(lengths=False),
            other,
            second.edge,
            axis,
            str(counts),
        )

        def compute(progress: Progress) -> _MapPoint:
            zones = self.state.results.fetch(
                key,
                lambda: direction_map(
                    network, other, against=axis, arrow=second.edge, individuals=counts,
                    progress=progress,
                ),
            ).with_prior(scene.prior, progress=progress)  # fmt: skip
            pair = self.state.results.fetch(
                ("small pair", network, other),
                lambda: draw_pair(network, other, width=320, height=120, names=("True", "Wrong")),
            )
            t, y = _on_map(zones, *point)
            details = _details(zones, t, y, scene.option(_CRITERION))
            mistake = "direction" if second.edge else "network"
            return _MapPoint(zones, t, y, _sentence(zones, y, mistake, progress), pair, details)

        self.run(None, compute, self._show, label="Mapping")

    def _show(self, found: _MapPoint) -> None:
        axis = found.zones.against
        if axis not in self._figures:
            self._figures = {axis: DirectionMapFigure(found.zones, height=340)}
            self._plot.show(self._figures[axis].figure)
        self._figures[axis].show(found.zones)
        self._figures[axis].mark(found.t, found.y)
        self.sentence.html, self._details.html = found.sentence, found.details
        self._pair.show(found.pair)

    def _type(self, name: str, value: str) -> None:
        if value and self.result:
            zones, t, y = self.result[:3]
            self._move(zones, *((float(value), y) if name == "t" else (t, float(value))))

    def _move(self, zones: DirectionMap, t: float, y: float) -> None:
        t, y = _on_map(zones, t, y)
        self.choose(**{"t": t, zones.against: y})

    def _load(self, _: str) -> None:
        if not self.result:
            return
        zones, t, y = self.result[:3]
        truth = zones.truth_at(t, y)
        genes = expected_gene_trees(truth, loci=_LOADED_LOCI, individuals=zones.individuals)
        label = f"Expected gene trees at t = {t:.3g}" + f", γ = {y:.3g}" * bool(zones.arrow)
        data, prior = DataSet(genes, label, truth=truth), zones.prior_at(y)
        self.state.update(
            data=data, network=truth, tau=prior.tau, prior_mean=prior.mean, view="direction"
        )

    def _click(self, pointer: Pointer) -> None:
        if self.result:
            self._move(self.result.zones, round(pointer.x, 2), float(f"{pointer.y:.2g}"))

    def _hover(self, pointer: Pointer) -> Content:
        if not self.result:
            return None
        winners = self.result.zones.winners
        x, y = winners.x.values, winners.y.values
        across, up = np.abs(x - pointer.x).argmin(), np.abs(y - pointer.y).argmin()
        return (
            f"t = {x[across]:.2f}, {winners.y.name} = {y[up]:.2f}",
            [_lead(name, winners.lead(name)[up, across]) for name in winners.scores],
            note("Click for the gene trees that decide it.", inline=True),
        )


def _on_map(zones: DirectionMap, t: float, y: float) -> tuple[float, float]:
    across, up = (axis.values[[0, -1]] for axis in (zones.winners.x, zones.winners.y))
    return float(np.clip(t, *across)), float(np.clip(y, *up))


def _sentence(zones: DirectionMap, y: float, mistake: str, progress: Progress) -> Markup:
    def verdict(criterion: CriterionName) -> Content:
        borders = zones.borders(y, criterion, progress=progress)
        spans = list(pairwise([zones.winners.x.values[0], *borders, zones.winners.x.values[-1]]))
        leads = [zones.lead((low + high) / 2, y, criterion) for low, high in spans]
        wrong = []
        for (low, high), lead in zip(spans, leads, strict=True):
            limits = [f"longer than {low:.3g}"] * (low in borders)
            limits += [f"shorter than {high:.3g}"] * (high in borders)
            wrong += [" and ".join(limits)] * (lead < 0)
        name = CRITERION_NAMES[criterion]
        if not wrong:
            return name, " is right at every length shown" if any(leads) else " always ties"
        when = (f"when edges are {', or '.join(wrong)} ", term("coalescent units"))
        return name, f" picks the wrong {mistake} ", when if borders else "at every length shown"

    given = f"With unlimited loci from your network and {zones.winners.y.name} = {y:.3g}, "
    return html(given, joined("; ", map(verdict, CRITERIA)), ".")


def _lead(criterion: str, lead: float) -> Markup:
    verdict = f" is {'right' if lead > 0 else 'wrong'}, by {chance(abs(lead), digits=2)} a locus."
    return tag("div", CRITERION_NAMES[criterion], verdict if lead else " ties.")


def _details(zones: DirectionMap, t: float, y: float, criterion: str) -> Markup:
    found = zones.at(t, y)
    hint = f"Load the expected gene trees of {_LOADED_LOCI:,} loci at this point"
    labels = [(name, criterion_named(name).label) for name in CRITERIA]
    return html(
        row(
            field("At t", "t", f"{t:g}", type="number"),
            field(zones.winners.y.name, "y", f"{y:g}", type="number"),
            button("Use as data", "load", hint=hint),
        ),
        (_lead(name, lead.total) for name, lead in found.items()),
        _deciding_trees(found[criterion], select("Deciding for", _CRITERION, labels, criterion)),
    )


def _deciding_trees(lead: Lead, heading: Markup) -> Markup:
    parts, genes = lead.pulls, lead.genes
    rows = (
        (
            small_tree(genes.topologies[tree]),
            percent(genes.weights[tree]),
            f"{chance(abs(parts[tree]), digits=2)} to {'true' if parts[tree] > 0 else 'wrong'}",
        )
        for tree in lead.tipping(1)
    )
    share = term("Loci", "The true share of the loci that have this gene tree.")
    meaning = "The tree's share times the difference between its two scores."
    return table((heading, share, term("Contribution", meaning)), rows)
