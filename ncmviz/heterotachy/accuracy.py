"""How often each method finds the true tree in simulated sequences."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.heterotachy.design import (
    MODELS,
    PARTITIONS,
    DesignLike,
    HeterotachyDesign,
    as_design,
    check_length,
)
from ncmviz.heterotachy.infinite_sites import Thresholds, heterotachy_thresholds
from ncmviz.heterotachy.methods import METHODS, STANDARD_METHODS, credit, read_methods, tree_scores
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.tabular import Columns, Tabular, rows

INNER_LENGTHS = (0.01, 0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4)
SITES = 10_000
REPLICATES = 200
MAX_SITES = 10_000_000
MAX_REPLICATES = 10_000
MAX_INNER_LENGTHS = 100


@dataclass(frozen=True, eq=False)
class HeterotachyAccuracy(Tabular):
    """One panel of results: the fraction of correct trees against the inner length r."""

    design: HeterotachyDesign
    inner: Floats
    sites: int
    replicates: int
    correct: dict[str, Floats]
    """For each method, the fraction at each r. A tie among k trees counts 1/k."""
    thresholds: Thresholds

    def band(self, method: str) -> tuple[Floats, Floats]:
        """Wilson's 95% interval at each r. Ties make it wider than it need be."""
        fraction = self.correct[method]
        slack = NormalDist().inv_cdf(0.975) ** 2 / self.replicates
        middle = (fraction + slack / 2) / (1 + slack)
        reach = np.sqrt(slack * (fraction * (1 - fraction) + slack / 4)) / (1 + slack)
        return np.clip(middle - reach, 0, fraction), np.clip(middle + reach, fraction, 1)

    def headline(self) -> str:
        return (
            f"{self.design.name}, {MODELS[self.design.model]}: fraction of correct trees "
            f"in {self.replicates:,} data sets of {self.sites:,} sites"
        )

    def columns(self) -> Columns:
        return {"inner": self.inner, **self.correct}

    def __str__(self) -> str:
        lines = [self.headline(), f"{'r':8}" + "".join(f"{method:>12}" for method in self.correct)]
        for inner, *fractions in rows(self.columns()):
            lines.append(f"{inner:<8g}" + "".join(f"{fraction:12.3f}" for fraction in fractions))
        return "\n".join([*lines, str(self.thresholds)])


def heterotachy_accuracy(
    design: DesignLike = "AC+BD",
    *,
    inner: float | Sequence[float] = INNER_LENGTHS,
    sites: int = SITES,
    replicates: int = REPLICATES,
    methods: str | Sequence[str] = STANDARD_METHODS,
    seed: int = 0,
    progress: Progress = silent,
) -> HeterotachyAccuracy:
    """Simulate sequences at each `inner` length, and count how often each method finds AB|CD.

    All methods judge the same data sets, which depend only on the design, the sizes, r and `seed`.

    Args:
        design: A `HeterotachyDesign`, or just its partitions, such as "AC+BD".
        inner: The lengths r of the inner edge.
        sites: How many are in a data set.
        replicates: How many data sets are drawn at each r.
        methods: Any of "parsimony", "likelihood", "mixture" and "known".
        seed: For the random numbers.

    Returns:
        `HeterotachyAccuracy`, with the fraction `correct` for each method at each inner length.

    >>> result = heterotachy_accuracy("AC+BD", inner=[0.1, 0.4], replicates=20)
    >>> result.correct["likelihood"]
    array([0., 1.])
    """
    design, methods = as_design(design), read_methods(methods)
    lengths = _read_inner_lengths(inner)
    check_count(sites, "The number of sites", least=len(design.partitions), most=MAX_SITES)
    check_count(replicates, "The number of replicates", least=1, most=MAX_REPLICATES)
    check_seed(seed)
    slowest = "mixture" if "mixture" in methods else "likelihood"
    correct = {method: np.empty(len(lengths)) for method in methods}
    for index, length in enumerate(lengths):
        stage = nth_part(progress, index, len(lengths))
        stage(0)
        counts = simulate_counts(design, length, sites=sites, replicates=replicates, seed=seed)
        for method in methods:
            # Beside the mixture, a standard fit is too brief to move the bar.
            report = stage if method == slowest else part(stage, 0, 0)
            scores = tree_scores(method, counts, design, length, report)
            correct[method][index] = credit(scores)[:, 0].mean()
    thresholds = heterotachy_thresholds(design)
    progress(1)
    return HeterotachyAccuracy(design, lengths, sites, replicates, correct, thresholds)


def simulate_counts(
    design: HeterotachyDesign, inner: float, *, sites: int, replicates: int, seed: int
) -> Floats:
    """Counts by replicate, partition and pattern class. Partitions have fixed sizes."""
    ends = np.rint(sites * np.cumsum([0, *design.proportions])).astype(int)
    probabilities = design.probabilities(design.lengths(inner))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    # Each point of each panel has a stream of its own, whatever else is computed with it.
    generator = np.random.default_rng([seed, round(inner * 1e9), *design.name.encode()])
    size = (replicates, len(design.partitions))
    return generator.multinomial(np.diff(ends), probabilities, size=size).astype(float)


def _read_inner_lengths(inner: float | Sequence[float]) -> Floats:
    given = np.ravel(inner).tolist()
    if not 1 <= len(given) <= MAX_INNER_LENGTHS:
        raise InputError(f"Give 1 to {MAX_INNER_LENGTHS} inner lengths, not {len(given):,}.")
    return np.unique([check_length("The inner length r", length) for length in given])


class PaperFigure(NamedTuple):
    """A figure of Spencer, Susko & Roger (2005), Mol. Biol. Evol. 22:1161–1164."""

    subject: str
    designs: tuple[HeterotachyDesign, ...]
    sites: int = SITES
    methods: tuple[str, ...] = STANDARD_METHODS


FIGURES = {
    1: PaperFigure(
        "15 pairs",
        tuple(HeterotachyDesign(pair) for pair in combinations(PARTITIONS, 2)),
    ),
    2: PaperFigure(
        "K2P + Γ",
        tuple(HeterotachyDesign(pair, model="k2p+g") for pair in ("AC+BD", "BC+BD")),
    ),
    3: PaperFigure(
        "all six",
        tuple(HeterotachyDesign("all", model=model) for model in MODELS),
        sites=12_000,
    ),
    4: PaperFigure("mixture", (HeterotachyDesign("AC+BD"),), methods=tuple(METHODS)),
}


def heterotachy_figure(
    number: int,
    *,
    inner: float | Sequence[float] = INNER_LENGTHS,
    replicates: int = REPLICATES,
    seed: int = 0,
    progress: Progress = silent,
) -> list[HeterotachyAccuracy]:
    """Rerun the paper's Fig. 1, 2, 3 or 4.

    Args:
        number: Which figure.
        inner: The lengths r of the inner edge.
        replicates: How many data sets are drawn at each r.
        seed: For the random numbers.

    Returns:
        A `HeterotachyAccuracy` for each panel.

    >>> [panel.design.name for panel in heterotachy_figure(2, replicates=2)]
    ['AC+BD', 'BC+BD']
    """
    if number not in list(FIGURES):
        raise InputError(f"The paper has figures 1, 2, 3 and 4, not {number!r}.")
    _, designs, sites, methods = FIGURES[number]
    return [
        heterotachy_accuracy(
            design,
            inner=inner,
            sites=sites,
            replicates=replicates,
            methods=methods,
            seed=seed,
            progress=nth_part(progress, index, len(designs)),
        )
        for index, design in enumerate(designs)
    ]
