"""The paths of one locus's lineages through the populations, and what befalls them on the way."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.simulation.genealogy import Genealogy
from ncmviz.figures.populations.geometry import Populations
from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.network import Edge

_POINTS = 17
_SQUEEZED = 0.25
"""The part of the root's population that holds coalescences too old for the axis."""
_HEADROOM = 0.02
"""Of the axis, above the last coalescence."""
_SIDEWAYS_SPEED = 2.5
"""How much faster than upwards a lineage may move across the picture."""

Individuals = tuple[str, ...]


class Stretch(NamedTuple):
    """A lineage's path within one population, between two events."""

    individuals: Individuals
    edge: Edge
    ages: Floats
    xs: Floats


class Event(NamedTuple):
    kind: Literal["choice", "coalescence", "no coalescence"]
    age: float
    x: float
    edge: Edge
    lineages: tuple[Individuals, ...]
    time: float = 0.0
    """For a coalescence: how far up its edge it is, in coalescent units."""


@dataclass(frozen=True)
class Lineages:
    stretches: list[Stretch]
    events: list[Event]
    """The most recent first."""
    squeezed_from: float | None
    """The age above which the picture is not to scale, if this locus is too old for the axis."""

    def clock(self, populations: Populations) -> tuple[Floats, Floats]:
        """Ages, and when an animation from 0 to 1 reaches them. It slows while lineages cross."""
        ages = np.unique(np.concatenate([stretch.ages for stretch in self.stretches]))
        across = [abs(np.diff(np.interp(ages, s.ages, s.xs))) for s in self.stretches]
        steps = np.maximum(-np.diff(populations.y(ages)), np.max(across, axis=0) / _SIDEWAYS_SPEED)
        return ages, np.r_[0, steps.cumsum()] / steps.sum()


class _Head(NamedTuple):
    """Where a lineage has got to."""

    individuals: Individuals
    age: float
    across: float


def trace_lineages(locus: Genealogy, populations: Populations) -> Lineages:
    network, root_edge = locus.network, stem(locus.network)
    stretches: list[Stretch] = []
    events: list[Event] = []
    arrived: dict[str, tuple[Individuals, float]] = {}
    """The individuals and the x of each lineage that has reached the top of an edge."""
    root_ages, squeezed_from = _root_ages(locus, populations)
    levels = np.unique([population.start for population in populations.by_edge.values()])

    def advance(edge: Edge, head: _Head, age: float, across: float) -> float:
        # The clock can all but stop at a node, so every path has a point at each node's age.
        passed = levels[(head.age < levels) & (levels < age)]
        ages = np.sort(np.r_[np.linspace(head.age, age, _POINTS), passed])
        xs = populations.by_edge[edge].x(
            ages, np.interp(ages, [head.age, age], [head.across, across])
        )
        stretches.append(Stretch(head.individuals, edge, ages, xs))
        return float(xs[-1])

    for edge, names in locus.entering.items():
        population = populations.by_edge[edge]
        start, (left, right) = population.start, population.bottom
        heads = {}
        for name, lane in zip(names, _lanes(len(names)), strict=True):
            individuals, x = arrived.get(name, ((name,), left + lane * (right - left)))
            heads[name] = _Head(individuals, start, (x - left) / (right - left))
        if edge[1] in network.reticulations:
            chose = tuple(head.individuals for head in heads.values())
            events.append(Event("choice", start, populations.xs[edge[1]], edge, chose))

        for number, (time, kept, joined) in enumerate(locus.coalescences[edge]):
            age = root_ages[number] if edge == root_edge else start + min(time, population.length)
            one, other = heads[kept], heads.pop(joined)
            across = (one.across + other.across) / 2
            advance(edge, one, age, across)
            x = advance(edge, other, age, across)
            pair = one.individuals, other.individuals
            events.append(Event("coalescence", age, x, edge, pair, time))
            heads[kept] = _Head(tuple(sorted(one.individuals + other.individuals)), age, across)

        if any(len(head.individuals) == len(locus.species_of) for head in heads.values()):
            break
        order = sorted(heads, key=lambda name: heads[name].across)
        for name, lane in zip(order, _lanes(len(order)), strict=True):
            arrived[name] = (
                heads[name].individuals,
                advance(edge, heads[name], population.end, lane),
            )
        if len(heads) > 1 and network.lengths[edge] > 0:
            age = start + population.length
            apart = tuple(head.individuals for head in heads.values())
            events.append(Event("no coalescence", age, float(population.x(age, 0.5)), edge, apart))
    events.sort(key=lambda event: event.age)
    return Lineages(stretches, events, squeezed_from)


def _lanes(count: int) -> list[float]:
    return [(place + 0.5) / count for place in range(count)]


def _root_ages(locus: Genealogy, populations: Populations) -> tuple[list[float], float | None]:
    """The root's population has no end, but the axis has, and is the same for every locus."""
    edge = stem(locus.network)
    start, highest = populations.by_edge[edge].start, populations.span * (1 - _HEADROOM)
    ages = [start + event.time for event in locus.coalescences[edge]]
    if not ages or ages[-1] <= highest:
        return ages, None
    cut = highest - _SQUEEZED * (highest - start)
    return np.interp(ages, [start, cut, ages[-1]], [start, cut, highest]).tolist(), cut
