"""A lesson: steps that a teacher writes by hand, in TOML. docs/lessons.md defines the format.

Teachers' files must open for ever. A change to what a field or a placeholder means takes a new
version, with the reader of the old one kept and a sample of each in tests/data.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from typing import Literal

from ncmviz.errors import InputError
from ncmviz.lessons.fields import LONGEST_FILE, Entry
from ncmviz.lessons.settings import SETTINGS, Setting, read_setting

FORMAT, VERSION = "ncmviz lesson", 1
MAX_STEPS = 50

_FIELDS = {
    "question": ("question", "choices", "answer", "then", "explanation"),
    "task": ("task", "goal", "then", "explanation"),
    "beat": ("beat", "explanation"),
}
"""The field that gives a step its kind, and all that go with it."""
_WORKED_BY_HAND = ("network", "tau", "view", "reticulations", "gene_tree", "individuals")
"""What a task can ask of a student."""


@dataclass(frozen=True)
class Prose:
    """Words with placeholders, and where in the file they stand."""

    source: str
    place: str


@dataclass(frozen=True)
class Question:
    prompt: Prose
    choices: dict[str, Prose]
    """The words on each button, by the answer that it stands for."""
    answer: Prose


@dataclass(frozen=True)
class Condition:
    placeholder: str
    relation: Literal["is", "above", "below"]
    wanted: float | str
    place: str


@dataclass(frozen=True)
class Task:
    prompt: Prose
    goal: tuple[Condition, ...]
    to_match: tuple[str, ...]
    """Where there is no goal: the fields in which the screen must match the step's `then`."""


@dataclass(frozen=True)
class Round:
    """Of the game: edit the network until it has the best score of all candidates."""

    criterion: Literal["ncm", "mdc"]


@dataclass(frozen=True, eq=False)
class Step:
    place: str
    setting: Setting
    text: Prose
    ask: Question | Task | Round | None
    then: Setting
    """What an answer reveals, or what solves the task. The next step starts from it."""
    explanation: Prose | None


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]


def parse_lesson(text: str) -> Lesson:
    """A lesson from TOML text. Nothing in it is evaluated, or opened as a path.

    >>> lesson = parse_lesson('''
    ... format = "ncmviz lesson"
    ... version = 1
    ... title = "A first look"
    ... [[step]]
    ... data.example = "figure_7"
    ... network = "((A,B),(C,D));"
    ... text = "This tree costs {cost}."''')
    >>> lesson.title, len(lesson.steps)
    ('A first look', 1)
    """
    if len(text) > LONGEST_FILE:
        raise InputError(
            f"A lesson may have at most {LONGEST_FILE:,} characters, not {len(text):,}. "
            "Give each distinct gene tree once, with a weight such as [&W 12] before it."
        )
    try:
        top = Entry(tomllib.loads(text), "The lesson")
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The lesson is not well-formed TOML: {error}. Look there for a missing quote, or a "
            "field given twice."
        ) from None
    top["format"].word(FORMAT)
    version = top["version"].whole(least=1, most=1_000_000)
    if version > VERSION:
        raise InputError(
            f"This lesson has format version {version}, and this ncmviz reads up to version "
            f"{VERSION}. Update ncmviz to open it."
        )
    top.allow_only("format", "version", "title", "step")
    title, listed = top["title"].text(most=100), top["step"]
    if not isinstance(listed.value, list) or not 0 < len(listed.value) <= MAX_STEPS:
        raise listed.refusal(f"1 to {MAX_STEPS} steps, each under a line [[step]]")
    steps: list[Step] = []
    for number, value in enumerate(listed.value, 1):
        steps.append(_step(Entry(value, f"Step {number}"), steps[-1].then if steps else None))
    return Lesson(title, tuple(steps))


def _step(entry: Entry, before: Setting | None) -> Step:
    asking = dict.fromkeys(key for keys in _FIELDS.values() for key in keys)
    entry.allow_only("text", *SETTINGS, *asking)
    kind = next((kind for kind in _FIELDS if entry[kind].given), "")
    for key in asking:
        if entry[key].given and key not in _FIELDS.get(kind, ()):
            having = f"has a {kind}" if kind else "has no question, task or beat"
            raise entry[key].fault(f"A step that {having} cannot have this field.")
    setting = read_setting(entry, before)
    entry["then"].allow_only(*(_WORKED_BY_HAND if kind == "task" else SETTINGS))
    ask: Question | Task | Round | None = None
    if kind == "question":
        ask = Question(_prose(entry[kind]), _choices(entry["choices"]), _answer(entry["answer"]))
    elif kind == "task":
        ask = _task(entry)
    elif kind == "beat":
        ask = Round("ncm" if entry[kind].word("ncm", "mdc") == "ncm" else "mdc")
    return Step(
        entry.place,
        setting,
        _prose(entry["text"]),
        ask,
        read_setting(entry["then"], setting),
        _prose(entry["explanation"]) if entry["explanation"].given else None,
    )


def _prose(entry: Entry, *, most: int = 1000) -> Prose:
    return Prose(" ".join(entry.text(most=most).split()), entry.place)


def _answer(entry: Entry) -> Prose:
    """An answer or a choice, for which a bare number will do."""
    if type(entry.value) in (int, float):
        return Prose(f"{entry.number():.12g}", entry.place)
    return _prose(entry, most=100)


def _choices(entry: Entry) -> dict[str, Prose]:
    if isinstance(entry.value, dict):
        choices = {key: _answer(words) for key, words in entry.members(most=6).items()}
    else:
        listed = map(_answer, entry.items(least=2, most=6))
        choices = {words.source: words for words in listed}
    if len({key.casefold() for key in choices}) < max(len(entry.value), 2):
        raise entry.fault("Give two choices or more, all different.")
    return choices


def _task(entry: Entry) -> Task:
    solved = tuple(key for key in _WORKED_BY_HAND if entry["then"][key].given)
    if not solved:
        raise entry["then"].fault("A task needs a solution, such as then.tau = 1, for Show me.")
    goal: list[Condition] = []
    for name, wanted in entry["goal"].members(most=10).items():
        if isinstance(wanted.value, dict):
            wanted.allow_only("above", "below")
            for relation in ("above", "below"):
                if (bound := wanted[relation]).given:
                    goal.append(Condition(name, relation, bound.number(), wanted.place))
        else:
            value = wanted.text() if isinstance(wanted.value, str) else wanted.number()
            goal.append(Condition(name, "is", value, wanted.place))
    return Task(_prose(entry["task"]), tuple(goal), () if goal else solved)
