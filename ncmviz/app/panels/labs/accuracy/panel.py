"""Who finds the true network? One accuracy study, filling in as its replicates finish."""

import math
import time
from functools import partial

import numpy as np

from ncmviz.app.panels.labs.accuracy.design import OWN, STUDIES, Design
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.panels.simulated import MECHANISM_TEXTS, load_simulated
from ncmviz.app.widgets.controls import answer, note, picture_button, select, tab_list
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import thumbnail, turned_thumbnail
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.figures.glossary import CRITERION_NAMES, term
from ncmviz.figures.plots.accuracy import AccuracyFigure, loci_places
from ncmviz.formats.networks import parse_network
from ncmviz.markup import Markup, html, joined, tag
from ncmviz.phylo.defaults import DEFAULTS_NOTE
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.jobs import wait_for_repaint
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.view_options import options_of
from ncmviz.studies.accuracy.experiment import (
    PAPER_LOCI,
    STUDY_CRITERIA,
    Experiment,
    StudyCriterion,
)
from ncmviz.studies.accuracy.results import Accuracy, WrongNetwork
from ncmviz.studies.accuracy.run import run_experiments
from ncmviz.studies.limits.infinite_data import expected_under
from ncmviz.text import counted

_SECONDS_BETWEEN_DRAWINGS = 0.3
_LISTED, _EXPECTED_LOCI = 20, 1000
_FITTED = "NCM with the mean of its prior fitted to each data set."
_NAMES = CRITERION_NAMES | {"ncm-fit": tag("b", term("NCM-fit", _FITTED), class_="ncm-ncm")}
_DISTANCE = term(
    "distance",
    "Nakhleh's distance: half the number of nodes that have no equivalent in the other network. "
    "Tied optima are averaged, and the bands span two standard errors either way.",
)


class AccuracyPanel(SettingsPanel):
    # Not the network: opening a wrong answer in the editor must not replace the truth.
    depends_on = ("prior", *options_of("accuracy"))
    key = "accuracy"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._loci: float = PAPER_LOCI[-1]
        self._figure: AccuracyFigure | None = None
        self.actions = {name: partial(self._choose, name) for name in vars(Design())}
        self.actions |= {
            "study": lambda name: self.choose(**vars(STUDIES[name])),
            "loci": lambda loci: self._list(float(loci)),
            "open": self._open,
        }
        self._studies, self._controls = self.view(), self.view("ncm-row")
        self._truth = self.view("ncm-study-truth")
        self._errors = self.view("ncm-errors")
        self._listing, self._opening = self.new_slot(self._errors), self.new_job()
        self._plot = Plot(description="Mean distance to the true network", click=self._click)
        self.results.children = (box(self._truth, self._plot, self._errors, classes="ncm-study"),)
        bars = JobBar(self._listing.job), JobBar(self._opening)
        self.body.children = (self._studies, self._controls, self.results, *bars)

    def refresh(self, scene: Scene) -> None:
        design, asked, due = Design.stored(self.setting), self.was_asked(), 0.0
        study = next((name for name in STUDIES if STUDIES[name] == design), "")
        # These come first, as a way out of a stored network that is refused.
        self._studies.html = tab_list(
            "study", {name: name for name in STUDIES}, study, name="Ready-made studies"
        )
        stored = design.truth == OWN and self.setting("own")
        own = parse_network(stored) if stored else scene.network
        experiment = design.experiment(own, scene.prior)
        self._controls.html = design.controls(experiment)
        is_filled = design.truth == OWN and experiment.truth.key != own.key
        self._truth.html = _truth(experiment, is_filled=is_filled)

        def report(progress: Progress, result: Accuracy) -> None:
            nonlocal due
            if time.monotonic() >= due:
                self.report(result)
                if not due:
                    wait_for_repaint(progress)
                due = time.monotonic() + _SECONDS_BETWEEN_DRAWINGS

        def work(progress: Progress) -> Accuracy:
            interim = partial(report, progress)
            return run_experiments([experiment], report=interim, progress=progress)[0]

        self.run(
            (experiment.truth.key, scene.prior, design),
            work,
            self._show,
            label="Simulating and searching",
            asked=asked,
        )

    def _choose(self, name: str, value: str) -> None:
        own = {"own": str(self.state.scene.network)} if (name, value) == ("truth", OWN) else {}
        self.choose(**vars(Design.stored(self.setting).with_choice(name, value)), **own)

    def _show(self, result: Accuracy) -> None:
        if self._figure and self._figure.can_show(result):
            self._figure.show(result)
        else:
            self._figure = AccuracyFigure(result, height=320)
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
        number, wrong = value.split(" ", 1)
        experiment, loci, replicate = self.result.experiment, self._loci, int(number)

        def done(data: DataSet) -> None:
            load_simulated(self.state, data, experiment.truth_of(replicate), parse_network(wrong))
            self.state.update(view="compare")

        self._opening.start(lambda _: _data_set(experiment, loci, replicate), done)


