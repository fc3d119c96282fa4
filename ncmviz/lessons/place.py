"""Where a student is in a lesson and what they have answered, as a workspace holds it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ncmviz.formats.schema import Field
from ncmviz.lessons.catalog import LESSONS, MAX_CHARACTERS, lesson_source
from ncmviz.lessons.data import student_key
from ncmviz.lessons.format import MAX_STEPS, Question, parse_lesson
from ncmviz.lessons.script import LONGEST_REPLY

LONGEST_NAME = 100

_STEPS_OF_VERSION_1 = {
    "gene_trees": (1, 3, 4, 5, 6, 7),
    "counting": (2, 3, 4, 5, 6),
    "figure_7": (1, 3, 2, 4, 5, 6),
    "tau": (1, 2, 4, 5, 6, 7),
    "direction": (1, 2, 4, 5, 6, 7, 9),
    "reticulations": (1, 2, 3, 4, 6, 7),
}
"""Where each step that a workspace of version 1 can name now is, and lastly the end.

The other lessons have kept their order. Stored work names steps, so none may be moved again
without such a table.
"""


@dataclass(frozen=True)
class Place:
    name: str = ""
    """Of a built-in lesson."""
    text: str = ""
    """Of any other."""
    step: int = 0
    """From 1. The opening page is 0, and the closing page follows the last step."""
    reply: str | None = None
    """The answer that is on show at this step."""
    student: str = ""
    answers: Mapping[int, str] = field(default_factory=dict)
    """The first answer to each question, by step."""
    helped: frozenset[int] = frozenset()
    """The rounds of the game in which the student had help."""
    edits: int = 0
    """Made in this round."""

    @property
    def source(self) -> str:
        return self.text or lesson_source(self.name)

    @property
    def sheet(self) -> str:
        """A key for whose answers these are, and to what."""
        owner = [self.source.split(), student_key(self.student)]
        return hashlib.sha256(json.dumps(owner).encode()).hexdigest()[:32]

    def at(self, step: int) -> Place:
        return replace(self, step=step, reply=self.answers.get(step), edits=0)

    def answering(self, reply: str) -> Place:
        return replace(self, reply=reply, answers={self.step: reply, **self.answers})

    def to_json(self) -> dict[str, Any]:
        stored = vars(self) | {"helped": sorted(self.helped)}
        answers = {str(step): reply for step, reply in sorted(self.answers.items())}
        # "answers" is written even if empty, since it tells this form from that of version 1.
        return {key: value for key, value in stored.items() if value} | {"answers": answers}


def read_place(stored: Field) -> Place:
    stored.allow_only(*Place.__dataclass_fields__, "choice")
    if stored["text"].given:
        place = Place(text=stored["text"].text(most=MAX_CHARACTERS))
    elif (name := stored["name"].text()) in LESSONS:
        place = Place(name)
    else:
        raise stored["name"].refusal(f"one of {', '.join(LESSONS)}")
    if stored["step"].given:
        place = replace(place, step=stored["step"].whole(least=1, most=MAX_CHARACTERS))
    if not stored["answers"].given:
        return _from_version_1(place, stored["choice"]) if place.step else place
    helped = stored["helped"].otherwise([]).items(most=MAX_STEPS)
    return replace(
        place,
        reply=stored["reply"].text(most=LONGEST_REPLY) if stored["reply"].given else None,
        student=stored["student"].otherwise("").text(most=LONGEST_NAME),
        answers=read_answers(stored["answers"]),
        helped=frozenset(step.whole(least=1, most=MAX_STEPS) for step in helped),
        edits=stored["edits"].otherwise(0).whole(least=0, most=2**31),
    )


def read_answers(answers: Field) -> dict[int, str]:
    steps = {str(step): step for step in range(1, MAX_STEPS + 1)}
    answers.allow_only(*steps)
    return {steps[step]: reply.text(most=LONGEST_REPLY) for step, reply in answers.members()}


def _from_version_1(place: Place, choice: Field) -> Place:
    """That version kept only the place of the choice on show."""
    if moved := _STEPS_OF_VERSION_1.get(place.name):
        place = replace(place, step=moved[min(place.step, len(moved)) - 1])
    if not choice.given:
        return place
    number = choice.whole(least=1, most=MAX_CHARACTERS)
    for step in parse_lesson(place.source).steps[place.step - 1 : place.step]:
        if isinstance(step.ask, Question) and number <= len(step.ask.choices):
            return place.answering(list(step.ask.choices)[number - 1])
    return place
