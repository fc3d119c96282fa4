"""Where observed gene trees fall in a table of scores, under every relabelling.

A table has a column for each complete binary gene tree. A tree with polytomies or missing
species needs a further column, pooled from the binary trees that refine and extend it, and
so does each of its relabellings.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Ints
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.inference.exhaustive.candidates import labellings, species_swaps, under_all_permutations
from ncmviz.phylo.trees import Tree

Clusters = NDArray[np.uint8]
"""Trees as rows of eight bit sets, one for the species below each inner node, padded with 0."""


@dataclass(frozen=True)
class Columns:
    relabelled: NDArray[np.uint16]
    """`[labelling, tree]` is a column. Seven species have 64,506 at most."""
    members: Ints
    """The binary trees of all the pooled columns, one column after another."""
    bounds: Ints
    """Where each pooled column's members start, and then their total."""


def table_columns(trees: Sequence[Tree], individuals: Sequence[str | None]) -> Columns:
    """The columns for some gene trees, given each species' individual if it has one."""
    count = len(individuals)
    observed = _clusters(trees, individuals)
    columns = [_binary_trees(count)]
    pools = []
    unplaced = observed
    while len(unplaced := unplaced[~np.isin(_keys(unplaced), _keys(columns[-1]))]):
        orbit, members = _orbit(unplaced[0], count)
        columns.append(orbit)
        pools.append(members)
    known = np.concatenate(columns)
    swaps = _swaps(known, count) if pools else _binary_swaps(count)
    sizes = [np.full(len(pool), pool.shape[1]) for pool in pools]
    return Columns(
        relabelled=under_all_permutations(_find(observed, known), swaps),
        members=np.concatenate([np.empty(0, np.int64), *(pool.ravel() for pool in pools)]),
        bounds=np.cumsum(np.concatenate([[0], *sizes])),
    )


def _clusters(trees: Iterable[Tree], individuals: Sequence[str | None]) -> Clusters:
    bits = {name: 1 << position for position, name in enumerate(individuals)}

    def collect(tree: Tree, row: list[int]) -> int:
        if isinstance(tree, str):
            return bits[tree]
        row.append(sum([collect(subtree, row) for subtree in tree]))
        return row[-1]

    def padded(tree: Tree) -> list[int]:
        row: list[int] = []
        everything = collect(tree, row)
        return (row or [everything]) + [0] * (8 - max(len(row), 1))

    return np.array([padded(tree) for tree in trees], np.uint8)


def _keys(trees: Clusters) -> Ints:
    return np.ascontiguousarray(np.sort(trees, axis=-1)).view(np.int64)[..., 0]


def _find(trees: Clusters, known: Clusters) -> NDArray[np.uint16]:
    keys = _keys(known)
    order = np.argsort(keys)
    return order[np.searchsorted(keys[order], _keys(trees))].astype(np.uint16)


def _relabel(trees: Clusters, permutations: NDArray[np.int8]) -> Clusters:
    """Some trees under each of some permutations, which make the first axis."""
    bits = np.unpackbits(trees[..., None], axis=-1, count=permutations.shape[1], bitorder="little")
    return np.moveaxis(bits @ (1 << permutations.T).astype(np.uint8), -1, 0)


def _swaps(known: Clusters, count: int) -> NDArray[np.uint16]:
    return _find(_relabel(known, species_swaps(count)), known)


@cache
def _binary_trees(count: int) -> Clusters:
    names = tuple("abcdefg"[:count])
    return _clusters(all_gene_trees(names), names)


@cache
def _binary_swaps(count: int) -> NDArray[np.uint16]:
    return _swaps(_binary_trees(count), count)


def _orbit(tree: Clusters, count: int) -> tuple[Clusters, Ints]:
    """A tree's distinct relabellings, and the binary trees that agree with each."""
    binary = _binary_trees(count)
    pruned = binary & tree.max()
    agrees = np.all([(pruned == cluster).any(axis=1) for cluster in tree if cluster], axis=0)
    images = _relabel(tree, labellings(count))
    _, first = np.unique(_keys(images), return_index=True)
    members = _find(_relabel(binary[agrees], labellings(count)[first]), binary)
    return images[first], members.astype(np.int64)
