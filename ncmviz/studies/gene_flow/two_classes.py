"""Loci in two classes, each with its own lengths and γ: the simplest way for loci to differ."""

import numpy as np
from scipy.special import chdtrc

from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.blocks import Blocks

_STARTING_SCALES = 2.0, 0.3
_ROUNDS = 25
_LEVEL = 0.01


def two_class_logs(likelihood: NetworkLikelihood, network: Network, progress: Progress) -> Floats:
    """log P[topology] after some rounds of EM, from a network that was fitted as one class."""
    shared, weights = likelihood.point_of(network), likelihood.weights
    points = [
        np.where(likelihood.is_length, shared.clip(0.01, 0.99) ** scale, shared)
        for scale in _STARTING_SCALES
    ]
    shares = np.full((2, 1), 0.5)
    for _ in range(_ROUNDS):
        progress(0)
        joint = shares * [likelihood.probabilities(point) for point in points]
        parts = (weights * joint / joint.sum(axis=0)).clip(1e-12)
        shares = parts.sum(axis=1, keepdims=True) / weights.sum()
        points = [
            likelihood.climb(point, weights=part, tolerance=1e-6).point
            for point, part in zip(points, parts, strict=True)
        ]
    return np.log(joint.sum(axis=0))


def lengths_differ(
    likelihood: NetworkLikelihood, network: Network, blocks: Blocks, progress: Progress
) -> bool:
    """Whether two classes fit significantly better than one."""
    shared = np.log(likelihood.probabilities(likelihood.point_of(network)))
    gains = two_class_logs(likelihood, network, progress) - shared
    gain = max(float(likelihood.weights @ gains), 0.0)
    # Twice the gain is also its variance, unless linked loci make that greater.
    statistic = 2 * gain * min(1, 2 * gain / (blocks.variance(gains) or 1))
    return bool(chdtrc(likelihood.size + 1, statistic) < _LEVEL)
