"""The lessons' place in the app. It is on the first paint, so all else loads with a lesson."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import traitlets

from ncmviz.app.markup import box
from ncmviz.app.workspaces import scene_of, starting_workspace
from ncmviz.errors import InputError
from ncmviz.formats.json_fields import Field
from ncmviz.formats.workspace import Workspace
from ncmviz.progress import Progress, silent

if TYPE_CHECKING:
    from ncmviz.app.jobs import Job
    from ncmviz.app.lesson_player import Player
    from ncmviz.app.state import State

LESSONS = {
    "gene_trees": "1. Why gene trees disagree",
    "counting": "2. Counting against summing",
    "figure_7": "3. When they choose differently",
    "tau": "4. What τ does",
    "direction": "5. Which way did genes flow?",
    "reticulations": "6. Reticulations that aren't there",
    "mosquitoes": "7. Mosquitoes",
    "heterotachy": "8. Heterotachy",
    "game": "Game: beat this score",
}
"""By the name of their file. Links and saved work hold these names, so they never change."""

_FOLDER = Path(__file__).parents[1] / "examples" / "lessons"
_LARGE = 1_000_000


def is_lesson_name(name: str) -> bool:
    """Whether a file of this name is meant as a lesson."""
    return name.lower().endswith(".toml")


def lesson_source(lesson: str | os.PathLike[str]) -> str:
    """The text of a built-in lesson, or of a file. Never give it words from the browser."""
    path = _FOLDER / f"{lesson}.toml" if lesson in LESSONS else Path(lesson).expanduser()
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(_LARGE)
    except UnicodeDecodeError:
        raise InputError(f"{str(lesson)!r} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(
            f"Cannot read the lesson {str(lesson)!r}: {error.strerror}. Give a .toml file, or one "
            f"of {', '.join(LESSONS)}."
        ) from None


def read_lesson(lesson: str | os.PathLike[str]) -> Workspace:
    """A workspace that opens on a lesson, from its file or the name of a built-in one.

    >>> read_lesson("tau").lesson
    {'name': 'tau'}
    """
    if lesson in LESSONS:
        return replace(starting_workspace(None, None), lesson={"name": lesson})
    return lesson_workspace(lesson_source(lesson))


def lesson_workspace(text: str) -> Workspace:
    from ncmviz.formats.lesson import parse_lesson

    parse_lesson(text)
    return replace(starting_workspace(None, None), lesson={"text": text})


class Lessons(traitlets.HasTraits):
    stored = traitlets.Instance(dict, allow_none=True)
    """For the workspace: the open lesson's "name" or "text", its "step" and any "choice"."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.widget = box(classes="ncm-lesson")
        self._player: Player | None = None
        self._source: dict[str, str] = {}

    @property
    def following(self) -> tuple[str, str] | None:
        """The name and title of the built-in lesson after the open one."""
        after = dict(zip(LESSONS, list(LESSONS.items())[1:], strict=False))
        return after.get(self._source.get("name", ""))

    def start(self, name: str, job: Job) -> None:
        workspace = replace(starting_workspace(None, None), lesson={"name": name})
        job.start(
            lambda progress: self.prepare(workspace, progress), lambda show: show(), label="Loading"
        )

    def prepare(self, workspace: Workspace, progress: Progress = silent) -> Callable[[], None]:
        """In a job, read and check a workspace's lesson. The result shows it.

        With a step, the workspace is a student's place in the lesson, edits and all.
        """
        from ncmviz.app import lesson_player
        from ncmviz.app.lesson_script import Script

        stored = Field(workspace.lesson, "lesson")
        stored.allow_only("name", "text", "step", "choice")
        if stored["text"].given:
            text = stored["text"].text(most=_LARGE)
            source = {"text": text}
        elif (name := stored["name"].text()) in LESSONS:
            text, source = lesson_source(name), {"name": name}
        else:
            raise stored["name"].refusal(f"one of {', '.join(LESSONS)}")
        index = stored["step"].otherwise(1).whole(least=1, most=_LARGE) - 1
        choice = stored["choice"]
        chosen = choice.whole(least=1, most=_LARGE) - 1 if choice.given else None
        position = lesson_player.position_at(Script(text, progress), index, chosen, progress)
        scene = position.scene
        if stored["step"].given:
            scene = lesson_player.resumed(position, scene_of(workspace))

        def show() -> None:
            self._player = self._player or lesson_player.Player(self)
            self._source = source
            self._player.begin(position, scene)
            self.widget.children = self._player.widgets

        return show

    def note(self, index: int, chosen: int | None) -> None:
        choice = {} if chosen is None else {"choice": chosen + 1}
        self.stored = {**self._source, "step": index + 1, **choice}

    def close(self) -> None:
        if self._player:
            self._player.stop()
        self.widget.children, self.stored = (), None
