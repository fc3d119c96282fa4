"""The one object that every part of the app reads and changes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ncmviz.figures.layout.place import Layout, lay_out
from ncmviz.phylo.moves import rename_species
from ncmviz.phylo.network import Network
from ncmviz.state.jobs import Activity, Job
from ncmviz.state.ranker import Ranker
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import MAX_RETICULATIONS, NO_DATA, DataSet, Pin, Scene

_UNDO_STEPS = 200
_WORK = ("network", "data", "pins")
"""The fields whose changes can be undone."""


class State:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.activity = Activity()
        self.results = ResultCache()
        self.previous: Network | None = None
        """The network before the last edit, while the data and species are the same."""
        self.layouts: dict[Network, Layout] = {}
        """How the editor drew recent networks, so that other drawings can match."""
        self._past: deque[Scene] = deque(maxlen=_UNDO_STEPS)
        self._future: list[Scene] = []
        self._watchers: list[tuple[frozenset[str], Callable[[Scene], None]]] = []
        self.ranker = Ranker(self)

    def watch(self, fields: Iterable[str], callback: Callable[[Scene], None]) -> None:
        """Call back once for each change that touches any of these fields of the scene."""
        self._watchers.append((frozenset(fields), callback))

    def layout_of(self, network: Network) -> Layout:
        return self.layouts.get(network) or lay_out(network)

    def new_job(self) -> Job:
        return Job(self.activity)

    def update(self, **fields: Any) -> None:
        """Change some fields of the scene at once, as one step for undo."""
        scene = replace(self.scene, **fields)
        changed = scene.changes_from(self.scene)
        if changed.intersection(_WORK):
            self._past.append(replace(self.scene, ranking=None))
            self._future.clear()
        # A selection belongs to the network or the data that it was made in.
        if scene.network != self.scene.network and "edge" not in fields:
            scene = replace(scene, edge=None)
        if scene.network != self.scene.network and "second" not in fields:
            scene = replace(scene, second=None)
        if "genes" in changed and "gene_tree" not in fields:
            scene = replace(scene, gene_tree=None)
        self._show(scene)

    def load(
        self,
        data: DataSet,
        network: Network,
        *,
        pins: tuple[Pin, ...] = (),
        reticulations: int | None = None,
    ) -> None:
        """Switch to other data. Pins stay if they have the new network's species."""
        kept = (pin for pin in self.scene.pins if pin.network.species == network.species)
        pins = tuple(dict.fromkeys((*pins, *kept)))
        if reticulations is None:
            reticulations = min(max(len(network.reticulations), 1), MAX_RETICULATIONS)
        self.update(data=data, network=network, pins=pins, reticulations=reticulations)

    def begin(self, data: DataSet) -> None:
        """Supply the first screen's data to every scene that was made while it was computed."""
        for stack in (self._past, self._future):
            for index, scene in enumerate(list(stack)):
                if scene.data is NO_DATA:
                    stack[index] = replace(scene, data=data)
        if self.scene.data is NO_DATA:
            self._show(replace(self.scene, data=data))

    def rename(self, old: str, new: str) -> None:
        """Rename a species in the network and the pins, and in the data unless it has the name."""
        scene = self.scene
        network, data = rename_species(scene.network, old, new), scene.data
        if old in data.genes.species and new not in data.genes.species:
            data = replace(data, genes=data.genes.rename_species(old, new))
        pins = tuple(
            Pin(pin.name, rename_species(pin.network, old, new))
            if pin in scene.comparable_pins
            else pin
            for pin in scene.pins
        )
        self.update(network=network, data=data, pins=pins)

    def pin(self, networks: Iterable[Network]) -> None:
        """Keep some networks among the candidates, under the first free names."""
        pins = list(self.scene.pins)
        for network in networks:
            if all(pin.network != network for pin in pins):
                names = (f"Pin {number}" for number in range(1, len(pins) + 2))
                name = next(n for n in names if all(pin.name != n for pin in pins))
                pins.append(Pin(name, network))
        self.update(pins=tuple(pins))

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        if self._past:
            self._future.append(replace(self.scene, ranking=None))
            self._return_to(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(replace(self.scene, ranking=None))
            self._return_to(self._future.pop())

    def _return_to(self, old: Scene) -> None:
        if old.data is self.scene.data:
            kept = ("tau", "reticulations", "gene_tree")
            old = replace(old, **{name: getattr(self.scene, name) for name in kept})
        self._show(replace(old, view=self.scene.view, ranking=self.scene.ranking))

    def _show(self, scene: Scene) -> None:
        changed = scene.changes_from(self.scene)
        if changed & {"genes", "reticulations"}:
            scene = replace(scene, ranking=None)
        if "genes" in changed:
            self.previous = None
        elif scene.network != self.scene.network:
            self.previous = self.scene.network
        changed, self.scene = scene.changes_from(self.scene), scene
        for fields, callback in list(self._watchers):
            if fields & changed:
                callback(self.scene)
