"""Many sums over the same blocks, tested at once by flipping the signs of whole blocks.

That keeps the dependence between the sums, and needs no model of how the blocks differ.
"""

from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.progress import Progress, silent
from ncmviz.ties import tie_margin

DRAWS = 3999
_BATCH = 250


class SignFlips(NamedTuple):
    z_scores: Floats
    p_values: Floats
    """For each sum, the chance that the greatest of all would be as great by luck."""
    null_z: Floats
    """The greatest z in each draw."""

    @property
    def p_value(self) -> float:
        return float(self.p_values.min())


def z_scores(values: Floats, copies: Ints) -> Floats:
    """The sums of values[kind of block, sum] in standard errors, if each is expected to be 0."""
    return copies @ _standardised(values, copies, 0.0)


def sign_flips(
    values: Floats,
    copies: Ints,
    seed: int,
    *,
    two_sided: bool = False,
    least_variance: Floats | float = 0.0,
    progress: Progress = silent,
) -> SignFlips:
    """
    >>> test = sign_flips(np.array([[1.0]]), np.array([9]), seed=0)
    >>> test.z_scores, test.p_value < 0.01
    (array([3.]), True)
    """
    values, rng = _standardised(values, copies, least_variance), np.random.default_rng(seed)
    size, repeated, peaks = np.abs if two_sided else np.positive, np.flatnonzero(copies > 1), []
    # What `least_variance` adds to a sum's own variance is drawn apart from the signs.
    unflipped = np.sqrt((1 - copies @ values**2).clip(0).round(9)) * values.any(axis=0)
    for start in range(0, DRAWS, _BATCH):
        progress(0)
        draws = min(_BATCH, DRAWS - start)
        heads = rng.integers(2, size=(draws, len(copies)), dtype=np.int8).astype(np.float64)
        heads[:, repeated] = rng.binomial(copies[repeated], 0.5, (draws, len(repeated)))
        sums = (2 * heads - copies) @ values
        if unflipped.any():
            sums += unflipped * rng.standard_normal(sums.shape)
        peaks.append(size(sums).max(axis=1))
    observed, null = copies @ values, np.sort(np.concatenate(peaks))
    below = np.searchsorted(null, size(observed) - tie_margin(1 + abs(observed)))
    return SignFlips(observed, (1 + DRAWS - below) / (1 + DRAWS), null)


def _standardised(values: Floats, copies: Ints, least_variance: Floats | float) -> Floats:
    spread = np.sqrt(np.maximum(copies @ values**2, least_variance))
    return np.divide(values, spread, out=np.zeros_like(values), where=spread > 1e-12)
