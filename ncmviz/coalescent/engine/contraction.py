"""The scores of many binary gene trees at once, from their layers up a network and back down."""

from itertools import pairwise

import numpy as np

from ncmviz.arrays import Floats, Ints, Nodes, Records
from ncmviz.coalescent.criteria import LEAST_COST
from ncmviz.coalescent.engine.buffers import FULL
from ncmviz.coalescent.engine.layers import (
    CROSSING,
    Layer,
    Subtrees,
    count_outcomes,
    cross,
    sum_outcomes,
)
from ncmviz.coalescent.engine.limits import STEPS_PER_SLICE, Meter, too_large_a_tree
from ncmviz.coalescent.factors import ROOT_STAGE, SPLIT_STAGE, STAGES
from ncmviz.compiled import kernel, lean_kernel

_ROOM = 1 << 23
"""The outcomes held at once, which take some 250 MB with their layers."""


def score_by_contraction(
    parents: Nodes, leaf_of: Nodes, genes: Layer, table: Floats, algebra: int, meter: Meter
) -> Floats:
    """scores[network, tree], where the layer's places are indices into `leaf_of[network]`."""
    scores, done = np.empty((len(parents), len(genes.trees))), 0
    tips = parents.shape[1] + 1

    def fill(
        values: Floats, layer: Layer, route: Records, room: int, start: float, stop: float
    ) -> None:
        """`_contract` for a layer of any size, which covers `start` to `stop` of the progress."""
        census, trees = count_outcomes(layer, route[0]), layer.trees
        size = int(census.starts[-1])
        # Half of the room is left for the layers above.
        count = 1 + size // max(room // 2, _ROOM // 32)
        if count > 1 and len(trees) > 1:
            parts = _divided(trees, np.diff(census.starts)[trees], count)
            bounds = pairwise(np.linspace(start, stop, len(parts) + 1).tolist())
            for some, span in zip(parts, bounds, strict=True):
                fill(values, layer._replace(trees=some), route, room, *span)
            return
        if size > _ROOM:
            raise too_large_a_tree(_ROOM)
        outcomes, above = cross(layer, route[0], census, tips)
        meter.report(start, size)
        later = _neutral(len(above.children), algebra)
        if len(route) > 1:
            fill(later, above, route[1:], room - size, start, stop)
        sum_outcomes(trees, route[0], census.starts, outcomes, later, table, algebra, values)

    while done < len(parents):
        done, steps = _slice_of_networks(
            done, parents, leaf_of, genes, table, algebra, STEPS_PER_SLICE, scores
        )
        if steps == FULL:
            values = np.empty(len(genes.children))
            layer, route = _set_out(parents[done], leaf_of[done], genes, algebra)
            fill(values, layer, route, _ROOM, done / len(parents), (done + 1) / len(parents))
            scores[done], done, steps = values[genes.trees], done + 1, 0
        meter.report(done / len(parents), steps)
    return scores


