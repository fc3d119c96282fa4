"""A student's first answers: their marks, and the file in which they are handed in.

The file holds no marks. They are worked out again from the teacher's copy of the lesson.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from ncmviz import __version__
from ncmviz.errors import InputError
from ncmviz.formats.schema import Field
from ncmviz.lessons.fields import LessonError
from ncmviz.lessons.format import Question
from ncmviz.lessons.place import LONGEST_NAME, read_answers
from ncmviz.lessons.script import Script
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress

FORMAT, VERSION = "ncmviz answers", 1


@dataclass(frozen=True)
class Mark:
    step: int
    points: float
    reply: str | None
    earned: float | None
    """None where the teacher must decide."""
    problem: str = ""


@dataclass(frozen=True)
class AnswerFile:
    title: str
    student: str
    answers: Mapping[int, str]
    lesson_digest: str
    data_digest: str


def marks(script: Script, answers: Mapping[int, str], progress: Progress) -> list[Mark]:
    """One for each question, answered or not."""
    found = []
    for number, step in enumerate(script.steps, 1):
        if not isinstance(step.ask, Question):
            continue
        points, reply, problem = step.ask.points, answers.get(number), ""
        try:
            is_right = reply is not None and script.is_right(number - 1, reply, progress)
        except LessonError as error:
            is_right, problem = None, str(error)
        except InputError as error:
            is_right, problem = False, f"{step.place}: {error}"
        earned = None if is_right is None else points * is_right
        found.append(Mark(number, points, reply, earned, problem))
    return found


def answer_file(script: Script, answers: Mapping[int, str]) -> tuple[str, str]:
    """Its name and its text."""
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "ncmviz": __version__,
        "lesson": script.title,
        "lesson_digest": lesson_digest(script),
        "data_digest": data_digest(script),
        "student": script.student,
        "answers": dict(sorted(answers.items())),
    }
    name = "-".join(re.findall(r"\w+", f"{script.student} {script.title}"))[:60]
    return f"{name}.answers.json", json.dumps(stored, ensure_ascii=False, indent=2) + "\n"


def parse_answer_file(content: bytes) -> AnswerFile:
    try:
        top = Field(json.loads(content), file="the file")
    except ValueError, RecursionError:
        top = Field(None)
    if not isinstance(top.value, dict) or top["format"].value != FORMAT:
        raise InputError("This is not a file from Download answers.")
    if top["version"].whole(least=1, most=1_000_000) > VERSION:
        raise InputError("A later ncmviz wrote this file. Update ncmviz to read it.")
    return AnswerFile(
        top["lesson"].text(),
        top["student"].text(most=LONGEST_NAME),
        read_answers(top["answers"]),
        top["lesson_digest"].text(),
        top["data_digest"].text(),
    )


def lesson_digest(script: Script) -> str:
    return _digest(script.text.split())


def data_digest(script: Script) -> str:
    """Shows whether the student saw the same simulated loci, as another release might not."""
    simulated = (
        built.genes for data, built in script.data.items() if data.source == "simulated_from"
    )
    return _digest(
        [sorted(zip(map(newick, g.topologies), g.weights.tolist(), strict=True)) for g in simulated]
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
