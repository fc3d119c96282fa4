"""What is left of many binary gene trees part of the way up a network, as one shared graph.

A subtree that has coalesced is contracted to a tip, which says only where its lineage waits.
Nothing else about it matters further up. So the higher a layer lies, the more its trees are alike,
within one gene tree and between them, and each distinct subtree is worked on once.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Bools, Floats, Ints, Records
from ncmviz.coalescent.criteria import LEAST_COST
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.compiled import kernel, lean_kernel

Subtrees = NDArray[np.int32]
Crossing = Any
"""A record of `CROSSING`: an edge, a split or the root, as it moves the lineages at one place."""

CROSSING = np.dtype(
    [
        ("stage", "i4"),
        ("source", "i4"),  # the place whose lineages move
        ("target", "i4"),
        ("other", "i4"),  # the second target of a split, and otherwise −1
        ("eager", "?"),  # whether all that can coalesce does
    ],
    align=True,
)
# What a subtree can become: `u` and `v` index a factor table, and add up over a tree's subtrees.
_OUTCOME = np.dtype([("share", "f8"), ("subtree", "i4"), ("u", "i2"), ("v", "i2")])

# By the hook length formula, k joins have w = k!/∏ h orders that agree with a gene tree, where h
# counts a join and those below it. An outcome's share has the hooks, and this table has k!/d.
_ORDERS = np.array(
    [
        [
            math.prod((u + 1 - j) / math.comb(j, 2) for j in range(max(v, 1) + 1, u + 1))
            for v in range(MAX_LEAVES + 1)
        ]
        for u in range(MAX_LEAVES + 1)
    ]
)


class Layer(NamedTuple):
    """Subtrees are numbered with the tips first, and children before their parents."""

    places: Subtrees
    """Where the lineage of each tip waits."""
    children: Subtrees
    """[subtree, side], with unused rows for the tips."""
    trees: Subtrees
    """The subtrees that are whole trees."""


class Census(NamedTuple):
    starts: Ints
    """Subtree i has the outcomes from starts[i] to starts[i + 1]."""
    can_coalesce: Bools
    """Whether it can become one lineage, which is then its last outcome."""


@lean_kernel
def _find_subtree(one: int, other: int, slots: Subtrees, children: Subtrees, new: int) -> int:
    """The number of the subtree with two children, which is `new` if there was none."""
    low, high = min(one, other), max(one, other)
    mixed = (np.uint64(low) << np.uint64(32) | np.uint64(high)) * np.uint64(0x9E3779B97F4A7C15)
    mask = np.uint64(len(slots) - 1)
    slot = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(32) & mask
    while slots[slot]:
        held = np.uint64(slots[slot])
        if children[held, 0] == low and children[held, 1] == high:
            return slots[slot]
        slot = (slot + np.uint64(1)) & mask
    slots[slot], children[new, 0], children[new, 1] = new, low, high
    return new


@kernel
def count_outcomes(layer: Layer, crossing: Crossing) -> Census:
    """How many things each subtree of the layer's trees can become."""
    places, children, trees = layer
    is_used = np.zeros(len(children), np.bool_)
    for tree in trees:
        is_used[tree] = True
    for subtree in range(len(children) - 1, len(places) - 1, -1):
        if is_used[subtree]:
            is_used[np.uint64(children[subtree, 0])] = True
            is_used[np.uint64(children[subtree, 1])] = True
    starts, can_coalesce = np.empty(len(children) + 1, np.int64), np.zeros(len(children), np.bool_)
    total = starts[0] = 0
    for tip in range(len(places)):
        moves = places[tip] == crossing.source
        can_coalesce[tip] = moves and crossing.other < 0
        total = starts[tip + 1] = total + 1 + (moves and crossing.other >= 0)
    one = np.uint64(1)  # Unsigned indices spare numba its test for negative ones.
    for subtree in range(np.uint64(len(places)), np.uint64(len(children))):
        if is_used[subtree]:
            left, right = np.uint64(children[subtree, 0]), np.uint64(children[subtree, 1])
            lefts, rights = starts[left + one] - starts[left], starts[right + one] - starts[right]
            can_coalesce[subtree] = can_coalesce[left] & can_coalesce[right]
            total += lefts * (lefts + 1) // 2 if left == right else lefts * rights
            total += can_coalesce[subtree] and not crossing.eager
        starts[subtree + one] = total
    return Census(starts, can_coalesce)


