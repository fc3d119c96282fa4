"""Trees as rows of clusters, the form in which many at once are rooted, collapsed and pruned.

A cluster is a set of leaves held in the bits of an integer. An array has a row for each tree, and
0 where a tree has no cluster. Its integers are NumPy's for up to 64 names, and Python's for more.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ncmviz.phylo.trees import Tree

Bits = NDArray[Any]
Flags = NDArray[np.bool_]


class LeafBits:
    """A bit for each name, the first name having the highest.

    >>> bits = LeafBits("ABC")
    >>> bits.trees(bits.array([[bits.cluster("ABC"), bits.cluster("AC")], [0, bits.cluster("BC")]]))
    [(('A', 'C'), 'B'), ('B', 'C')]
    """

    def __init__(self, names: Iterable[str]) -> None:
        ordered = sorted(names, reverse=True)
        self.bit = {name: 1 << position for position, name in enumerate(ordered)}
        # Both are indexed by a cluster's bit length, which is the place of its first leaf.
        self._leaves = _objects(["", *ordered])
        self._singles = self.array([0, *self.bit.values()])

    def array(self, clusters: list[Any]) -> Bits:
        return np.array(clusters, dtype=np.uint64 if len(self.bit) <= 64 else object)

    def cluster(self, names: Iterable[str]) -> int:
        return sum(self.bit[name] for name in set(names))

    def trees(self, clusters: Bits) -> list[Tree]:
        """The canonical tree of each row, in which one cluster must hold all the others."""
        # For each row and first leaf, the largest subtree so far and its cluster.
        trees, covered = np.tile(self._leaves, len(clusters)), np.tile(self._singles, len(clusters))
        first = rows = np.arange(0, len(trees), len(self._leaves))
        for cluster in distinct(clusters).T:  # a subset is a smaller number, so it comes earlier
            first = rows + self._bit_length(cluster)
            rest = cluster ^ covered[first]
            covered[first] = cluster
            row, parent, is_pair = rows, first, True
            while len(unfinished := np.flatnonzero(rest)):
                row, parent, rest = row[unfinished], parent[unfinished], rest[unfinished]
                child = row + self._bit_length(rest)
                subtrees = trees[child].tolist()
                if is_pair:
                    trees[parent] = _objects(zip(trees[parent].tolist(), subtrees, strict=True))
                else:
                    trees[parent] += _objects(zip(subtrees))
                rest, is_pair = rest ^ covered[child], False
        return trees[first].tolist()

    def _bit_length(self, clusters: Bits) -> NDArray[np.intp]:
        return self._singles[1:].searchsorted(clusters, "right")


def _objects(items: Iterable[Tree]) -> NDArray[np.object_]:
    return np.fromiter(items, dtype=object)


def union(clusters: Bits) -> int:
    return int(np.bitwise_or.reduce(clusters, initial=0))


def distinct(clusters: Bits) -> Bits:
    """Each row's clusters once, in rising order, after as few zeros as will fill the array."""
    ordered = np.sort(clusters)
    repeats = ordered[:, 1:] == ordered[:, :-1]
    if repeats.any():
        ordered[:, 1:][repeats] = 0
        ordered.sort()
    return ordered[:, (ordered != 0).any(axis=0)]


def is_among(clusters: Bits, chosen: Flags) -> Flags:
    """Whether each cluster equals a chosen one in its row.

    >>> is_among(np.array([[3, 7, 3], [3, 5, 7]]), np.array([[1, 0, 0], [0, 1, 0]]) > 0).tolist()
    [[True, False, True], [False, True, False]]
    """
    order = np.argsort(clusters)
    ordered = np.take_along_axis(clusters, order, axis=1)
    is_new = np.ones(clusters.shape, dtype=bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    groups = np.empty_like(order)
    np.put_along_axis(groups, order, is_new.cumsum().reshape(order.shape), axis=1)
    return np.isin(groups, groups[chosen], kind="table")


def smaller_root_side(clusters: Bits, leaves: Bits) -> Bits:
    """The smaller of the two clusters below each root, or 0 if there are more."""
    side = np.where(clusters == leaves[:, None], 0, clusters).max(axis=1)
    other = leaves ^ side
    is_clade = (np.bitwise_count(other) == 1) | (clusters == other[:, None]).any(axis=1)
    smaller = np.where(np.bitwise_count(side) <= np.bitwise_count(other), side, other)
    return np.where(is_clade, smaller, 0)


def facing_away(clusters: Bits, leaves: Bits, outgroup: Bits) -> tuple[Bits, Flags]:
    """For each split, the side away from a root between its tree's outgroup and ingroup.

    Also, whether each tree can be rooted so: no split has outgroup and ingroup on both its sides.
    """
    leaves, outgroup = leaves[:, None], outgroup[:, None]

    def is_unmixed(sides: Bits) -> Flags:
        shared = sides & outgroup
        return (shared == 0) | (shared == sides)

    sides = np.where(is_unmixed(clusters), clusters, leaves ^ clusters)
    return sides, np.all(is_unmixed(sides), axis=1)
