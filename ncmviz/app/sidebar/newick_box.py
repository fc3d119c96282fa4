"""The network as text, kept in step with the drawing both ways."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.formats.networks import parse_noted_network
from ncmviz.phylo.network import Network
from ncmviz.state.scene import Scene
from ncmviz.state.state import State


class NewickBox(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("newick_box.js"))
    text = traitlets.Unicode().tag(sync=True)
    problem = traitlets.Unicode().tag(sync=True)
    notes = traitlets.Unicode().tag(sync=True)
    """What reading the typed network changed or left out."""

    def __init__(self, state: State) -> None:
        super().__init__(text=str(state.scene.network), _dom_classes=("ncm-newick",))
        self._state = state
        self._typed: Network | None = None
        state.watch(["network"], self._show)
        self.on_msg(self._receive)

    def _show(self, scene: Scene) -> None:
        self.text, self.problem, self.notes = str(scene.network), "", ""
        # What the user is typing stays as typed.
        if scene.network is not self._typed:
            self.send({"text": self.text})
        self._typed = None

    def _receive(self, _: Any, message: dict[str, str], buffers: Any) -> None:
        if "text" not in message:  # Esc gives up what was typed.
            self._typed = None
            self._show(self._state.scene)
            return
        try:
            read = parse_noted_network(message["text"])
        except InputError as error:
            self.problem, self.notes = str(error), ""
            return
        self._typed = read.network
        self._state.update(network=read.network)
        self.problem, self.notes = "", " ".join(read.notes)
        self.send({"text": message["text"], "accepted": True})