@kernel
def cross(layer: Layer, crossing: Crossing, census: Census, tips: int) -> tuple[Records, Layer]:
    """The outcomes of every subtree, and the layer that they make, with a tip for each place."""
    places, children, trees = layer
    starts, can_coalesce = census
    outcomes = np.empty(starts[-1], _OUTCOME)
    size = 16
    while 2 * size < 3 * len(outcomes):
        size *= 2
    slots, made = np.zeros(size, np.int32), np.empty((tips + len(outcomes), 2), np.int32)
    for tip in range(len(places)):
        new, moves = outcomes[starts[tip]], places[tip] == crossing.source
        new.share, new.subtree = 1.0, crossing.target if moves else places[tip]
        new.u, new.v = moves, can_coalesce[tip]
        if moves and crossing.other >= 0:
            new = outcomes[starts[tip] + 1]
            new.share, new.subtree, new.u, new.v = 1.0, crossing.other, 0, 1
    count, one = tips, np.uint64(1)
    for subtree in range(np.uint64(len(places)), np.uint64(len(children))):
        at, stop = np.uint64(starts[subtree]), np.uint64(starts[subtree + one])
        if at == stop:
            continue
        left, right = np.uint64(children[subtree, 0]), np.uint64(children[subtree, 1])
        left_stop, right_stop = np.uint64(starts[left + one]), np.uint64(starts[right + one])
        if can_coalesce[subtree]:
            stop -= one
            a, b, new = outcomes[left_stop - one], outcomes[right_stop - one], outcomes[stop]
            new.subtree, new.u, new.v = crossing.target, a.u + b.u, 1
            new.share = a.share * b.share / (new.u - 1)
        if at == stop:
            continue
        for first in range(np.uint64(starts[left]), left_stop):
            a = outcomes[first]
            # The outcomes of twin children come in mirror images, which are listed once.
            for second in range(first if left == right else np.uint64(starts[right]), right_stop):
                b, new = outcomes[second], outcomes[at]
                new.share = a.share * b.share * (1 + (left == right and first != second))
                new.u, new.v = a.u + b.u, a.v + b.v
                new.subtree = _find_subtree(a.subtree, b.subtree, slots, made, count)
                count += new.subtree == count
                at += one
    is_tree = np.zeros(count, np.bool_)
    for tree in trees:
        for index in range(np.uint64(starts[tree]), np.uint64(starts[tree + 1])):
            is_tree[np.uint64(outcomes[index].subtree)] = True
    new_trees, found = np.empty(count, np.int32), 0
    for subtree in range(count):
        new_trees[found] = subtree
        found += is_tree[subtree]
    return outcomes, Layer(np.arange(tips, dtype=np.int32), made[:count], new_trees[:found])


@lean_kernel
def sum_outcomes(
    trees: Subtrees,
    crossing: Crossing,
    starts: Ints,
    outcomes: Records,
    later: Floats,
    table: Floats,
    algebra: int,
    values: Floats,
) -> None:
    """Give each of a layer's trees its value, from those of the next layer's, which are `later`."""
    factors = table[crossing.stage % len(table)]
    for tree in trees:
        value = math.inf if algebra == LEAST_COST else 0.0
        for at in range(np.uint64(starts[tree]), np.uint64(starts[tree + 1])):
            outcome = outcomes[at]
            u, v = np.uint64(outcome.u), np.uint64(outcome.v)
            rest = later[np.uint64(outcome.subtree)]
            if algebra == LEAST_COST:
                value = min(value, factors[u, v] + rest)
            else:
                orders = _ORDERS[u, v] if crossing.other < 0 else 1.0
                value += factors[u, v] * orders * outcome.share * rest
        values[tree] = value
