"""The binary trees that a tree with soft polytomies stands for."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from ncmviz.phylo.trees import Tree, join


def tree_count(leaves: int) -> int:
    """The number of rooted binary trees."""
    return math.prod(range(1, 2 * leaves - 2, 2))


def count_resolutions(tree: Tree) -> int:
    """
    >>> count_resolutions(("A", "B", "C", ("D", "E", "F")))
    45
    """
    if isinstance(tree, str):
        return 1
    return tree_count(len(tree)) * math.prod(map(count_resolutions, tree))


def resolutions(tree: Tree) -> Iterator[Tree]:
    """
    >>> list(resolutions(("A", "B", "C")))
    [(('A', 'B'), 'C'), (('A', 'C'), 'B'), ('A', ('B', 'C'))]
    """
    if isinstance(tree, str):
        yield tree
        return
    for subtrees in product(*map(resolutions, tree)):
        yield from _binary_trees(subtrees)


def _binary_trees(subtrees: Sequence[Tree]) -> Iterator[Tree]:
    """The root parts the subtrees in two, and the first of them names the left side."""
    first, *others = subtrees
    if not others:
        yield first
    for chosen in reversed(range(2 ** len(others) - 1)):
        sides: tuple[list[Tree], list[Tree]] = ([], [first])
        for place, subtree in enumerate(reversed(others)):
            sides[chosen >> place & 1].append(subtree)
        yield from map(join, product(*map(_binary_trees, sides)))
