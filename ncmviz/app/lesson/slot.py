"""The lessons' place in the app. It is on the first paint, so all else loads with a lesson."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ncmviz.app.widgets.html_view import box
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.file import Workspace
from ncmviz.lessons.catalog import LESSONS, MAX_CHARACTERS, lesson_source
from ncmviz.progress import Progress, silent
from ncmviz.state.scene import NO_DATA
from ncmviz.state.workspace import WorkspaceLoader, scene_of, starting_workspace

if TYPE_CHECKING:
    from ncmviz.app.lesson.player import Player
    from ncmviz.state.jobs import Job
    from ncmviz.state.state import State


class Lessons:
    def __init__(self, state: State) -> None:
        self.state, state.lessons = state, self
        self.stored: dict[str, Any] | None = None
        """For the workspace: the open lesson's "name" or "text", its "step" and any "choice"."""
        self.before: Workspace | None = None
        """The work that was open when the lesson began."""
        self._return: Callable[[], None] | None = None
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
        script = Script(text, progress, self.state.results)
        position = lesson_player.position_at(script, index, chosen, progress)
        scene = position.scene
        if stored["step"].given:
            scene = lesson_player.resumed(position, scene_of(workspace))
        loader, before = WorkspaceLoader(self.state), workspace.before_lesson
        go_back = loader.prepare(before) if before else None

        def show() -> None:
            state, own = self.state, self.state.scene
            if before:
                self.before, self._return = before, go_back
            elif self.stored is None and own.data is not NO_DATA:
                self.before = loader.workspace
                self._return = lambda: state.update(**own.settings, data=own.data)
            state.ranker.searches.add(scene.data, workspace.searches)
            self._player = self._player or lesson_player.Player(self)
            self._source = source
            self._player.begin(position, scene)
            self.widget.children = self._player.widgets

        return show

    def note(self, index: int, chosen: int | None) -> None:
        choice = {} if chosen is None else {"choice": chosen + 1}
        self.stored = {**self._source, "step": index + 1, **choice}
        self.state.announce("lesson")

    def close(self) -> None:
        if self._player:
            self._player.stop()
        self.widget.children = ()
        self.stored = self.before = self._return = None
        self.state.announce("lesson")

    def go_back(self) -> None:
        """Close the lesson, and show the work from before it."""
        show = self._return
        self.close()
        if show:
            show()
