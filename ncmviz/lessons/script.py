"""A lesson with its data built: the scenes, the words and the verdicts, without any widget."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.inventory import scan_uploads
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of
from ncmviz.formats.networks import parse_network
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.lessons.catalog import lesson_source
from ncmviz.lessons.fields import LessonError, located
from ncmviz.lessons.format import Condition, Prose, Question, Round, Step, Task, parse_lesson
from ncmviz.lessons.placeholders import Facts, split_placeholder
from ncmviz.lessons.settings import Data, Setting
from ncmviz.lessons.text import PLACEHOLDER, as_html
from ncmviz.markup import Markup
from ncmviz.phylo.names import require_known
from ncmviz.progress import Progress, silent
from ncmviz.state.examples import example_data
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import DataSet, LabPreset, Scene
from ncmviz.state.views import VIEWS
from ncmviz.text import score_text

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?|-?\d+/[1-9]\d*)(%?)")


@dataclass(frozen=True)
class Page:
    """A step's words."""

    text: Markup
    prompt: Markup
    choices: tuple[Markup, ...]


@dataclass(frozen=True)
class Outcome:
    explanation: Markup
    right: int | None = None
    """The place of the right choice, if there was a question."""


class Script:
    """Building one checks every name in the file. It may take a moment, so do it in a job."""

    def __init__(
        self, text: str, progress: Progress = silent, results: ResultCache | None = None
    ) -> None:
        lesson = parse_lesson(text)
        self.title, self.steps = lesson.title, lesson.steps
        self._results = results or ResultCache()
        self._data: dict[Data, DataSet] = {}
        self.starts: list[Scene] = []
        self.ends: list[Scene] = []
        for done, step in enumerate(self.steps):
            progress(done / len(self.steps))
            self.starts.append(self._scene(step.setting))
            self.ends.append(self._scene(step.then))
            _check_names(step, self.starts[-1], self.ends[-1])

    def facts(self, index: int, scene: Scene, progress: Progress) -> Facts:
        return Facts(scene, self.starts[index], self._results, progress)

    def page(self, index: int, progress: Progress = silent) -> Page:
        step, look_up = self.steps[index], self.facts(index, self.starts[index], progress).text
        ask = step.ask
        choices = ask.choices.values() if isinstance(ask, Question) else ()
        return Page(
            as_html(step.text, look_up),
            as_html(ask.prompt, look_up) if isinstance(ask, Question | Task) else Markup(),
            tuple(as_html(choice, look_up) for choice in choices),
        )

    def answer(self, index: int, progress: Progress = silent) -> Outcome:
        """The outcome of a question, which does not depend on what the student did to the scene."""
        question, facts = self.steps[index].ask, self.facts(index, self.ends[index], progress)
        assert isinstance(question, Question)
        with located(question.answer.place):
            right = _right_choice(question, facts)
        return Outcome(self.explanation(index, facts), right)

    def attempt(self, index: int, scene: Scene, progress: Progress = silent) -> Outcome | None:
        """The outcome of a task, if the scene meets its goal."""
        task, start, end = self.steps[index].ask, self.starts[index], self.ends[index]
        assert isinstance(task, Task)
        if scene.data.genes is not start.data.genes or scene.network.species not in (
            start.network.species,
            end.network.species,
        ):
            return None
        if any(getattr(scene, name) != getattr(end, name) for name in task.to_match):
            return None
        # The student may have unpinned what the words name, or have narrowed the candidates.
        scene = replace(scene, pins=end.pins, second=end.second, reticulations=end.reticulations)
        facts = self.facts(index, scene, progress)
        if all(_holds(condition, facts) for condition in task.goal):
            return Outcome(self.explanation(index, facts))
        return None

    def explanation(self, index: int, facts: Facts) -> Markup:
        prose = self.steps[index].explanation
        return as_html(prose, facts.text) if prose else Markup()

    def _scene(self, setting: Setting) -> Scene:
        if setting.data not in self._data:
            with located(setting.data.place):
                self._data[setting.data] = _built(setting.data)
        data, network = self._data[setting.data], setting.network
        with located(setting.prefix + "view"):
            require_known([setting.view], VIEWS, role="among the views")
        with located(setting.prefix + "network"):
            require_known(network.species, data.genes.species, role="in the gene trees")
        with located(setting.prefix + "individuals"):
            require_known(dict(setting.individuals), network.species, role="in the network")
        others = {f"pins.{name}": pin for name, pin in setting.pins} | {"second": setting.second}
        for name, other in others.items():
            if other and other.species != network.species:
                raise LessonError(
                    f"{setting.prefix}{name}: It must have the network's species, "
                    f"{', '.join(network.species)}."
                )
        lab = LabPreset(*setting.lab) if setting.lab else None
        if lab:
            with located(setting.prefix + "lab.partitions"):
                HeterotachyDesign(lab.partitions)
        scene = Scene(**setting.settings, data=data, lab=lab)
        if scene.gene_tree and scene.gene_tree not in scene.genes.topologies:
            raise LessonError(f"{setting.prefix}gene_tree: It must be one of the data's trees.")
        return scene


