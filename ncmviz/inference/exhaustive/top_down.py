"""The scores of all binary gene trees under one shape, worked out from the root downwards.

The engine's sweep carries every forest of lineages up the network, and eight leaves have millions.
But what happens above a cut through the network depends only on how many lineages cross it at
each place. So here a state is those few counts, and its value is a vector: the score of each tree
that the lineages can go on to form. A coalescence or a choice of parent only re-indexes a vector.

A place is an inner node or the second edge above a reticulation. Places are numbered as a
depth-first walk meets them, and lineages in the order of their places. Lineages that meet at a
node are then neighbours already, and only a reticulation changes their order.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats, Ints, Nodes, Records
from ncmviz.coalescent.criteria import LEAST_COST, Criterion
from ncmviz.coalescent.factors import SPLIT_STAGE
from ncmviz.coalescent.prior import Prior
from ncmviz.compiled import kernel, lean_kernel
from ncmviz.inference.exhaustive.clusters import (
    Positions,
    binary_swaps,
    binary_trees,
    relabel,
    tree_finder,
)

_BITS, _COUNT = 4, 15
"""A state packs the count at each place into so many bits."""
_UNSEEN, _LEAF = -1, -2


class TreeMaps(NamedTuple):
    """How the trees on m lineages are re-indexed, for each m up to some number."""

    sizes: Ints
    """How many trees there are."""
    positions: Positions
    """All the maps, end to end."""
    moves: Ints
    """`[m, i, j]` starts the map of what each tree becomes when lineage i moves on to be j."""
    joins: Ints
    """`[m, i, j]` starts the list of trees with i and j as sisters, by the tree that is left."""
    at_root: Floats
    """`[m, tree]` is the chance that the lineages form that tree in one population."""


@cache
def tree_maps(leaves: int) -> TreeMaps:
    sizes = np.array([0, *(len(binary_trees(m)) for m in range(1, leaves + 1))])
    moves, joins = np.zeros((2, leaves + 1, leaves, leaves), np.int64)
    at_root = np.ones((leaves + 1, sizes[-1]))
    maps: list[Positions] = []
    for m in range(1, leaves + 1):
        for i, j in combinations_with_replacement(range(m), 2):
            moves[m, i, j] = sum(map(len, maps))
            maps.append(binary_swaps(m)[j - 1, maps[-1]] if j > i else np.arange(sizes[m]))
        if pairs := list(combinations(range(m), 2)):
            joined = tree_finder(binary_trees(m))(np.array([_with_sisters(m, *p) for p in pairs]))
            for (i, j), trees in zip(pairs, joined, strict=True):
                joins[m, i, j] = sum(map(len, maps))
                maps.append(trees)
            chances = np.tile(at_root[m - 1, : sizes[m - 1]], len(pairs)) / len(pairs)
            at_root[m, : sizes[m]] = np.bincount(joined.ravel(), chances)
    positions = np.concatenate(maps, dtype=np.uint32, casting="unsafe")
    return TreeMaps(sizes, positions, moves, joins, at_root)


def _with_sisters(leaves: int, first: int, second: int) -> NDArray[np.uint8]:
    """The trees on one leaf fewer, with their leaf `first` made into a cherry."""
    images = np.delete(1 << np.arange(leaves), second)
    images[first] |= 1 << second
    trees = relabel(binary_trees(leaves - 1), images)
    trees[:, leaves - 2] = images[first]
    return trees


def score_shapes(
    parents: Nodes, leaves: Nodes, trees: NDArray[np.integer], criterion: Criterion, prior: Prior
) -> Floats:
    """The probability or cost `[shape, tree]` of some `binary_trees`, with leaf i in slot i."""
    species, least = leaves.shape[1], criterion.algebra == LEAST_COST
    edge, split = criterion.factors(species, prior)[[0, SPLIT_STAGE]]
    scores, wanted = np.empty((len(parents), len(trees))), trees.astype(np.uint32)
    _score_shapes(parents, leaves, wanted, edge, split, least, tree_maps(species), scores)
    return scores


_STEP = np.dtype([("is_split", "?"), ("source", "i8"), ("target", "i8")], align=True)
"""The lineages at one place cross an edge to another, or some of them take a second parent."""


@kernel
def _score_shapes(
    parents: Nodes,
    leaves: Nodes,
    wanted: Positions,
    edge: Floats,
    split: Floats,
    least: bool,
    maps: TreeMaps,
    scores: Floats,
) -> None:
    nodes, species = parents.shape[1], leaves.shape[1]
    reticulations = (nodes + 1) // 2 - species
    steps = np.empty(species - 2 + 4 * reticulations, _STEP)  # The inner edges and the splits.
    # Each leaf's lineage has coalesced, or is at one of at most `reticulations + 1` places.
    room = (len(steps) + 1) * (reticulations + 2) ** species
    states, starts = np.empty(room, np.int64), np.empty(room, np.int64)
    outcomes = np.empty((room, species + 1), np.int32)
    bounds = np.empty(len(steps) + 2, np.int64)
    work, order = np.empty((4, nodes), np.int64), np.empty(species, np.int64)
    above = below = np.empty(0)
    scratch, trees = np.empty((2, maps.sizes[-1])), np.empty(len(wanted), np.uint32)
    for shape in range(len(parents)):
        states[0] = _plan(parents[shape], leaves[shape], steps, order, work)
        needed = _list_states(steps, maps.sizes, states, bounds, outcomes, starts)
        if needed > len(above):
            above, below = np.empty(needed), np.empty(needed)
        for state in range(bounds[-2], bounds[-1]):
            for tree in range(maps.sizes[states[state]]):
                above[starts[state] + tree] = 0.0 if least else maps.at_root[states[state], tree]
        for number in range(len(steps) - 1, -1, -1):
            step = steps[number]
            for state in range(bounds[number], bounds[number + 1]):
                counts, values = states[state], below[starts[state] :]
                if step.is_split:
                    _split(counts, step, outcomes[state], above, split, least, maps, values)
                else:
                    _cross(counts, step, outcomes[state], above, edge, least, maps, scratch, values)
            above, below = below, above
        _in_slot_order(above, order, wanted, maps, trees, scores[shape])


@lean_kernel
def _plan(parents: Nodes, leaves: Nodes, steps: Records, order: Ints, work: Ints) -> int:
    """Fill in the steps, from the leaves up, and each lineage's slot. Returns the first state."""
    path, next_child, place, split_step = work[0], work[1], work[2], work[3]
    for node in range(len(parents)):
        next_child[node], place[node] = 0, _UNSEEN
    for leaf in leaves:
        place[leaf] = _LEAF
    path[0] = len(parents) - 1
    depth, places, count, lineages, state = 1, 0, 0, 0, 0
    while depth:
        node = path[depth - 1]
        if place[node] == _UNSEEN:
            place[node], places = places, places + 1
            # A lone lineage crosses an edge for nothing, so it starts at the leaf's parent.
            for slot in range(len(leaves)):
                if parents[leaves[slot], 0] == node:
                    order[lineages], lineages = slot, lineages + 1
                    state += 1 << _BITS * place[node]
        child = next_child[node]
        while child < node and (
            place[child] == _LEAF or (parents[child, 0] != node and parents[child, 1] != node)
        ):
            child += 1
        next_child[node] = child + 1
        if child < node and place[child] == _UNSEEN:
            path[depth], depth = child, depth + 1
        elif child < node:  # This is the second edge above a reticulation.
            steps[split_step[child]].target = places
            count, places = _add_step(steps, count, False, places, place[node]), places + 1
        elif depth := depth - 1:
            if parents[node, 1] >= 0:
                split_step[node], count = count, _add_step(steps, count, True, place[node], _UNSEEN)
            count = _add_step(steps, count, False, place[node], place[path[depth - 1]])
    return state


