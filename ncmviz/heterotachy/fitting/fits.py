"""Maximum-likelihood fits of the three trees to site-pattern counts, from several starts.

The starts know nothing of the truth, and every tree gets the same ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np

from ncmviz.compiled import kernel
from ncmviz.heterotachy.fitting.likelihood import (
    EDGES,
    SiteLikelihood,
    edge_lengths,
    likelihood_surface,
    value_gradient_hessian,
)
from ncmviz.heterotachy.patterns import TREES, Floats, pattern_classes
from ncmviz.newton import HEIGHT, advance, begin
from ncmviz.progress import Progress, part, silent

# As similarities: even edges, a star, a long inner edge, and long edges throughout.
_STARTS = np.array([[0.7] * 5, [0.5] * 4 + [0.99], [0.9] * 4 + [0.2], [0.3] * 5])
_GAMMA_START = (0.5, 0.0)
_CORNERS = np.array(list(product([0.0, 1.0], repeat=EDGES)))
_CLIMBS_BETWEEN_REPORTS = 200
_SMALLEST_GAIN = 1e-14


@dataclass(frozen=True)
class TreeFits:
    """Best fits. Every array is by data set and then by tree (AB|CD, AC|BD, AD|BC)."""

    log_likelihood: Floats
    lengths: Floats
    """Then by set of lengths and edge: the taxa as the tree's name lists them, then the inner."""
    rho: Floats
    """The weight of the first set of lengths."""
    ts_tv_ratio: Floats
    shape: Floats


def fit_trees(
    counts: Floats, *, gamma: bool, mixture: bool = False, progress: Progress = silent
) -> TreeFits:
    """Fit each row of class counts, under K2P + Γ or else Jukes–Cantor.

    With `mixture`, there are two sets of lengths and one ρ for all sites (the paper's Eq. 2).

    >>> from ncmviz.heterotachy.design import HeterotachyDesign
    >>> expected = HeterotachyDesign("AC").frequencies(0.1)
    >>> fit_trees(expected, gamma=False).lengths[0, 0].round(3)
    array([[0.75, 0.05, 0.75, 0.05, 0.1 ]])
    """
    sites = counts.sum(axis=1, keepdims=True)
    classes = pattern_classes(k2p=gamma)
    views = classes.views
    frequencies = np.ascontiguousarray((counts / sites)[:, views].reshape(-1, views.shape[1]))
    first = np.array([[*start, *(_GAMMA_START if gamma else ())] for start in _STARTS])
    first_stage = 0.02 if mixture else 1.0
    heights, points = _best_climbs(
        likelihood_surface(sets=1, gamma=gamma),
        frequencies,
        lambda rows: np.tile(first, (len(frequencies[rows]), 1, 1)),
        part(progress, 0, first_stage),
    )
    if mixture:
        single = points
        heights, points = _best_climbs(
            likelihood_surface(sets=2, gamma=gamma),
            frequencies,
            lambda rows: _mixture_starts(single[rows]),
            part(progress, first_stage, 1),
        )
    by_tree = (len(counts), len(TREES))
    points = points.reshape(*by_tree, -1)
    similarities = points[..., : EDGES * (1 + mixture)].ravel()
    with np.errstate(divide="ignore"):  # data without transversions have an infinite ratio
        ratio = points[..., -2] / (1 - points[..., -2]) if gamma else np.full(by_tree, 0.5)
    return TreeFits(
        # Of the sites themselves, as other programs report it, not of their classes.
        log_likelihood=heights.reshape(by_tree) * sites - (counts @ np.log(classes.sizes))[:, None],
        lengths=edge_lengths(similarities, gamma).reshape(*by_tree, -1, EDGES),
        rho=points[..., 2 * EDGES] if mixture else np.ones(by_tree),
        ts_tv_ratio=ratio,
        shape=np.exp(points[..., -1]) if gamma else np.full(by_tree, np.inf),
    )


def _mixture_starts(single: Floats) -> Floats:
    """49 starts for each single fit. Most random starts stop far below a mixture's best."""
    fitted = single[:, None, :EDGES]
    halves = _CORNERS[: len(_CORNERS) // 2]
    families = [
        # The single fit itself, so that the mixture never does worse.
        (fitted, fitted, 0.5),
        # Each edge long in one half of the sites and short in the other, in every way.
        (0.35 + 0.55 * halves, 0.9 - 0.55 * halves, 0.5),
        # The single fit beside a few sites with extreme lengths, which can soak up noise.
        (fitted.clip(0.02, 0.98), 0.05 + 0.93 * _CORNERS, 0.97),
    ]
    starts = []
    for first, second, rho in families:
        family = np.empty((len(single), second.shape[-2], single.shape[1] + EDGES + 1))
        family[..., :EDGES] = first
        family[..., EDGES : 2 * EDGES] = second
        family[..., 2 * EDGES] = rho
        family[..., 2 * EDGES + 1 :] = single[:, None, EDGES:]
        starts.append(family)
    return np.concatenate(starts, axis=1)


def _best_climbs(
    surface: SiteLikelihood,
    frequencies: Floats,
    starts: Callable[[slice], Floats],
    progress: Progress,
) -> tuple[Floats, Floats]:
    """For each row, the highest end of its starts: its height and its place."""
    count = len(frequencies)
    heights, places = np.empty(count), np.empty((count, len(surface.lower)))
    stride = _CLIMBS_BETWEEN_REPORTS // starts(slice(1)).shape[1]
    for first in range(0, count, stride):
        progress(first / count)
        rows = slice(first, first + stride)
        points = starts(rows)
        reached = climb(surface, frequencies[rows], points)
        heights[rows] = reached.max(axis=1)
        places[rows] = points[np.arange(len(points)), reached.argmax(axis=1)]
    return heights, places


@kernel
def climb(surface: SiteLikelihood, frequencies: Floats, points: Floats) -> Floats:
    """Move each `points[row, start]` uphill in place; return their log-likelihoods per site."""
    heights = np.empty(points.shape[:2])
    for row in range(points.shape[0]):
        for start in range(points.shape[1]):
            ascent = begin(points[row, start], surface.lower, surface.upper, _SMALLEST_GAIN)
            trial, slopes, bends = ascent.trial, ascent.trial_gradient, ascent.trial_curvature
            while advance(
                ascent, value_gradient_hessian(surface, frequencies[row], trial, slopes, bends)
            ):
                pass
            heights[row, start] = ascent.status[HEIGHT]
    return heights
