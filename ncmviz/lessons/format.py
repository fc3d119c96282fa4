"""A lesson: steps that a teacher writes by hand, in TOML. docs/lessons.md defines the format.

Teachers' files must open for ever. A change to what a field or a placeholder means takes a new
version, with the reader of the old one kept and a sample of each in tests/data.
"""

import math
import re
import tomllib
from dataclasses import dataclass
from typing import Any, Literal

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.errors import InputError
from ncmviz.lessons.fields import LONGEST_FILE, Entry
from ncmviz.lessons.settings import SETTINGS, Setting, read_setting

FORMAT, VERSION = "ncmviz lesson", 2
"""Version 2 adds fields, and its words are Markdown."""
MAX_STEPS = 50

WORKED_BY_HAND = (
    "network", "tau", "prior_mean", "view", "view_options", "reticulations", "gene_tree",
    "individuals",
)  # fmt: skip
"""What a task can ask of a student."""

_FIELDS = {
    "question": (
        "question", "choices", "takes", "answer", "tolerance", "points", "then", "explanation",
    ),
    "task": ("task", "goal", "hint", "then", "explanation"),
    "beat": ("beat", "explanation"),
}  # fmt: skip
"""The field that gives a step its kind, and all that go with it."""
_ABOUT = ("objectives", "recap", "references")
_SINCE_VERSION_2 = (*_ABOUT, "homework", "board", "takes", "tolerance", "points", "hint")

_MOST_KEY_PARTS = 32
_LONG_KEY = re.compile(
    r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+)"""
    f"{{{_MOST_KEY_PARTS}}}",
    re.ASCII,
)


@dataclass(frozen=True)
class Prose:
    """Words with placeholders, and where in the file they stand."""

    source: str
    place: str


@dataclass(frozen=True)
class Question:
    prompt: Prose
    takes: str
    """One of "choice", "number", "network" and "text"."""
    choices: dict[str, Prose]
    """The words on each button, by the answer that it stands for."""
    answer: Prose | None
    """None for free text, which the teacher marks."""
    tolerance: float | None
    points: float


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
    solved_by: tuple[str, ...]
    """The fields of the step's `then`. Where there is no goal, the screen must match in them."""
    hint: Prose | None


@dataclass(frozen=True)
class Round:
    """Of the game: edit the network until it has the best score of all candidates."""

    criterion: CriterionName


@dataclass(frozen=True, eq=False)
class Step:
    place: str
    setting: Setting
    text: Prose
    board: Prose | None
    """Words and drawings that take the view's place."""
    ask: Question | Task | Round | None
    then: Setting
    """What an answer reveals, or what solves the task. The next step starts from it."""
    then_board: Prose | None
    explanation: Prose | None


@dataclass(frozen=True, eq=False)
class Lesson:
    version: int
    title: str
    steps: tuple[Step, ...]
    is_homework: bool
    objectives: Prose | None
    recap: Prose | None
    references: Prose | None


def parse_lesson(text: str) -> Lesson:
    """A lesson from TOML text. Nothing in it is evaluated, or opened as a path.

    >>> lesson = parse_lesson('''
    ... format = "ncmviz lesson"
    ... version = 2
    ... title = "A first look"
    ... [[step]]
    ... data.example = "figure_7"
    ... network = "((A,B),(C,D));"
    ... text = "This tree costs {cost}."''')
    >>> lesson.title, len(lesson.steps)
    ('A first look', 1)
    """
    top = Entry(_load(text), "The lesson")
    top["format"].word(FORMAT)
    version = top["version"].whole(least=1, most=1_000_000)
    if version > VERSION:
        raise InputError(
            f"This lesson has format version {version}, and this ncmviz reads up to version "
            f"{VERSION}. Update ncmviz to open it."
        )
    top.allow_only("format", "version", "title", "homework", *_ABOUT, "step")
    _check_version(top, version)
    title, listed = top["title"].text(most=100), top["step"]
    if not isinstance(listed.value, list) or not 0 < len(listed.value) <= MAX_STEPS:
        raise listed.refusal(f"1 to {MAX_STEPS} steps, each under a line [[step]]")
    steps: list[Step] = []
    for number, value in enumerate(listed.value, 1):
        entry = Entry(value, f"Step {number}")
        _check_version(entry, version)
        steps.append(_step(entry, steps[-1].then if steps else None))
    is_homework = top["homework"].given and top["homework"].flag()
    return Lesson(version, title, tuple(steps), is_homework, *(_optional(top[k]) for k in _ABOUT))


