"""The second network and the sample, which the views of the Direction tab share."""

from collections.abc import Sequence
from typing import NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import paste_box, select
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.figures.glossary import term
from ncmviz.formats.networks import parse_network
from ncmviz.inference.sizes import can_list
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.network import Edge, Network
from ncmviz.state.scene import Scene
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.look_alikes import look_alikes
from ncmviz.studies.direction.reversals import Reversal, list_reversals

CHOICE_FIELDS = ("network", "edge", "second", "pins", "individuals")
_MAX_INDIVIDUALS, _MAX_LOOK_ALIKES = 6, 200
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

    @property
    def captions(self) -> tuple[str, str]:
        return "Your network", "Reversed" if self.edge else "The other"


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


def individuals_of(scene: Scene) -> dict[str, int]:
    return {name: count for name, count in scene.individuals if name in scene.network.species}


class SecondChooser:
    """A list of reversals, look-alikes and pins, a box for any other network, and the sample."""

    def __init__(self, panel: Panel) -> None:
        self._state = panel.state
        panel.actions |= {"second": self._choose, "paste": self._read, "individuals": self._sample}
        # The box is apart from the list, so that a repaint cannot interrupt typing.
        self._list, paste = panel.view("ncm-seconds"), panel.view()
        self._individuals = panel.view("ncm-row ncm-sample")
        name = "A network to compare with, in extended Newick"
        paste.html = paste_box("paste", "or paste Newick", name=name)
        self._slot, self._reading = panel.new_slot(), panel.new_job()
        self.widget = box(
            self._list, paste, self._individuals, JobBar(self._reading), classes="ncm-row"
        )

    def refresh(self, scene: Scene, second: Second) -> None:
        network = scene.network

        def show(alike: Sequence[Network]) -> None:
            self._list.html = _choices(scene, second, alike)

        self._individuals.html = _sample_fields(scene)
        show(self._slot.known(network) or ())
        if can_list(len(network.species), len(network.reticulations)):
            self._slot.run(
                network,
                lambda progress: look_alikes(network, progress=progress)[:_MAX_LOOK_ALIKES],
                show,
                label="Listing look-alikes",
            )
        else:
            self._slot.clear()

    def _choose(self, value: str) -> None:
        """An arrow's place in `list_reversals`, or a network."""
        if not value.isdecimal():
            self._read(value)
            return
        # The network goes in the scene too, since that is what is saved and shared.
        for reversal in list_reversals(self._state.scene.network)[int(value) :][:1]:
            self._state.update(edge=reversal.edge, second=reversal.network)

    def _read(self, text: str) -> None:
        network = self._state.scene.network
        if text.strip():
            self._reading.start(
                lambda _: read_pair(network, parse_network(text))[1],
                lambda other: self._state.update(second=other, edge=None),
                label="Reading",
            )

    def _sample(self, species: str, count: str) -> None:
        counts = individuals_of(self._state.scene) | {species: int(count)}
        self._state.update(individuals=tuple(sorted(c for c in counts.items() if c[1] != 1)))


def _choices(scene: Scene, second: Second, alike: Sequence[Network]) -> Markup:
    reversals = list_reversals(scene.network)
    names = {pin.network: pin.name for pin in scene.comparable_pins}
    listed = {reversal.network for reversal in reversals}.union(names)
    unlisted = (other for other in alike if other not in listed)
    names |= {other: f"Same displayed trees: {other}" for other in unlisted}
    chosen = next((place for place, each in enumerate(reversals) if each.edge == second.edge), None)
    options: dict[object, str] = {
        place: f"{each.name} reversed" + " (impossible)" * (each.network is None)
        for place, each in enumerate(reversals)
    }
    if chosen is None and second.network not in names:
        options[second.network or ""] = str(second.network or "nothing yet")
    picked = (second.network or "") if chosen is None else chosen
    return select("Compare with", "second", [*options.items(), *names.items()], picked)


def _sample_fields(scene: Scene) -> Markup:
    counts = individuals_of(scene)
    options = [(count, str(count)) for count in range(_MAX_INDIVIDUALS + 1)]
    meaning = "How many are sampled from each species. A second one from a hybrid can break a tie."
    fields = (
        select(name, f"individuals:{name}", options, counts.get(name, 1))
        for name in scene.network.species
    )
    return html(tag("span", term("Individuals", meaning)), fields)
