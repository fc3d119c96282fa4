"""What the methods do with infinitely many sites, when every pattern has its expected frequency."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ncmviz.heterotachy.design import LONGEST_EDGE, DesignLike, HeterotachyDesign, as_design
from ncmviz.heterotachy.methods import STANDARD_METHODS, credit, read_methods, tree_scores
from ncmviz.heterotachy.patterns import TREES, Floats
from ncmviz.tabular import Columns, Tabular

INFORMATIVE_PATTERNS = ("xxyy", "xyxy", "xyyx")
"""The only patterns that parsimony uses. Each favours the tree at its place in `TREES`."""
VERDICTS = ("both do well", "parsimony ahead", "likelihood ahead", "level")

# Near a star a lead grows only as r², so the usual allowance for ties would shift a threshold.
_TIE = 1e-12
_RESOLUTION = 1e-4
_SCAN = (LONGEST_EDGE, 2, 1.5, 1, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03, 0.01, _RESOLUTION)


class Thresholds(NamedTuple):
    """The inner length above which each method finds the true tree in infinitely many sites.

    It is 0 if any length will do, and None if the longest allowed will not.
    """

    parsimony: float | None
    likelihood: float | None

    def __str__(self) -> str:
        parsimony, likelihood = map(describe_threshold, self)
        return (
            f"With infinitely many sites, parsimony finds the true tree at {parsimony} "
            f"and likelihood at {likelihood}."
        )

    @property
    def verdict(self) -> str:
        """One of `VERDICTS`. Both do well if both thresholds are below 0.01."""
        parsimony, likelihood = (np.inf if value is None else value for value in self)
        if max(parsimony, likelihood) < 0.01:
            return "both do well"
        if np.isclose(parsimony, likelihood, rtol=0, atol=0.002):
            return "level"
        return "parsimony ahead" if parsimony < likelihood else "likelihood ahead"


@dataclass(frozen=True, eq=False)
class InfiniteSites(Tabular):
    """The outcome at one inner length, free of sampling noise."""

    scores: dict[str, Floats]
    """For each method and tree: log-likelihood per site, or minus the changes per site."""
    winners: dict[str, tuple[str, ...]]
    """For each method, the best tree or the tied ones."""
    posterior_weighted_total: float
    """What the paper's Eq. 1 sums to over all patterns. True probabilities sum to 1."""

    def headline(self) -> str:
        return ", ".join(f"{name} picks {' = '.join(t)}" for name, t in self.winners.items())

    def columns(self) -> Columns:
        return {"tree": TREES, **self.scores}


def infinite_sites(
    design: DesignLike, inner: float, *, methods: str | Sequence[str] = STANDARD_METHODS
) -> InfiniteSites:
    """The tree that each method converges on, when the inner edge has length `inner`.

    Args:
        design: A `HeterotachyDesign`, or just its partitions, such as "AC+BD".
        inner: The length r of the inner edge.
        methods: Any of "parsimony", "likelihood", "mixture" and "known".

    Returns:
        `InfiniteSites`, with each method's `scores` and `winners`.

    >>> infinite_sites("AC+BD", 0.25).winners
    {'parsimony': ('AB|CD',), 'likelihood': ('AC|BD',)}
    """
    design = as_design(design)
    shares = design.frequencies(inner)
    scores = {
        method: tree_scores(method, shares[None], design, inner)[0]
        for method in read_methods(methods)
    }
    winners = {
        method: tuple(TREES[tree] for tree in np.flatnonzero(credit(values, _TIE)))
        for method, values in scores.items()
    }
    pooled = shares.sum(axis=0)
    posteriors = np.divide(shares, pooled, out=np.zeros_like(shares), where=pooled > 0)
    total = (posteriors * design.probabilities(design.lengths(inner))).sum()
    return InfiniteSites(scores, winners, float(total))


def informative_frequencies(design: HeterotachyDesign, inner: Floats) -> Floats:
    """The probabilities of the three informative patterns, by inner length and partition."""
    changes = design.classes.changes
    # Of all patterns, only these cost one tree fewer changes than another.
    favours = changes < changes.max(axis=0)
    return design.probabilities(np.array([design.lengths(length) for length in inner])) @ favours.T


def heterotachy_thresholds(design: DesignLike = "AC+BD") -> Thresholds:
    """The exact inner lengths above which parsimony and likelihood are consistent, to 0.0001.

    Args:
        design: A `HeterotachyDesign`, or just its partitions, such as "AC+BD".

    Returns:
        `Thresholds`: a length for `parsimony` and one for `likelihood`.

    >>> [round(threshold, 2) for threshold in heterotachy_thresholds("AC+BD")]
    [0.22, 0.28]
    """
    design = as_design(design)
    return Thresholds(_threshold(design, "parsimony"), _threshold(design, "likelihood"))


@lru_cache(maxsize=256)
def _threshold(design: HeterotachyDesign, method: str) -> float | None:
    def wins(inner: float) -> bool:
        scores = tree_scores(method, design.frequencies(inner)[None], design, inner)
        return bool(credit(scores, _TIE)[0, 0] == 1)

    # From the top down, so that the answer is the last crossing if there are several.
    failure = next((index for index, inner in enumerate(_SCAN) if not wins(inner)), None)
    if failure is None:
        return 0.0
    if failure == 0:
        return None
    low, high = _SCAN[failure], _SCAN[failure - 1]
    while high - low > _RESOLUTION / 2:
        middle = (low + high) / 2
        low, high = (low, middle) if wins(middle) else (middle, high)
    return round((low + high) / 2, 4)


def count_verdicts(thresholds: Iterable[Thresholds]) -> str:
    """A tally, such as ``"both do well in 9, parsimony ahead in 2"``."""
    tally = Counter(pair.verdict for pair in thresholds)
    return ", ".join(f"{verdict} in {tally[verdict]}" for verdict in VERDICTS if tally[verdict])


def describe_threshold(threshold: float | None) -> str:
    """Where a method is consistent, in a few words."""
    if threshold is None:
        return f"no r up to {LONGEST_EDGE:g}"
    return "any r > 0" if threshold == 0 else f"r > {threshold:.{3 if threshold >= 0.01 else 4}f}"
