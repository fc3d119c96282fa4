"""Both scores of every candidate, for plotting one against the other and for ranking."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncmviz.coalescent.edge_laws import Floats, check_tau
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees import GenesLike, read_gene_trees
from ncmviz.inference.criteria import Criterion, as_loss, check_criterion, tie_classes
from ncmviz.inference.effort import check_count, check_search, search_effort
from ncmviz.inference.enumeration import Candidates, candidates
from ncmviz.inference.leaders import Leaders
from ncmviz.inference.products import best_by_band, count_cells, count_outside
from ncmviz.inference.ranking import Ranking
from ncmviz.inference.results import Scored
from ncmviz.inference.shapes import Ints
from ncmviz.progress import Progress, part, silent
from ncmviz.ties import tie_margin

_MOST_IN_MEMORY = 4_000_000
_BLOCK = 1 << 20
_BANDS = 4096


class Density(NamedTuple):
    counts: Ints
    """`[log-likelihood bin, cost bin]`, as an image with cost across wants them."""
    log_likelihood_edges: Floats
    cost_edges: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Landscape:
    """The scores of all candidates. Its methods give indices, and `landscape[i]` a network.

    Beyond four million candidates the two arrays are maps of temporary files.
    """

    candidates: Candidates
    tau: float
    log_likelihoods: Floats
    mdc_costs: Floats
    _ranking: Ranking = field(kw_only=True)

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, index: int) -> Scored:
        scores = float(self.log_likelihoods[index]), float(self.mdc_costs[index])
        return Scored(self.candidates[index], *scores)

    def __repr__(self) -> str:
        return f"<Landscape: {len(self):,} networks, τ = {self.tau:g}>"

    def at(self, tau: float, *, progress: Progress = silent) -> Landscape:
        """The same candidates at another τ. The costs are shared, since τ does not move them."""
        check_tau(tau)
        return replace(self, tau=tau, log_likelihoods=_scores(self._ranking, "ncm", tau, progress))

    def scores(self, criterion: Criterion) -> Floats:
        check_criterion(criterion)
        return self.log_likelihoods if criterion == "ncm" else self.mdc_costs

    def top(self, criterion: Criterion, count: int = 10) -> Ints:
        """The best candidates, best first. Among ties, fewer reticulations come first."""
        check_count(count, "The number of networks", least=1, most=10**9)
        return self._leaders(criterion, count, 0, len(self))

    def optima(self, criterion: Criterion) -> Ints:
        """All the candidates that tie for the best score, fewest reticulations first."""
        least = min(losses.min() for _, losses in self._losses(criterion, 0, len(self)))
        blocks = self._losses(criterion, 0, len(self))
        limit = least + tie_margin(least)
        return np.concatenate([first + np.flatnonzero(losses <= limit) for first, losses in blocks])

    def best_by_reticulations(self, criterion: Criterion) -> Ints:
        """The best candidate with exactly 0, 1, 2, … reticulations."""
        levels = pairwise(self.candidates.starts)
        return np.concatenate([self._leaders(criterion, 1, *level) for level in levels])

    def rank(self, criterion: Criterion, score: float) -> int:
        """One more than the number of candidates that beat a score; ties share a rank."""
        margin = tie_margin(score) if math.isfinite(score) else 0.0
        low, high = (
            (-math.inf, score + margin) if criterion == "ncm" else (score - margin, math.inf)
        )
        return 1 + count_outside(self.scores(criterion), low, high)

    @cached_property
    def pareto_front(self) -> Ints:
        """The candidates that none beats on one score and matches on the other, cheapest first.

        Of candidates that tie on both scores, only the first is listed.
        """
        # A candidate can be dropped at once if one in a clearly cheaper band is as likely.
        low, high = self._ranges[1]
        scale = _BANDS / max(high - low, 10 * _BANDS * tie_margin(high))
        best = np.full(_BANDS + 3, -np.inf)
        best_by_band(self.log_likelihoods, self.mdc_costs, low, scale, best[2:])
        floors = np.maximum.accumulate(best)
        survivors = []
        for first in range(0, len(self), _BLOCK):
            block = slice(first, first + _BLOCK)
            bands = ((self.mdc_costs[block] - low) * scale).astype(np.intp)
            near = first + np.flatnonzero(self.log_likelihoods[block] > floors[bands])
            survivors.append(self._undominated(near))
        return self._undominated(np.sort(np.concatenate(survivors)))

    def density(self, bins: int = 120) -> Density:
        """How many candidates fall in each cell of a grid that covers them all."""
        check_count(bins, "The number of bins", least=1, most=2000)
        spans = [
            (low, high) if high - low > tie_margin(high) else (low - 0.5, high + 0.5)
            for low, high in self._ranges
        ]
        counts = np.zeros((bins, bins), np.int64)
        count_cells(self.log_likelihoods, self.mdc_costs, *spans[0], *spans[1], counts)
        return Density(counts, *(np.linspace(*span, bins + 1) for span in spans))

    @cached_property
    def _ranges(self) -> list[tuple[float, float]]:
        return [(float(s.min()), float(s.max())) for s in (self.log_likelihoods, self.mdc_costs)]

    def _losses(self, criterion: Criterion, start: int, stop: int) -> Iterator[tuple[int, Floats]]:
        scores = self.scores(criterion)
        for first in range(start, stop, _BLOCK):
            yield first, as_loss(scores[first : min(first + _BLOCK, stop)], criterion)

    def _leaders(self, criterion: Criterion, count: int, start: int, stop: int) -> Ints:
        leaders = Leaders(count)
        for first, losses in self._losses(criterion, start, stop):
            leaders.add(first, losses)
        return leaders.indices

    def _undominated(self, indices: Ints) -> Ints:
        unlikely = tie_classes(-self.log_likelihoods[indices])
        order = np.lexsort((unlikely, tie_classes(self.mdc_costs[indices])))
        record = np.minimum.accumulate(unlikely[order])
        return indices[order][np.diff(record, prepend=len(indices)) < 0]


def landscape(
    genes: GenesLike,
    *,
    reticulations: int,
    tau: float = math.inf,
    species: Iterable[str] | None = None,
    progress: Progress = silent,
) -> Landscape:
    """Score every network with at most so many reticulations under both criteria.

    `species` may add species that the gene trees lack.

    >>> scores = landscape("((A,B),(C,D)); (A,(D,(B,C))); (B,(D,(A,C)));", reticulations=0)
    >>> print(scores[scores.top("mdc")[0]].network, len(scores.optima("ncm")), len(scores))
    ((A,B),(C,D)); 2 15
    """
    genes = read_gene_trees(genes)
    names = check_search(genes, species, reticulations, "ncm", tau)
    effort = search_effort(genes, reticulations=reticulations, species=names)
    effort.check(seconds=effort.seconds, memory=16 * effort.candidates)
    space = candidates(names, reticulations, progress=part(progress, 0, 0.02))
    ranking = Ranking(genes, space, threads=None)
    log_likelihoods = _scores(ranking, "ncm", tau, part(progress, 0.02, 0.51))
    costs = _scores(ranking, "mdc", tau, part(progress, 0.51, 1))
    return Landscape(space, tau, log_likelihoods, costs, _ranking=ranking)


def _scores(ranking: Ranking, criterion: Criterion, tau: float, progress: Progress) -> Floats:
    blocks = ranking.blocks(
        ranking.genes.weights[None],
        criterion,
        tau,
        lambda losses: as_loss(losses, criterion),
        any_tau=False,
        progress=progress,
    )
    if len(ranking.candidates) <= _MOST_IN_MEMORY:
        scores = np.concatenate([block for _, (block,) in blocks])
        scores.flags.writeable = False
        return scores
    try:
        with tempfile.TemporaryFile() as file:
            file.writelines(block.data for _, (block,) in blocks)
            file.flush()
            return np.asarray(np.memmap(file, np.float64, "r"))
    except OSError as error:
        raise InputError(
            f"The scores need {8e-9 * len(ranking.candidates):.1f} GB in the temporary folder "
            f"({error.strerror}). Free some space there, or use fewer reticulations."
        ) from error
