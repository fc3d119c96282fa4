"""The list from which the second network is picked: reversals, look-alikes and pins."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from ncmviz.app.panels.direction.choice import chosen
from ncmviz.app.widgets.html_view import HtmlView, box, button
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.formats.networks import parse_network
from ncmviz.inference.exhaustive.candidates import can_list
from ncmviz.phylo.network import Edge, Network
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.look_alikes import look_alikes
from ncmviz.studies.direction.reversals import list_reversals, turned_arrows

_PAGE = 8
_LOOK_ALIKES = (
    "All other candidates, with no more reticulations, that display exactly the same trees."
)


class RivalList:
    def __init__(self, state: State) -> None:
        self._state = state
        self._job, self._reading = state.new_job(), state.new_job()
        self._list = HtmlView(on_action=self._act, classes="ncm-rival-list")
        paste = HtmlView(
            '<input type="text" data-action="paste" placeholder="Paste any network" '
            'aria-label="A network to compare with, in extended Newick">',
            on_action=self._act,
        )
        self.widget = box(
            paste, JobBar(self._reading), self._list, JobBar(self._job),
            classes="ncm-column ncm-rivals",
        )  # fmt: skip
        self._network: Network | None = None
        self._alike: list[Network] | None = None
        self._shown = _PAGE

    def refresh(self) -> None:
        network = self._state.scene.network
        if network != self._network:
            self._network, self._alike, self._shown = network, None, _PAGE
            self._job.cancel()
            if can_list(len(network.species), len(network.reticulations)):
                self._job.start(
                    lambda progress: look_alikes(network, progress=progress),
                    self._found,
                    label="Listing look-alikes",
                )
        self._show()

    def _found(self, alike: list[Network]) -> None:
        self._alike = alike
        self._show()

    def _show(self) -> None:
        scene = self._state.scene
        network, choice = scene.network, chosen(scene)

        def tile(other: Network, caption: str = "") -> str:
            picked = choice.edge is None and other == choice.network
            return _tile(_thumbnail(network, other) + caption, "rival", str(other), picked)

        parts = ["<h3>Reversals</h3>"]
        for place, reversal in enumerate(list_reversals(network)):
            picture = (
                f'<span class="ncm-note" title="{reversal.refusal}">Impossible:</span> '
                if reversal.network is None
                else _thumbnail(network, reversal.network)
            )
            picked = reversal.edge == choice.edge
            parts.append(_tile(picture + plain(reversal.name), "arrow", str(place), picked))
        if not network.reticulations:
            parts.append(_note("A tree has none."))
        count = "" if self._alike is None else f" ({len(self._alike):,})"
        parts.append(f"<h3>{term('Look-alikes', _LOOK_ALIKES)}{count}</h3>")
        if not can_list(len(network.species), len(network.reticulations)):
            parts.append(_note("There are too many candidates to list at this size."))
        parts += map(tile, (self._alike or [])[: self._shown])
        if len(self._alike or []) > self._shown:
            parts.append(button("Show more", "more", classes="ncm-quiet"))
        if pins := [pin for pin in scene.comparable_pins if pin.network != network]:
            parts += ["<h3>Pinned</h3>", *(tile(pin.network, plain(pin.name)) for pin in pins)]
        self._list.html = "".join(parts)

    def _act(self, action: str, value: str) -> None:
        network = self._state.scene.network
        if action == "arrow":
            self._state.update(edge=list_reversals(network)[int(value)].edge, second=None)
        elif action == "more":
            self._shown += _PAGE
            self._show()
        elif value.strip():
            self._reading.start(
                lambda _: read_pair(network, parse_network(value))[1],
                lambda rival: self._state.update(second=rival, edge=None),
                label="Reading",
            )


@lru_cache(maxsize=256)
def _thumbnail(network: Network, other: Network) -> str:
    turned: Collection[Edge] = list(turned_arrows(network, other).values())
    bare = other.with_parameters(lengths={}, gammas={})
    return draw_network(bare, compact=True, width=132, height=72, highlight=turned)


def _tile(content: str, action: str, value: str, picked: bool) -> str:
    return (
        f'<button type="button" class="ncm-tile" data-action="{action}" '
        f'data-value="{plain(value)}" aria-pressed="{str(picked).lower()}">{content}</button>'
    )


def _note(text: str) -> str:
    return f'<p class="ncm-note">{text}</p>'
