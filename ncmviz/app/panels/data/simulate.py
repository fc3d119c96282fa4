"""Simulated gene trees as the app's data."""

from typing import Any
from urllib.parse import parse_qsl, urlencode

from ncmviz.app.panels.data.commonest import commonest
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.panels.simulated import MECHANISM_TEXTS, load_simulated
from ncmviz.app.widgets.controls import button, field, note, row, select
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.coalescent.distribution import sample_individuals
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.mechanisms import epoch_spans
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import InputError, check_count
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.glossary import term
from ncmviz.formats.networks import parse_network
from ncmviz.formats.typed_numbers import typed_number, typed_whole
from ncmviz.markup import Markup, tag
from ncmviz.phylo.defaults import DEFAULTS_NOTE, with_defaults
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.view_options import options_of
from ncmviz.text import counted, tau_text

_MAX_LOCI = 100_000
_LABEL = "Simulated"
_SOURCES = MECHANISM_TEXTS | {"mixture": "a mixture of two sets of parameters"}
_NOTES = {
    "common": "Every locus has the lengths and γ shown. Select an edge in the editor to set them.",
    "lengths": "Each locus draws {times} between 0 and twice the value shown, and keeps γ.",
    "uniform": "Each locus draws {times} between 0 and twice the value shown, and each γ between 0 "
    "and 1, as in Fig. 5 of the paper.",
    "prior": "Each locus draws every edge from an exponential with mean {mean:g}, cut off at "
    "τ = {tau}, and γ from Beta(2, 2). This is exactly what NCM assumes.",
    "mixture": "As with autosomes and a sex chromosome. To begin with, the second set has edges "
    "4/3 as long, as in a smaller population, and one parent gives only a tenth.",
}
_REPLACING = ". Simulating replaces them, until you undo."


