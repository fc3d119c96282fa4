"""The four ways to choose a tree from site-pattern counts."""

from collections.abc import Sequence

import numpy as np

from ncmviz.errors import InputError
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.heterotachy.patterns import TAXON_ORDERS, Floats
from ncmviz.progress import Progress, silent
from ncmviz.ties import TOLERANCE, is_best

METHODS = {
    "parsimony": "Parsimony",
    "likelihood": "Likelihood",
    "mixture": "Mixture",
    "known": "Best case",
}
STANDARD_METHODS = ("parsimony", "likelihood")


def read_methods(methods: str | Sequence[str]) -> tuple[str, ...]:
    """The named methods, once each and in the usual order. Text separates them by commas."""
    names = [name.strip() for name in methods.split(",")] if isinstance(methods, str) else methods
    if not names:
        raise InputError(f"Choose at least one method of {', '.join(METHODS)}.")
    for name in names:
        if name not in METHODS:
            raise InputError(f"A method must be one of {', '.join(METHODS)}, not {name!r}.")
    return tuple(name for name in METHODS if name in names)


def tree_scores(
    method: str,
    counts: Floats,
    design: HeterotachyDesign,
    inner: float,
    progress: Progress = silent,
) -> Floats:
    """Log-likelihoods, or minus parsimony's changes, by data set and tree. Higher is better.

    `counts` are by data set, partition and pattern class. Only the method ``"known"`` sees the
    partitions apart, or uses the true lengths.
    """
    classes = design.classes
    if method == "known":
        lengths = design.lengths(inner)
        scores = []
        for order, view in zip(TAXON_ORDERS, classes.views, strict=True):
            per_site = design.probabilities(lengths[:, [*order, -1]]) / classes.sizes
            # A pattern that cannot occur must cost nothing where it does not.
            logs = np.log(np.maximum(per_site, np.finfo(float).tiny))
            scores.append((counts[..., view] * logs).sum(axis=(1, 2)))
        return np.column_stack(scores)
    pooled = counts.sum(axis=1)
    if method == "parsimony":
        return -pooled @ classes.changes.T
    from ncmviz.heterotachy.fitting.fits import fit_trees  # the other methods do without numba

    fits = fit_trees(pooled, gamma=design.gamma, mixture=method == "mixture", progress=progress)
    return fits.log_likelihood


def credit(scores: Floats, tolerance: float = TOLERANCE) -> Floats:
    """Each tree's share of the win, where scores within a relative `tolerance` are tied.

    >>> credit(np.array([-7.0, -9.0, -7.0]))
    array([0.5, 0. , 0.5])
    """
    best = scores.max(axis=-1, keepdims=True)
    tied = is_best(-scores, margin=tolerance * np.maximum(np.abs(best), 1))
    return tied / tied.sum(axis=-1, keepdims=True)
