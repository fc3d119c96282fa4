"""Searches that score every candidate, and so prove their optimum."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import MDC, NCM, CriterionName, as_loss
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.effort import check_search, search_effort
from ncmviz.inference.exhaustive.batch_scorer import BatchScorer
from ncmviz.inference.exhaustive.candidates import Candidates, candidates, shapes
from ncmviz.inference.exhaustive.leaders import Standings
from ncmviz.inference.exhaustive.tables import Chunk, chunks
from ncmviz.inference.results import Reporter, SearchResult
from ncmviz.inference.sizes import has_table
from ncmviz.inference.threads import available_cores, in_order
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.tabular import Columns, LazyColumn, Tabular
from ncmviz.ties import near_least

_DATA_SETS_PER_PASS = 16
_COMMON_SIZES = ((5, 0), (5, 1), (5, 2), (4, 3), (6, 0), (6, 1), (6, 2), (7, 0), (7, 1))


def exhaustive_search(
    genes: GeneTrees,
    reticulations: int,
    reporter: Reporter,
    *,
    species: Iterable[str],
    top: int,
    threads: int | None,
) -> SearchResult:
    space = candidates(species, reticulations, progress=part(reporter.progress, 0, 0.02))
    standings, ranking = Standings(space, reporter, top=top), BatchScorer(genes, space, threads)
    stage = part(reporter.progress, 0.02, 1)
    for block in ranking.losses(reporter.criterion, reporter.prior, any_prior=True, progress=stage):
        standings.add(*block)
    return standings.result()


@dataclass(frozen=True, eq=False)
class Optima(Tabular):
    """The proved optima of one data set."""

    candidates: Candidates
    indices: Ints
    """Every candidate that ties for the best score, fewest reticulations first."""
    score: float
    by_reticulations: Floats
    """The best score with exactly 0, 1, 2, … reticulations."""
    best_indices: Ints
    """A candidate that has each of those scores."""

    @property
    def networks(self) -> list[Network]:
        return [self.candidates[index] for index in self.indices]

    def headline(self) -> str:
        tied = f" and {len(self.indices) - 1:,} more" * (len(self.indices) > 1)
        return f"score {self.score:z.10g} for {self.candidates[self.indices[0]]}{tied}"

    def columns(self) -> Columns:
        count = len(self.indices)
        networks = LazyColumn(count, lambda: map(self.candidates.__getitem__, self.indices))
        return {"network": networks, "score": np.full(count, self.score)}


def search_many(
    genes: GenesLike,
    counts: ArrayLike,
    *,
    reticulations: int,
    criterion: CriterionName = "ncm",
    tau: float = math.inf,
    prior_mean: float = 1.0,
    species: Iterable[str] | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> list[Optima]:
    """Search exhaustively for each of many data sets, such as bootstrap replicates.

    Args:
        genes: The topologies that the data sets share.
        counts: `counts[data set, topology]` replaces their weights. Zeros cost nothing.
        reticulations: The most that a network may have.
        criterion: "ncm" or "mdc".
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        species: All the species to place, if the gene trees lack some.
        threads: By default, one for each available core.
        progress: Called with the fraction done.

    Returns:
        The proved optima of each data set.

    >>> found = search_many("((A,B),C); ((A,C),B);", [[5, 1], [2, 2]], reticulations=0)
    >>> for optima in found:
    ...     print(*sorted(map(str, optima.networks)))
    ((A,B),C);
    ((A,B),C); ((A,C),B);
    """
    genes = read_gene_trees(genes)
    names, prior = check_search(genes, species, reticulations, criterion), Prior(tau, prior_mean)
    weights = _check_counts(counts, len(genes.topologies))
    effort = search_effort(genes, reticulations=reticulations, criterion=criterion, species=names)
    # Without a table the time goes on scoring the topologies, which all data sets share.
    tabled = has_table(genes, names)
    passes = np.count_nonzero(weights) / len(genes.topologies)
    effort.check(seconds=effort.ranking_seconds * passes if tabled else 0.0)
    space = candidates(names, reticulations, progress=part(progress, 0, 0))
    ranking = BatchScorer(genes, space, threads)
    size = _DATA_SETS_PER_PASS if tabled else max(len(weights), 1)
    found: list[Optima] = []
    for start in range(0, len(weights), size):
        rows = weights[start : start + size]
        stage = part(progress, start / len(weights), (start + len(rows)) / len(weights))
        blocks = ranking.blocks(rows, criterion, prior, _near_least, any_prior=True, progress=stage)
        firsts, digests = zip(*blocks, strict=True)
        found += [_optima(space, criterion, firsts, row) for row in zip(*digests, strict=True)]
    return found


def _check_counts(counts: ArrayLike, topologies: int) -> Floats:
    weights = np.asarray(counts, np.float64)
    if weights.ndim != 2 or weights.shape[1] != topologies:
        raise InputError(
            f"The counts need a row for each data set and a column for each of the {topologies} "
            f"topologies, not the shape {weights.shape}."
        )
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any(axis=1).all()):
        raise InputError("Counts must be finite and at least 0, with one above 0 in every row.")
    return weights


def _near_least(losses: Floats) -> tuple[Ints, Floats]:
    near = near_least(losses)
    return near, losses[near]


def _optima(
    space: Candidates,
    criterion: CriterionName,
    firsts: tuple[int, ...],
    digests: tuple[tuple[Ints, Floats], ...],
) -> Optima:
    indices = np.concatenate(
        [first + near for first, (near, _) in zip(firsts, digests, strict=True)]
    )
    losses = np.concatenate([losses for _, losses in digests])
    bounds = np.searchsorted(indices, space.starts)
    best = [start + near_least(losses[start:stop])[0] for start, stop in pairwise(bounds)]
    return Optima(
        candidates=space,
        indices=indices[near_least(losses)],
        score=as_loss(float(losses.min()), criterion),
        by_reticulations=as_loss(losses[best], criterion),
        best_indices=indices[best],
    )


def build_common_tables(*, progress: Progress = silent) -> None:
    """Fill the cache for up to 6 species and 2 reticulations, and for 7 and 1, at τ = ∞."""

    def build(chunk: Chunk, _: Progress) -> None:
        chunk.load()

    jobs = [
        partial(build, chunk)
        for size in _COMMON_SIZES
        for criterion in (NCM, MDC)
        for chunk in chunks(shapes(*size), criterion, DEFAULT_PRIOR, any_prior=False)
    ]
    list(in_order(jobs, threads=available_cores(), progress=progress))
