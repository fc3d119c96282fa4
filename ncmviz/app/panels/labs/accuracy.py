"""One panel of the paper's accuracy study, filling in as replicates finish."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.simulated import MECHANISM_TEXTS, load_simulated
from ncmviz.app.widgets.controls import (
    button,
    note,
    picture_button,
    row,
    select,
    unseen,
)
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import thumbnail, turned_thumbnail
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.examples.networks import SCENARIOS
from ncmviz.figures.glossary import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.accuracy import AccuracyFigure, loci_places
from ncmviz.formats.networks import parse_network
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.defaults import DEFAULTS_NOTE, with_defaults
from ncmviz.phylo.network import Network
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.accuracy.designs import PAPER_REPLICATES, paper_experiments
from ncmviz.studies.accuracy.experiment import PAPER_LOCI, Experiment
from ncmviz.studies.accuracy.results import Accuracy, WrongNetwork
from ncmviz.studies.accuracy.run import run_experiments
from ncmviz.studies.limits.infinite_data import expected_under

_OWN = "own"
_TRUTHS = {name: f"Scenario {name}" for name in SCENARIOS} | {_OWN: "my network"}
_REPLICATES = {str(count): f"{count} replicates" for count in (5, 20, 100, 500)}
_SECONDS_BETWEEN_DRAWINGS = 0.3
_LISTED, _IN_SIGHT = 20, 5
_EXPECTED_LOCI = 1000
_DISTANCE = (
    "Nakhleh's distance: half the number of nodes that have no equivalent in the other network. "
    "Tied optima are averaged, and the bands span two standard errors either way."
)


class AccuracyPanel(Panel):
    # Not the network: opening a wrong answer in the editor must not replace the truth.
    depends_on = ("tau",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chosen: dict[str, Any] = {
            "truth": "I", "setting": "2", "mechanism": "common", "replicates": "100", "doubled": "",
            "seed": "0",
        }  # fmt: skip
        self._own = state.scene.network
        self._loci: float = PAPER_LOCI[-1]
        self._figure: AccuracyFigure | None = None
        self.actions = {name: partial(self._choose, name) for name in self._chosen}
        self.actions |= {"loci": lambda loci: self._list(float(loci)), "open": self._open}
        self._controls, self._truth = self.view("ncm-row"), self.view("ncm-truth")
        self._errors = self.view("ncm-errors")
        self._listing, self._opening = self.new_slot(self._errors), self.new_job()
        self._plot = Plot(description="Mean distance to the true network", click=self._click)
        top = box(self._plot, self._truth, classes="ncm-study-split")
        self.results.children = (top, self._errors)
        bars = JobBar(self._listing.job), JobBar(self._opening)
        self.body.children = (self._controls, self.results, *bars)

    def refresh(self, scene: Scene, *, asked: bool = False) -> None:
        experiment, due = self._experiment(scene.tau), 0.0
        self._show_controls(experiment)

        def report(result: Accuracy) -> None:
            nonlocal due
            if time.monotonic() >= due:
                self.report(result)
                due = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS

        self.run(
            (experiment.truth.key, scene.tau, *self._chosen.values()),
            lambda progress: run_experiments([experiment], report=report, progress=progress)[0],
            self._show,
            label="Simulating and searching",
            asked=asked,
        )

    def _experiment(self, tau: float) -> Experiment:
        chosen = self._chosen
        if chosen["truth"] == _OWN:
            experiment = Experiment(self._own, chosen["mechanism"])
        else:
            (experiment,) = paper_experiments(
                scenarios=[chosen["truth"]],
                settings=[int(chosen["setting"])],
                mechanisms=[chosen["mechanism"]],
            )
        truth = experiment.truth
        doubled = [name for name in _can_double(truth) if name == chosen["doubled"]]
        return replace(
            experiment,
            truth=with_defaults(truth, [*truth.species, *doubled]),
            replicates=int(chosen["replicates"]),
            tau=tau,
            individuals=dict.fromkeys(doubled, 2),
            seed=int(chosen["seed"]),
        )

    def _show_controls(self, experiment: Experiment) -> None:
        chosen, truth = self._chosen, experiment.truth
        is_own, has_lengths = chosen["truth"] == _OWN, chosen["mechanism"] != "prior"

        def choice(label: Content, name: str, options: dict[str, str]) -> Markup:
            return select(label, name, options.items(), chosen[name])

        lengths = {t: f"t {'=' if chosen['mechanism'] == 'common' else '≈'} {t}" for t in "12"}
        doubles = {"": "1 individual"} | {name: f"two of {name}" for name in _can_double(truth)}
        self._controls.show(
            choice("Truth", "truth", _TRUTHS),
            button("Update", "truth", _OWN, hint="Use the network now in the editor") * is_own,
            choice(unseen("Lengths"), "setting", lengths) * (has_lengths and not is_own),
            choice("under", "mechanism", MECHANISM_TEXTS),
            choice(unseen("Individuals"), "doubled", doubles) * (len(doubles) > 1),
            choice(unseen("Replicates"), "replicates", _REPLICATES),
        )
        filled = is_own and has_lengths and truth.key != self._own.key
        hint = "Run again with other random numbers"
        self._truth.show(
            tag("b", term("The truth", DEFAULTS_NOTE) if filled else "The truth"),
            thumbnail(truth, 160, 130),
            button("Resample", "seed", experiment.seed + 1, hint=hint),
        )

    def _choose(self, name: str, value: str) -> None:
        self._chosen[name] = value
        if name == "truth":
            self._own = self.state.scene.network
        elif name == "mechanism":
            self._chosen["replicates"] = str(PAPER_REPLICATES[self._chosen[name]])
        self.refresh(self.state.scene, asked=True)

    def _show(self, result: Accuracy) -> None:
        if self._figure and self._figure.places == loci_places(result):
            self._figure.show(result)
        else:
            self._figure = AccuracyFigure(result, height=275)
            self._plot.show(self._figure.figure)
        self.sentence.html = _sentence(result)
        self._list(self._loci)

    def _click(self, pointer: Pointer) -> None:
        if self._figure:
            places = self._figure.places
            self._list(min(places, key=lambda loci: abs(math.log(places[loci] / pointer.x))))

    def _list(self, loci: float) -> None:
        if (result := self.result) and self._figure:
            self._loci = loci = loci if loci in self._figure.places else PAPER_LOCI[-1]
            self._figure.choose(loci)
            self._listing.run(None, lambda _: _errors(result, loci), self._errors.show)

    def _open(self, value: str) -> None:
        """Load a data set on which a wrong network won."""
        if not self.result:
            return
        experiment, loci = self.result.experiment, self._loci
        replicate, wrong = value.split(" ", 1)

        def done(data: DataSet) -> None:
            load_simulated(self.state, data, experiment.truth, parse_network(wrong))
            self.state.update(view="compare")

        self._opening.start(lambda _: _data_set(experiment, loci, int(replicate)), done)


def _can_double(truth: Network) -> tuple[str, ...]:
    """Several individuals need every candidate scored in turn, so only small cases are offered."""
    return truth.species if len(truth.species) <= 4 and len(truth.reticulations) <= 1 else ()


def _data_set(experiment: Experiment, loci: float, replicate: int) -> DataSet:
    truth, mechanism = experiment.truth, experiment.mechanism
    source = f"{truth} under {MECHANISM_TEXTS[mechanism]}."
    if loci == math.inf:
        tau, individuals = experiment.tau, experiment.individuals
        genes = expected_under(truth, mechanism, tau, individuals, _EXPECTED_LOCI)
        credit = f"The frequencies expected in {_EXPECTED_LOCI:,} loci from {source}"
        return DataSet(genes, "Expected frequencies", credit)
    genes = experiment.data_set(int(loci), replicate)
    return DataSet(genes, f"Replicate {replicate + 1}", f"Simulated from {source}")


def _sentence(result: Accuracy) -> Markup:
    done, wanted = len(result.replicates), result.experiment.replicates
    ncm, mdc = (f"{result.correct(criterion)[-1]:.0%}" for criterion in CRITERIA)
    text = html(
        "Mean ", term("distance", _DISTANCE),
        f" to the truth in {f'{done} of ' * (done < wanted)}{wanted} replicates. ",
        f"With {result.experiment.loci[-1]:,} loci, ", NCM, f" finds the truth in {ncm} and ",
        MDC, f" in {mdc}.",
    )  # fmt: skip
    if not result.limit:
        return text
    ncm, mdc = map(result.limit_verdict, CRITERIA)
    verdict = f"each {ncm}" if ncm == mdc else f"NCM {ncm}, and MDC {mdc}"
    return html(text, f" With infinite data {verdict}.")


def _errors(result: Accuracy, loci: float) -> Markup:
    sizes = ((size, f"{size:,}".replace("inf", "infinitely many")) for size in loci_places(result))
    chooser = select((tag("b", "Wrong answers"), " with"), "loci", sizes, loci)
    hint = "Click the plot to choose a point, or a network to open data on which it won."
    heading = row(tag("span", chooser, " loci"), note(hint, inline=True))
    return html(heading, (_error_row(result, criterion, loci) for criterion in CRITERIA))


def _error_row(result: Accuracy, criterion: CriterionName, loci: float) -> Markup:
    wrong = result.wrong_networks(criterion, loci, top=_LISTED)
    correct = np.mean([trial.correct for trial in result.trials(criterion, loci)])
    rest = 1 - correct - sum(found.share for found in wrong)
    lines = [CRITERION_NAMES[criterion], html(f"right: {correct:.0%}")]
    lines += [note(f"not shown: {rest:.0%}", inline=True)] * bool(rest >= 0.005)
    lines += [note("scroll for more →", inline=True)] * (len(wrong) > _IN_SIGHT)
    cards = [_error_card(result.experiment.truth, found) for found in wrong]
    return tag(
        "div",
        tag("div", joined(tag("br"), lines)),
        tag("div", cards or note("No wrong answers.", inline=True)),
        class_="ncm-wrong",
        data_criterion=criterion,
    )


def _error_card(truth: Network, wrong: WrongNetwork) -> Markup:
    error = tag("mark", "mere reversal") if wrong.reversals else f"distance {wrong.distance:g}"
    share = tag("b", f"{wrong.share:.{0 if wrong.share >= 0.095 else 1}%}")
    content = turned_thumbnail(wrong.network, truth, 140, 76), tag("span", share, " ", error)
    return picture_button(content, "open", f"{wrong.replicate} {wrong.network}", hint=str(wrong))
