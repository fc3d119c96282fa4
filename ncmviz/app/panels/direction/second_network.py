"""The second network and the sample, which the views of the Direction tab share."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import (
    button,
    note,
    paste_box,
    picture_button,
    select,
)
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.thumbnails import turned_thumbnail
from ncmviz.figures.glossary import term
from ncmviz.formats.networks import parse_network
from ncmviz.inference.exhaustive.candidates import can_list
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.look_alikes import look_alikes
from ncmviz.studies.direction.reversals import Reversal, list_reversals

CHOICE_FIELDS = ("network", "edge", "second", "pins", "individuals")
_MAX_INDIVIDUALS, _PAGE = 6, 8
_LOOK_ALIKES = (
    "All other candidates, with no more reticulations, that display exactly the same trees."
)
_NO_ARROW = html(
    "A tree has no arrow to reverse. Add a ", term("reticulation"),
    " by dragging from one edge to another, or choose another network to compare with.",
)  # fmt: skip


class Second(NamedTuple):
    network: Network | None
    words: Markup
    """Its name, or why there is none."""
    edge: Edge | None = None
    """The arrow that it reverses."""


def second_of(scene: Scene) -> Second:
    """The selected arrow's reversal, or else the network last chosen, or the first on offer."""
    offers = [_of_reversal(reversal) for reversal in list_reversals(scene.network)]
    offers += [Second(pin.network, html(pin.name)) for pin in scene.comparable_pins]
    if scene.edge and (selected := [offer for offer in offers if offer.edge == scene.edge]):
        return selected[0]
    if scene.second is not None and scene.second.species == scene.network.species:
        named = (offer for offer in offers if offer.network == scene.second)
        return next(named, Second(scene.second, html("the other network")))
    none = Second(None, _NO_ARROW)
    return min(offers, key=lambda offer: offer.network in (None, scene.network), default=none)


def _of_reversal(reversal: Reversal) -> Second:
    arrow = tag("b", reversal.name)
    if reversal.network is None:
        words = html("The arrow ", arrow, " cannot be reversed. ", reversal.refusal)
    else:
        words = html("its reversal of ", arrow)
    return Second(reversal.network, words, reversal.edge)


def choose_reversal(state: State, place: str) -> None:
    """The network goes in the scene too, since that is what is saved and shared."""
    for reversal in list_reversals(state.scene.network)[int(place) :][:1]:
        state.update(edge=reversal.edge, second=reversal.network)


def individuals_of(scene: Scene) -> dict[str, int]:
    return {name: count for name, count in scene.individuals if name in scene.network.species}


def individuals_control(scene: Scene) -> Markup:
    counts = individuals_of(scene)
    options = [(count, str(count)) for count in range(_MAX_INDIVIDUALS + 1)]
    meaning = "How many are sampled from each species. A second one from a hybrid can break a tie."
    fields = (
        select(name, f"individuals:{name}", options, counts.get(name, 1))
        for name in scene.network.species
    )
    return html(tag("span", term("Individuals", meaning)), fields)


def set_individuals(state: State, species: str, count: str) -> None:
    """Answer a change in `individuals_control`."""
    counts = individuals_of(state.scene) | {species: int(count)}
    state.update(individuals=tuple(sorted(item for item in counts.items() if item[1] != 1)))


class SecondList:
    """Reversals, look-alikes and pins to pick from, and a box for any other network."""

    def __init__(self, panel: Panel) -> None:
        self._state, self._listed = panel.state, _PAGE
        panel.actions |= {
            "arrow": partial(choose_reversal, panel.state),
            "second": self._read,
            "paste": self._read,
            "more": self._show_more,
        }
        paste, self._reversals, self._alike, self._pins = (panel.view() for _ in range(4))
        name = "A network to compare with, in extended Newick"
        paste.html = paste_box("paste", "Paste any network", name=name)
        self._slot, self._reading = panel.new_slot(self._alike), panel.new_job()
        self.widget = box(
            paste,
            JobBar(self._reading),
            box(self._reversals, self._alike, self._pins, classes="ncm-second-list"),
            JobBar(self._slot.job),
            classes="ncm-column ncm-seconds",
        )

    def refresh(self, scene: Scene, second: Second) -> None:
        network, listed = scene.network, self._listed

        def tile(other: Network, caption: str = "") -> Markup:
            picked = second.edge is None and other == second.network
            return _tile((_picture(other, network), caption), "second", other, picked)

        def arrow(place: int, reversal: Reversal) -> Markup:
            picture: Content = tag(
                "span", "Impossible: ", class_="ncm-note", title=reversal.refusal
            )
            if reversal.network:
                picture = _picture(reversal.network, network)
            return _tile((picture, reversal.name), "arrow", place, reversal.edge == second.edge)

        def list_alike(progress: Progress) -> Markup:
            title = term("Look-alikes", _LOOK_ALIKES)
            if not can_list(len(network.species), len(network.reticulations)):
                return tag("h3", title) + note(
                    "There are too many candidates to list at this size."
                )
            alike = self._state.results.fetch(
                ("look-alikes", network), lambda: look_alikes(network, progress=progress)
            )
            more = button("Show more", "more", classes="ncm-quiet") * (len(alike) > listed)
            return html(tag("h3", title, f" ({len(alike):,})"), map(tile, alike[:listed]), more)

        arrows = [arrow(*each) for each in enumerate(list_reversals(network))]
        self._reversals.html = html(tag("h3", "Reversals"), arrows or note("A tree has none."))
        pins = [
            tile(pin.network, pin.name) for pin in scene.comparable_pins if pin.network != network
        ]
        self._pins.html = html(tag("h3", "Pinned") * bool(pins), pins)
        key = (network, second.network, second.edge, listed)
        self._slot.run(key, list_alike, self._alike.show, label="Listing look-alikes")

    def _show_more(self, _: str) -> None:
        self._listed += _PAGE
        self.refresh(self._state.scene, second_of(self._state.scene))

    def _read(self, text: str) -> None:
        network = self._state.scene.network
        if text.strip():
            self._reading.start(
                lambda _: read_pair(network, parse_network(text))[1],
                lambda other: self._state.update(second=other, edge=None),
                label="Reading",
            )


def _picture(other: Network, network: Network) -> Content:
    return turned_thumbnail(other.topology(), network, 132, 72)


def _tile(content: Content, action: str, value: object, picked: bool) -> Markup:
    return picture_button(content, action, value, pressed=picked, classes="ncm-tile")