def answer_key(lesson: str | os.PathLike[str], *, progress: Progress = silent) -> list[str]:
    """Play a lesson through, and give each step's answer.

    Args:
        lesson: A lesson file, or the name of a built-in lesson.

    Returns:
        An answer for each step. A step that a student could not complete raises `InputError`.

    >>> answer_key("figure_7")[:2]
    ['Worse', 'Better']
    """
    script = Script(lesson_source(lesson))
    key = []
    for index, step in enumerate(script.steps):
        progress(index / len(script.steps))
        key.append(_answer_to(script, index, step))
    return key


def _answer_to(script: Script, index: int, step: Step) -> str:
    page, start, end = script.page(index), script.starts[index], script.ends[index]
    if isinstance(step.ask, Question):
        right = script.answer(index).right
        assert right is not None
        return page.choices[right].striptags()
    if isinstance(step.ask, Task):
        if script.attempt(index, start):
            raise LessonError(f"{step.place}, task: It is already done when the step opens.")
        if not script.attempt(index, end):
            raise LessonError(f"{step.place}, then: This solution does not meet the goal.")
        return "(a task)"
    if isinstance(step.ask, Round):
        criterion, facts = step.ask.criterion, script.facts(index, start, silent)
        with located(f"{step.place}, beat"):
            if facts.rank(criterion) == 1:
                raise InputError("The network is already the best. Start from a worse one.")
            best = facts.about(f"{criterion.upper()} best")
        script.explanation(index, best)
        return f"{best.scene.network} scores {score_text(best.score(criterion))}"
    return "(reading)"


def _built(data: Data) -> DataSet:
    if data.source == "example":
        return example_data(data.text)
    if data.source == "trees":
        return DataSet(gene_trees_of(scan_uploads(data.text), ReadOptions(rooted=True)), data.label)
    genes = expected_gene_trees(parse_network(data.text), loci=data.loci)
    credit = f"The frequencies expected in {data.loci:,} loci from a known history, free of noise."
    return DataSet(genes, data.label, credit)


def _check_names(step: Step, start: Scene, end: Scene) -> None:
    """Refuse an unknown placeholder or term now, rather than when a student reaches it."""

    def check(prose: Prose | None, scene: Scene) -> None:
        if prose:
            as_html(prose, lambda placeholder: split_placeholder(placeholder, scene)[0])

    check(step.text, start)
    check(step.explanation, end)
    if isinstance(step.ask, Question):
        for prose in (step.ask.prompt, *step.ask.choices.values()):
            check(prose, start)
        check(step.ask.answer, end)
        if not PLACEHOLDER.fullmatch(step.ask.answer.source):
            with located(step.ask.answer.place):
                _place_among(step.ask, step.ask.answer.source)
    elif isinstance(step.ask, Task):
        check(step.ask.prompt, start)
        for condition in step.ask.goal:
            with located(condition.place):
                split_placeholder(condition.placeholder, end)


def _right_choice(question: Question, facts: Facts) -> int:
    """The choice that equals the answer, or for a computed number the nearest."""
    found = PLACEHOLDER.fullmatch(question.answer.source)
    value = facts.value(found[1]) if found else question.answer.source
    if isinstance(value, str):
        return _place_among(question, value)
    gaps = [abs(_number(choice) - value) for choice in question.choices]
    nearest = [place for place, gap in enumerate(gaps) if math.isclose(gap, min(gaps))]
    if len(nearest) > 1:
        raise InputError(f"It is {float(value):g}, which is as near to one choice as to another.")
    return nearest[0]


def _place_among(question: Question, answer: str) -> int:
    choices = [choice.casefold() for choice in question.choices]
    if answer.casefold() not in choices:
        raise InputError(
            f"It is {answer!r}, which is not among the choices: "
            f"{', '.join(map(repr, question.choices))}."
        )
    return choices.index(answer.casefold())


def _number(choice: str) -> float:
    if not (found := _NUMBER.fullmatch(choice[:100].replace("−", "-").replace(",", ""))):
        raise InputError(f"It is a number, so the choices must be numbers too, not {choice!r}.")
    return float(Fraction(found[1])) / (100 if found[2] else 1)


def _holds(condition: Condition, facts: Facts) -> bool:
    with located(condition.place):
        value, wanted = facts.value(condition.placeholder), condition.wanted
    if isinstance(value, str) or isinstance(wanted, str):
        return str(value).casefold() == str(wanted).casefold()
    if condition.relation == "is":
        return math.isclose(value, wanted)
    return value > wanted if condition.relation == "above" else value < wanted
