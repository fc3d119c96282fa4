"""Both scores of some networks: their leaders, ranks, Pareto front and density."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import CriterionName, as_loss, check_criterion
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import check_count
from ncmviz.inference.exhaustive.kernels import best_by_band, count_cells, count_outside
from ncmviz.inference.exhaustive.leaders import Leaders
from ncmviz.inference.results import Scored
from ncmviz.phylo.network import Network
from ncmviz.tabular import Columns, LazyColumn, Tabular
from ncmviz.ties import tie_classes, tie_margin

_BLOCK = 1 << 20
_BANDS = 4096


class Density(NamedTuple):
    counts: Ints
    """`[log-likelihood bin, cost bin]`, as an image with cost across wants them."""
    log_likelihood_edges: Floats
    cost_edges: Floats


@dataclass(frozen=True, eq=False, repr=False)
class ScoreTable(Tabular):
    """The scores of some networks. Its methods give indices, and `table[i]` a scored network."""

    candidates: Sequence[Network]
    tau: float
    log_likelihoods: Floats
    mdc_costs: Floats
    prior_mean: float = 1.0

    def __post_init__(self) -> None:
        self.log_likelihoods.flags.writeable = self.mdc_costs.flags.writeable = False

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, index: int) -> Scored:
        scores = float(self.log_likelihoods[index]), float(self.mdc_costs[index])
        return Scored(self.candidates[index], *scores)

    def headline(self) -> str:
        return f"{len(self):,} networks, {Prior(self.tau, self.prior_mean)}"

    def columns(self) -> Columns:
        networks = LazyColumn(len(self), lambda: self.candidates)
        return {
            "network": networks,
            "log_likelihood": self.log_likelihoods,
            "mdc_cost": self.mdc_costs,
        }

    def scores(self, criterion: CriterionName) -> Floats:
        check_criterion(criterion)
        return self.log_likelihoods if criterion == "ncm" else self.mdc_costs

    def top(self, criterion: CriterionName, count: int = 10) -> Ints:
        """The best candidates, best first. Ties keep the candidates' order."""
        check_count(count, "The number of networks", least=1, most=10**9)
        return self._leaders(criterion, count, 0, len(self))

    def optima(self, criterion: CriterionName) -> Ints:
        """All the candidates that tie for the best score."""
        least = min(losses.min() for _, losses in self._losses(criterion, 0, len(self)))
        blocks = self._losses(criterion, 0, len(self))
        limit = least + tie_margin(least)
        return np.concatenate([first + np.flatnonzero(losses <= limit) for first, losses in blocks])

    def rank(self, criterion: CriterionName, score: float) -> int:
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
        scale = _BANDS / (max(high - low, 10 * _BANDS * tie_margin(high)) or 1)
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

    def _losses(
        self, criterion: CriterionName, start: int, stop: int
    ) -> Iterator[tuple[int, Floats]]:
        scores = self.scores(criterion)
        for first in range(start, stop, _BLOCK):
            yield first, as_loss(scores[first : min(first + _BLOCK, stop)], criterion)

    def _leaders(self, criterion: CriterionName, count: int, start: int, stop: int) -> Ints:
        leaders = Leaders(count)
        for first, losses in self._losses(criterion, start, stop):
            leaders.add(first, losses)
        return leaders.indices

    def _undominated(self, indices: Ints) -> Ints:
        unlikely = tie_classes(-self.log_likelihoods[indices])
        order = np.lexsort((unlikely, tie_classes(self.mdc_costs[indices])))
        record = np.minimum.accumulate(unlikely[order])
        return indices[order][np.diff(record, prepend=len(indices)) < 0]
