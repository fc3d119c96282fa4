"""The sweep: carry every possible set of lineages from the leaves to the root.

It records its work as arcs. An arc makes a target state from a left and a right one at
the price of a share (w/d) and an entry of a factor table; state 0 is the neutral one. Each
history is one way to make a final state, so every score is the arcs read in some algebra.
"""

import math

import numpy as np

from ncmviz.arrays import Floats, Keys, Records
from ncmviz.coalescent.criteria import LEAST_COST, PROBABILITY
from ncmviz.coalescent.engine.buffers import (
    ALL_JOINS,
    ANY_JOINS,
    FULL,
    MAX_JOINS,
    SPLITS,
    STATE_EPOCH,
    SweepBuffers,
)
from ncmviz.coalescent.engine.join_rules import JoinRules
from ncmviz.coalescent.engine.lineage_sets import find_set, list_outcomes, scramble
from ncmviz.coalescent.engine.plan import EDGE, LEAF, MEET, ROOT, SPLIT
from ncmviz.coalescent.factors import STAGES
from ncmviz.compiled import lean_kernel


@lean_kernel
def sweep(
    steps: Records,
    width: int,
    sampled: Keys,
    rules: JoinRules,
    eager: bool,
    table: Floats,
    work: SweepBuffers,
) -> tuple[int, int, int]:
    """Fill `work` and return the number of arcs (or `FULL`) and the range of the final states.

    `sampled[node]` is the set of lineages that starts at each leaf. Only the shape of `table`
    matters here. `eager` keeps only the histories that coalesce as early as they can.
    """
    memo, arcs, states, slots, bounds, moving_sets, values = work
    sets, outcomes, counters = memo.sets, memo.outcomes, memo.counters
    stages, size = table.shape[0], table.shape[1]
    # Unsigned indices spare numba its test for negative ones.
    columns = range(np.uint64(width))
    room = min(len(values), len(states) // width) - 1
    counters[STATE_EPOCH] += len(values)
    epoch = counters[STATE_EPOCH]
    for column in range(width):
        states[column] = 0
    arc_count, state_count = 0, 1
    for number in range(len(steps)):
        step = steps[number]
        kind, source, target = step.kind, np.uint64(step.source), np.uint64(step.target)
        first = bounds[number] = state_count
        event = SPLITS if kind == SPLIT else ANY_JOINS if kind == EDGE else ALL_JOINS
        if eager and kind != SPLIT:
            event = MAX_JOINS
        base = step.stage % stages * size * size
        lefts = range(1) if kind == LEAF else range(bounds[step.left], bounds[step.left + 1])

        # Count the arcs first: it checks the room, and keeps the hash table small and in cache.
        coming = 1
        if kind == MEET:
            coming = len(lefts) * (bounds[step.right + 1] - bounds[step.right])
        elif kind != LEAF:
            coming = _list_moves(lefts, width, step.source, event, rules, work)
        if coming == FULL or arc_count + coming > len(arcs):
            return FULL, 0, 0
        mask = 15
        while mask < 2 * coming and mask < len(slots) - 1:
            mask = 2 * mask + 1

        for left in lefts:
            start, stop, entering = 0, 1, 0
            if kind == MEET:
                start, stop = bounds[step.right], bounds[step.right + 1]
            elif kind != LEAF:
                moving = sets[moving_sets[left]]
                start, stop, entering = moving.start[event], moving.stop[event], moving.size
            if state_count + stop - start > room:
                return FULL, 0, 0
            old, others = np.uint64(left * width), 0
            for column in columns:
                if column != source and column != target:
                    others = scramble(others + states[old + column])
            for choice in range(start, stop):
                arc, new = arcs[np.uint64(arc_count)], np.uint64(state_count * width)
                arc_count += 1
                arc.left, arc.right, arc.share, arc.factor = left, 0, 1.0, base
                for column in columns:
                    states[new + column] = states[old + column]
                known = state_count
                if kind == LEAF:
                    states[new] = sampled[step.stage // STAGES]
                elif kind == MEET:
                    arc.right = choice
                    for other in range(width):
                        states[state_count * width + step.columns[other]] += states[
                            choice * width + other
                        ]
                elif kind == SPLIT:
                    outcome = outcomes[np.uint64(choice)]
                    states[new + source] -= outcome.key
                    states[new + target] = outcome.key
                    arc.factor += (entering - outcome.size) * size + outcome.size
                    arc.share = outcome.share
                else:
                    outcome = outcomes[np.uint64(choice)]
                    states[new + source] = 0
                    states[new + target] += outcome.key
                    arc.factor += entering * size + outcome.size
                    arc.share = outcome.share
                    # Only on an edge do many ways lead to one state, so only here is it looked up.
                    slot = scramble(others + states[new + target]) & mask
                    while slots[np.uint64(slot)] - epoch >= first:
                        held = slots[np.uint64(slot)] - epoch
                        differs = 0
                        for column in columns:
                            differs |= (
                                states[np.uint64(held * width) + column] ^ states[new + column]
                            )
                        if not differs:
                            known = held
                            break
                        slot = (slot + 1) & mask
                    slots[np.uint64(slot)] = epoch + known
                arc.target = known
                state_count += known == state_count
        if kind == ROOT:
            break
    return arc_count, first, state_count


@lean_kernel
def _list_moves(
    lefts: range, width: int, column: int, event: int, rules: JoinRules, work: SweepBuffers
) -> int:
    """Find the set in one column of each state, and count the outcomes of an event for them all."""
    memo, sets, total = work.memo, work.memo.sets, 0
    for left in lefts:
        index = find_set(work.states[left * width + column], sets, memo.slots, memo.counters)
        if index == FULL:
            return FULL
        if sets[index].start[event] < 0 and not list_outcomes(index, event, rules, memo):
            return FULL
        total += sets[index].stop[event] - sets[index].start[event]
        work.moving_sets[left] = index
    return total


@lean_kernel
def evaluate(arcs: Records, factors: Floats, algebra: int, values: Floats) -> None:
    """Give every state its value, from a flattened factor table."""
    for state in range(1, len(values)):
        values[state] = math.inf if algebra == LEAST_COST else 0
    values[0] = 0 if algebra == LEAST_COST else 1
    for arc in arcs:
        left, right, target = values[arc["left"]], values[arc["right"]], arc["target"]
        if algebra == PROBABILITY:
            values[target] += left * right * arc["share"] * factors[arc["factor"]]
        elif algebra == LEAST_COST:
            values[target] = min(values[target], left + right + factors[arc["factor"]])
        else:
            values[target] += left * right