@lean_kernel
def _add_step(steps: Records, count: int, is_split: bool, source: int, target: int) -> int:
    steps[count].is_split, steps[count].source, steps[count].target = is_split, source, target
    return count + 1


@lean_kernel
def _before(counts: int, place: int) -> int:
    """How many lineages are at earlier places."""
    total = 0
    for earlier in range(place):
        total += counts >> _BITS * earlier & _COUNT
    return total


@lean_kernel
def _total(counts: int) -> int:
    return counts % _COUNT  # The sum of its digits, as by casting out nines.


@lean_kernel
def _list_states(
    steps: Records,
    sizes: Ints,
    states: Ints,
    bounds: Ints,
    outcomes: NDArray[np.int32],
    starts: Ints,
) -> int:
    """Find the states before each step and after the last. Returns the room that vectors need.

    `outcomes[state, v]` starts the vector of the next state, if v lineages reach the target.
    """
    bounds[0], bounds[1], starts[0] = 0, 1, 0
    count, needed = 1, sizes[-1]
    for number in range(len(steps)):
        step, first, used = steps[number], count, 0
        source, target = _BITS * step.source, _BITS * step.target
        for state in range(bounds[number], first):
            entering = states[state] >> source & _COUNT
            for reaching in range(0 if step.is_split else min(entering, 1), entering + 1):
                leaving = reaching if step.is_split else entering
                counts = states[count] = states[state] - (leaving << source) + (reaching << target)
                known = first
                while states[known] != counts:
                    known += 1
                if known == count:
                    starts[count] = used
                    count, used = count + 1, used + sizes[_total(counts)]
                outcomes[state, reaching] = starts[known]
        bounds[number + 2], needed = count, max(needed, used)
    return needed