def _divided(trees: Subtrees, sizes: Ints, count: int) -> list[Subtrees]:
    """From two to `count` parts of about equal size.

    The last trees have coalesced most. They go first, so that an early forecast errs low.
    """
    totals = np.cumsum(sizes)
    cuts = np.searchsorted(totals, totals[-1] * np.arange(1, count) // count)
    return np.split(trees, np.unique(cuts.clip(1, len(trees) - 1)))[::-1]


@kernel
def _slice_of_networks(
    done: int,
    parents: Nodes,
    leaf_of: Nodes,
    genes: Layer,
    table: Floats,
    algebra: int,
    limit: int,
    scores: Floats,
) -> tuple[int, int]:
    """Score networks for `limit` steps, or up to one that takes more by itself (`FULL`)."""
    spent = 0
    while done < len(parents) and spent < limit:
        layer, route = _set_out(parents[done], leaf_of[done], genes, algebra)
        crossed, steps = [], 0
        for crossing in route:
            census = count_outcomes(layer, crossing)
            steps += census.starts[-1]
            if steps > limit:
                return done, FULL
            outcomes, above = cross(layer, crossing, census, parents.shape[1] + 1)
            crossed.append((layer.trees, census.starts, outcomes))
            layer = above
        values = _neutral(len(layer.children), algebra)
        for number in range(len(route) - 1, -1, -1):
            trees, starts, outcomes = crossed[number]
            later, values = values, np.empty(len(starts))
            sum_outcomes(trees, route[number], starts, outcomes, later, table, algebra, values)
        for tree in range(len(genes.trees)):
            scores[done, tree] = values[genes.trees[tree]]
        done, spent = done + 1, spent + steps
    return done, spent


@kernel
def _neutral(size: int, algebra: int) -> Floats:
    return np.full(size, 0.0 if algebra == LEAST_COST else 1.0)


@kernel
def _set_out(parents: Nodes, leaf_of: Nodes, genes: Layer, algebra: int) -> tuple[Layer, Records]:
    """The first layer in a network, and the crossings that take it to the root.

    A place is a node, or one more for the lineages that have chosen a second parent.
    """
    spare, root = len(parents), 0
    while parents[root, 0] >= 0:
        root += 1
    lineages, reached = np.zeros(root + 1, np.int64), np.full(root + 1, -1, np.int64)
    for individual in range(len(leaf_of)):
        reached[leaf_of[individual]] = individual
        for node in range(leaf_of[individual], root + 1):
            if reached[node] == individual:
                lineages[node] += 1
                for parent in parents[node]:
                    if parent >= 0:
                        reached[parent] = individual
    # Nothing happens to a lone lineage on an edge, so it goes straight on to where it stops.
    stops = np.arange(root + 1)
    for node in range(root - 1, -1, -1):
        if lineages[node] < 2 and parents[node, 1] < 0:
            stops[node] = stops[parents[node, 0]]
    route, count, eager = np.empty(3 * (root + 1), CROSSING), 0, algebra == LEAST_COST
    for node in _heavy_first(parents[: root + 1], lineages):
        stage, first, second = STAGES * node, parents[node, 0], parents[node, 1]
        if node == root:
            count = _append(route, count, stage + ROOT_STAGE, node, node, -1, True)
        elif lineages[node] > 1:
            if second >= 0:
                count = _append(route, count, stage + SPLIT_STAGE, node, node, spare, False)
                count = _append(route, count, stage + 1, spare, stops[second], -1, eager)
            count = _append(route, count, stage, node, stops[first], -1, eager)
        elif lineages[node] and second >= 0:
            split = stage + SPLIT_STAGE
            count = _append(route, count, split, node, stops[first], stops[second], False)
    places = np.empty(len(genes.places), np.int32)
    for tip in range(len(places)):
        places[tip] = stops[leaf_of[genes.places[tip]]]
    return Layer(places, genes.children, genes.trees), route[:count]


@lean_kernel
def _append(
    route: Records, count: int, stage: int, source: int, target: int, other: int, eager: bool
) -> int:
    new = route[count]
    new.stage, new.source, new.target, new.other, new.eager = stage, source, target, other, eager
    return count + 1


@kernel
def _heavy_first(parents: Nodes, lineages: Ints) -> Ints:
    """The nodes in a post-order that takes the children with most lineages first.

    What a finished part can have become multiplies the work on all later ones.
    """
    order, is_placed = np.empty(len(parents), np.int64), np.zeros(len(parents), np.bool_)
    stack, depth = np.empty(len(parents), np.int64), 1
    stack[0] = len(parents) - 1
    for position in range(len(parents) - 1, -1, -1):
        depth -= 1
        node = order[position] = stack[depth]
        is_placed[node], bottom = True, depth
        for child in range(node):
            first, second = parents[child, 0], parents[child, 1]
            if (first == node and (second < 0 or is_placed[second])) or (
                second == node and is_placed[first]
            ):
                at, depth = depth, depth + 1
                while at > bottom and lineages[stack[at - 1]] < lineages[child]:
                    stack[at] = stack[at - 1]
                    at -= 1
                stack[at] = child
    return order
