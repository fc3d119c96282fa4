"""Where observed gene trees fall in a table of scores, under every relabelling.

A table has a column for each complete binary gene tree. A tree with polytomies or missing
species needs a further column, and so does each of its relabellings. That column is pooled from
the columns of the trees that are one step more complete.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Ints
from ncmviz.inference.exhaustive.candidates import labellings, under_all_permutations
from ncmviz.inference.exhaustive.clusters import (
    Clusters,
    Positions,
    as_row,
    binary_swaps,
    binary_trees,
    fold_cherries,
    relabel,
    swapped,
    tree_finder,
    tree_keys,
)
from ncmviz.inference.sizes import species_in_a_block
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress


class Pools(NamedTuple):
    """The columns that a table adds to those of the binary trees."""

    members: Positions
    """The earlier columns that make each one, one pool after another."""
    bounds: Ints
    """Where each one's members start, and then their total."""


@dataclass(frozen=True)
class Columns:
    """Labellings come in blocks: `across[block, within[labelling in it, tree]]` is a column."""

    order: Ints
    """The gene tree that each of those is. Trees of one shape read the same columns, so they are
    put together, for the sake of the processor's cache."""
    within: Positions
    across: Positions
    swaps: Positions
    pools: Pools
    _folded: dict[int, tuple[Positions, Pools]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.across.shape[1]

    def folded(self, cherries: int) -> tuple[Positions, Pools]:
        """What each column and the pools become, in a table of shapes with so many cherries."""
        if cherries not in self._folded:
            is_kept, numbers = fold_cherries(self.swaps, cherries)
            sizes = np.diff(self.pools.bounds)
            is_kept = is_kept[len(self) - len(sizes) :]
            members = numbers[self.pools.members[is_kept.repeat(sizes)]]
            self._folded[cherries] = numbers, Pools(members, np.append(0, sizes[is_kept].cumsum()))
        return self._folded[cherries]


def table_columns(
    trees: Sequence[Tree], individuals: Sequence[str | None], progress: Progress
) -> Columns:
    """The columns for some gene trees, given each species' individual if it has one."""
    count, observed = len(individuals), tree_clusters(trees, individuals)
    orbits = _incomplete_orbits(observed, count, progress)
    columns, swaps = [binary_trees(count)], [binary_swaps(count)]
    for orbit in orbits:
        progress(0)
        swaps.append(swapped(orbit.trees, count) + sum(map(len, columns)))
        columns.append(orbit.trees)
    find, all_swaps = tree_finder(np.concatenate(columns)), np.hstack(swaps)
    pools = [np.empty((0, 0), np.uint32)]
    for orbit in orbits:
        progress(0)
        pools.append(under_all_permutations(find(orbit.parts), all_swaps)[orbit.labellings])
    order = np.argsort(tree_keys(np.bitwise_count(observed)), kind="stable")
    inner = species_in_a_block(count, len(trees))
    return Columns(
        order=order,
        within=under_all_permutations(find(observed[order]), all_swaps[: inner - 1]),
        across=under_all_permutations(np.arange(all_swaps.shape[1]), all_swaps, modulo=inner),
        swaps=all_swaps,
        pools=Pools(
            members=np.concatenate([pool.ravel() for pool in pools]),
            bounds=np.cumsum(np.concatenate([[0], *(np.full(*pool.shape) for pool in pools)])),
        ),
    )


def tree_clusters(trees: Sequence[Tree], individuals: Sequence[str | None]) -> Clusters:
    bits = {name: 1 << position for position, name in enumerate(individuals)}

    def collect(tree: Tree, found: list[int]) -> int:
        cluster = bits[tree] if isinstance(tree, str) else sum([collect(t, found) for t in tree])
        found.append(cluster)
        return cluster

    def row(tree: Tree) -> list[int]:
        collect(tree, found := list[int]())
        return as_row(found)

    return np.array(list(map(row, trees)), np.uint8)


class _Orbit(NamedTuple):
    """The distinct relabellings of one incomplete tree."""

    trees: Clusters
    labellings: Ints
    """The labelling that makes each of them."""
    parts: Clusters
    """The trees that are one step more complete than the one that was relabelled."""


def _incomplete_orbits(trees: Clusters, count: int, progress: Progress) -> list[_Orbit]:
    """The orbits of some trees, of their parts and so on, each after those of its parts."""
    orbits = []
    # A part has more nodes, so an orbit that is done is never asked for again.
    for nodes in range(1, 2 * count - 1):
        sizes = np.bitwise_count(trees.max(axis=1)) + (np.bitwise_count(trees) > 1).sum(axis=1)
        waiting, later = trees[sizes == nodes], [trees[sizes > nodes]]
        keys = tree_keys(waiting)
        while len(waiting):
            progress(0)
            images = relabel(waiting[0], 1 << labellings(count).astype(np.uint8))
            distinct, first = np.unique(tree_keys(images), return_index=True)
            later.append(np.array(list(map(as_row, _parts(waiting[0], count))), np.uint8))
            orbits.append(_Orbit(images[first], first, later[-1]))
            outside = distinct.take(np.searchsorted(distinct, keys), mode="clip") != keys
            waiting, keys = waiting[outside], keys[outside]
        trees = np.concatenate(later)
    return orbits[::-1]


def _parts(tree: Clusters, count: int) -> Iterator[set[int]]:
    """Each way to split a polytomy in two or, if there is none, to add one missing species."""
    root, leaves = int(tree.max()), [1 << leaf for leaf in range(count)]
    clusters = {*filter(None, tree.tolist()), *(leaf for leaf in leaves if leaf & root)}
    for cluster in sorted(clusters):
        below = [other for other in clusters if other & cluster == other != cluster]
        children = [one for one in below if not any(one & other == one != other for other in below)]
        if len(children) > 2:
            for size in range(1, len(children)):
                for side in map(sum, combinations(children[1:], size)):
                    yield clusters | {side, cluster - side}
            return
    new = next(leaf for leaf in leaves if not leaf & root)
    for sister in clusters:
        yield {other | new * (other & sister == sister) for other in clusters} | {sister}
