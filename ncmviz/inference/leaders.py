"""The best of a stream of losses, without keeping the stream."""

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.inference.criteria import leading, near_least
from ncmviz.inference.shapes import Ints
from ncmviz.ties import tie_margin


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
