"""The loss of every binary gene tree under one labelling of every shape, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import MDC, Criterion
from ncmviz.coalescent.engine.batches import score_all_trees
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.inference.exhaustive.candidates import Shapes
from ncmviz.inference.exhaustive.columns import Columns
from ncmviz.inference.exhaustive.disk_cache import Arrays, stored
from ncmviz.inference.exhaustive.kernels import TILE, pool
from ncmviz.phylo.resolutions import tree_count

_CHUNK_ENTRIES = 2**18
_MAX_CHUNK_SHAPES = 2048
MAX_BYTES_IN_MEMORY = 42_000_000
"""Room for both criteria on six species with two reticulations."""
_LEAST_STORED_ENTRIES = 20_000
"""A smaller table is built in a few milliseconds, so it is not worth a file."""


@dataclass(frozen=True)
class Chunk:
    """About 2 MB of the table for one number of species and reticulations."""

    shapes: Shapes
    start: int
    stop: int
    criterion: Criterion
    prior: Prior
    keep: bool
    """Whether to write it to the disk cache."""

    @property
    def name(self) -> str:
        score = f"{self.criterion.key}-{float(self.prior.tau)!r}-{float(self.prior.mean)!r}"
        return f"{score}-{self.shapes.species}-{self.shapes.reticulations}-{self.start}"

    def load(self) -> NDArray[Any]:
        """The binary trees' columns, from the disk cache if they are there."""
        return stored(self.name, ("losses",), lambda: _build(self), write=self.keep)["losses"]

    def table(self, columns: Columns) -> Floats:
        """losses[tile, column, shape in the tile], with the pooled columns after the others."""
        entries = len(self.shapes) * tree_count(self.shapes.species)
        # A table that overflows the memory cache would only flush it on every pass.
        fits = entries * (1 if self.criterion is MDC else 8) <= 4 / 5 * MAX_BYTES_IN_MEMORY
        binary = np.asarray(_remembered(self) if fits else self.load(), np.float64)
        if not len(columns.members):
            return binary
        is_cost = self.criterion is MDC
        pooled = np.empty((len(binary), len(columns.bounds) - 1, TILE))
        values = binary if is_cost else np.exp(-binary)
        pool(values, columns.members, columns.bounds, is_cost, pooled)
        return np.concatenate(
            [binary, self.criterion.loss(self.criterion.tree_scores(pooled))], axis=1
        )


def chunks(
    shapes: Shapes, criterion: Criterion, prior: Prior, *, any_prior: bool
) -> Iterator[Chunk]:
    """A table's chunks. Only with `any_prior` do those of a prior but the default go to disk."""
    trees = tree_count(shapes.species)
    size = min(max(_CHUNK_ENTRIES // trees // TILE, 1) * TILE, _MAX_CHUNK_SHAPES)
    prior = DEFAULT_PRIOR if criterion is MDC else prior
    keep = len(shapes) * trees >= _LEAST_STORED_ENTRIES and (any_prior or prior.is_default)
    for start in range(0, len(shapes), size):
        yield Chunk(shapes, start, start + size, criterion, prior, keep)


_in_memory = LRUCache[Chunk, NDArray[Any]](MAX_BYTES_IN_MEMORY, lambda table: table.nbytes)
_remembered = cached(_in_memory, key=lambda chunk: chunk, lock=Lock())(Chunk.load)


def _build(chunk: Chunk) -> Arrays:
    shapes, rows = chunk.shapes, slice(chunk.start, chunk.stop)
    criterion = chunk.criterion
    table = criterion.factors(shapes.species, chunk.prior)
    scores = score_all_trees(shapes.parents[rows], shapes.leaves[rows], table, criterion.algebra)
    losses = np.pad(
        criterion.loss(criterion.tree_scores(scores)), ((0, -len(scores) % TILE), (0, 0))
    )
    tiles = losses.reshape(-1, TILE, scores.shape[1]).transpose(0, 2, 1)
    kind = np.uint8 if chunk.criterion is MDC else np.float64
    return {"losses": np.ascontiguousarray(tiles, kind)}
