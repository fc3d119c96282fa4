"""When two scores count as equal, and the order of losses that tie."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ncmviz.arrays import Bools, Floats, Ints

TOLERANCE = 1e-9
"""Relative, so that scaling all the weights changes no ranking."""


def tie_margin(score: Any) -> Any:
    """How far from a score (or each of an array) another may lie and still tie with it."""
    return TOLERANCE * abs(score)


def is_best(losses: ArrayLike, axis: int = -1, *, margin: float | Floats | None = None) -> Bools:
    """Which losses tie for the least along an axis. A `margin` replaces the relative rule.

    >>> is_best([[2.0, 1.0, 1.0 + 1e-12], [0.0, 1.0, 2.0]]).tolist()
    [[False, True, True], [True, False, False]]
    """
    losses = np.asarray(losses, np.float64)
    least = losses.min(axis=axis, keepdims=True)
    return losses <= least + (tie_margin(least) if margin is None else margin)


def ranks(losses: ArrayLike, among: ArrayLike | None = None) -> Ints:
    """One more than the number of losses that clearly beat each, so that ties share a rank.

    >>> ranks([3.0, 1.0, 1.0]).tolist(), ranks([2.0], among=[3.0, 1.0, 1.0]).tolist()
    ([3, 1, 1], [3])
    """
    losses = np.asarray(losses, np.float64)
    bars = losses - tie_margin(np.where(np.isfinite(losses), losses, 0))
    return 1 + np.searchsorted(np.sort(losses if among is None else np.asarray(among)), bars)


def near_least(losses: Floats) -> Ints:
    """The positions of the least loss and of all that tie with it."""
    return np.flatnonzero(is_best(losses))


def tie_classes(losses: Floats) -> Ints:
    """Number losses 0, 1, 2, … from the least, with one number for those that tie."""
    order = np.argsort(losses)
    ordered = losses[order]
    classes = np.empty(len(losses), np.intp)
    classes[order] = np.cumsum(np.diff(ordered, prepend=ordered[:1]) > tie_margin(ordered))
    return classes


def leading(losses: Floats, count: int) -> Ints:
    """The positions of the least losses, best first. Ties keep their order."""
    near = np.arange(len(losses))
    if len(losses) > count:
        cutoff = np.partition(losses, count - 1)[count - 1]
        near = near[losses <= cutoff + tie_margin(cutoff)]
    return near[np.argsort(tie_classes(losses[near]), kind="stable")[:count]]
