"""The loss of every binary gene tree under one labelling of every shape, a chunk at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import MDC, Criterion
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.inference.exhaustive.candidates import Shapes
from ncmviz.inference.exhaustive.clusters import binary_swaps, fold_cherries
from ncmviz.inference.exhaustive.columns import Pools
from ncmviz.inference.exhaustive.disk_cache import MAX_BYTES, Arrays, stored
from ncmviz.inference.exhaustive.kernels import pool
from ncmviz.inference.exhaustive.top_down import score_shapes
from ncmviz.phylo.resolutions import tree_count

_CHUNK_ENTRIES = 2**18
_MAX_CHUNK_SHAPES = 2048
_COLUMNS_AT_ONCE = 2048
MAX_BYTES_IN_MEMORY = 42_000_000
"""Room for both criteria on six species with two reticulations."""
MAX_PASSING_BYTES = 6_000_000
"""For the priors that a slider passes, which would soon fill any room."""
_LEAST_STORED_ENTRIES = 20_000
"""A smaller table is built in a few milliseconds, so it is not worth a file."""


@dataclass(frozen=True)
class Chunk:
    """About 2 MB, or else one tile, of the table for one number of species and reticulations."""

    shapes: Shapes
    start: int
    stop: int
    criterion: Criterion
    prior: Prior
    keep: bool
    """Whether to write it to the disk cache."""
    is_passing: bool
    """Whether its prior is unlikely to be asked for again."""

    @property
    def name(self) -> str:
        score = f"{self.criterion.key}-{float(self.prior.tau)!r}-{float(self.prior.mean)!r}"
        return f"{score}-{self.shapes.species}-{self.shapes.reticulations}-{self.start}"

    @cached_property
    def cherries(self) -> int:
        """How many all its shapes have. Trees that differ only within those share a column."""
        return int(self.shapes.cherries[self.start : self.stop].min())

    def load(self) -> NDArray[Any]:
        """The binary trees' columns, from the disk cache if they are there."""
        return stored(self.name, ("losses",), lambda: _build(self), write=self.keep)["losses"]

    def table(self, pools: Pools) -> Floats:
        """losses[tile, column, shape in the tile], with the pooled columns after the others."""
        load = _passing if self.is_passing else _remembered
        # A table that overflows the memory cache would only flush it on every pass.
        fits = _table_bytes(self.shapes, self.criterion) <= 4 / 5 * load.cache.maxsize
        binary = load(self) if fits else self.load()
        if not len(pools.members):
            return np.asarray(binary, np.float64)
        tiles, known, width = binary.shape
        table = np.empty((tiles, known + len(pools.bounds) - 1, width))
        head, pooled, is_cost = table[:, :known], table[:, known:], self.criterion is MDC
        # Probabilities are pooled, not their logarithms.
        head[:] = binary if is_cost else np.exp(np.negative(binary, out=head), out=head)
        pool(table, *pools, is_cost)
        head[:] = binary
        _as_losses(pooled, self.criterion, pooled)
        return table


def tile_width(species: int) -> int:
    """How many shapes a tile holds: fewer for eight species, which can need a million columns."""
    return 32 if species < 8 else 16


def _table_bytes(shapes: Shapes, criterion: Criterion) -> int:
    """An upper bound, which ignores what cherries save."""
    return len(shapes) * tree_count(shapes.species) * (1 if criterion is MDC else 8)


def chunks(
    shapes: Shapes, criterion: Criterion, prior: Prior, *, any_prior: bool
) -> Iterator[Chunk]:
    """A table's chunks. Only with `any_prior` do those of a prior but the default go to disk."""
    trees, width = tree_count(shapes.species), tile_width(shapes.species)
    size = min(max(_CHUNK_ENTRIES // trees // width, 1) * width, _MAX_CHUNK_SHAPES)
    prior = DEFAULT_PRIOR if criterion is MDC else prior
    is_passing = not (any_prior or prior.is_default)
    keep = (
        not is_passing
        and len(shapes) * trees >= _LEAST_STORED_ENTRIES
        # A larger table would push its own start out of the cache, and everything else too.
        and _table_bytes(shapes, criterion) <= 4 / 5 * MAX_BYTES
    )
    for start in range(0, len(shapes), size):
        yield Chunk(shapes, start, start + size, criterion, prior, keep, is_passing)


def _in_memory(most_bytes: int) -> Any:
    cache = LRUCache[Chunk, NDArray[Any]](most_bytes, lambda table: table.nbytes)
    return cached(cache, key=lambda chunk: chunk, lock=Lock())(Chunk.load)


_remembered, _passing = _in_memory(MAX_BYTES_IN_MEMORY), _in_memory(MAX_PASSING_BYTES)


def _build(chunk: Chunk) -> Arrays:
    shapes, rows = chunk.shapes, slice(chunk.start, chunk.stop)
    criterion, width = chunk.criterion, tile_width(shapes.species)
    is_kept, _ = fold_cherries(binary_swaps(shapes.species), chunk.cherries)
    scores = score_shapes(
        shapes.parents[rows], shapes.leaves[rows], np.flatnonzero(is_kept), criterion, chunk.prior
    )
    if spare := -len(scores) % width:
        scores = np.pad(scores, ((0, spare), (0, 0)))
    tiles = scores.reshape(-1, width, scores.shape[1]).transpose(0, 2, 1)
    losses = np.empty(tiles.shape, np.uint8 if criterion is MDC else np.float64)
    _as_losses(tiles, criterion, losses)
    return {"losses": losses}


def _as_losses(tiles: Floats, criterion: Criterion, losses: NDArray[Any]) -> None:
    """Convert probabilities or costs, in pieces that stay in the processor's cache."""
    for start in range(0, tiles.shape[1], _COLUMNS_AT_ONCE):
        piece = np.s_[:, start : start + _COLUMNS_AT_ONCE]
        losses[piece] = criterion.loss(criterion.tree_scores(tiles[piece]))
