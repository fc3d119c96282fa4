"""The one recursion: carry every possible set of lineages from the leaves to the root.

The sweep records its work as arcs. An arc makes a target state from a left and a right one at
the price of a share (w/d) and an entry of a factor table; state 0 is the neutral one. Each
history is one way to make a final state, so every score is the arcs read in some algebra.
"""

import math

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.factors import SITES
from ncmviz.coalescent.grammars import Grammar, Keys
from ncmviz.coalescent.lineage_sets import find_set, list_outcomes, scramble
from ncmviz.coalescent.plan import EDGE, LEAF, MEET, ROOT, SPLIT
from ncmviz.coalescent.workspace import (
    ALL_JOINS,
    ANY_JOINS,
    FULL,
    MOST_JOINS,
    SPLITS,
    STATE_EPOCH,
    Records,
    Workspace,
)
from ncmviz.compiled import lean_kernel

PROBABILITY, LEAST_COST, COUNT = range(3)
"""The algebras: sum of products, minimum of sums, and number of histories."""


@lean_kernel
def sweep(
    steps: Records,
    width: int,
    sampled: Keys,
    grammar: Grammar,
    eager: bool,
    table: Floats,
    work: Workspace,
) -> tuple[int, int, int]:
    """Fill `work` and return the number of arcs (or `FULL`) and the range of the final states.

    `sampled[node]` is the set of lineages that starts at each leaf. Only the shape of `table`
    matters here. `eager` keeps only the histories that coalesce as early as they can.
    """
    memo, arcs, states, slots, bounds, values = work
    sets, outcomes, counters = memo.sets, memo.outcomes, memo.counters
    sites, size, mask = table.shape[0], table.shape[1], len(slots) - 1
    room = min(len(values), len(states) // width) - 1
    counters[STATE_EPOCH] += len(values)
    epoch = counters[STATE_EPOCH]
    for column in range(width):
        states[column] = 0
    arc_count, state_count = 0, 1
    for number in range(len(steps)):
        step = steps[number]
        kind, source, target = step.kind, step.source, step.target
        first = bounds[number] = state_count
        event = SPLITS if kind == SPLIT else ANY_JOINS if kind == EDGE else ALL_JOINS
        if eager and kind != SPLIT:
            event = MOST_JOINS
        base = step.site % sites * size * size
        lefts = range(1) if kind == LEAF else range(bounds[step.left], bounds[step.left + 1])
        for left in lefts:
            start, stop, entering = 0, 1, 0
            if kind == MEET:
                start, stop = bounds[step.right], bounds[step.right + 1]
            elif kind != LEAF:
                index = find_set(states[left * width + source], sets, memo.slots, counters)
                if index == FULL:
                    return FULL, 0, 0
                if sets[index].start[event] < 0 and not list_outcomes(index, event, grammar, memo):
                    return FULL, 0, 0
                start, stop = sets[index].start[event], sets[index].stop[event]
                entering = sets[index].size
            if arc_count + stop - start > len(arcs) or state_count + stop - start > room:
                return FULL, 0, 0
            for choice in range(start, stop):
                arc, new = arcs[arc_count], state_count * width
                arc_count += 1
                for column in range(width):
                    states[new + column] = states[left * width + column]
                arc.left, arc.right, arc.share, arc.factor = left, 0, 1.0, base
                if kind == LEAF:
                    states[new] = sampled[step.site // SITES]
                elif kind == MEET:
                    arc.right = choice
                    for column in range(width):
                        states[new + step.columns[column]] += states[choice * width + column]
                else:
                    outcome = outcomes[choice]
                    if kind == SPLIT:
                        states[new + source] -= outcome.key
                        arc.factor += (entering - outcome.size) * size + outcome.size
                    else:
                        states[new + source] = 0
                        arc.factor += entering * size + outcome.size
                    states[new + target] += outcome.key
                    arc.share = outcome.share

                # Look the state up among this step's, and keep it only if it is new.
                slot = 0
                for column in range(width):
                    slot = scramble(slot + states[new + column])
                while True:
                    slot &= mask
                    known = slots[slot] - epoch
                    if known < first:
                        slots[slot], known = epoch + state_count, state_count
                        state_count += 1
                        break
                    differs = 0
                    for column in range(width):
                        differs |= states[known * width + column] ^ states[new + column]
                    if not differs:
                        break
                    slot += 1
                arc.target = known
        if kind == ROOT:
            break
    return arc_count, first, state_count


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
