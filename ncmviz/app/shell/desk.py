"""The work that is open, as a workspace: taking it off the screen, and putting one there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakValueDictionary

from ncmviz.app.lesson.slot import Lessons
from ncmviz.formats.workspace.file import Workspace
from ncmviz.state.state import State
from ncmviz.state.workspace import KEPT_FIELDS, scene_of, show_scene, workspace_of

_desks: WeakValueDictionary[State, WorkspaceLoader] = WeakValueDictionary()


class WorkspaceLoader:
    def __init__(self, state: State) -> None:
        self.state = state
        self.lessons = Lessons(state)
        _desks[state] = self

    @staticmethod
    def of(state: State) -> WorkspaceLoader:
        """For panels, which are given only the state."""
        return _desks[state]

    @property
    def workspace(self) -> Workspace:
        return replace(workspace_of(self.state.scene), lesson=self.lessons.stored)

    def watch(self, callback: Callable[[], None]) -> None:
        """Call back whenever `workspace` changes."""
        self.state.watch(KEPT_FIELDS, lambda _: callback())
        self.lessons.observe(lambda _: callback(), "stored")

    def prepare(self, workspace: Workspace) -> Callable[[], None]:
        """In a job, do all that may be slow or refused. The result shows the workspace."""
        if workspace.lesson:
            return self.lessons.prepare(workspace)
        scene = scene_of(workspace)

        def show() -> None:
            self.lessons.close()
            show_scene(self.state, scene)

        return show
