"""The whole app, assembled round one state."""

from __future__ import annotations

import threading
from importlib import import_module
from typing import TYPE_CHECKING

import ipywidgets

from ncmviz.app.editor.widget import NetworkEditor
from ncmviz.app.saving.autosave import Autosave
from ncmviz.app.shell.desk import WorkspaceLoader
from ncmviz.app.shell.frame import PageFrame
from ncmviz.app.shell.header import Header
from ncmviz.app.shell.tabs import Views
from ncmviz.app.sidebar.newick_box import NewickBox
from ncmviz.app.sidebar.score_card import ScoreCard
from ncmviz.app.sidebar.tau_control import TauControl
from ncmviz.app.widgets.html_view import box
from ncmviz.errors import InputError
from ncmviz.formats.workspace.file import Workspace
from ncmviz.progress import Progress
from ncmviz.state.scene import NO_DATA, DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.workspace import example_data, scene_of, scene_without_data, starting_workspace

if TYPE_CHECKING:
    from ncmviz.formats.gene_trees.read import GenesLike
    from ncmviz.formats.networks import NetworkLike
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network


def explore(
    network: NetworkLike | Workspace | None = None, genes: GenesLike | None = None
) -> Explorer:
    """The app, as a widget to display in a notebook.

    Without gene trees it opens on Scenario I; without a network, on a good tree for the genes.
    A `Workspace` takes the place of both.
    """
    if not isinstance(network, Workspace):
        return Explorer(starting_workspace(network, genes))
    if genes is not None:
        raise InputError("A workspace has its own gene trees. Give it alone, or give its network.")
    return Explorer(network)


class Explorer(ipywidgets.Box):
    """The app. `network`, `genes`, `tau` and `workspace` give a notebook what is on screen now."""

    def __init__(self, start: Workspace) -> None:
        state = self._state = State(scene_without_data(start))
        self._start, self._desk = start, WorkspaceLoader(state)
        self._header = Header(self._desk)
        self._autosave = Autosave(self._desk, start, header=self._header.job)
        left = box(
            self._desk.lessons.widget,
            _editor(state),
            NewickBox(state),
            ScoreCard(state).widget,
            TauControl(state),
            classes="ncm-column ncm-card ncm-left",
        )
        super().__init__(
            [
                PageFrame(state.activity, on_ready=self._begin),
                self._autosave,
                self._header.widget,
                box(left, Views(state).widget, classes="ncm-main"),
            ],
            _dom_classes=("ncm-app", "ncm-column"),
        )
        # The engine and Bokeh load while the browser is busy with the first paint.
        threading.Thread(target=_preload, daemon=True).start()

    @property
    def network(self) -> Network:
        return self._state.scene.network

    @property
    def genes(self) -> GeneTrees:
        return self._state.scene.genes

    @property
    def tau(self) -> float:
        return self._state.scene.tau

    @property
    def workspace(self) -> Workspace:
        is_loading = self._state.scene.data is NO_DATA
        return self._start if is_loading else self._desk.workspace

    def __repr__(self) -> str:
        return f"<Explorer {self.network}>"

    def _begin(self) -> None:
        def first_data(progress: Progress) -> DataSet:
            with _preloading:
                return scene_of(self._start).data

        self._state.new_job().start(first_data, self._autosave.begin)


_preloading = threading.Lock()


def _preload() -> None:
    with _preloading:
        example_data("I")
        import_module("ncmviz.app.panels.compare.candidates")


def _editor(state: State) -> NetworkEditor:
    editor = NetworkEditor(
        on_edit=lambda network: state.update(network=network),
        on_rename=state.rename,
        on_select=lambda edge: state.update(edge=edge),
        on_undo=state.undo,
        on_redo=state.redo,
        layouts=state.layouts,
    )

    def show(scene: Scene) -> None:
        editor.show(
            scene.network, selected=scene.edge, can_undo=state.can_undo, can_redo=state.can_redo
        )

    show(state.scene)
    state.watch(["network", "edge", "data", "pins"], show)
    return editor
