"""Watch the coalescent: one locus after another, and the count of their gene trees."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.coalescent import words
from ncmviz.app.panels.coalescent.player import LocusPlayer
from ncmviz.app.widgets.controls import button, select
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.simulation.genealogy import Genealogy
from ncmviz.coalescent.simulation.locus_model import LocusModel, Tally
from ncmviz.errors import InputError
from ncmviz.figures import theme
from ncmviz.figures.populations.draw import draw_locus
from ncmviz.figures.populations.geometry import place_populations
from ncmviz.figures.populations.histogram import MAX_ROWS, draw_histogram, histogram_rows
from ncmviz.figures.populations.lineages import trace_lineages
from ncmviz.markup import Markup, tag
from ncmviz.phylo.defaults import with_defaults
from ncmviz.progress import Progress
from ncmviz.state.jobs import wait_for_repaint
from ncmviz.state.scene import Scene
from ncmviz.state.state import State

MAX_WATCHED = 20
"""Individuals."""

_MANY_LOCI = 1000
_MECHANISM = "coalescent.mechanism"
_SWITCH = {"common": "Same lengths at every locus", "prior": "New lengths at each locus"}


@dataclass(frozen=True)
class _LociSoFar:
    """The loci of one model so far, and the one on screen."""

    key: Hashable
    model: LocusModel
    tally: Tally
    """It has no trees while the likely ones are being found."""
    locus: Genealogy
    is_counted: bool = False


class CoalescentPanel(Panel):
    depends_on = ("network", "prior", "individuals", _MECHANISM)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._run: _LociSoFar | None = None
        self._unanswered: list[str] = []
        self._restarts = self._serial = 0
        self.actions = {"sample": self._choose_sample}
        self._switch, self._sample = self.view("ncm-mechanism"), self.view("ncm-individuals")
        self._note = self.view("ncm-note")
        self._player = LocusPlayer(self._answer)
        self._player.observe(lambda _: self._draw(), "sizes")
        self.results.children = (self._switch, self._player, self._note, self._sample)
        self.body.children = (self.results,)

    def refresh(self, scene: Scene) -> None:
        network = scene.network
        individuals = {name: n for name, n in scene.individuals if name in network.species}
        self._switch.html = _switch(scene.option(_MECHANISM))
        self._sample.html = _sample_menu(scene, individuals)
        model = LocusModel(network.topology(), individuals, "prior", scene.prior)
        sampled = list(model.species_of.values())
        if max(len(sampled), len(network.species)) > MAX_WATCHED:
            raise InputError(
                f"This view has room for {MAX_WATCHED} species and {MAX_WATCHED} individuals. "
                "Sample fewer individuals, or remove species."
            )
        if scene.option(_MECHANISM) == "common":
            model = LocusModel(with_defaults(network, sampled), individuals, "common")
        key = model.network.key, tuple(sampled), model.mechanism, model.prior
        has_defaults = model.network.key != network.key
        self._note.html = words.reading_note(model, has_defaults=has_defaults)
        seed, is_large = self._seed(0), len(sampled) > MAX_COMPLETE

        def compute(progress: Progress) -> _LociSoFar:
            run = _LociSoFar(key, model, Tally({}, {}), model.genealogy(seed))
            if is_large:
                self.report(run)
                wait_for_repaint(progress)
            return replace(run, tally=Tally(model.likely_trees(MAX_ROWS, progress), {}))

        subject = None if is_large else "loci"
        self.run((key, seed), compute, self._show, label="Preparing loci", subject=subject)

    def _seed(self, loci_before: int, stream: int = 0) -> tuple[int, ...]:
        """The first locus has the same random numbers at every τ, so its tubes follow a slider."""
        return self._restarts, loci_before, stream + 1

    def _show(self, fresh: _LociSoFar) -> None:
        # The count outlasts a visit to another view, and any change that the model ignores.
        if self._run is None or self._run.key != fresh.key:
            self._serial += 1
            self._run, self._unanswered = fresh, []
        elif not self._run.tally.exact:
            self._run = fresh
        self._draw()
        requests, self._unanswered = self._unanswered, []
        for request in requests:
            self._answer(request)

    def _answer(self, request: str) -> None:
        if (run := self._run) is None:
            return
        if not run.tally.exact:
            self._unanswered.append(request)
            return
        if request == "restart":
            self._restarts += 1
            run = replace(run, tally=Tally(run.tally.exact, {}))
        if request == "restart" or (request != "finish" and run.is_counted):
            locus = run.model.genealogy(self._seed(run.tally.loci))
            run = replace(run, locus=locus, is_counted=False)
            self._serial += 1
        if request in ("finish", "thousand") and not run.is_counted:
            trees = Counter([run.locus.tree])
            if request == "thousand":
                trees += run.model.counts(_MANY_LOCI - 1, self._seed(run.tally.loci, 1))
            run = replace(run, tally=run.tally.adding(trees), is_counted=True)
        self._run = run
        self._draw()

    def _draw(self) -> None:
        if (run := self._run) is None:
            return
        model, locus, loci = run.model, run.locus, run.tally.loci
        prior = model.prior if model.mechanism == "prior" else None
        (width, height), (bars_width, bars_height) = self._player.sizes
        populations = place_populations(
            locus.network,
            self.state.layout_of(locus.network),
            locus.species_of.values(),
            prior=prior,
            width=width,
            height=height,
        )
        lineages = trace_lineages(locus, populations)
        ages, clocks = lineages.clock(populations)
        number = loci + (not run.is_counted)
        rows = histogram_rows(run.tally, len(locus.species_of), bars_height)
        with self._player.hold_sync():
            self._player.film = {
                "serial": self._serial,
                "svg": draw_locus(locus, populations, lineages, prior),
                "opening": words.opening(number, model),
                "events": [
                    {
                        "clock": round(float(np.interp(event.age, ages, clocks)), 5),
                        "at": [round(event.x, 1), round(float(populations.y(event.age)), 1)],
                        "text": words.telling(event, populations),
                    }
                    for event in lineages.events
                ],
                "ending": words.ending(number, locus),
                "counted": run.is_counted,
            }
            self._player.histogram = draw_histogram(
                rows,
                loci,
                theme.species_colours(locus.network, locus.species_of),
                colour=theme.NCM if prior else theme.ML,
                latest=locus.tree,
                width=bars_width,
                height=bars_height,
            )
        if self.result is not None:
            self.sentence.html = words.headline(model, rows, loci)

    def _choose_sample(self, choice: str) -> None:
        if sample := _samples(self.state.scene).get(choice):
            self.state.update(individuals=tuple(sorted(sample[1].items())))


def _samples(scene: Scene) -> dict[str, tuple[str, dict[str, int]]]:
    """The text and the individuals of each sample on offer."""
    species = scene.network.species
    samples = {"one": ("1 per species", {}), "two": ("2 per species", dict.fromkeys(species, 2))}
    return samples | {
        f"{count} {name}": (f"{count} from {name}", {name: count})
        for count in (2, 3)
        for name in species
    }


def _switch(mechanism: object) -> Markup:
    sides = (
        button(text, _MECHANISM, value, aria_pressed=str(value == mechanism).lower())
        for value, text in _SWITCH.items()
    )
    return tag("div", sides, role="group", aria_label="Branch lengths", class_="ncm-two-way")


def _sample_menu(scene: Scene, individuals: dict[str, int]) -> Markup:
    samples = _samples(scene)
    chosen = next((key for key, (_, sample) in samples.items() if sample == individuals), "")
    options = [(key, text) for key, (text, _) in samples.items()]
    if not chosen:
        options.append(("", ", ".join(f"{n} from {name}" for name, n in individuals.items())))
    return select("Individuals", "sample", options, chosen)
