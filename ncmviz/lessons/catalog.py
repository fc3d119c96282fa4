"""The built-in lessons, and lesson files as workspaces. The first paint imports it."""

import os
from dataclasses import replace
from pathlib import Path

from ncmviz.errors import InputError
from ncmviz.formats.workspace.file import Workspace
from ncmviz.state.workspace import starting_workspace

LESSONS = {
    "gene_trees": "1. The coalescent",
    "counting": "2. Counting against summing",
    "figure_7": "3. When they choose differently",
    "mechanism": "4. No common mechanism",
    "tau": "5. τ and the prior",
    "failures": "6. Where each criterion fails",
    "direction": "7. Which way did genes flow?",
    "reticulations": "8. Is there gene flow?",
    "mosquitoes": "9. Real data: mosquitoes",
    "heterotachy": "10. Heterotachy",
    "game": "Game: beat this score",
    "homework": "Homework: find the hybrid",
}
"""By the name of their file. Links and saved work hold these names, so they never change."""

_FOLDER = Path(__file__).with_name("builtin")
MAX_CHARACTERS = 1_000_000


def is_lesson_name(name: str) -> bool:
    """Whether a file of this name is meant as a lesson."""
    return name.lower().endswith((".toml", ".toml.txt"))


def lesson_source(lesson: str | os.PathLike[str]) -> str:
    """The text of a built-in lesson, or of a file. Never give it words from the browser."""
    path = _FOLDER / f"{lesson}.toml" if lesson in LESSONS else Path(lesson).expanduser()
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS)
    except UnicodeDecodeError:
        raise InputError(f"{str(lesson)!r} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(
            f"Cannot read the lesson {str(lesson)!r}: {error.strerror}. Give a .toml file, or one "
            f"of {', '.join(LESSONS)}."
        ) from None


def read_lesson(lesson: str | os.PathLike[str]) -> Workspace:
    """A workspace that opens on a lesson.

    Args:
        lesson: A lesson file, or the name of a built-in lesson.

    Returns:
        The workspace, for `explore`, `share_link` or `write_workspace`.

    >>> read_lesson("tau").lesson
    {'name': 'tau'}
    """
    if lesson in LESSONS:
        return replace(starting_workspace(None, None), lesson={"name": lesson})
    return lesson_workspace(lesson_source(lesson))


def lesson_workspace(text: str) -> Workspace:
    from ncmviz.lessons.format import parse_lesson

    parse_lesson(text)
    return replace(starting_workspace(None, None), lesson={"text": text})
