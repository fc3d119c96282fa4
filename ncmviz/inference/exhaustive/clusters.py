"""Trees on up to eight leaves as rows of bit sets, so that thousands are relabelled at once."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Bools, Ints
from ncmviz.inference.exhaustive.candidates import species_swaps

Clusters = NDArray[np.uint8]
"""Trees as rows of eight bit sets, one for the leaves below each inner node, padded with 0."""
Positions = NDArray[np.uint32]


def as_row(clusters: Iterable[int]) -> list[int]:
    """A tree's row, from the clusters of all its nodes. Only a lone leaf lists itself."""
    *below, root = sorted(clusters)
    row = [root, *(cluster for cluster in below if cluster.bit_count() > 1)]
    return row + [0] * (8 - len(row))


def tree_keys(trees: Clusters) -> Ints:
    """One integer for each tree, whatever the order of its clusters."""
    return np.sort(np.ascontiguousarray(trees, np.int32)).astype(np.uint8).view(np.int64)[..., 0]


def tree_finder(known: Clusters) -> Callable[[Clusters], Positions]:
    """A function that tells where trees stand among the known ones, which must include them."""
    keys = tree_keys(known)
    order = np.argsort(keys).astype(np.uint32)
    ascending = keys[order]
    return lambda trees: order[np.searchsorted(ascending, tree_keys(trees))]


def relabel(trees: Clusters, images: NDArray[np.integer]) -> Clusters:
    """Some trees with each leaf i replaced by the bit set `images[..., i]`."""
    members = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
    members = members[:, : images.shape[-1]].T
    # Few trees meet thousands of relabellings, and thousands of trees few.
    if trees.ndim == 1:
        return images.astype(np.uint8) @ members[:, trees]
    return (images.astype(np.uint8) @ members)[..., trees]


def swapped(trees: Clusters, leaves: int) -> Positions:
    """`[i, tree]` is what a tree becomes when leaves i and i + 1 change places."""
    return tree_finder(trees)(relabel(trees, 1 << species_swaps(leaves).astype(np.uint8)))


@cache
def binary_trees(leaves: int) -> Clusters:
    """Every rooted binary tree, made by putting the last leaf on each edge of the smaller ones."""
    if leaves <= 2:
        return np.array([as_row([2**leaves - 1])], np.uint8)
    smaller, new = binary_trees(leaves - 1)[:, None], np.uint8(1 << leaves - 1)
    tips = np.tile(1 << np.arange(leaves - 1, dtype=np.uint8), (len(smaller), 1))
    sisters = np.hstack([smaller[:, 0, : leaves - 2], tips])[..., None]
    trees = smaller | new * ((smaller & sisters == sisters) & (smaller != sisters))
    trees[..., leaves - 2] = sisters[..., 0] | new
    return trees.reshape(-1, 8)


@cache
def binary_swaps(leaves: int) -> Positions:
    return swapped(binary_trees(leaves), leaves)


def fold_cherries(swaps: Positions, cherries: int) -> tuple[Bools, Positions]:
    """Take as one the trees that differ only by swapping leaves 0 and 1, or 2 and 3, and so on.

    A shape with those cherries gives them the same score. `swaps` is as `swapped` gives it.

    Returns:
        Whether each tree is the first of its kind, and the number of each tree's kind.
    """
    first = np.arange(swaps.shape[1])
    for swap in swaps[: 2 * cherries : 2]:
        first = np.minimum(first, first[swap])
    is_first = first == np.arange(len(first))
    return is_first, (np.cumsum(is_first, dtype=np.uint32) - 1)[first]
