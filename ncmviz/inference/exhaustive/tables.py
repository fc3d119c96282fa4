"""The loss of every binary gene tree under one labelling of every shape, a chunk at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.criteria import CriterionName, factors, tree_losses
from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.engine.batches import score_all_trees
from ncmviz.inference.exhaustive.candidates import Shapes
from ncmviz.inference.exhaustive.columns import Columns
from ncmviz.inference.exhaustive.disk_cache import Arrays, stored
from ncmviz.inference.exhaustive.kernels import TILE, pool
from ncmviz.phylo.resolutions import tree_count

_CHUNK_ENTRIES = 2**18
_MAX_CHUNK_SHAPES = 2048
_CHUNKS_IN_MEMORY = 64
_LEAST_STORED_ENTRIES = 20_000
"""A smaller table is built in a few milliseconds, so it is not worth a file."""


@dataclass(frozen=True)
class Chunk:
    """About 2 MB of the table for one number of species and reticulations."""

    shapes: Shapes
    start: int
    stop: int
    criterion: CriterionName
    tau: float
    keep: bool
    """Whether to write it to the disk cache."""

    @property
    def name(self) -> str:
        score = "mdc" if self.criterion == "mdc" else f"ncm-{float(self.tau)!r}"
        return f"{score}-{self.shapes.species}-{self.shapes.reticulations}-{self.start}"

    def load(self) -> NDArray[Any]:
        """The binary trees' columns, from the disk cache if they are there."""
        return stored(self.name, ("losses",), lambda: _build(self), write=self.keep)["losses"]

    def table(self, columns: Columns) -> Floats:
        """losses[tile, column, shape in the tile], with the pooled columns after the others."""
        # A table that overflows the memory cache would only flush it on every pass.
        fits = len(self.shapes) <= _CHUNKS_IN_MEMORY // 2 * (self.stop - self.start)
        binary = np.asarray(_remembered(self) if fits else self.load(), np.float64)
        if not len(columns.members):
            return binary
        is_cost = self.criterion == "mdc"
        pooled = np.empty((len(binary), len(columns.bounds) - 1, TILE))
        values = binary if is_cost else np.exp(-binary)
        pool(values, columns.members, columns.bounds, is_cost, pooled)
        return np.concatenate([binary, tree_losses(pooled, self.criterion)], axis=1)


def chunks(
    shapes: Shapes, criterion: CriterionName, tau: float, *, any_tau: bool
) -> Iterator[Chunk]:
    """A table's chunks. One for a finite τ goes to the disk cache only if `any_tau` is set."""
    trees = tree_count(shapes.species)
    size = min(max(_CHUNK_ENTRIES // trees // TILE, 1) * TILE, _MAX_CHUNK_SHAPES)
    tau = tau if criterion == "ncm" else math.inf
    keep = len(shapes) * trees >= _LEAST_STORED_ENTRIES and (any_tau or tau == math.inf)
    for start in range(0, len(shapes), size):
        yield Chunk(shapes, start, start + size, criterion, tau, keep)


_remembered = lru_cache(maxsize=_CHUNKS_IN_MEMORY)(Chunk.load)


def _build(chunk: Chunk) -> Arrays:
    shapes, rows = chunk.shapes, slice(chunk.start, chunk.stop)
    table, algebra = factors(chunk.criterion, shapes.species, chunk.tau)
    scores = score_all_trees(shapes.parents[rows], shapes.leaves[rows], table, algebra)
    losses = np.pad(tree_losses(scores, chunk.criterion), ((0, -len(scores) % TILE), (0, 0)))
    tiles = losses.reshape(-1, TILE, scores.shape[1]).transpose(0, 2, 1)
    kind = np.uint8 if chunk.criterion == "mdc" else np.float64
    return {"losses": np.ascontiguousarray(tiles, kind)}
