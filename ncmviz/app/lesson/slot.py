"""The lessons' place in the app. It is on the first paint, so all else loads with a lesson."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import traitlets

from ncmviz.app.widgets.html_view import box
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.file import Workspace
from ncmviz.lessons.catalog import LESSONS, MAX_CHARACTERS, lesson_source
from ncmviz.progress import Progress, silent
from ncmviz.state.workspace import scene_of, starting_workspace

if TYPE_CHECKING:
    from ncmviz.app.lesson.player import Player
    from ncmviz.state.jobs import Job
    from ncmviz.state.state import State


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
        from ncmviz.app.lesson import player as lesson_player
        from ncmviz.lessons.script import Script

        stored = Field(workspace.lesson, "lesson")
        stored.allow_only("name", "text", "step", "choice")
        if stored["text"].given:
            text = stored["text"].text(most=MAX_CHARACTERS)
            source = {"text": text}
        elif (name := stored["name"].text()) in LESSONS:
            text, source = lesson_source(name), {"name": name}
        else:
            raise stored["name"].refusal(f"one of {', '.join(LESSONS)}")
        index = stored["step"].otherwise(1).whole(least=1, most=MAX_CHARACTERS) - 1
        choice = stored["choice"]
        chosen = choice.whole(least=1, most=MAX_CHARACTERS) - 1 if choice.given else None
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
