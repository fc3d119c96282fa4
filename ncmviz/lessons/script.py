"""A lesson with its data built: the scenes, the words and the verdicts, without any widget."""

import math
from dataclasses import dataclass, replace

from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_network
from ncmviz.lessons.data import Data, build_data
from ncmviz.lessons.fields import LessonError, located
from ncmviz.lessons.format import Condition, Prose, Question, Step, Task, parse_lesson
from ncmviz.lessons.matching import is_near, read_number, right_choice
from ncmviz.lessons.placeholders import BESTS, Facts, Value, split_placeholder
from ncmviz.lessons.settings import Setting
from ncmviz.lessons.text import PLACEHOLDER, LookUp, from_markdown, from_version_1
from ncmviz.markup import Markup
from ncmviz.phylo.names import require_known
from ncmviz.progress import Progress, nth_part, silent
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.views import VIEWS

LONGEST_REPLY = 5000


@dataclass(frozen=True)
class Page:
    """A step's words."""

    text: Markup
    prompt: Markup = Markup()  # noqa: RUF009 (it is immutable)
    choices: tuple[Markup, ...] = ()


@dataclass(frozen=True)
class Outcome:
    explanation: Markup
    is_right: bool | None = True
    """None for free text."""


class Script:
    """Building one checks every name in the file. It may take a moment, so do it in a job.

    Simulated data are seeded by `student`.
    """

    def __init__(
        self,
        text: str,
        progress: Progress = silent,
        results: ResultCache | None = None,
        student: str = "",
    ) -> None:
        lesson = self.lesson = parse_lesson(text)
        self.text, self.student, self.title, self.steps = text, student, lesson.title, lesson.steps
        self._results = results or ResultCache()
        self._as_html = from_version_1 if lesson.version == 1 else from_markdown
        self.data: dict[Data, DataSet] = {}
        self.starts: list[Scene] = []
        self.ends: list[Scene] = []
        for done, step in enumerate(self.steps):
            share = nth_part(progress, done, len(self.steps))
            share(0)
            self.starts.append(self._scene(step.setting, share))
            self.ends.append(self._scene(step.then, share))
            self._check_names(step, self.starts[-1], self.ends[-1])
        self.objectives, self.recap, self.references = (
            self._words(prose, _no_placeholder)
            for prose in (lesson.objectives, lesson.recap, lesson.references)
        )

    def for_student(self, student: str, progress: Progress = silent) -> Script:
        return Script(self.text, progress, self._results, student)

    def facts(self, index: int, scene: Scene, progress: Progress) -> Facts:
        return Facts(scene, self.starts[index], self._results, progress)

    def page(self, index: int, progress: Progress = silent) -> Page:
        step, look_up = self.steps[index], self.facts(index, self.starts[index], progress).text
        ask = step.ask
        choices = ask.choices.values() if isinstance(ask, Question) else ()
        return Page(
            self._words(step.text, look_up),
            self._words(ask.prompt if isinstance(ask, Question | Task) else None, look_up),
            tuple(self._as_html(choice, look_up, inline=True) for choice in choices),
        )

    def board(self, index: int, progress: Progress = silent, *, answered: bool = False) -> Markup:
        step, scene = self.steps[index], (self.ends if answered else self.starts)[index]
        prose = step.then_board if answered else step.board
        return self._words(prose, self.facts(index, scene, progress).text)

    def explanation(self, index: int, facts: Facts) -> Markup:
        return self._words(self.steps[index].explanation, facts.text)

    def solution(self, index: int, progress: Progress = silent) -> str:
        """A right reply to a question, or nothing for free text. A choice is given by its key."""
        question, facts = self._question(index, progress)
        if question.answer is None:
            return ""
        with located(question.answer.place):
            value = _value(question.answer, facts)
            if question.takes == "choice":
                return list(question.choices)[right_choice(question.choices, value)]
            if question.takes == "network":
                return str(parse_network(str(value)).topology())
            return f"{read_number(value)[0] if isinstance(value, str) else float(value):.12g}"

    def is_right(self, index: int, reply: str, progress: Progress = silent) -> bool | None:
        """None for free text. A reply that is not of the kind asked for raises `InputError`."""
        question, facts = self._question(index, progress)
        if not 0 < len(reply.strip()) <= LONGEST_REPLY:
            raise InputError(f"An answer has from 1 to {LONGEST_REPLY:,} characters.")
        if question.answer is None:
            return None
        if question.takes == "choice":
            require_known([reply], question.choices, role="among the choices")
            return reply == self.solution(index, progress)
        if question.takes == "number":
            return is_near(reply, float(self.solution(index, progress)), question.tolerance)
        network, wanted = parse_network(reply), parse_network(self.solution(index, progress))
        found = PLACEHOLDER.fullmatch(question.answer.source)
        best_by = BESTS.get(split_placeholder(found[1], facts.scene)[1]) if found else None
        if best_by and network.species == wanted.species:
            return facts.with_network(network).rank(best_by) == 1  # Any that ties will do.
        return network == wanted

    def answer(self, index: int, reply: str, progress: Progress = silent) -> Outcome:
        """The outcome of a question, which does not depend on what the student did to the scene."""
        is_right = self.is_right(index, reply, progress)
        return Outcome(self.explanation(index, self._question(index, progress)[1]), is_right)

    def attempt(self, index: int, scene: Scene, progress: Progress = silent) -> Outcome | None:
        """The outcome of a task, if the scene meets its goal."""
        task, start, end = self.steps[index].ask, self.starts[index], self.ends[index]
        assert isinstance(task, Task)
        if scene.data.genes is not start.data.genes or scene.network.species not in (
            start.network.species,
            end.network.species,
        ):
            return None
        if not task.goal and not all(_matches(scene, end, name) for name in task.solved_by):
            return None
        # The student may have unpinned what the words name, or have narrowed the candidates.
        scene = replace(scene, pins=end.pins, second=end.second, reticulations=end.reticulations)
        facts = self.facts(index, scene, progress)
        if all(_holds(condition, facts) for condition in task.goal):
            return Outcome(self.explanation(index, facts))
        return None

    def hint(self, index: int, progress: Progress = silent) -> Markup:
        """What a task says after a wrong move."""
        task, facts = self.steps[index].ask, self.facts(index, self.starts[index], progress)
        assert isinstance(task, Task)
        return self._as_html(task.hint, facts.text, inline=True) if task.hint else Markup()

    def _words(self, prose: Prose | None, look_up: LookUp) -> Markup:
        return self._as_html(prose, look_up) if prose else Markup()

    def _question(self, index: int, progress: Progress) -> tuple[Question, Facts]:
        question = self.steps[index].ask
        assert isinstance(question, Question)
        return question, self.facts(index, self.ends[index], progress)

    def _scene(self, setting: Setting, progress: Progress) -> Scene:
        if setting.data not in self.data:
            with located(setting.data.place):
                self.data[setting.data] = build_data(setting.data, self.student, progress)
        data, network = self.data[setting.data], setting.network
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
        scene = Scene(**setting.settings, data=data, hidden=setting.hide)
        scene = replace(scene, view_options={**setting.lab, **setting.view_options})
        if scene.gene_tree and scene.gene_tree not in scene.genes.topologies:
            raise LessonError(f"{setting.prefix}gene_tree: It must be one of the data's trees.")
        return scene

    def _check_names(self, step: Step, start: Scene, end: Scene) -> None:
        """Refuse an unknown placeholder or term now, rather than when a student reaches it."""
        opening, after, ask = [step.text, step.board], [step.explanation, step.then_board], step.ask
        if isinstance(ask, Question):
            opening += [ask.prompt, *ask.choices.values()]
            if ask.answer:
                with located(ask.answer.place):
                    if found := PLACEHOLDER.fullmatch(ask.answer.source):
                        split_placeholder(found[1], end)
                    elif ask.choices:
                        right_choice(ask.choices, ask.answer.source)
        elif isinstance(ask, Task):
            opening += [ask.prompt, ask.hint]
            for condition in ask.goal:
                with located(condition.place):
                    split_placeholder(condition.placeholder, end)
        for prose in opening:
            self._words(prose, lambda placeholder: split_placeholder(placeholder, start)[0])
        for prose in after:
            self._words(prose, lambda placeholder: split_placeholder(placeholder, end)[0])


