"""The common mechanism's factors as polynomials in x, which is exp(−length) or γ.

Each is held as the coefficients of x^m (1 − x)^(degree − m). None is negative, so the values keep
their relative accuracy from x = 0 to 1, and derivatives are polynomials of the same kind.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats, Ints


class Polynomials(NamedTuple):
    """Indexed [kind, u, v]: kind 0 is p_uv on an edge, and kind 1 is γ^u (1 − γ)^v."""

    degrees: Ints
    offsets: Ints
    coefficients: Floats
    """[derivative, offset + m], for the value and its first two derivatives."""


@lru_cache(maxsize=8)
def factor_polynomials(lineages: int) -> Polynomials:
    degrees, offsets = np.zeros((2, 2, lineages + 1, lineages + 1), np.int64)
    blocks, used = [], 0
    for count in range(1, lineages + 1):
        splits = np.arange(count + 1)
        for where, rows in (
            ((0, count, splits), _edge_law(count)),
            ((1, splits, count - splits), np.eye(count + 1)),
        ):
            degree = rows.shape[1] - 1
            degrees[where], offsets[where] = degree, used + (degree + 1) * splits
            slopes = _derivative(rows, degree)
            blocks.append(np.reshape([rows, slopes, _derivative(slopes, degree - 1)], (3, -1)))
            used += rows.size
    return Polynomials(degrees, offsets, np.concatenate(blocks, axis=1))


def _edge_law(entering: int) -> Floats:
    """coefficients[v, m] of p_uv, for u = `entering`.

    Give each pair of lineages a clock that rings at rate 1, so that the number m that stay silent
    is binomial in x. While v lineages are left, v (v − 1) / 2 of the silent clocks would join two.
    """
    rates = np.array([math.comb(v, 2) for v in range(entering + 1)])
    chances = np.zeros((entering + 1, rates[-1] + 1))
    chances[entering, -1] = 1
    for silent in range(rates[-1], 0, -1):
        joining = chances[:, silent] * (rates / silent)
        chances[:, silent - 1] = chances[:, silent] - joining + np.roll(joining, -1)
    return chances * [float(math.comb(rates[-1], m)) for m in range(rates[-1] + 1)]


def _derivative(rows: Floats, degree: int) -> Floats:
    """Rows keep their length, and end in zeros."""
    m = np.arange(rows.shape[1])
    return np.roll(m * rows, -1, axis=1) - (degree - m) * rows
