"""The lessons' place in the app. It is on the first paint, so all else loads with a lesson."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import traitlets

from ncmviz.app.widgets.html_view import box
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.file import Workspace
from ncmviz.lessons.catalog import LESSONS
from ncmviz.progress import Progress, silent
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.workspace import WorkspaceLoader, scene_of, starting_workspace

if TYPE_CHECKING:
    from ncmviz.app.lesson.card import CardView
    from ncmviz.app.lesson.player import Player
    from ncmviz.lessons.place import Place
    from ncmviz.state.jobs import Job
    from ncmviz.state.state import State

MENU = LESSONS | {"copy_step": "Copy this screen as a step"}


class Lessons(traitlets.HasTraits):
    classes = traitlets.Tuple()
    """What the page is laid out by. Asking with :has() would slow every repaint."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, state.lessons = state, self
        self.stored: dict[str, Any] | None = None
        """The place in the open lesson, for the workspace."""
        self.before: Workspace | None = None
        """The work that was open when the lesson began."""
        self._earlier: Scene | None = None
        self.widget, self.board = box(classes="ncm-lesson"), box(classes="ncm-board ncm-card")
        self._player: Player | None = None
        self._place: Place | None = None
        self._copy: CardView | None = None
        self.widget.observe(lambda _: self.arrange(), "children")

    @property
    def following(self) -> tuple[str, str] | None:
        """The name and title of the built-in lesson after the open one."""
        after = dict(zip(LESSONS, list(LESSONS.items())[1:], strict=False))
        return after.get(self._place.name) if self._place else None

    def start(self, name: str, job: Job) -> None:
        """Do what an entry of the `MENU` says."""
        if name not in LESSONS:
            self._copy_step(job)
            return
        workspace = replace(starting_workspace(None, None), lesson={"name": name})
        job.start(
            lambda progress: self.prepare(workspace, progress), lambda show: show(), label="Loading"
        )

    def prepare(self, workspace: Workspace, progress: Progress = silent) -> Callable[[], None]:
        """In a job, read and check a workspace's lesson. The result shows it.

        With a step, the workspace is a student's place in the lesson, edits and all.
        """
        from ncmviz.app.lesson.player import Player
        from ncmviz.lessons.place import read_place
        from ncmviz.lessons.position import position_at
        from ncmviz.lessons.script import Script

        place = read_place(Field(workspace.lesson, "lesson"))
        script = Script(place.source, progress, self.state.results, place.student)
        position = position_at(script, place, progress)
        scene = position.resumed(scene_of(workspace)) if place.step else position.scene
        loader, before = WorkspaceLoader(self.state), workspace.before_lesson
        earlier = scene_of(before) if before else None

        def show() -> None:
            state, own = self.state, self.state.scene
            if before and earlier:
                self.before, self._earlier = before, earlier
                state.ranker.searches.add(earlier.data, before.searches)
            elif self._place is None and own.data is not NO_DATA:
                self.before, self._earlier = loader.workspace, own
            state.ranker.searches.add(scene.data, workspace.searches)
            self._player, self._place = self._player or Player(self), position.place
            self._player.begin(position, scene, check=bool(place.text) and not place.step)
            self.widget.children, self.board.children = self._player.widgets, (self._player.board,)

        return show

    def note(self, place: Place) -> None:
        self._place, self.stored = place, place.to_json()
        self.state.announce("lesson")

    def arrange(self) -> None:
        has_board = self._player and self._player.board.html
        parts = {"ncm-in-lesson": self.widget.children, "ncm-with-board": has_board}
        self.classes = tuple(name for name, is_there in parts.items() if is_there)

    def close(self) -> None:
        """End the lesson and keep its screen. The work from before it is one Undo away."""
        if earlier := self._end():
            self.state.offer_undo(**earlier.settings, data=earlier.data)

    def go_back(self) -> None:
        """End the lesson, and show the work from before it."""
        if earlier := self._end():
            self.state.update(**earlier.settings, data=earlier.data)
            self.state.announce("searches")

    def _end(self) -> Scene | None:
        earlier = self._earlier
        if self._player:
            self._player.stop()
        self.widget.children = self.board.children = ()
        self._place = self.stored = self.before = self._earlier = None
        self.state.update(hidden=frozenset())
        self.state.announce("lesson")
        return earlier

    def _copy_step(self, job: Job) -> None:
        scene = self.state.scene

        def work(_: Progress) -> str:
            from ncmviz.app.lesson.card import copied_step
            from ncmviz.lessons.capture import step_text

            return copied_step(step_text(scene))

        def dismiss(*_: str) -> None:
            self.widget.children = self._player.widgets if self._player and self._place else ()

        def show(html: str) -> None:
            from ncmviz.app.lesson.card import CardView

            self._copy = self._copy or CardView(on_action=dismiss)
            self._copy.html, self.widget.children = html, (self._copy,)

        if scene.data is not NO_DATA:
            job.start(work, show)
