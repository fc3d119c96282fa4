"""The kernels that turn a table of shapes into scores of networks, and that sum those up.

A table is `[tile, gene tree, shape in the tile]`, so that a tile stays in the processor's
cache and a gene tree's losses under all its shapes are added as one vector.
"""

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats, Ints
from ncmviz.compiled import lean_kernel

TERMS = 8
"""Gene trees added at a stroke. Pad them to a multiple of this with weight 0."""


@lean_kernel
def weigh(
    table: Floats,
    first_labelling: int,
    within: NDArray[np.uint32],
    across: NDArray[np.uint32],
    trees: NDArray[np.uint32],
    weights: Floats,
    symmetry: Ints,
    places: NDArray[np.int32],
    starts: Ints,
    sums: Floats,
    losses: Floats,
) -> None:
    """Add some trees' losses for each shape, under a block of labellings. `sums` spans a tile."""
    for first in range(0, len(symmetry), len(sums)):
        tile = table[first // len(sums)]
        last = min(first + len(sums), len(symmetry)) - 1
        for labelling, column in enumerate(within, first_labelling):
            is_wanted = False
            for kind in range(symmetry[first], symmetry[last] + 1):
                is_wanted |= places[kind, labelling] >= 0
            if not is_wanted:
                continue
            for j in range(len(sums)):
                sums[j] = 0.0
            for i in range(0, len(trees), TERMS):
                a, b = tile[across[column[trees[i]]]], tile[across[column[trees[i + 1]]]]
                c, d = tile[across[column[trees[i + 2]]]], tile[across[column[trees[i + 3]]]]
                e, f = tile[across[column[trees[i + 4]]]], tile[across[column[trees[i + 5]]]]
                g, h = tile[across[column[trees[i + 6]]]], tile[across[column[trees[i + 7]]]]
                wa, wb, wc, wd = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
                we, wf, wg, wh = weights[i + 4], weights[i + 5], weights[i + 6], weights[i + 7]
                for j in range(len(sums)):
                    sums[j] += ((wa * a[j] + wb * b[j]) + (wc * c[j] + wd * d[j])) + (
                        (we * e[j] + wf * f[j]) + (wg * g[j] + wh * h[j])
                    )
            for shape in range(first, last + 1):
                place = places[symmetry[shape], labelling]
                if place >= 0:
                    losses[starts[shape] + place] += sums[shape - first]


@lean_kernel
def pool(table: Floats, members: NDArray[np.uint32], bounds: Ints, least: bool) -> None:
    """Fill each of a table's last columns with the sum, or the least, of its members' columns."""
    first = table.shape[1] - (len(bounds) - 1)
    for tile in table:
        for column in range(len(bounds) - 1):
            row = tile[first + column]
            for j in range(len(row)):
                row[j] = np.inf if least else 0.0
            for member in members[bounds[column] : bounds[column + 1]]:
                values = tile[member]
                for j in range(len(row)):
                    old, new = row[j], values[j]
                    row[j] = (new if new < old else old) if least else old + new


@lean_kernel
def count_outside(scores: Floats, low: float, high: float) -> int:
    count = 0
    for i in range(len(scores)):
        count += (scores[i] < low) | (scores[i] > high)
    return count


@lean_kernel
def count_cells(
    ys: Floats, xs: Floats, bottom: float, top: float, left: float, right: float, counts: Ints
) -> None:
    """As `np.histogram2d`, which takes ten times as long and copies its input."""
    bins = len(counts)
    up, across = bins / (top - bottom), bins / (right - left)
    for i in range(len(ys)):
        row, column = int((ys[i] - bottom) * up), int((xs[i] - left) * across)
        counts[min(row, bins - 1), min(column, bins - 1)] += 1


@lean_kernel
def best_by_band(ys: Floats, xs: Floats, left: float, scale: float, best: Floats) -> None:
    """Raise each band's entry to the greatest y among the points whose x falls in it."""
    for i in range(len(ys)):
        band = int((xs[i] - left) * scale)
        best[band] = max(best[band], ys[i])
