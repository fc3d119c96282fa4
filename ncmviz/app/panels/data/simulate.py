"""Simulated gene trees as the app's data."""

from __future__ import annotations

from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.labs.parts import MECHANISM_TEXTS, load_simulated
from ncmviz.app.widgets.fields import typed_number, typed_whole
from ncmviz.app.widgets.html_view import HtmlView, box, button, select, table
from ncmviz.coalescent.distribution import sample_individuals
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.coalescent.simulation.mechanisms import epoch_spans
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError, check_count
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.read_report import counted
from ncmviz.phylo.trees import newick
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import DEFAULTS_NOTE, with_defaults
from ncmviz.text import tau_text

_MAX_LOCI = 100_000
_LISTED = 5
_SOURCES = MECHANISM_TEXTS | {"mixture": "a mixture of two sets of parameters"}
_NOTES = {
    "common": "Every locus has the lengths and γ shown. Select an edge in the editor to set them.",
    "uniform": "Each locus draws {times} between 0 and twice the value shown, and each γ between 0 "
    "and 1, as in Fig. 5 of the paper.",
    "prior": "Each locus draws every edge from Exp(1) cut off at τ = {tau}, and γ from Beta(2, 2). "
    "This is exactly what NCM assumes.",
    "mixture": "As with autosomes and a sex chromosome. To begin with, the second set has edges "
    "4/3 as long, as in a smaller population, and one parent gives only a tenth.",
}