def _data_set(experiment: Experiment, loci: float, replicate: int) -> DataSet:
    truth, mechanism = experiment.truth_of(replicate), experiment.mechanism
    source = f"{truth} with {MECHANISM_TEXTS[mechanism]}."
    if loci == math.inf:
        genes = expected_under(
            truth, mechanism, experiment.tau, experiment.individuals, _EXPECTED_LOCI,
            prior_mean=experiment.prior_mean,
        )  # fmt: skip
        credit = f"The frequencies expected in {_EXPECTED_LOCI:,} loci from {source}"
        return DataSet(genes, "Expected frequencies", credit, truth=truth)
    genes = experiment.data_set(int(loci), replicate)
    return DataSet(genes, f"Replicate {replicate + 1}", f"Simulated from {source}", truth=truth)


def _truth(experiment: Experiment, *, is_filled: bool) -> Markup:
    remark = DEFAULTS_NOTE * is_filled
    if experiment.draw_truth:
        remark = "Each data set has its own, with 0.5 to 1.5 coalescent units between speciations."
    elif experiment.setting:
        remark = "The scenarios under Examples have t = 1 coalescent unit."
    return html(
        tag("h3", "One of the truths" if experiment.draw_truth else "The truth"),
        thumbnail(experiment.truth, 190, 170),
        note(f"{experiment.title}. ", remark * (experiment.mechanism != "prior")),
    )


def _sentence(result: Accuracy) -> Markup:
    experiment, done = result.experiment, len(result.replicates)
    right = {criterion: result.correct(criterion)[-1] for criterion in experiment.criteria}
    shares = ((_NAMES[criterion], f" in {share:.0%}") for criterion, share in right.items())
    sets = counted(experiment.replicates, "data set")
    best = [STUDY_CRITERIA[name] for name, share in right.items() if share == max(right.values())]
    verdict = f"{' and '.join(best)} {'find' if best[1:] else 'finds'} the truth most often"
    verdict = verdict if len(best) < len(right) else "No criterion does better"
    text = html(
        answer(verdict + " so far" * (done < experiment.replicates) + "."),
        f" With {experiment.loci[-1]:,} loci: ", joined(", ", shares),
        f" of {sets}. " if done == experiment.replicates else f" of the first {done} of {sets}. ",
        _effect_of_fitting(result) if "ncm-fit" in right else "",
    )  # fmt: skip
    if not result.limit:
        return text
    ncm, mdc = map(result.limit_verdict, CRITERIA)
    verdict = f"each of NCM and MDC {ncm}" if ncm == mdc else f"NCM {ncm}, and MDC {mdc}"
    return html(text, f" With unlimited loci {verdict}.")


def _effect_of_fitting(result: Accuracy) -> str:
    """On the largest data sets, which both criteria searched. A tie with the truth is no error."""
    loci = result.experiment.loci[-1]
    fixed = np.array([trial.correct > 0 for trial in result.trials("ncm", loci)])
    fitted = np.array([trial.correct > 0 for trial in result.trials("ncm-fit", loci)])
    errors, added = counted(int((~fixed).sum()), "error"), (fixed & ~fitted).sum()
    text = f"Fitting the prior corrects {(fitted & ~fixed).sum()} of NCM's {errors}"
    return text + (f", and adds {added}." if added else ".")


def _errors(result: Accuracy, loci: float) -> Markup:
    sizes = ((size, f"{size:,}".replace("inf", "unlimited")) for size in loci_places(result))
    chooser = select((tag("b", "Wrong answers"), " with"), "loci", sizes, loci)
    criteria = result.limit if loci == math.inf else result.experiment.criteria
    return html(
        tag("div", chooser, " loci"),
        (_error_row(result, criterion, loci) for criterion in criteria),
        note("Each has its ", _DISTANCE, " to the truth. Click one to open data on which it won."),
    )


def _error_row(result: Accuracy, criterion: StudyCriterion, loci: float) -> Markup:
    wrong = result.wrong_networks(criterion, loci, top=_LISTED)
    correct = np.mean([trial.correct for trial in result.trials(criterion, loci)])
    rest = 1 - correct - sum(found.share for found in wrong)
    lines = [_NAMES[criterion], html(f"right: {correct:.0%}")]
    lines += [note(f"not shown: {rest:.0%}", inline=True)] * bool(rest >= 0.005)
    size = (150, 110) if len(result.experiment.criteria) < len(STUDY_CRITERIA) - 1 else (112, 58)
    cards = [_card(result.experiment.truth_of(each.replicate), each, size) for each in wrong]
    return tag(
        "div",
        tag("div", joined(tag("br"), lines)),
        tag("div", cards or note("No wrong answers.", inline=True)),
        class_="ncm-wrong",
        data_criterion=criterion,
    )


def _card(truth: Network, wrong: WrongNetwork, size: tuple[int, int]) -> Markup:
    error = tag("mark", "reversal") if wrong.reversals else f"distance {wrong.distance:g}"
    share = tag("b", f"{wrong.share:.{0 if wrong.share >= 0.095 else 1}%}")
    content = turned_thumbnail(wrong.network, truth, *size), tag("span", share, " ", error)
    return picture_button(content, "open", f"{wrong.replicate} {wrong.network}", hint=str(wrong))
