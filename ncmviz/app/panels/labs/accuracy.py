"""One panel of the paper's accuracy study, filling in as replicates finish."""

from __future__ import annotations

import math
import time
from dataclasses import replace
from typing import Any

from bokeh.models.annotations import Span
from bokeh.plotting import figure

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.labs import accuracy_text as text
from ncmviz.app.panels.labs.parts import MECHANISM_TEXTS, load_simulated
from ncmviz.app.widgets.html_view import HtmlView, box, button, select
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.errors import InputError
from ncmviz.examples.networks import SCENARIOS
from ncmviz.figures.plots.accuracy import accuracy_columns, accuracy_panel, loci_places
from ncmviz.figures.theme import INK
from ncmviz.formats.networks import parse_network
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.accuracy.experiment import PAPER_LOCI, Experiment
from ncmviz.studies.accuracy.results import Accuracy
from ncmviz.studies.accuracy.run import PAPER_REPLICATES, paper_experiments, run_experiments
from ncmviz.studies.direction.compare import with_defaults

_OWN = "own"
_TRUTHS = {name: f"Scenario {name}" for name in SCENARIOS} | {_OWN: "my network"}
_SECONDS_BETWEEN_DRAWINGS = 0.3

Columns = dict[CriterionName, dict[str, Any]]


class AccuracyPanel(Panel):
    # Not the network: opening a wrong answer in the editor must not replace the truth.
    depends_on = ("tau",)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chosen: dict[str, Any] = {
            "truth": "I", "setting": "2", "mechanism": "common", "replicates": "100", "doubled": ""
        }  # fmt: skip
        self._seed, self._own = 0, state.scene.network
        self._loci: float = PAPER_LOCI[-1]
        self._result: Accuracy | None = None
        self._figure: figure | None = None
        self._detail_job, self._opening = state.new_job(), state.new_job()
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._plot = Plot(description="Mean distance to the true network", click=self._click)
        self._truth = HtmlView(on_action=self._act, classes="ncm-truth")
        self._detail = HtmlView(on_action=self._act, classes="ncm-errors")
        top = box(self._plot, self._truth, classes="ncm-study-split")
        self._results = box(top, self._detail, classes="ncm-column")
        self.body.children = (
            self._controls,
            self._results,
            JobBar(self._detail_job),
            JobBar(self._opening),
        )

    def refresh(self, scene: Scene) -> None:
        experiment = self._experiment(scene.tau)
        self._show_controls(experiment.truth)
        self._truth.html = text.truth_card(experiment, self._own) + button(
            "Resample", "resample", hint="Run again with other random numbers"
        )
        self._results.add_class("ncm-stale")
        self._detail_job.cancel()
        self._result, self.sentence.html = None, "Simulating and searching…"
        due = 0.0

        def report(result: Accuracy) -> None:
            nonlocal due
            if time.monotonic() >= due:
                self.job.post(self._show, _with_columns(result))
                due = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS

        def work(progress: Progress) -> tuple[Accuracy, Columns]:
            return _with_columns(run_experiments([experiment], report=report, progress=progress)[0])

        self.job.start(work, self._show, label="Searching", failed=self._refuse)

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
            seed=self._seed,
        )

    def _show_controls(self, truth: Network) -> None:
        chosen = self._chosen

        def choice(label: str, name: str, options: dict[str, str]) -> str:
            return select(label, name, options.items(), chosen[name])

        lengths = {"1": "t ≈ 1", "2": "t ≈ 2"}
        if chosen["mechanism"] == "common":
            lengths = {"1": "t = 1", "2": "t = 2"}
        doubles = {"": "1 individual"} | {name: f"two of {name}" for name in _can_double(truth)}
        self._controls.html = (
            choice("Truth", "truth", _TRUTHS)
            + button("Update", "take", hint="Use the network now in the editor")
            * (chosen["truth"] == _OWN)
            + choice(text.hidden("Lengths"), "setting", lengths)
            * (chosen["truth"] != _OWN and chosen["mechanism"] != "prior")
            + choice("under", "mechanism", MECHANISM_TEXTS)
            + choice(text.hidden("Individuals"), "doubled", doubles) * (len(doubles) > 1)
            + choice(text.hidden("Replicates"), "replicates", text.REPLICATES)
        )

    def _act(self, action: str, value: str) -> None:
        if action == "loci":
            self._choose(float(value))
        elif action == "open":
            replicate, newick = value.split(" ", 1)
            self._open(parse_network(newick), int(replicate))
        else:
            if action == "resample":
                self._seed += 1
            elif action in self._chosen:
                self._chosen[action] = value
            if action in ("truth", "take"):
                self._own = self.state.scene.network
            if action == "mechanism":
                self._chosen["replicates"] = str(PAPER_REPLICATES[self._chosen["mechanism"]])
            self.refresh(self.state.scene)

    def _refuse(self, error: InputError) -> None:
        self.sentence.html, self.job.problem = "", str(error)

    def _show(self, outcome: tuple[Accuracy, Columns]) -> None:
        result, columns = outcome
        is_new, self._result = self._result is None, result
        if is_new or self._figure is None:
            self._figure = accuracy_panel(result, height=275)
            self._figure.add_layout(
                Span(dimension="height", line_color=INK, line_alpha=0.07, line_width=26, name="at")
            )
            self._plot.show(self._figure)
        for criterion in CRITERIA:
            self._figure.set_select({"name": criterion}, {"data": columns[criterion]})
        self._results.remove_class("ncm-stale")
        self.sentence.html = text.sentence(result)
        self._choose(self._loci)

    def _click(self, pointer: Pointer) -> None:
        if self._result is not None:
            places = loci_places(self._result)
            self._choose(min(places, key=lambda loci: abs(math.log(places[loci] / pointer.x))))

    def _choose(self, loci: float) -> None:
        if (result := self._result) is None or self._figure is None:
            return
        places = loci_places(result)
        self._loci = loci = loci if loci in places else PAPER_LOCI[-1]
        self._figure.set_select({"name": "at"}, {"location": places[loci]})
        self._detail_job.start(
            lambda _: text.errors(result, loci), lambda html: setattr(self._detail, "html", html)
        )

    def _open(self, wrong: Network, replicate: int) -> None:
        """Load a data set on which that network won."""
        if self._result is None:
            return
        experiment, loci = self._result.experiment, self._loci

        def done(data: DataSet) -> None:
            load_simulated(self.state, data, experiment.truth, wrong)
            self.state.update(view="compare")

        self._opening.start(lambda _: text.data_set(experiment, loci, replicate), done)


def _with_columns(result: Accuracy) -> tuple[Accuracy, Columns]:
    return result, {criterion: accuracy_columns(result, criterion) for criterion in CRITERIA}


def _can_double(truth: Network) -> tuple[str, ...]:
    """Several individuals need every candidate scored in turn, so only small cases are offered."""
    return truth.species if len(truth.species) <= 4 and len(truth.reticulations) <= 1 else ()