class SimulatePanel(SettingsPanel):
    depends_on = ("network", "prior", "data", *options_of("simulate"))
    key = "simulate"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.add_settings("source", "loci", "seed", "share", "second")
        self.actions |= {
            "suggest": lambda _: self.choose(second=""),
            "individuals": self._sample,
            "run": self._simulate,
            "again": self._next_seed,
            "compare": lambda _: state.update(view="compare"),
        }
        self._form, self._truth = self.view("ncm-column ncm-form"), self.view("ncm-truths")
        self._summary = self.view("ncm-simulated")
        self._drawing = self.new_slot(self._summary)
        halves = box(self._form, self._truth, classes="ncm-halves")
        self.body.children = (halves, self._summary, JobBar(self._drawing.job))

    def refresh(self, scene: Scene) -> None:
        self.sentence.show(
            "Draw ", term("gene trees"),
            " from your network, and see whether NCM and MDC find it again.",
        )  # fmt: skip
        self._show_form(scene)
        genes, status = scene.data.genes, _status(scene.data)
        self._drawing.run(
            genes, lambda _: commonest(genes), lambda trees: self._summary.show(status, trees)
        )

    @property
    def _individuals(self) -> dict[str, str]:
        return dict(parse_qsl(self.setting("individuals"), keep_blank_values=True))

    def _sample(self, species: str, count: str) -> None:
        self.choose(individuals=urlencode(self._individuals | {species: count}))

    def _next_seed(self, _: str) -> None:
        self.choose(seed=typed_whole(self.setting("seed"), "The seed") + 1)
        self._simulate()

    def _simulate(self, _: str = "") -> None:
        self.job.cancel()
        truth, options = self._options(self.state.scene)
        credit = _credit(truth, self.setting("source"), options)

        def work(progress: Progress) -> GeneTrees:
            return simulate(truth, **options, progress=progress)

        def done(genes: GeneTrees) -> None:
            data = DataSet(genes, _LABEL, credit, truth=truth)
            load_simulated(self.state, data, truth, self.state.scene.network)

        self.job.start(work, done, label="Simulating")

    def _options(self, scene: Scene) -> tuple[Network, dict[str, Any]]:
        source, network = self.setting("source"), scene.network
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
        loci = typed_whole(self.setting("loci"), "The number of loci")
        check_count(loci, "The number of loci", least=1, most=_MAX_LOCI)
        options: dict[str, Any] = {
            "loci": loci,
            "seed": typed_whole(self.setting("seed"), "The seed"),
            "individuals": individuals,
            "mechanism": "common" if source == "mixture" else source,
            "tau": scene.tau,
            "prior_mean": scene.prior_mean,
        }
        if source == "mixture":
            options["second"] = with_defaults(parse_network(self._second_text(network)), sampled)
            options["second_share"] = typed_number(self.setting("share"), "The second set's share")
        return (network if source == "prior" else with_defaults(network, sampled)), options

    def _second_text(self, network: Network) -> str:
        """What was typed, which outlasts edits to the network, or else a suggestion."""
        if self.setting("second").strip():
            return self.setting("second")
        first = with_defaults(network, network.species)
        second = first.with_parameters(
            lengths={edge: round(4 / 3 * length, 2) for edge, length in first.lengths.items()},
            gammas={e: 0.9 if e[0] == first.parents[e[1]][0] else 0.1 for e in first.gammas},
        )
        return str(second)

    def _show_form(self, scene: Scene) -> None:
        network, typed, source = scene.network, self.setting, self.setting("source")
        truth = with_defaults(network, network.species)
        samples = (
            field(name, f"individuals:{name}", self._individuals.get(name, "1"), classes="ncm-few")
            for name in network.species
        )
        second = tag(
            "textarea", self._second_text(network), rows=3, data_action="second", spellcheck="false"
        )
        hint = "Replace the second set by one made from your network as it is now"
        mixture = (
            tag("label", "Second set, in extended Newick", second, class_="ncm-column"),
            row(
                field("Its share of the loci", "share", typed("share")),
                button("Suggest a set", "suggest", classes="ncm-quiet", hint=hint),
            ),
        )
        times = "each edge" if epoch_spans(truth) is None else "each time between two nodes"
        self._form.show(
            select("With", "source", _SOURCES.items(), source),
            note(
                _NOTES[source].format(times=times, tau=tau_text(scene.tau), mean=scene.prior_mean),
                inline=True,
            ),
            mixture if source == "mixture" else None,
            row(field(term("loci"), "loci", typed("loci")), field("seed", "seed", typed("seed"))),
            row("individuals ", samples),
            row(
                button("Simulate", "run", classes="ncm-primary"),
                button("Next seed", "again", hint="Simulate again with other random numbers"),
            ),
        )
        numbers = source != "prior"
        drawing = draw_network(truth, width=380, height=270, lengths=numbers, gammas=numbers)
        self._truth.show(drawing, note(DEFAULTS_NOTE) * (numbers and truth.key != network.key))


def _credit(truth: Network, source: str, options: dict[str, Any]) -> str:
    """All that is needed to simulate the same data again."""
    loci = counted(options["loci"], "locus", "loci")
    text = f"{loci} simulated from {truth} with {_SOURCES[source]}"
    if source == "mixture":
        text += (
            f", the second being {options['second']} with a share of {options['second_share']:g}"
        )
    elif source == "prior":
        text += f" at {Prior(options['tau'], options['prior_mean'])}"
    sample = [f"{count} of {name}" for name, count in options["individuals"].items() if count != 1]
    return f"{text}, and {''.join(f'{each}, ' for each in sample)}seed {options['seed']}."


def _status(data: DataSet) -> Markup:
    if data.label != _LABEL or data.truth is None:
        return row(tag("span", "The data are now ", tag("b", data.label), _REPLACING))
    loci = tag("b", counted(data.genes.loci, "simulated locus", "simulated loci"))
    kinds = counted(len(data.genes.topologies), "topology", "topologies")
    status = tag("span", "The data are now ", loci, f" with {kinds}.", role="status")
    return row(status, button("See which network wins", "compare"))
