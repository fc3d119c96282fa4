"""The best of a stream of losses, without keeping the stream."""

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.inference.exhaustive.candidates import Candidates
from ncmviz.inference.results import Reporter, SearchResult
from ncmviz.ties import leading, near_least, tie_margin


class Leaders:
    """The `top` best indices so far, best first. Blocks must come in order of index."""

    def __init__(self, top: int) -> None:
        self.top = top
        self.indices: Ints = np.empty(0, np.int64)
        self.losses: Floats = np.empty(0)

    def add(self, first: int, losses: Floats) -> None:
        if len(self.losses) < self.top:
            entrants = np.arange(len(losses))
        else:
            # A tie is not enough, since earlier candidates have no more reticulations.
            entrants = np.flatnonzero(losses < self.losses[-1] - tie_margin(self.losses[-1]))
        if len(entrants):
            pooled = np.concatenate([self.losses, losses[entrants]])
            kept = leading(pooled, self.top)
            self.indices = np.concatenate([self.indices, first + entrants])[kept]
            self.losses = pooled[kept]


class Ties:
    """How many losses so far tie for the least. Millions can, so only a tally is kept."""

    def __init__(self) -> None:
        self._losses: Floats = np.empty(0)
        self._counts: Ints = np.empty(0, np.int64)

    def add(self, losses: Floats) -> None:
        values, counts = np.unique(losses[near_least(losses)], return_counts=True)
        values, counts = np.append(self._losses, values), np.append(self._counts, counts)
        near = near_least(values)
        self._losses, self._counts = values[near], counts[near]

    @property
    def count(self) -> int:
        return int(self._counts.sum())


class Standings:
    """The result of an exhaustive search so far, which it reports as the blocks come in."""

    def __init__(self, candidates: Candidates, reporter: Reporter, *, top: int) -> None:
        self._candidates, self._reporter = candidates, reporter
        self._leaders, self._ties, self._scored = Leaders(top), Ties(), 0
        self._by_level = [Leaders(1) for _ in candidates.levels]

    def add(self, first: int, losses: Floats) -> None:
        self._leaders.add(first, losses)
        self._by_level[self._candidates.reticulations(first)].add(first, losses)
        self._ties.add(losses)
        self._scored += len(losses)
        self._reporter.offer(self.result)

    def result(self) -> SearchResult:
        networks = self._candidates
        return self._reporter.result(
            [networks[index] for index in self._leaders.indices],
            [networks[index] for level in self._by_level for index in level.indices],
            ties=self._ties.count,
            candidates=self._scored,
            exhaustive=self._scored == len(networks),
        )
