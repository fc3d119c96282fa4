"""The common-mechanism likelihood of one network as a function of its lengths and γ."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CERTAIN
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.factors import SPLIT_STAGE, STAGES
from ncmviz.coalescent.fitting.circuit import MAX_FIT_ARCS, record_circuit
from ncmviz.coalescent.fitting.derivatives import (
    Evaluation,
    blank_evaluation,
    take_steps,
    value_gradient_hessian,
)
from ncmviz.coalescent.fitting.polynomials import factor_polynomials
from ncmviz.newton import HEIGHT, begin
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, silent

LONGEST = 30.0
"""The length that stands for an infinite edge: two lineages cross it once in 10¹³ loci."""

_TERMS_PER_SLICE = 2_000_000
_DECIMALS = 6
"""Further digits of a fitted value are the optimiser's noise."""


class Peak(NamedTuple):
    """Where a climb ended."""

    log_likelihood: float
    point: Floats


class NetworkLikelihood:
    """One network's likelihood, recorded once and then climbed under any weights.

    A point has a coordinate for each of `edges`: exp(−length) where `is_length`, and otherwise γ.
    Probabilities are polynomials in these, so that a long edge is no plateau. No method changes
    the object, so threads can share it.

    >>> from ncmviz import read_gene_trees, read_network
    >>> genes = read_gene_trees("((A,B),C); ((A,C),B);")
    >>> likelihood = NetworkLikelihood(read_network("((A,B),C);"), genes)
    >>> peak = likelihood.climb(weights=np.array([8.0, 2.0]))
    >>> print(likelihood.network_at(peak.point), likelihood.probabilities(peak.point).round(6))
    ((A,B):1.203973,C); [0.8 0.1]
    """

    def __init__(
        self,
        network: Network,
        genes: GeneTrees,
        progress: Progress = silent,
        *,
        most_arcs: float = MAX_FIT_ARCS,
    ) -> None:
        self.network, self.weights = network, genes.weights
        self.edges: list[Edge] = []
        """The edges that two lineages can share, and for its γ each reticulation's first."""
        sampled, stages = Counter(genes.species_of.values()), []
        for node, above in enumerate(network.parents):
            if len(above) == 2:
                self.edges.append((above[0], node))
                stages.append(STAGES * node + SPLIT_STAGE)
            if sum(sampled[species] for species in network.clusters[node]) > 1:
                self.edges += [(parent, node) for parent in above]
                stages += [STAGES * node + slot for slot in range(len(above))]
        self.size = len(stages)
        self.is_length = np.array(stages, np.int64) % STAGES != SPLIT_STAGE
        stage_parameters = np.zeros(STAGES * len(network.children), np.int64)
        stage_parameters[stages] = np.arange(self.size)
        self._circuit = record_circuit(network, genes, stage_parameters, progress, most_arcs)
        self.terms = len(self._circuit.terms)
        """The time of one step of a climb is in proportion to this."""
        self._polynomials = factor_polynomials(pack_genes(genes).most_leaves)
        self._bounds = self.is_length * math.exp(-LONGEST), np.ones(self.size)

    def climb(
        self,
        start: Floats | None = None,
        *,
        weights: Floats | None = None,
        held: int | None = None,
        tolerance: float = 1e-14,
        progress: Progress = silent,
    ) -> Peak:
        """The local maximum above a start, which is by default the middle of every range.

        Args:
            start: A point. To refit to resampled loci, give the peak of the whole data.
            weights: These replace the weights of the topologies, and may have zeros.
            held: A coordinate that keeps its starting value, as for a profile likelihood.
            tolerance: The climb ends when a step promises an average locus less than this.
            progress: Called between steps, so that a long climb can be cancelled.
        """
        weights = self.weights if weights is None else weights
        point = np.full(self.size, 0.5) if start is None else np.clip(start, *self._bounds)
        lower, upper = (bound.copy() for bound in self._bounds)
        if held is not None:
            lower[held] = upper[held] = point[held]
        evaluation, ascent = self._evaluation(weights), begin(point, lower.copy(), upper, tolerance)
        while take_steps(evaluation, ascent, lower, 1 + _TERMS_PER_SLICE // (1 + self.terms)):
            progress(0)
        return Peak(self._total(ascent.status[HEIGHT], weights), point)

    def derivatives(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood at a point, its gradient and its Hessian."""
        gradient, half = np.empty(self.size), np.empty((self.size, self.size))
        height = value_gradient_hessian(self._evaluation(self.weights), point, gradient, half)
        loci, hessian = self.weights.sum(), -np.tril(half) - np.tril(half, -1).T
        return self._total(height, self.weights), loci * gradient, loci * hessian

    def probabilities(self, point: Floats) -> Floats:
        """The probability of each topology at a point."""
        evaluation = self._evaluation(self.weights)
        value_gradient_hessian(evaluation, point, np.empty(self.size), np.empty((self.size,) * 2))
        return evaluation.tallies["value"][self._circuit.outputs] * self._circuit.scales

    def parameters(self, point: Floats) -> Floats:
        """The length or the γ of each of `edges`, at a point or at each row of points."""
        return np.abs(np.log(point, out=point.copy(), where=self.is_length))

    def network_at(self, point: Floats) -> Network:
        lengths: dict[Edge, float] = {}
        gammas: dict[Edge, float] = {}
        values = self.parameters(point).round(_DECIMALS).tolist()
        for edge, is_length, value in zip(self.edges, self.is_length, values, strict=True):
            if is_length:
                lengths[edge] = value
            else:
                gammas |= {edge: value, (self.network.parents[edge[1]][1], edge[1]): 1 - value}
        return self.network.with_parameters(lengths=lengths, gammas=gammas)

    def point_of(self, network: Network) -> Floats:
        """The point of an equal network's lengths and γ, with 0.5 for any that it lacks."""
        return np.array(
            [
                math.exp(-network.lengths.get(edge, math.log(2)))
                if is_length
                else network.gammas.get(edge, 0.5)
                for edge, is_length in zip(self.edges, self.is_length, strict=True)
            ]
        )

    def _evaluation(self, weights: Floats) -> Evaluation:
        nodes, terms, outputs, _ = self._circuit
        shares = np.bincount(outputs, weights, len(nodes)) / weights.sum()
        return blank_evaluation(nodes, terms, self._polynomials, shares, self.size)

    def _total(self, height: float, weights: Floats) -> float:
        loci = weights.sum()
        total = float(height * loci + weights @ np.log(self._circuit.scales))
        return 0.0 if total > -CERTAIN * loci else total
