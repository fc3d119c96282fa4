"""The fits of the networks that a likelihood search meets, on one set of gene trees."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from ncmviz.coalescent.fitting.fit import fit_likelihood, highest
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.errors import InputError
from ncmviz.inference.threads import in_order
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.ties import leading

CLOSE = 10.0
"""A network within so much log-likelihood of the leader is still in the race."""

_QUICK_TERMS, _SLOW_TERMS = 50_000, 1_000_000


class Fitter:
    """Networks are known by their topologies, and any numbers on one are where its climb starts."""

    def __init__(self, genes: GeneTrees, *, subsample: str, most_arcs: float, threads: int) -> None:
        self.genes, self.subsample = genes, subsample
        self.heights: dict[Network, float] = {}
        """The greatest log-likelihood found for each network."""
        self.fitted: dict[Network, Network] = {}
        """Each network with the lengths and γ that gave it."""
        self.too_large: set[Network] = set()
        self._most_arcs, self._threads = most_arcs, threads
        self._finished: set[Network] = set()

    def has_tried(self, network: Network) -> bool:
        return network in self.heights or network in self.too_large

    def ranked(self, reticulations: Iterable[int]) -> list[Network]:
        """The fitted networks with those numbers of reticulations, best and then simplest first."""
        networks = [
            network
            for level in reticulations
            for network in self.fitted.values()
            if len(network.reticulations) == level
        ]
        losses = -np.array([self.heights[network] for network in networks])
        return [networks[index] for index in leading(losses, len(networks))]

    def best_height(self) -> float:
        return max(self.heights.values(), default=-math.inf)

    def fit(self, networks: Iterable[Network], progress: Progress) -> None:
        """Fit those that are new, by a climb or two."""
        self._run([n for n in dict.fromkeys(networks) if not self.has_tried(n)], False, progress)

    def finish(self, networks: Iterable[Network], progress: Progress) -> bool:
        """Fit again with all the climbs of `fit`, where that is quick or may matter.

        Returns whether any of the networks was still unfinished.
        """
        due = [network for network in dict.fromkeys(networks) if network not in self._finished]
        self._finished.update(due)
        self._run(due, True, progress)
        return bool(due)

    def _run(self, networks: list[Network], is_final: bool, progress: Progress) -> None:
        jobs = [partial(self._fit, n, self.best_height() - CLOSE, is_final) for n in networks]
        ends = in_order(jobs, threads=self._threads, progress=progress)
        for network, end in zip(networks, ends, strict=True):
            if end is None:
                self.too_large.add(network)
            elif end[0] > self.heights.get(network, -math.inf):
                self.heights[network], self.fitted[network] = end

    def _fit(
        self, network: Network, bar: float, is_final: bool, progress: Progress
    ) -> tuple[float, Network] | None:
        try:
            likelihood = NetworkLikelihood(network, self.genes, progress, most_arcs=self._most_arcs)
        except InputError:
            return None
        start = likelihood.point_of(network)
        peaks = [likelihood.climb(start if is_final else start.clip(0.03, 0.97), progress=progress)]
        is_close = peaks[0].log_likelihood > bar
        if likelihood.terms < (_SLOW_TERMS if is_close else _QUICK_TERMS):
            if is_final:
                best = fit_likelihood(likelihood, peaks, progress=progress)
                return best.log_likelihood, best.network
            peaks.append(likelihood.climb(progress=progress))
        height, point = highest(peaks)
        return height, likelihood.network_at(point)
