"""The network editor. JavaScript owns the gestures; Python owns the network and its drawing."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.editor.view_model import view_model
from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.figures.layout.place import Layout, lay_out
from ncmviz.phylo import moves
from ncmviz.phylo.move_rules import all_edges, stem
from ncmviz.phylo.network import Edge, Network

_LAYOUTS_KEPT = 200


class NetworkEditor(anywidget.AnyWidget):
    """Shows a network and reports what the user wants done to it.

    It changes nothing itself: the owner answers a callback by calling `show`, or refuses by
    raising `InputError`, whose message the editor displays. An edit of a length or γ reports a
    network that is `==` the old one.
    """

    _esm = es_module(Path(__file__).with_name("widget.js"))
    _css = Path(__file__).with_name("editor.css").read_text(encoding="utf-8")

    scene = traitlets.Dict().tag(sync=True)
    selection = traitlets.Dict().tag(sync=True)
    """The last selection that the owner made: an edge's number or None, and its revision."""
    show_values = traitlets.Bool(False).tag(sync=True)
    to_scale = traitlets.Bool(False).tag(sync=True)
    can_undo = traitlets.Bool(False).tag(sync=True)
    can_redo = traitlets.Bool(False).tag(sync=True)

    def __init__(
        self,
        *,
        on_edit: Callable[[Network], None],
        on_rename: Callable[[str, str], None],
        on_select: Callable[[Edge | None], None],
        on_undo: Callable[[], None],
        on_redo: Callable[[], None],
        layouts: dict[Network, Layout] | None = None,
    ) -> None:
        super().__init__()
        self._on_edit, self._on_rename, self._on_select = on_edit, on_rename, on_select
        self._on_undo, self._on_redo = on_undo, on_redo
        self._network: Network | None = None
        self._selected: Edge | None = None
        self._done: dict[str, Any] | None = None
        self._revision = 0
        """Counts changes of topology, after which edge numbers mean other edges."""
        self._layouts = {} if layouts is None else layouts
        """How recent networks were drawn, so that undo brings back the same picture."""
        self.on_msg(self._receive)
        self.observe(lambda _: self._draw(), ["show_values", "to_scale"])

    def show(
        self, network: Network, *, selected: Edge | None, can_undo: bool, can_redo: bool
    ) -> None:
        """Bring the editor up to date, in one message."""
        shown, self._network = self._network, network
        if network != shown:
            self._revision += 1
            self._remember(network, self._layouts.get(network) or self._related(network, shown))
        elif selected is None and self._selected == stem(network):
            selected = self._selected
        edges = all_edges(network)
        with self.hold_sync():
            if network is not shown:
                self._draw()
            # The user's own choices are not echoed, or a slow echo would undo a quicker keystroke.
            if network != shown or selected != self._selected:
                self._selected = selected
                self.selection = {
                    "revision": self._revision,
                    "edge": edges.index(selected) if selected in edges else None,
                    "serial": self.selection.get("serial", 0) + 1,
                }
            self.can_undo, self.can_redo = can_undo, can_redo

    def _draw(self) -> None:
        if self._network is not None:
            drawn = view_model(
                self._network,
                self._layouts[self._network],
                show_values=self.show_values,
                to_scale=self.to_scale,
            )
            self.scene = drawn | {"revision": self._revision}

    def _related(self, network: Network, shown: Network | None) -> Layout:
        """A network from elsewhere keeps the order of the species, if they are much the same."""
        if shown is None or len(set(network.species) ^ set(shown.species)) > 1:
            return lay_out(network)
        return lay_out(network, previous=replace(self._layouts[shown], clades=frozenset()))

    def _remember(self, network: Network, layout: Layout) -> None:
        self._layouts.pop(network, None)
        self._layouts[network] = layout
        if len(self._layouts) > _LAYOUTS_KEPT:
            del self._layouts[next(old for old in self._layouts if old != self._network)]

    def _prepare(self, edited: Network, previous: Layout) -> None:
        """Lay out the result of a gesture so that as little as possible moves."""
        layout, known = lay_out(edited, previous=previous), self._layouts.get(edited)
        self._remember(edited, known if known and known.order == layout.order else layout)

    def _select(self, network: Network, number: int | None) -> None:
        self._selected = None if number is None else all_edges(network)[number]
        # The edge above the root is the editor's own business: the network has no such edge.
        self._on_select(self._selected if self._selected in network.edges else None)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        try:
            if message["action"] == "undo":
                self._on_undo()
            elif message["action"] == "redo":
                self._on_redo()
            elif self._network is None or message["revision"] != self._revision:
                # A double click asks twice for the edit that has just been made.
                if message["action"] != "select" and message != self._done:
                    raise InputError("The network changed meanwhile, so nothing was done.")
            elif message["action"] == "select":
                self._select(self._network, message["edge"])
            else:
                self._carry_out(self._network, message)
                self._done = message
        except InputError as error:
            self.send({"text": str(error), "refused": True})

    def _carry_out(self, network: Network, message: dict[str, Any]) -> None:
        edges, layout = all_edges(network), self._layouts[network]
        action, edge, text = message["action"], edges[message["edge"]], message["text"].strip()
        if action == "rename":
            old = network.names[edge[1]]
            self._prepare(moves.rename_species(network, old, text), layout.renamed(old, text))
            if text != old:
                self._on_rename(old, text)
            return

        edited = _edited(network, action, edge, edges[message["target"]], text)
        if edited != network:
            self._prepare(edited, layout)
        elif action not in ("length", "gamma"):
            raise InputError("That gives the same network again, so nothing changed.")
        self._on_edit(edited)
        if self._network != edited:
            return
        # The selection follows its edge, so that the next keystroke can act on it too.
        if action in ("length", "gamma") and self._selected is None:
            self._on_select(edge)
        elif action == "reverse":
            self._on_select(moves.reverse_tracking_edges(network, edge)[1][edge])
        elif action in ("tail", "head") and len(edited.reticulations) < len(network.reticulations):
            emptied = action == "tail" and edge[0] in network.reticulations
            why = "nothing was left below it" if emptied else "both its arrows came from one node"
            self.send({"text": f"A reticulation dissolved, since {why}.", "refused": False})


def _edited(network: Network, action: str, edge: Edge, target: Edge, text: str) -> Network:
    edits: dict[str, Callable[[], Network]] = {
        "add": lambda: moves.add_reticulation(network, source=edge, target=target),
        "tail": lambda: moves.move_tail(network, edge, target=target),
        "head": lambda: moves.move_head(network, edge, target=target),
        "reverse": lambda: moves.reverse(network, edge),
        "delete": lambda: moves.delete_reticulation(network, edge),
        "species": lambda: moves.add_species(network, text, target=edge),
        "remove": lambda: moves.remove_species(network, network.names[edge[1]]),
        "length": lambda: moves.set_parameters(network, edge, length=_number(text)),
        "gamma": lambda: moves.set_parameters(network, edge, gamma=_number(text)),
    }
    if action in ("length", "gamma") and not text:
        return _cleared(network, action, edge)
    return edits[action]()


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"Type a number such as 0.25, not {text!r}.") from None


def _cleared(network: Network, parameter: str, edge: Edge) -> Network:
    """Without an edge's length, or without the γ of both edges into its reticulation."""
    lengths, gammas = network.lengths, network.gammas
    if parameter == "length":
        lengths = {other: length for other, length in lengths.items() if other != edge}
    else:
        gammas = {other: gamma for other, gamma in gammas.items() if other[1] != edge[1]}
    return network.with_parameters(lengths=lengths, gammas=gammas)