def _no_placeholder(placeholder: str) -> str:
    raise InputError(f"Only a step can have a placeholder, such as {{{placeholder[:40]}}}.")


def _value(answer: Prose, facts: Facts) -> Value:
    found = PLACEHOLDER.fullmatch(answer.source)
    return facts.value(found[1]) if found else answer.source


def _matches(scene: Scene, wanted: Scene, name: str) -> bool:
    if name == "view_options":
        return all(scene.option(key) == wanted.option(key) for key in wanted.view_options)
    name = "open_gene_tree" if name == "gene_tree" else name
    return bool(getattr(scene, name) == getattr(wanted, name))


def _holds(condition: Condition, facts: Facts) -> bool:
    placeholder, wanted = condition.placeholder, condition.wanted
    with located(condition.place):
        value = facts.value(placeholder)
        if split_placeholder(placeholder, facts.scene)[0] in ("network", "gene_tree"):
            return parse_network(str(value)) == parse_network(str(wanted))
    if isinstance(value, str):
        return value.casefold() == str(wanted).casefold()
    if condition.relation != "is":
        return value > float(wanted) if condition.relation == "above" else value < float(wanted)
    # A teacher copies the number that the screen shows, which is rounded.
    shown = facts.text(placeholder)
    if isinstance(wanted, str):
        return wanted in (str(value), shown)
    return math.isclose(value, wanted) or (math.isfinite(value) and read_number(shown)[0] == wanted)
