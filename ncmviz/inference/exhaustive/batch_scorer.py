"""The loss of every candidate, as a stream of blocks in the candidates' order."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import Criterion, CriterionName, criterion_named
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import score_arrays
from ncmviz.inference.exhaustive.candidates import Candidates
from ncmviz.inference.exhaustive.columns import Columns, table_columns
from ncmviz.inference.exhaustive.kernels import TERMS, weigh
from ncmviz.inference.exhaustive.tables import Chunk, chunks, tile_width
from ncmviz.inference.sizes import has_table
from ncmviz.inference.threads import available_cores, in_order
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Progress

_FEW_CANDIDATES = 20_000
"""Too few to be worth starting threads for, if they have a table."""
_PAIRS_PER_JOB = 4000
_CACHED_BYTES, _TREES_AT_ONCE = 500_000, 16 * TERMS
_BYTES_FOR_TILES = 3 * 10**8
"""Each thread holds one, which for eight species takes from 17 to 137 MB."""


class BatchScorer:
    """Scores all candidates against any weights on a set's topologies."""

    def __init__(self, genes: GeneTrees, candidates: Candidates, threads: int | None) -> None:
        self.genes, self.candidates = genes, candidates
        self._has_table = has_table(genes, candidates.species)
        is_small = self._has_table and len(candidates) < _FEW_CANDIDATES
        self._threads = 0 if is_small else threads or available_cores()
        self._columns: Columns | None = None

    def _table_columns(self, progress: Progress) -> Columns:
        if self._columns is None:
            individual = {species: name for name, species in self.genes.species_of.items()}
            individuals = [individual.get(name) for name in self.candidates.species]
            self._columns = table_columns(self.genes.topologies, individuals, progress)
        return self._columns

    def losses(
        self, criterion: CriterionName, prior: Prior, *, any_prior: bool, progress: Progress
    ) -> Iterator[tuple[int, Floats]]:
        """Each block's first index and its losses, under the gene trees' own weights."""
        weights = self.genes.weights[None]
        blocks = self.blocks(
            weights, criterion, prior, np.asarray, any_prior=any_prior, progress=progress
        )
        return ((first, losses) for first, (losses,) in blocks)

    def blocks[Digest](
        self,
        weights: Floats,
        criterion: CriterionName,
        prior: Prior,
        digest: Callable[[Floats], Digest],
        *,
        any_prior: bool = False,
        progress: Progress,
    ) -> Iterator[tuple[int, list[Digest]]]:
        """Each block's first index, and a digest of its losses for each row of `weights`.

        A block never mixes numbers of reticulations. `any_prior` is as for `chunks`.
        """

        judge = criterion_named(criterion)

        def from_table(chunk: Chunk, check: Progress) -> tuple[int, list[Digest]]:
            first = (
                self.candidates.starts[chunk.shapes.reticulations]
                + chunk.shapes.starts[chunk.start]
            )
            return int(first), list(map(digest, _weighed(chunk, columns, weights, check)))

        def one_by_one(indices: range, check: Progress) -> tuple[int, list[Digest]]:
            losses = judge.loss(self._tree_scores(indices, judge, prior, check))
            return indices.start, list(map(digest, np.einsum("dt,nt->dn", weights, losses)))

        threads = self._threads
        if self._has_table:
            columns = self._table_columns(progress)
            tile_bytes = 8 * tile_width(len(self.candidates.species)) * len(columns)
            threads = min(threads, _BYTES_FOR_TILES // tile_bytes)
            jobs = [
                partial(from_table, chunk)
                for shapes in self.candidates.levels
                for chunk in chunks(shapes, judge, prior, any_prior=any_prior)
            ]
        else:
            size = max(_PAIRS_PER_JOB // len(self.genes.topologies), 8)
            jobs = [
                partial(one_by_one, range(first, min(first + size, stop)))
                for start, stop in pairwise(self.candidates.starts.tolist())
                for first in range(start, stop, size)
            ]
        return in_order(jobs, threads=threads, progress=progress)

    def _tree_scores(
        self, indices: range, criterion: Criterion, prior: Prior, progress: Progress
    ) -> Floats:
        genes, species = self.genes, self.candidates.species
        parents, leaves = self.candidates.arrays(np.array(indices))
        leaf_of = leaves[:, [species.index(genes.species_of[name]) for name in genes.individuals]]
        table = criterion.factors(pack_genes(genes).most_leaves, prior)
        values = score_arrays(parents, leaf_of, genes, table, criterion.algebra, progress=progress)
        return criterion.tree_scores(values)


def _weighed(chunk: Chunk, columns: Columns, weights: Floats, check: Progress) -> Iterator[Floats]:
    numbers, pools = columns.folded(chunk.cherries)
    shapes, table, within = chunk.shapes, chunk.table(pools), columns.within
    starts = shapes.starts[chunk.start : chunk.stop + 1] - shapes.starts[chunk.start]
    layout = (
        shapes.symmetry[chunk.start : chunk.stop],
        shapes.places,
        starts,
        np.empty(table.shape[2]),
    )
    # A large tile outgrows the processor's cache, but the columns of a few like trees do not.
    at_once = _TREES_AT_ONCE if table[0].nbytes > _CACHED_BYTES else len(columns.order) + TERMS
    for row in weights[:, columns.order]:
        seen = np.flatnonzero(row)
        trees = np.zeros(len(seen) + -len(seen) % TERMS, np.uint32)
        terms, losses = np.zeros(len(trees)), np.zeros(starts[-1])
        trees[: len(seen)], terms[: len(seen)] = seen, row[seen]
        for block, unfolded in enumerate(columns.across):
            labelling, across = block * len(within), numbers[unfolded]
            for first in range(0, len(trees), at_once):
                check(0)
                some = slice(first, first + at_once)
                weigh(table, labelling, within, across, trees[some], terms[some], *layout, losses)
        yield losses
