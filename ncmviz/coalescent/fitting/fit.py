"""Maximum-likelihood lengths and γ under the common mechanism."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ncmviz.arrays import Bools, Floats
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood, Peak
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.tabular import Columns, Tabular
from ncmviz.ties import tie_margin

_STARTS, _NUDGES = 8, 5
_NUDGE = 0.15
_SAME_VALUE = 0.005
_SAME_HEIGHT = 1e-11
"""For an average locus."""
_AS_GOOD_AS_INFINITE = 15.0


@dataclass(frozen=True)
class Fit(Tabular):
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

    def headline(self) -> str:
        return f"log-likelihood {self.log_likelihood:z.10g} for {self.identified}"

    def columns(self) -> Columns:
        """A row for each edge that has a length or a γ."""
        network = self.network
        edges = [e for e in network.edges if e in network.lengths or e in network.gammas]
        return {
            "edge": [edge_name(network, edge) for edge in edges],
            "length": [network.lengths.get(edge) for edge in edges],
            "length_identified": [edge not in self.unidentified_lengths for edge in edges],
            "gamma": [network.gammas.get(edge) for edge in edges],
            "gamma_identified": [
                edge not in self.unidentified_gammas if edge in network.gammas else None
                for edge in edges
            ],
        }


def fit(network: NetworkLike, genes: GenesLike, *, progress: Progress = silent) -> Fit:
    """The lengths and γ, shared by all loci, that make the gene trees likeliest.

    Args:
        network: Any lengths and γ that it has are ignored, so the result depends on its
            topology alone.
        genes: The gene trees.
        progress: Called with the fraction done.

    Returns:
        The fitted network, its log-likelihood, and which numbers the data leave open.

    >>> best = fit("((A,B),C);", 8 * "((A,B),C);" + "((A,C),B); ((B,C),A);")
    >>> [round(length, 4) for length in best.network.lengths.values()]  # −ln 0.3
    [1.204]
    >>> len(best.unidentified_lengths)  # the three edges that end at a species
    3
    """
    network, genes = read_network(network), read_gene_trees(genes)
    likelihood = NetworkLikelihood(network, genes, part(progress, 0, 0.2))
    return fit_likelihood(likelihood, progress=part(progress, 0.2, 1))


def fit_likelihood(
    likelihood: NetworkLikelihood, known: Sequence[Peak] = (), *, progress: Progress = silent
) -> Fit:
    """`fit` for a likelihood that is already recorded, and of which some peaks may be known.

    It climbs from afar, to find the highest peak, and then from around that. If the peak is a
    ridge those climbs land elsewhere on it, which shows the parameters that the data leave open.
    They are spared if all the climbs from afar end at one point.
    """
    rng, peaks = np.random.default_rng(0), list(known)
    for number in range(_STARTS + _NUDGES):
        if number < _STARTS:
            start = 0.5 + rng.uniform(-0.45, 0.45, likelihood.size) * (number > 0)
        elif number == _STARTS and not _differing(likelihood, peaks).any():
            break
        else:
            start = _inside(highest(peaks).point + rng.normal(0, _NUDGE, likelihood.size))
        stage = nth_part(progress, number, _STARTS + _NUDGES)
        stage(0)
        peaks.append(likelihood.climb(start, progress=stage))

    (height, best), network = highest(peaks), likelihood.network
    floor = height - tie_margin(height) - _SAME_HEIGHT * likelihood.weights.sum()
    tied = [peak for peak in peaks if peak.log_likelihood >= floor]
    is_loose = _differing(likelihood, tied)
    least = likelihood.parameters(np.array([peak.point for peak in tied])).min(axis=0)
    edges, is_length = likelihood.edges, likelihood.is_length
    endless = frozenset(compress(edges, least > _AS_GOOD_AS_INFINITE))
    determined = set(compress(edges, is_length & ~is_loose)) - endless
    hybrids = {child for _, child in compress(edges, ~is_length & is_loose)}
    return Fit(
        network=likelihood.network_at(best),
        log_likelihood=height,
        unidentified_lengths=frozenset(network.edges) - determined,
        unidentified_gammas=frozenset(edge for edge in network.edges if edge[1] in hybrids),
        endless=endless,
    )


def highest(peaks: Sequence[Peak]) -> Peak:
    return max(peaks, key=lambda peak: peak.log_likelihood)


def _differing(likelihood: NetworkLikelihood, peaks: Sequence[Peak]) -> Bools:
    """The parameters on which some peaks disagree."""
    spread = np.ptp(likelihood.parameters(np.array([peak.point for peak in peaks])), axis=0)
    return spread > _SAME_VALUE * np.maximum(likelihood.parameters(highest(peaks).point), 1)


def _inside(point: Floats) -> Floats:
    return point.clip(0.01, 0.99)
