"""The whole app, assembled round one state."""

from __future__ import annotations

import threading
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

import ipywidgets

from ncmviz.app.editor.widget import NetworkEditor
from ncmviz.app.lesson.slot import Lessons
from ncmviz.app.saving.autosave import Autosave
from ncmviz.app.shell.closing import close_widgets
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
from ncmviz.state.examples import example_data
from ncmviz.state.scene import NO_DATA, DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.views import FULL_WIDTH
from ncmviz.state.workspace import WorkspaceLoader, scene_of, scene_without_data, starting_workspace

if TYPE_CHECKING:
    from ncmviz.formats.gene_trees.read import GenesLike
    from ncmviz.formats.networks import NetworkLike
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network


def explore(
    network: NetworkLike | Workspace | None = None, genes: GenesLike | None = None
) -> Explorer:
    """The app, as a widget to display in a notebook.

    Args:
        network: The network to start from; by default, a good tree for the gene trees. A
            `Workspace` takes the place of both arguments.
        genes: The gene trees; by default, those of Scenario I.

    Returns:
        The widget. Its `network`, `genes`, `tau` and `workspace` are what is on screen.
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
        self._start, self._loader = start, WorkspaceLoader(state)
        lessons = Lessons(state)
        self._header = Header(self._loader, lessons)
        self._autosave = Autosave(self._loader, start, header=self._header.job)
        left = box(
            lessons.widget,
            box(_editor(state), classes="ncm-column ncm-editor-place"),
            NewickBox(state),
            ScoreCard(state).widget,
            TauControl(state),
            classes="ncm-column ncm-card ncm-left",
        )
        self._views, self._lessons = Views(state), lessons
        self._main = box(left, self._views.widget, lessons.board, classes="ncm-main")
        super().__init__(
            [
                PageFrame(state.activity, on_ready=self._begin),
                self._autosave,
                self._header.widget,
                self._main,
            ],
            _dom_classes=("ncm-app", "ncm-column"),
        )
        self._arrange(state.scene)
        state.watch(["view", "hidden"], self._arrange)
        lessons.observe(lambda _: self._arrange(state.scene), "classes")
        # The engine and toytree load while the browser is busy with the first paint.
        threading.Thread(target=_preload, daemon=True).start()

    @property
    def network(self) -> Network:
        return self.workspace.network

    @property
    def genes(self) -> GeneTrees:
        scene, workspace = self._state.scene, self.workspace
        return (scene_of(workspace) if scene.data is NO_DATA else scene).genes

    @property
    def tau(self) -> float:
        return self.workspace.tau

    @property
    def workspace(self) -> Workspace:
        self._autosave.is_start_read = True
        scene = self._state.scene
        if scene.data is NO_DATA:
            return replace(
                self._start, network=scene.network, tau=scene.tau, prior_mean=scene.prior_mean
            )
        return self._loader.workspace

    def close(self) -> None:
        """Stop the app's work, take it off the page and free its memory."""
        if self.comm is not None:
            self._state.close()
            super().close()
            close_widgets(self)

    def __repr__(self) -> str:
        return f"<Explorer {self._state.scene.network}>"

    def _arrange(self, scene: Scene) -> None:
        hidden, wide = set(scene.hidden), scene.view in FULL_WIDTH
        if wide:
            hidden |= {"editor", "newick", "scores"}
        classes = [f"ncm-without-{part}" for part in sorted(hidden)] + ["ncm-full-width"] * wide
        self._main._dom_classes = ("ncm-main", *classes, *self._lessons.classes)

    def _begin(self) -> None:
        def first_data(progress: Progress) -> DataSet:
            with _preloading:
                return scene_of(self._start).data

        self._autosave.begin(first_data)


_preloading = threading.Lock()


def _preload() -> None:
    with _preloading:
        example_data("I")
        import_module("ncmviz.app.panels.compare.winners")
        import_module("toytree")  # Its gene trees are drawn on the event loop.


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

    def link(name: str) -> None:
        key = f"editor.{name}"
        setattr(editor, name, state.scene.option(key))
        editor.observe(lambda change: state.set_option(key, change.new), name)
        state.watch([key], lambda scene: setattr(editor, name, scene.option(key)))

    link("show_values")
    link("to_scale")
    show(state.scene)
    state.watch(["network", "edge", "data", "pins", "undo"], show)
    return editor
