"""Plays a lesson through, to give its answers and to find what would strand a student."""

import os

from ncmviz.errors import InputError
from ncmviz.lessons.catalog import lesson_source
from ncmviz.lessons.fields import LessonError, located
from ncmviz.lessons.format import Question, Round, Task
from ncmviz.lessons.script import Script
from ncmviz.progress import Progress, nth_part, silent
from ncmviz.state.scene import Scene
from ncmviz.text import score_text

_CONTROLS = {
    "network": {"editor", "newick"},
    "tau": {"tau"},
    "prior_mean": {"tau"},
    "view": {"tabs"},
}
"""The parts of the screen through which a student can set a field."""


def answer_key(
    lesson: str | os.PathLike[str], *, student: str = "", progress: Progress = silent
) -> list[str]:
    """Play a lesson through, and give each step's answer.

    Args:
        lesson: A lesson file, or the name of a built-in lesson.
        student: The name that seeds any simulated data.
        progress: Called with the fraction done.

    Returns:
        An answer for each step. A step that a student could not complete raises `InputError`.

    >>> answer_key("figure_7")[:2]
    ['Worse', 'Higher']
    """
    script = Script(lesson_source(lesson), student=student)
    count = len(script.steps)
    return [_answer_to(script, index, nth_part(progress, index, count)) for index in range(count)]


def dead_ends(script: Script, progress: Progress = silent) -> list[str]:
    """A sentence for each step that a student could not complete."""
    found = []
    for index, step in enumerate(script.steps):
        try:
            with located(step.place):
                _answer_to(script, index, nth_part(progress, index, len(script.steps)))
        except LessonError as error:
            found.append(str(error))
    return found


def _answer_to(script: Script, index: int, progress: Progress) -> str:
    progress(0)
    step, start, end = script.steps[index], script.starts[index], script.ends[index]
    page, ask = script.page(index, progress), step.ask
    script.board(index, progress)
    if isinstance(ask, Question):
        script.board(index, progress, answered=True)
        if ask.takes == "network":
            _require_control("network", start, step.place)
        solution = script.solution(index, progress) or "(free text)"
        if script.answer(index, solution, progress).is_right is False:
            raise LessonError(f"{step.place}, answer: It is not accepted as an answer itself.")
        return (
            page.choices[list(ask.choices).index(solution)].striptags() if ask.choices else solution
        )
    if isinstance(ask, Task):
        script.hint(index, progress)
        if script.attempt(index, start, progress):
            raise LessonError(f"{step.place}, task: It is already done when the step opens.")
        if not script.attempt(index, end, progress):
            raise LessonError(f"{step.place}, then: This solution does not meet the goal.")
        for name in ask.solved_by:
            _require_control(name, start, step.place)
        return "(a task)"
    if isinstance(ask, Round):
        criterion, facts = ask.criterion, script.facts(index, start, progress)
        _require_control("network", start, step.place)
        with located(f"{step.place}, beat"):
            if facts.rank(criterion) == 1:
                raise InputError("The network is already the best. Start from a worse one.")
            best = facts.about(f"{criterion.upper()} best")
        script.explanation(index, best)
        return f"{best.scene.network} scores {score_text(best.score(criterion))}"
    return "(reading)"


def _require_control(field: str, scene: Scene, place: str) -> None:
    if field in _CONTROLS and _CONTROLS[field] <= scene.hidden:
        raise LessonError(
            f"{place}, hide: The student must set {field}, and its control is hidden."
        )
