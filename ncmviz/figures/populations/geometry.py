"""Where each population lies, in pixels across and in coalescent units up."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.prior import Prior
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.populations.ages import drawn_lengths, node_ages
from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.network import Edge, Network

LEFT, _RIGHT, TOP, _BOTTOM = 58, 8, 6, 30
"""The margins, in pixels."""
PADDING = 9
"""The width of the rim of every tube, so that one of no length is still a passage."""

_ROOT_ROOM, _LEAST_ROOT_ROOM = 2.0, 1.0
"""Coalescent units above the root."""
_SMALLEST_TYPICAL = 0.5
"""The axis has room for edges this long, however short the prior makes them."""
_LEAST_SHARE = 0.05
"""Of the axis, between the ends of an edge whose length is drawn from the prior."""
_WIDEST = 58
_NECK = 0.72
"""How much of its width a population keeps where it meets others."""
_INSTANT = 1e-7
"""Of the axis. Every edge takes this long at least, so that events at one age have an order."""


@dataclass(frozen=True)
class Population:
    start: float
    end: float
    """The ages of its child and its parent."""
    length: float
    """The time from `start` in which lineages can coalesce. The rest only reaches the parent."""
    bottom: tuple[float, float]
    top: tuple[float, float]
    """Its left and right walls at each end."""

    def x(self, ages: Floats | float, across: Floats | float) -> Floats:
        """`across` runs from 0 at the left wall to 1 at the right."""
        along = (np.asarray(ages) - self.start) / (self.end - self.start)
        eased = along * along * (3 - 2 * along)
        left, right = (a + (b - a) * eased for a, b in zip(self.bottom, self.top, strict=True))
        return np.asarray(left + (right - left) * across)


@dataclass(frozen=True)
class Populations:
    network: Network
    by_edge: Mapping[Edge, Population]
    """Every edge, and the one above the root, which ends at the top of the axis."""
    measured: frozenset[Edge]
    """The edges whose lengths matter, since two lineages can reach them."""
    xs: list[float]
    """By node."""
    width: float
    height: float

    @property
    def span(self) -> float:
        """The age at the top of the axis."""
        return self.by_edge[stem(self.network)].end

    def is_right_parent(self, edge: Edge) -> bool:
        """Whether an edge into a reticulation is the one of the two that leads to the right."""
        rivals = ((parent, edge[1]) for parent in self.network.parents[edge[1]])
        return edge == max(rivals, key=lambda rival: self.by_edge[rival].top)

    def y(self, ages: Floats | float) -> Floats:
        base = self.height - _BOTTOM
        return np.asarray(base - (base - TOP) * np.asarray(ages) / self.span)


def place_populations(
    network: Network,
    layout: Layout,
    sampled: Collection[str],
    *,
    prior: Prior | None,
    width: float,
    height: float,
) -> Populations:
    """`sampled` has each individual's species. Give `prior` if the lengths were drawn from it."""
    measured = frozenset(
        edge
        for edge in network.edges
        if sum(species in network.clusters[edge[1]] for species in sampled) > 1
    )
    if prior:
        lengths = {edge: network.lengths[edge] for edge in measured}
        ages, span = _ages_under_prior(network, lengths, prior)
    else:
        lengths = drawn_lengths(network)
        ages = node_ages(network, lengths)
        span = _span(ages[-1], _ROOT_ROOM)
    depths = node_ages(network, dict.fromkeys(network.edges, 1.0))
    ages = [age + _INSTANT * span * depth for age, depth in zip(ages, depths, strict=True)]

    xs, tube = _xs(network, layout, width)
    by_edge, bottoms = {}, {}
    for node, below in enumerate(network.children):
        port = tube * _NECK if len(below) > 1 else tube
        order = sorted(below, key=xs.__getitem__)
        # A population that only takes in an arrow goes straight on.
        upright = [i for i, child in enumerate(order) if (node, child) not in layout.arrows] or [0]
        left = xs[node] - port * (upright[0] + upright[-1] + 1) / 2
        bottoms[node] = left, left + port * max(len(below), 1)
        for place, child in enumerate(order):
            gap = ages[node] - ages[child]
            length = lengths.get((node, child), 0.0 if prior else gap)
            top = left + place * port, left + (place + 1) * port
            by_edge[node, child] = Population(
                ages[child], ages[node], min(length, gap), bottoms[child], top
            )
    walls = bottoms[network.root]
    by_edge[stem(network)] = Population(ages[-1], span, span - ages[-1], walls, walls)
    return Populations(network, by_edge, measured, xs, width, height)


def _ages_under_prior(
    network: Network, lengths: Mapping[Edge, float], prior: Prior
) -> tuple[list[float], float]:
    """Also gives the axis's span. One serves nearly all loci, so it is the tubes that change."""
    typical = max(min(prior.mean, prior.tau / 2), _SMALLEST_TYPICAL)
    tips = {edge: typical * 0.8 for edge in network.edges if network.names[edge[1]]}
    usual = node_ages(network, tips | dict.fromkeys(lengths, typical))[-1]
    span = _span(usual, _ROOT_ROOM + typical / 2)
    # However short the populations are, the shape of the network stays legible.
    least = _LEAST_SHARE * span / max(len(lengths) / 5, 1)
    ages = node_ages(network, tips | {edge: max(t, least) for edge, t in lengths.items()})
    return ages, max(span, _span(ages[-1], _LEAST_ROOT_ROOM))


def _span(root_age: float, room: float) -> float:
    return root_age + max(room, root_age / 5)


def _xs(network: Network, layout: Layout, width: float) -> tuple[list[float], float]:
    """Each node stands above its children in the backbone. Also gives the width of a tube."""
    shares: list[float] = []
    tips = []
    for node, children in enumerate(network.children):
        below = [shares[child] for child in children if (node, child) not in layout.arrows]
        shares.append((min(below) + max(below)) / 2 if below else layout.positions[node][0])
        if not children:
            tips.append(shares[-1])
    slots = 1 + math.ceil(1 / min(b - a for a, b in pairwise(sorted(tips))) - 1e-6)
    pitch = (width - LEFT - _RIGHT) / slots
    xs = [LEFT + pitch / 2 + share * pitch * (slots - 1) for share in shares]
    return xs, min(_WIDEST, 0.5 * pitch)
