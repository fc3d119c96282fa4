"""The work that is open, as a workspace: taking it off the screen, and putting one there."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakValueDictionary

from ncmviz.app.state import State
from ncmviz.app.workspaces import KEPT_FIELDS, scene_of, show_scene, workspace_of
from ncmviz.formats.workspace import Workspace

_desks: WeakValueDictionary[State, Desk] = WeakValueDictionary()


class Desk:
    def __init__(self, state: State) -> None:
        self.state = state
        _desks[state] = self

    @staticmethod
    def of(state: State) -> Desk:
        """For panels, which are given only the state."""
        return _desks[state]

    @property
    def workspace(self) -> Workspace:
        return workspace_of(self.state.scene)

    def watch(self, callback: Callable[[], None]) -> None:
        """Call back whenever `workspace` changes."""
        self.state.watch(KEPT_FIELDS, lambda _: callback())

    def prepare(self, workspace: Workspace) -> Callable[[], None]:
        """In a job, do all that may be slow or refused. The result shows the workspace."""
        scene = scene_of(workspace)
        return lambda: show_scene(self.state, scene)
