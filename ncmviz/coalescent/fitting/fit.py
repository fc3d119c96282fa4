"""Maximum-likelihood lengths and γ under the common mechanism."""

import math
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, part, silent
from ncmviz.ties import tie_margin

LONGEST = 30.0
"""The length that stands for an endless edge: two lineages cross it once in 10¹³ loci."""

_STARTS, _NUDGES = 8, 5
_NUDGE = 0.15
_SAME_VALUE = 0.005
_ENDLESS = 15.0


@dataclass(frozen=True)
class Fit:
    network: Network
    """One best choice of lengths and γ. An edge that two lineages never share has no length."""
    log_likelihood: float
    unidentified_lengths: frozenset[Edge]
    """The edges whose length can change at no cost, or has no finite best value."""
    unidentified_gammas: frozenset[Edge]
    """Both edges into each reticulation whose γ can change at no cost."""
    endless: frozenset[Edge]
    """Those of `unidentified_lengths` that are better the longer they are."""

    @property
    def identified(self) -> Network:
        """The network with only those numbers that the data determine."""
        lengths, gammas = self.network.lengths, self.network.gammas
        return self.network.with_parameters(
            lengths={e: t for e, t in lengths.items() if e not in self.unidentified_lengths},
            gammas={e: g for e, g in gammas.items() if e not in self.unidentified_gammas},
        )


def fit(network: NetworkLike, genes: GenesLike, *, progress: Progress = silent) -> Fit:
    """The lengths and γ, shared by all loci, that make the gene trees likeliest.

    Any that the network already has are ignored, so the result depends on its topology alone.

    >>> best = fit("((A,B),C);", 8 * "((A,B),C);" + "((A,C),B); ((B,C),A);")
    >>> [round(length, 4) for length in best.network.lengths.values()]  # −ln 0.3
    [1.204]
    >>> len(best.unidentified_lengths)  # the three edges that end at a species
    3
    """
    network, genes = read_network(network), read_gene_trees(genes)
    surface = NetworkLikelihood(network, genes, part(progress, 0, 0.05))
    losses, points = _climbs(surface, part(progress, 0.05, 1))
    least, best = losses.min(), points[losses.argmin()]

    values = surface.parameters(best)
    tied = np.array([surface.parameters(p) for p in points[losses <= least + tie_margin(least)]])
    loose = np.ptp(tied, axis=0) > _SAME_VALUE * np.maximum(values, 1)
    endless = frozenset(compress(surface.edges, tied.min(axis=0) > _ENDLESS))
    known = set(compress(surface.edges, ~loose)) - endless
    hybrids = np.array(network.reticulations)[loose[len(surface.edges) :]]
    return Fit(
        network=surface.network_at(best),
        log_likelihood=-float(least * genes.weights.sum()),
        unidentified_lengths=frozenset(network.edges) - known,
        unidentified_gammas=frozenset(edge for edge in network.edges if edge[1] in hybrids),
        endless=endless,
    )


def _climbs(surface: NetworkLikelihood, progress: Progress) -> tuple[Floats, Floats]:
    """The loss and the end point of each climb: from afar, and then from around the best.

    The first kind looks for the highest peak. The second lands elsewhere on it if it is a ridge,
    which is how a parameter shows that the data do not determine it.
    """
    rng = np.random.default_rng(0)
    ends: list[tuple[float, Floats]] = []
    for number in range(_STARTS + _NUDGES):
        if number < _STARTS:
            start = 0.5 + rng.uniform(-0.45, 0.45, surface.size) * (number > 0)
        else:
            best = min(ends, key=lambda end: end[0])[1]
            start = np.clip(best + rng.normal(0, _NUDGE, surface.size), 0.01, 0.99)
        share = 1 / (_STARTS + _NUDGES)
        ends.append(_climb(surface, start, part(progress, number * share, (number + 1) * share)))
    return np.array([loss for loss, _ in ends]), np.array([point for _, point in ends])


def _climb(surface: NetworkLikelihood, start: Floats, progress: Progress) -> tuple[float, Floats]:
    from scipy.optimize import Bounds, minimize

    lowest = np.where(np.arange(surface.size) < len(surface.edges), math.exp(-LONGEST), 0)

    def loss(point: Floats) -> tuple[float, Floats]:
        return surface.loss(point.clip(lowest, 1), lambda _: progress(0))

    if not surface.size:
        return loss(start)[0], start
    # L-BFGS-B needs as many steps, and its BLAS threads then cost more than the likelihood.
    options = {"ftol": 1e-15, "maxiter": 300}
    end = minimize(loss, start, jac=True, method="SLSQP", bounds=Bounds(lowest, 1), options=options)
    return end.fun, end.x.clip(lowest, 1)
