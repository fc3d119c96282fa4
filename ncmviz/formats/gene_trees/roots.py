"""Telling rooted trees from unrooted ones, by the number of ways at the root."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.loci import BY_COMMAND
from ncmviz.formats.gene_trees.skeletons import Clusters
from ncmviz.phylo.clusters import LeafBits, root_sides
from ncmviz.phylo.read_report import ReadReport
from ncmviz.text import counted, listed

TOO_SMALL, TWO_WAYS, MORE_WAYS = 0, 1, 2
_REMEDY = (
    "Choose an outgroup (--outgroup; outgroup= in Python), or declare them rooted "
    "(--rooted; rooted=True)."
)


def root_shape(leaves: int, clusters: list[int]) -> int:
    size = leaves.bit_count()
    if size < 3:
        return TOO_SMALL
    return TWO_WAYS if len(set(clusters)) == size - 1 or root_sides(clusters, leaves) else MORE_WAYS


def check_rooted(
    parse: Callable[[int], Clusters],
    bits: LeafBits,
    shapes: NDArray[np.int8],
    skeleton: NDArray[np.int32],
    rooting: NDArray[np.int8],
    report: ReadReport,
) -> None:
    """Ask about trees that look unrooted, or count them. `shapes` has an entry a skeleton."""
    if commanded := int(((rooting == BY_COMMAND) & (shapes[skeleton] == MORE_WAYS)).sum()):
        report.notes.append(
            f"Took a root of three or more ways as a polytomy in {counted(commanded, 'tree')}, as "
            "the PHYLONET command does. If the trees are unrooted, choose an outgroup."
        )
    wide = (rooting == 0) & (shapes[skeleton] == MORE_WAYS)
    binary = (rooting == 0) & (shapes[skeleton] == TWO_WAYS)
    doubtful = int((wide | (rooting < 0)).sum())
    if not doubtful:
        return
    report.looks_unrooted = True
    if not (binary.any() or (rooting > 0).any()):
        raise UnrootedError(
            "The trees look unrooted: each has a root of three or more ways, or is marked [&U].",
            _REMEDY,
            report,
        )

    def union(part: Callable[[Clusters], int], trees: NDArray[np.bool_]) -> int:
        numbers: Iterable[int] = np.unique(skeleton[trees])[:2000].tolist()
        return reduce(or_, map(part, map(parse, numbers)), 0)

    # A script that roots trees on an outgroup leaves those that lack it as they were.
    basal = union(_smaller_side, binary) if wide.any() else 0
    if basal and not basal & union(lambda tree: tree.leaves, wide):
        names = listed([name for name, bit in sorted(bits.bit.items()) if bit & basal])
        raise UnrootedError(
            f"Some trees look unrooted: {int(wide.sum()):,} have a root of three or more ways, "
            f"and lack {names}, on which the others are rooted.",
            _REMEDY,
            report,
        )
    report.notes.append(
        f"Trees that look unrooted were read as rooted ({counted(doubtful, 'tree')} with three "
        "or more ways at the root, or marked [&U]). If they are not, choose an outgroup."
    )


def _smaller_side(tree: Clusters) -> int:
    sides = root_sides(tree.firm + tree.weak + tree.short, tree.leaves)
    return min(sides or (0,), key=int.bit_count)
