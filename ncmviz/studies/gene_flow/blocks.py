"""The parts of a data set that count as independent: whole loci, or runs of neighbours."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from ncmviz.arrays import Floats, Ints
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees, Loci

_WINDOW_BLOCKS = 100
"""Windows make about so many blocks: as long as can be, yet enough to measure their spread."""
_MAX_KINDS = 4000


@dataclass(frozen=True, eq=False)
class Blocks:
    """Blocks that hold the same gene trees are one kind, so repeats cost nothing.

    >>> from ncmviz import read_gene_trees
    >>> blocks_of(read_gene_trees(3 * "((A,B),C);" + "((A,C),B);")).copies
    array([3, 1])
    """

    weights: csr_array
    """[kind, topology]: what one block holds."""
    copies: Ints
    """How many blocks there are of each kind."""
    length: int
    """The most loci in a block."""

    def __len__(self) -> int:
        return int(self.copies.sum())

    def redrawn(self, seed: int, replicate: int) -> Floats:
        """The weight of each topology when the blocks are drawn again with replacement."""
        rng = np.random.default_rng([seed, replicate])
        return rng.multinomial(len(self), self.copies / len(self)) @ self.weights

    def variance(self, scores: Floats) -> float:
        """Of the total of scores[topology], from one such draw to another."""
        values = self.weights @ scores
        return float(self.copies @ (values - np.average(values, weights=self.copies)) ** 2)


def blocks_of(genes: GeneTrees, length: int | None = None) -> Blocks:
    """By default, loci with coordinates go in runs along each chromosome, and others alone."""
    if not 1 <= round(genes.loci) <= 10**12:
        raise InputError(f"The test needs weights that count loci; these sum to {genes.loci:g}.")
    loci = genes.by_locus
    if loci is None:
        copies = genes.weights.round().clip(1).astype(np.int64)
        return Blocks(diags_array(genes.weights / copies, format="csr"), copies, 1)
    if length is None:
        length = math.ceil(len(loci.names) / _WINDOW_BLOCKS) if any(loci.windows) else 1
    if length == 1:
        single = _by_kind(_table(loci, np.arange(len(loci.names))), loci.copies)
        if len(single.copies) <= _MAX_KINDS or loci.copies.max() > 1:
            return single
        length = math.ceil(len(loci.names) / _MAX_KINDS)
    table = _table(loci, _block_numbers(loci, length))
    return Blocks(table, np.ones(table.shape[0], np.int64), length)


def genome_order(loci: Loci) -> list[int]:
    """The loci along each chromosome in turn, or without coordinates in the files' order."""
    if not loci.windows:
        return list(range(len(loci.names)))
    places = [(window.chromosome, window.start) if window else ("", 0) for window in loci.windows]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(name for name, _ in places))}
    return sorted(range(len(places)), key=lambda at: (ranks[places[at][0]], places[at][1]))


def _block_numbers(loci: Loci, length: int) -> Ints:
    numbers = np.empty(len(loci.names), np.int64)
    block, filled, last = -1, length, None
    for locus in genome_order(loci):
        window = loci.windows[locus] if loci.windows else None
        chromosome = window and window.chromosome
        if filled == length or chromosome != last:
            block, filled, last = block + 1, 0, chromosome
        numbers[locus], filled = block, filled + 1
    return numbers


def _table(loci: Loci, block_of: Ints) -> csr_array:
    return csr_array((loci.weight, (block_of[loci.locus], loci.topology)))


def _by_kind(table: csr_array, copies: Ints) -> Blocks:
    each = diags_array(1 / copies, format="csr") @ table
    # Only equal rows have equal sums under random weights.
    prints = each @ np.random.default_rng(0).random(each.shape[1])
    _, first, kind = np.unique(prints, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return Blocks(each[first[order]], np.bincount(kind, copies)[order].astype(np.int64), 1)
