"""The whole app, assembled round one state."""

from __future__ import annotations

import threading
from importlib import import_module
from typing import TYPE_CHECKING

import ipywidgets

from ncmviz.app.editor import NetworkEditor
from ncmviz.app.examples import example, first_network, starting_network
from ncmviz.app.frame import Frame
from ncmviz.app.header import Header
from ncmviz.app.markup import box
from ncmviz.app.newick_box import NewickBox
from ncmviz.app.scene import MOST_RETICULATIONS, DataSet, Scene
from ncmviz.app.score_card import ScoreCard
from ncmviz.app.state import State
from ncmviz.app.tau_control import TauControl
from ncmviz.app.views import Views
from ncmviz.formats.networks import read_network
from ncmviz.progress import Progress

if TYPE_CHECKING:
    from ncmviz.formats.gene_trees import GenesLike
    from ncmviz.formats.networks import NetworkLike
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network


def explore(network: NetworkLike | None = None, genes: GenesLike | None = None) -> Explorer:
    """The app, as a widget to display in a notebook.

    Without gene trees it opens on Scenario I; without a network, on a good tree for the genes.
    """
    if genes is None:
        return Explorer(first_network() if network is None else read_network(network), None)
    from ncmviz.formats.gene_trees import read_gene_trees

    genes = read_gene_trees(genes)
    start = starting_network(genes) if network is None else read_network(network)
    return Explorer(start, DataSet(genes, "Your gene trees"))


class Explorer(ipywidgets.Box):
    """The app. `network`, `genes` and `tau` give a notebook what is on screen now."""

    def __init__(self, network: Network, data: DataSet | None) -> None:
        reticulations = min(max(len(network.reticulations), 1), MOST_RETICULATIONS)
        state = self._state = State(Scene(network, reticulations=reticulations))
        self._data = data
        self._header = Header(state)
        left = box(
            _editor(state),
            NewickBox(state),
            ScoreCard(state).widget,
            TauControl(state),
            classes="ncm-column ncm-card ncm-left",
        )
        super().__init__(
            [
                Frame(state.activity, on_ready=self._begin),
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

    def __repr__(self) -> str:
        return f"<Explorer {self.network}>"

    def _begin(self) -> None:
        def first_data(progress: Progress) -> DataSet:
            with _preloading:
                return self._data or example("I").data

        self._state.new_job().start(first_data, self._state.begin)


_preloading = threading.Lock()


def _preload() -> None:
    with _preloading:
        example("I")
        import_module("ncmviz.app.panels.compare")


def _editor(state: State) -> NetworkEditor:
    editor = NetworkEditor(
        on_edit=lambda network: state.update(network=network),
        on_rename=state.rename,
        on_select=lambda edge: state.update(edge=edge),
        on_undo=state.undo,
        on_redo=state.redo,
    )

    def show(scene: Scene) -> None:
        editor.show(
            scene.network, selected=scene.edge, can_undo=state.can_undo, can_redo=state.can_redo
        )

    show(state.scene)
    state.watch(["network", "edge", "data", "pinned"], show)
    return editor
