"""The branch lengths and γ that each simulated locus evolves under."""

import math
from collections.abc import Callable, Collection
from typing import Literal

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.factors import parameters
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError
from ncmviz.phylo.network import Network
from ncmviz.ties import tie_margin

Mechanism = Literal["common", "uniform", "lengths", "prior"]
MECHANISMS: dict[Mechanism, str] = {
    "common": "every locus has the network's own lengths and γ",
    "uniform": "each locus draws its times between 0 and twice the network's, and γ from 0 to 1",
    "lengths": "each locus draws its times as under uniform, and keeps the network's γ",
    "prior": "each locus draws every edge from NCM's prior, and γ from Beta(2, 2)",
}

Draw = Callable[[np.random.Generator, int], tuple[Floats, Floats]]
"""Gives lengths[locus, node, parent slot] and γ[locus, node]. One row stands for all loci."""


def check_mechanism(mechanism: str) -> None:
    if mechanism not in MECHANISMS:
        raise InputError(f"The mechanism is one of {', '.join(MECHANISMS)}, not {mechanism!r}.")


def parameter_draw(
    network: Network, sampled: Collection[str], mechanism: Mechanism, prior: Prior
) -> Draw:
    """How loci draw their parameters. `sampled` has the species of each individual."""
    check_mechanism(mechanism)
    nodes, hybrids = len(network.children), list(network.reticulations)

    def placed(shares: Floats) -> Floats:
        gammas = np.zeros((len(shares), nodes))
        gammas[:, hybrids] = shares
        return gammas

    def from_prior(rng: np.random.Generator, loci: int) -> tuple[Floats, Floats]:
        lengths = -prior.mean * np.log1p(
            rng.random((loci, nodes, 2)) * math.expm1(-prior.tau / prior.mean)
        )
        return lengths, placed(rng.beta(2, 2, (loci, len(hybrids))))

    if mechanism == "prior":
        return from_prior
    lengths, gammas = parameters(network, sampled)
    if mechanism == "common":
        return lambda rng, loci: (lengths[None], gammas[None])
    spans = epoch_spans(network)

    def uniform(rng: np.random.Generator, loci: int) -> tuple[Floats, Floats]:
        if spans is None:
            drawn = lengths * rng.uniform(0, 2, (loci, nodes, 2))
        else:
            drawn = np.einsum("le,ens->lns", rng.uniform(0, 2, (loci, len(spans))), spans)
        shape = (loci, len(hybrids))
        shares = (
            rng.random(shape) if mechanism == "uniform" else np.broadcast_to(gammas[hybrids], shape)
        )
        return np.ascontiguousarray(drawn), placed(shares)

    return uniform


def epoch_spans(network: Network) -> Floats | None:
    """The time that each edge spends in each epoch, as [epoch, node, parent slot].

    An epoch runs from one node's age to the next, like the paper's t1..t4. Only a network
    whose paths from the root to the leaves are all equally long has them; others give None.
    """
    ages = np.zeros(len(network.children))
    for node, below in enumerate(network.children):
        reached = [ages[child] + network.lengths.get((node, child), math.nan) for child in below]
        ages[node] = reached[0] if below else 0
        if not all(abs(age - ages[node]) <= tie_margin(age) < math.inf for age in reached):
            return None
    levels = np.unique(ages)
    levels = levels[np.diff(levels, prepend=-1) > tie_margin(levels)]
    spans = np.zeros((len(levels) - 1, len(ages), 2))
    middles = (levels[1:] + levels[:-1]) / 2
    for child, parents in enumerate(network.parents):
        for slot, parent in enumerate(parents):
            crossed = (ages[child] < middles) & (middles < ages[parent])
            spans[:, child, slot] = crossed * np.diff(levels)
    return spans
