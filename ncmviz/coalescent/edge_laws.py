"""The chance p_uv that u lineages become v along an edge.

The textbook formula alternates in sign and cancels badly. Here the exponential of the death
chain is built from non-negative terms only, so even tiny entries keep their relative accuracy.
"""

import math

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.prior import Prior
from ncmviz.compiled import kernel

# Longer times change no entry by as much as a double can hold.
_LONGEST_EDGE = 800.0
_LARGEST_TAU = 256.0  # in units of the prior's mean
# Below this, 1 − exp(−τ) would lose digits to underflow.
_SMALLEST_TAU = 1e-300


def ncm_law(lineages: int, tau: float, prior_mean: float = 1.0) -> Floats:
    """p[u, v] averaged over exponential lengths cut off at τ, for u up to `lineages`.

    >>> print(ncm_law(2, math.inf)[2].round(12), ncm_law(2, math.inf, 3)[2].round(12))
    [0.  0.5 0.5] [0.   0.75 0.25]
    """
    prior, size = Prior(tau, prior_mean), lineages + 1
    tau = min(max(float(prior.tau / prior.mean), _SMALLEST_TAU), _LARGEST_TAU)
    # In units of the mean the edge ends at rate 1, which freezes the chain in a copy of its state.
    rates = np.zeros((2 * size, 2 * size))
    rates[size:, size:] = float(prior.mean) * death_rates(lineages) - np.eye(size)
    rates[size:, :size] = np.eye(size)
    return _exponential(rates, tau)[size:, :size] / -math.expm1(-tau)


@kernel
def edge_laws(lineages: int, lengths: Floats) -> Floats:
    """p[edge, u, v] for edges of known length, in coalescent units."""
    rates = death_rates(lineages)
    laws = np.empty((len(lengths), lineages + 1, lineages + 1))
    for edge in range(len(lengths)):
        law = _exponential(rates, min(lengths[edge], _LONGEST_EDGE))
        for u in range(lineages + 1):
            for v in range(lineages + 1):
                laws[edge, u, v] = law[u, v]
    return laws


@kernel
def death_rates(lineages: int) -> Floats:
    """The generator Q of the number of lineages, so that dp/dt = p @ Q."""
    rates = np.zeros((lineages + 1, lineages + 1))
    for u in range(2, lineages + 1):
        rates[u, u - 1] = u * (u - 1) / 2
        rates[u, u] = -rates[u, u - 1]
    return rates


@kernel
def _exponential(rates: Floats, time: float) -> Floats:
    """exp(rates × time) of a lower-triangular generator, by uniformisation and squaring."""
    size = len(rates)
    fastest = max(-rates[size - 1, size - 1], 1.0)
    squarings = 0
    while time * fastest > 1:
        time /= 2
        squarings += 1
    jumps = rates * time
    term = np.zeros((size, size))
    for state in range(size):
        jumps[state, state] += fastest * time
        term[state, state] = math.exp(-fastest * time)
    total = term.copy()
    # The farthest state is first reached after `size` jumps; 18 more reach machine precision.
    for order in range(1, size + 19):
        term = _product(jumps, term, 1 / order)
        for row in range(size):
            for column in range(row + 1):
                total[row, column] += term[row, column]
    for _ in range(squarings):
        total = _product(total, total, 1.0)
        # Each row sums to 1; left alone, its rounding error would double with every squaring.
        for row in range(size):
            scale = 1 / sum(total[row])
            for column in range(row + 1):
                total[row, column] *= scale
    return total


@kernel
def _product(first: Floats, second: Floats, scale: float) -> Floats:
    """A product of sparse lower triangles. Numba's own `@` would load SciPy's BLAS."""
    product = np.zeros(first.shape)
    for row in range(len(first)):
        for middle in range(row + 1):
            weight = first[row, middle] * scale
            if weight != 0:
                for column in range(middle + 1):
                    product[row, column] += weight * second[middle, column]
    return product
