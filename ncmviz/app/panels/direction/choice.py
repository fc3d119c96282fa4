"""The second network and the sample, which the views of the Direction tab share."""

from __future__ import annotations

from dataclasses import dataclass

from ncmviz.app.widgets.html_view import select
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Edge, Network
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.reversals import Reversal, list_reversals

CHOICE_FIELDS = ("network", "edge", "second", "pins", "individuals")
_MAX_INDIVIDUALS = 6


@dataclass(frozen=True)
class Choice:
    """The second network, or the reason why there is none. Both texts are HTML."""

    network: Network | None
    name: str = ""
    refusal: str = ""
    edge: Edge | None = None


def chosen(scene: Scene) -> Choice:
    """The selected arrow's reversal, or else the scene's rival, or else the first on offer."""
    reversals = list_reversals(scene.network)
    for reversal in reversals:
        if reversal.edge == scene.edge:
            return _of_reversal(reversal)
    if scene.second is not None and scene.second.species == scene.network.species:
        pins = (plain(pin.name) for pin in scene.comparable_pins if pin.network == scene.second)
        return Choice(scene.second, next(pins, "the other network"))
    offers = [_of_reversal(reversal) for reversal in reversals]
    offers += [Choice(pin.network, plain(pin.name)) for pin in scene.comparable_pins]
    if offers:
        return min(offers, key=lambda offer: offer.network in (None, scene.network))
    return Choice(
        None,
        refusal=f"A tree has no arrow to reverse. Add a {term('reticulation')} by dragging from "
        "one edge to another, or choose another network to compare with.",
    )


def _of_reversal(reversal: Reversal) -> Choice:
    arrow = f"<b>{plain(reversal.name)}</b>"
    refusal = f"The arrow {arrow} cannot be reversed. {reversal.refusal}"
    return Choice(reversal.network, f"its reversal of {arrow}", refusal, reversal.edge)


def individuals_of(scene: Scene) -> dict[str, int]:
    return {name: count for name, count in scene.individuals if name in scene.network.species}


def individuals_control(scene: Scene) -> str:
    counts = individuals_of(scene)
    options = [(count, str(count)) for count in range(_MAX_INDIVIDUALS + 1)]
    meaning = "How many are sampled from each species. A second one from a hybrid can break a tie."
    fields = (
        select(plain(name), f"individuals-{place}", options, counts.get(name, 1))
        for place, name in enumerate(scene.network.species)
    )
    return f"<span>{term('Individuals', meaning)}</span>{''.join(fields)}"


def set_individuals(state: State, action: str, value: str) -> None:
    """Answer a change in `individuals_control`."""
    species = state.scene.network.species[int(action.removeprefix("individuals-"))]
    counts = individuals_of(state.scene) | {species: int(value)}
    state.update(individuals=tuple(sorted(item for item in counts.items() if item[1] != 1)))