@lean_kernel
def _apply(factor: float, source: Floats, least: bool, values: Floats) -> None:
    for tree in range(len(values)):
        values[tree] = source[tree] + factor if least else source[tree] * factor


@lean_kernel
def _cross(
    counts: int,
    step: Any,
    outcomes: NDArray[np.int32],
    above: Floats,
    edge: Floats,
    least: bool,
    maps: TreeMaps,
    scratch: Floats,
    values: Floats,
) -> None:
    """Sum over how many lineages leave an edge, by Horner's rule: one coalescence at a time."""
    entering = counts >> _BITS * step.source & _COUNT
    first, others = _before(counts, step.source), _total(counts) - entering
    for left in range(min(entering, 1), entering + 1):
        lineages = others + left
        more = (values if left == entering else scratch[left & 1])[: maps.sizes[lineages]]
        fewer = scratch[1 - (left & 1)][: maps.sizes[lineages - 1]]
        _apply(edge[entering, left], above[outcomes[left] :], least, more)
        for j in range(first + 1, first + left):
            share = 2 / (left * (left - 1))
            for i in range(first, j):
                joined = maps.positions[maps.joins[lineages, i, j] :]
                for tree in range(len(fewer)):
                    old, new = more[joined[tree]], fewer[tree]
                    more[joined[tree]] = (new if new < old else old) if least else old + share * new


@lean_kernel
def _split(
    counts: int,
    step: Any,
    outcomes: NDArray[np.int32],
    above: Floats,
    split: Floats,
    least: bool,
    maps: TreeMaps,
    values: Floats,
) -> None:
    """Sum over each lineage's choice of parent in turn. It reuses vectors that no other reads."""
    entering, lineages = counts >> _BITS * step.source & _COUNT, _total(counts)
    first, stop = _before(counts, step.source), _before(counts, step.target)
    size = maps.sizes[lineages]
    _apply(split[entering, 0], above[outcomes[0] :], least, values[:size])
    for gone in range(1, entering + 1):
        vector, factor = above[outcomes[gone] :][:size], split[entering - gone, gone]
        for tree in range(len(vector)):
            vector[tree] = vector[tree] + factor if least else vector[tree] * factor
    # Vector `gone` is for when so many of the `decided` lineages took the second parent.
    for decided in range(entering - 1, -1, -1):
        for gone in range(decided + 1):
            stays = (above[outcomes[gone] :] if gone else values)[:size]
            goes = above[outcomes[gone + 1] :]
            moved = maps.positions[maps.moves[lineages, first + decided - gone, stop - 1 - gone] :]
            for tree in range(len(stays)):
                old, new = stays[tree], goes[moved[tree]]
                stays[tree] = (new if new < old else old) if least else old + new


@lean_kernel
def _in_slot_order(
    values: Floats, order: Ints, wanted: Positions, maps: TreeMaps, trees: Positions, scores: Floats
) -> None:
    """Read some trees from a vector whose lineage i is the leaf in slot `order[i]`."""
    for tree in range(len(trees)):
        trees[tree] = wanted[tree]
    for j in range(len(order) - 1, 0, -1):
        i = 0
        for earlier in range(j):
            i += order[earlier] < order[j]
        if i < j:
            moved = maps.positions[maps.moves[len(order), i, j] :]
            for tree in range(len(trees)):
                trees[tree] = moved[trees[tree]]
    for tree in range(len(trees)):
        scores[tree] = values[trees[tree]]