class SimulatePanel(Panel):
    depends_on = ("network", "tau", "data")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._typed = {"source": "common", "loci": "1000", "seed": "1", "share": "0.2"}
        self._individuals: dict[str, str] = {}
        self._second: str | None = None
        self._network = ""
        self._made: DataSet | None = None
        self._form = HtmlView(on_action=self._act, classes="ncm-column ncm-form")
        self._truth = HtmlView(classes="ncm-truths")
        self._result = HtmlView(on_action=self._act, classes="ncm-simulated")
        self.sentence.html = (
            f"Draw {term('gene trees')} from your network, and see whether NCM and MDC "
            "find it again."
        )
        self.body.children = (box(self._form, self._truth, classes="ncm-halves"), self._result)

    def refresh(self, scene: Scene) -> None:
        if str(scene.network) != self._network:
            self._network, self._second = str(scene.network), None
        self._show_form(scene)
        self._result.html = _summary(scene.data) if scene.data is self._made else ""

    def _act(self, action: str, value: str) -> None:
        scene = self.state.scene
        if action in ("run", "again"):
            self._run(scene, action == "again")
        elif action == "compare":
            self.state.update(view="compare")
        elif action.startswith("individuals-"):
            self._individuals[scene.network.species[int(action.split("-")[1])]] = value
        elif action == "second":
            self._second = value
        else:
            self._typed[action] = value
            if action == "source":
                self._show_form(scene)

    def _run(self, scene: Scene, reseed: bool) -> None:
        try:
            if reseed:
                self._typed["seed"] = str(typed_whole(self._typed["seed"], "The seed") + 1)
            truth, options = self._options(scene)
        except InputError as error:
            self.job.cancel()
            self.job.problem = str(error)
            return
        source = _SOURCES[self._typed["source"]]
        loci = counted(options["loci"], "locus", "loci")
        credit = f"{loci} simulated from {truth} under {source}, with seed {options['seed']}."

        def done(genes: GeneTrees) -> None:
            self._made = DataSet(genes, "Simulated", credit)
            load_simulated(self.state, self._made, truth, self.state.scene.network)

        self.job.start(
            lambda progress: simulate(truth, **options, progress=progress), done, label="Simulating"
        )

    def _options(self, scene: Scene) -> tuple[Network, dict[str, Any]]:
        source, network = self._typed["source"], scene.network
        individuals = {
            name: typed_whole(
                self._individuals.get(name, "1"), f"The number of individuals of {name}"
            )
            for name in network.species
        }
        sampled = list(sample_individuals(network, individuals).values())
        check_count(len(sampled), "The number of individuals in all", least=2, most=MAX_LEAVES)
        if len(set(sampled)) < 2:
            raise InputError("Sample individuals from at least two species, not from one.")
        loci = typed_whole(self._typed["loci"], "The number of loci")
        check_count(loci, "The number of loci", least=1, most=_MAX_LOCI)
        options: dict[str, Any] = {
            "loci": loci,
            "seed": typed_whole(self._typed["seed"], "The seed"),
            "individuals": individuals,
            "mechanism": "common" if source == "mixture" else source,
            "tau": scene.tau,
        }
        if source == "mixture":
            options["second"] = with_defaults(parse_network(self._second_text(network)), sampled)
            options["second_share"] = typed_number(self._typed["share"], "The second set's share")
        return (network if source == "prior" else with_defaults(network, sampled)), options

    def _second_text(self, network: Network) -> str:
        if self._second is not None:
            return self._second
        first = with_defaults(network, network.species)
        second = first.with_parameters(
            lengths={edge: round(4 / 3 * length, 2) for edge, length in first.lengths.items()},
            gammas={e: 0.9 if e[0] == first.parents[e[1]][0] else 0.1 for e in first.gammas},
        )
        return str(second)

    def _show_form(self, scene: Scene) -> None:
        network, typed, source = scene.network, self._typed, self._typed["source"]
        truth = with_defaults(network, network.species)
        samples = "".join(
            _field(plain(name), f"individuals-{i}", self._individuals.get(name, "1"), "ncm-few")
            for i, name in enumerate(network.species)
        )
        mixture = (
            '<label class="ncm-column">Second set, in extended Newick<textarea rows="3" '
            f'data-action="second" spellcheck="false">{plain(self._second_text(network))}'
            f"</textarea></label>{_field('Its share of the loci', 'share', typed['share'])}"
        )
        times = "each edge" if epoch_spans(truth) is None else "each time between two nodes"
        note = _NOTES[source].format(times=times, tau=tau_text(scene.tau))
        rows = (
            _field(term("loci"), "loci", typed["loci"]) + _field("seed", "seed", typed["seed"]),
            f"individuals {samples}",
            button("Simulate", "run", classes="ncm-primary")
            + button("Next seed", "again", hint="Simulate again with other random numbers"),
        )
        self._form.html = (
            select("Under", "source", _SOURCES.items(), source)
            + f'<div class="ncm-note">{note}</div>'
            + mixture * (source == "mixture")
            + "".join(f'<div class="ncm-row">{row}</div>' for row in rows)
        )
        numbers = source != "prior"
        drawing = draw_network(truth, width=380, height=240, lengths=numbers, gammas=numbers)
        filled = numbers and str(truth) != str(network)
        self._truth.html = drawing + f'<div class="ncm-note">{DEFAULTS_NOTE}</div>' * filled


def _field(label: str, action: str, value: str, classes: str = "") -> str:
    return (
        f'<label class="ncm-field {classes}">{label} <input type="text" inputmode="decimal" '
        f'data-action="{action}" value="{plain(value)}"></label>'
    )


def _summary(data: DataSet) -> str:
    genes = data.genes
    rows = (
        (
            f"<code>{plain(newick(genes.topologies[tree]))}</code>",
            f"{genes.weights[tree]:,.0f}",
            f"{genes.weights[tree] / genes.loci:.1%}",
        )
        for tree in (-genes.weights).argsort(kind="stable")[:_LISTED]
    )
    return (
        f'<div class="ncm-row"><span role="status">The data are now '
        f"<b>{counted(genes.loci, 'simulated locus', 'simulated loci')}</b> with "
        f"{counted(len(genes.topologies), 'topology', 'topologies')}, and the truth is pinned."
        f"</span>{button('See which network wins', 'compare')}</div>"
        + table(("Commonest gene trees", "Loci", "Share"), rows)
    )