def _load(text: str) -> dict[str, Any]:
    if len(text) > LONGEST_FILE:
        raise InputError(
            f"A lesson may have at most {LONGEST_FILE:,} characters, not {len(text):,}. "
            "Give each distinct gene tree once, with a weight such as [&W 12] before it."
        )
    # tomllib's memory grows with the square of the number of parts in a key.
    if found := _LONG_KEY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(
            f"Line {line} of the lesson has a name of more than {_MOST_KEY_PARTS} dotted parts. "
            "No field has more than three."
        )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The lesson is not well-formed TOML: {error}. Look there for a missing quote, or a "
            "field given twice."
        ) from None


def _check_version(entry: Entry, version: int) -> None:
    for key in _SINCE_VERSION_2:
        if version < 2 and entry[key].given:
            raise entry[key].fault("This field needs version = 2, in which words are Markdown.")


def _step(entry: Entry, before: Setting | None) -> Step:
    asking = dict.fromkeys(key for keys in _FIELDS.values() for key in keys)
    entry.allow_only("text", "board", *SETTINGS, *asking)
    kind = next((kind for kind in _FIELDS if entry[kind].given), "")
    for key in asking:
        if entry[key].given and key not in _FIELDS.get(kind, ()):
            having = f"has a {kind}" if kind else "has no question, task or beat"
            raise entry[key].fault(f"A step that {having} cannot have this field.")
    setting, then = read_setting(entry, before), entry["then"]
    then.allow_only(*(WORKED_BY_HAND if kind == "task" else ("board", *SETTINGS)))
    ask: Question | Task | Round | None = None
    if kind == "question":
        ask = _question(entry)
    elif kind == "task":
        ask = _task(entry)
    elif kind == "beat":
        ask = Round("ncm" if entry[kind].word("ncm", "mdc") == "ncm" else "mdc")
    board = _optional(entry["board"])
    return Step(
        entry.place,
        setting,
        _prose(entry["text"]),
        board,
        ask,
        read_setting(then, setting),
        _optional(then["board"]) or (None if then["view"].given else board),
        _optional(entry["explanation"]),
    )


def _prose(entry: Entry) -> Prose:
    return Prose(entry.text(most=LONGEST_FILE), entry.place)


def _optional(entry: Entry) -> Prose | None:
    return _prose(entry) if entry.given else None


def _answer(entry: Entry) -> Prose:
    """An answer or a choice, for which a bare number will do."""
    if type(entry.value) in (int, float):
        return Prose(f"{entry.number():.12g}", entry.place)
    return Prose(" ".join(entry.text().split()), entry.place)


def _question(entry: Entry) -> Question:
    takes = entry["takes"].word("number", "network", "text") if entry["takes"].given else "choice"
    unused = {
        "choices": takes != "choice",
        "tolerance": takes != "number",
        "answer": takes == "text",
    }
    for key, is_unused in unused.items():
        if is_unused and entry[key].given:
            raise entry[key].fault(f"A question that takes a {takes} cannot have this field.")
    return Question(
        _prose(entry["question"]),
        takes,
        _choices(entry["choices"]) if takes == "choice" else {},
        None if takes == "text" else _answer(entry["answer"]),
        _amount(entry["tolerance"]) if entry["tolerance"].given else None,
        _amount(entry["points"]) if entry["points"].given else 1,
    )


def _amount(entry: Entry) -> float:
    if not 0 <= entry.number() < math.inf:
        raise entry.refusal("a number from 0")
    return entry.number()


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
    solved_by = tuple(key for key in WORKED_BY_HAND if entry["then"][key].given)
    if not solved_by:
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
    return Task(_prose(entry["task"]), tuple(goal), solved_by, _optional(entry["hint"]))
