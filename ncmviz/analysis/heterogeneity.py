"""Whether loci differ in their lengths: one set for all, against two classes of loci."""

import numpy as np
from scipy.special import chdtrc

from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.blocks import Blocks

_ROUNDS = 25
_LEVEL = 0.01


def lengths_differ(
    likelihood: NetworkLikelihood, network: Network, blocks: Blocks, progress: Progress
) -> bool:
    """Whether two classes, each with its own lengths and γ, fit significantly better."""
    shared, weights = likelihood.point_of(network), likelihood.weights
    points = [
        np.where(likelihood.is_length, shared.clip(0.01, 0.99) ** power, shared)
        for power in (2, 0.3)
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
    gains = np.log(joint.sum(axis=0) / likelihood.probabilities(shared))
    gain = max(float(weights @ gains), 0.0)
    # Twice the gain is also its variance, unless linked loci make that greater.
    statistic = 2 * gain * min(1, 2 * gain / (blocks.variance(gains) or 1))
    return bool(chdtrc(likelihood.size + 1, statistic) < _LEVEL)
