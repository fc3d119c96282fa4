"""Telling rooted trees from unrooted ones, by the number of ways at the root."""

import numpy as np
from numpy.typing import NDArray

from ncmviz.formats.gene_trees.brackets import Clusters
from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.loci import BY_COMMAND
from ncmviz.phylo.clusters import LeafBits, smaller_root_side, union
from ncmviz.phylo.read_report import ReadReport
from ncmviz.text import counted, listed

_REMEDY = (
    "Choose an outgroup (--outgroup), or declare them rooted (--rooted). In Python, give "
    "read_gene_trees outgroup= or rooted=True."
)


class RootCheck:
    """Looks at the root of each skeleton. `skeleton` and `rooting` have an entry for each tree."""

    def __init__(self, skeleton: NDArray[np.int32], rooting: NDArray[np.int8]) -> None:
        self._skeleton, self._rooting = skeleton, rooting
        self._is_unmarked = np.bincount(skeleton, rooting == 0) > 0
        self._is_wide = np.zeros_like(self._is_unmarked)
        self._basal = 0
        """The leaves on the smaller side of some binary root."""
        self._in_wide = 0

    def look_at(self, trees: Clusters) -> None:
        side = smaller_root_side(trees.clusters, trees.leaves)
        has_shape = np.bitwise_count(trees.leaves) > 2
        self._is_wide[trees.numbers] = is_wide = has_shape & (side == 0)
        is_unmarked = self._is_unmarked[trees.numbers]
        self._basal |= union(side[is_unmarked & has_shape])
        self._in_wide |= union(trees.leaves[is_unmarked & is_wide])

    def judge(self, bits: LeafBits, report: ReadReport) -> None:
        """Ask about trees that look unrooted, or count them."""
        rooting, is_wide = self._rooting, self._is_wide[self._skeleton]
        if commanded := int(((rooting == BY_COMMAND) & is_wide).sum()):
            report.notes.append(
                f"Took a root of three or more ways as a polytomy in {counted(commanded, 'tree')}, "
                "as the PHYLONET command does. If the trees are unrooted, choose an outgroup."
            )
        wide = int(((rooting == 0) & is_wide).sum())
        doubtful = wide + int((rooting < 0).sum())
        if not doubtful:
            return
        report.looks_unrooted = True
        if not (self._basal or (rooting > 0).any()):
            raise UnrootedError(
                "The trees look unrooted: each has a root of three or more ways, or is marked "
                "[&U].",
                _REMEDY,
                report,
            )
        # A script that roots trees on an outgroup leaves those that lack it as they were.
        if wide and self._basal and not self._basal & self._in_wide:
            names = listed([name for name, bit in sorted(bits.bit.items()) if bit & self._basal])
            raise UnrootedError(
                f"Some trees look unrooted: {wide:,} have a root of three or more ways, "
                f"and lack {names}, on which the others are rooted.",
                _REMEDY,
                report,
            )
        report.notes.append(
            f"Trees that look unrooted were read as rooted ({counted(doubtful, 'tree')} with three "
            "or more ways at the root, or marked [&U]). If they are not, choose an outgroup."
        )
