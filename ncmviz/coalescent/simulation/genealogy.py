"""Simulated loci in full: the route of every lineage, and the time of every coalescence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.mechanisms import Mechanism, parameter_draw
from ncmviz.coalescent.simulation.simulate import (
    Seed,
    blank_record,
    coalesce,
    decode_tree,
    random_numbers,
)
from ncmviz.phylo.move_rules import ABOVE_ROOT
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree


class Coalescence(NamedTuple):
    time: float
    """In coalescent units, from the recent end of its edge."""
    kept: str
    joined: str


@dataclass(frozen=True)
class Genealogy:
    """One locus. A lineage goes by the name of its first individual."""

    network: Network
    """With the lengths and γ of this locus."""
    species_of: Mapping[str, str]
    tree: Tree
    entering: Mapping[Edge, list[str]]
    """The lineages at the recent end of each edge that has any, children before parents."""
    coalescences: Mapping[Edge, list[Coalescence]]
    """Those on each edge of `entering`, the most recent first."""


def simulate_genealogies(
    network: Network,
    species_of: Mapping[str, str],
    *,
    mechanism: Mechanism,
    prior: Prior,
    loci: int,
    seed: Seed,
) -> list[Genealogy]:
    """The loci that `simulate` draws, with all that happened to them.

    >>> from ncmviz.formats.networks import parse_network
    >>> network, sample = parse_network("((A,B):99,C);"), {name: name for name in "ABC"}
    >>> [locus] = simulate_genealogies(
    ...     network, sample, mechanism="common", prior=Prior(), loci=1, seed=0
    ... )
    >>> locus.tree, locus.entering[ABOVE_ROOT, network.root]
    ((('A', 'B'), 'C'), ['A', 'C'])
    """
    names = sorted(species_of)
    sampled = [species_of[name] for name in names]
    rng = random_numbers(seed)
    lengths, gammas = parameter_draw(network, sampled, mechanism, prior)(rng, loci)
    parents, leaf_of = network_arrays([network], sampled)
    routes, times = blank_record(loci, len(names), len(network.children))
    codes = coalesce(parents[0], leaf_of[0], lengths, gammas, loci, rng, routes, times).tolist()
    above = [parents or (ABOVE_ROOT,) for parents in network.parents]

    def own_network(locus: int) -> Network:
        if mechanism == "common":
            return network
        slots = {(parent, node): above[node].index(parent) for parent, node in network.edges}
        first = gammas[locus].tolist()
        return network.with_parameters(
            lengths={edge: float(lengths[locus, edge[1], slot]) for edge, slot in slots.items()},
            gammas={
                edge: abs(slot - first[edge[1]])
                for edge, slot in slots.items()
                if edge[1] in network.reticulations
            },
        )

    def genealogy(locus: int) -> Genealogy:
        entering: dict[Edge, list[str]] = {}
        last_edge = {}
        for node, lineage in np.argwhere(routes[locus].T >= 0).tolist():
            last_edge[lineage] = edge = above[node][routes[locus, lineage, node]], node
            entering.setdefault(edge, []).append(names[lineage])
        coalescences: dict[Edge, list[Coalescence]] = {edge: [] for edge in entering}
        for joined in sorted(range(1, len(names)), key=times[locus].__getitem__):
            kept = names[codes[locus][joined] // len(names)]
            event = Coalescence(float(times[locus, joined]), kept, names[joined])
            coalescences[last_edge[joined]].append(event)
        tree = decode_tree(codes[locus], names)
        return Genealogy(own_network(locus), species_of, tree, entering, coalescences)

    return [genealogy(locus) for locus in range(loci)]
