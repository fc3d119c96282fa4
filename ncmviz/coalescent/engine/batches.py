"""Sweeps over many networks and gene trees, in slices short enough to report progress."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats, Keys, Nodes, Records
from ncmviz.coalescent.criteria import LEAST_COST
from ncmviz.coalescent.engine.buffers import FULL, SweepBuffers, growing_buffers
from ncmviz.coalescent.engine.contraction import score_by_contraction
from ncmviz.coalescent.engine.join_rules import (
    MAX_LEAVES,
    JoinRules,
    blank_rules,
    fill_tree_rules,
)
from ncmviz.coalescent.engine.limits import STEPS_PER_SLICE, Meter
from ncmviz.coalescent.engine.lineage_sets import forget, is_crowded
from ncmviz.coalescent.engine.packing import PackedGenes, PackedTrees
from ncmviz.coalescent.engine.plan import plan_sweeps, plan_width
from ncmviz.coalescent.engine.sweep import evaluate, sweep
from ncmviz.compiled import lean_kernel
from ncmviz.progress import Progress, part, silent

# Contraction gains by what gene trees share. Large ones share little, and it then loses by not
# keeping the separate parts of a network apart.
_LEAST_CONTRACTED_TREES, _MOST_CONTRACTED_LEAVES = 4, 24


def score_patterns(
    parents: Nodes,
    leaf_of: Nodes,
    packed: PackedGenes,
    table: Floats,
    algebra: int,
    *,
    progress: Progress = silent,
    new_meter: Callable[[Progress], Meter] = Meter,
) -> Floats:
    """scores[network, pattern] with each pattern by the quicker of the two methods."""
    parents, leaf_of = (np.ascontiguousarray(nodes, np.int16) for nodes in (parents, leaf_of))
    scores, shared = np.empty((len(parents), len(packed.examples))), len(packed.binary.trees)
    is_large = algebra != LEAST_COST and packed.most_leaves > _MOST_CONTRACTED_LEAVES
    if is_large or shared < _LEAST_CONTRACTED_TREES:
        shared = 0
    middle = shared / max(scores.shape[1], 1)
    if shared:
        trees, meter = packed.binary, new_meter(part(progress, 0, middle))
        scores[:, :shared] = score_by_contraction(parents, leaf_of, trees, table, algebra, meter)
    if shared < scores.shape[1]:
        others, meter = packed.trees.take(slice(shared, None)), new_meter(part(progress, middle, 1))
        scores[:, shared:] = score_each_tree(parents, leaf_of, others, table, algebra, meter)
    return scores


def score_each_tree(
    parents: Nodes,
    leaf_of: Nodes,
    trees: PackedTrees,
    table: Floats,
    algebra: int,
    meter: Meter,
) -> Floats:
    """scores[network, tree], from one sweep for each pair."""
    scores = np.empty((len(parents), len(trees.starts)))
    steps, rules = plan_sweeps(parents), blank_rules()
    node_keys, sampled = np.empty(2 * MAX_LEAVES, np.int64), np.empty(parents.shape[1], np.int64)
    done, arcs = 0, FULL
    with growing_buffers(meter.progress) as buffers:
        while done < scores.size:
            if arcs == FULL:
                work = next(buffers)
            done, arcs = _slice_of_pairs(
                done, steps, leaf_of, trees, rules, node_keys, sampled, table, algebra, work, scores
            )
            meter.report(done / scores.size, max(arcs, 0))
    return scores


@lean_kernel
def sample_leaves(
    individuals: NDArray[np.int32], node_keys: Keys, leaf_of: Nodes, sampled: Keys
) -> None:
    """Put each leaf of a gene tree at its species."""
    for node in range(len(sampled)):
        sampled[node] = 0
    for node in range(len(individuals)):
        if individuals[node] >= 0:
            sampled[leaf_of[individuals[node]]] += node_keys[node]


@lean_kernel
def _slice_of_pairs(
    done: int,
    steps: Records,
    leaf_of: Nodes,
    trees: PackedTrees,
    rules: JoinRules,
    node_keys: Keys,
    sampled: Keys,
    table: Floats,
    algebra: int,
    work: SweepBuffers,
    scores: Floats,
) -> tuple[int, int]:
    factors, spent, width, loaded = table.reshape(table.size), 0, 0, -1
    while done < scores.size and spent < STEPS_PER_SLICE:
        tree, network = divmod(done, len(steps))
        nodes = slice(trees.starts[tree], trees.stops[tree])
        # What one network's sweep remembers serves the next, until half the room is taken.
        if tree != loaded or is_crowded(work.memo):
            fill_tree_rules(trees.parents[nodes], rules, node_keys, named=False)
            forget(work.memo)
            loaded = tree
        if width == 0 or len(steps) > 1:
            width = plan_width(steps[network])
        sample_leaves(trees.individuals[nodes], node_keys, leaf_of[network], sampled)
        eager = algebra == LEAST_COST
        arcs, last, stop = sweep(steps[network], width, sampled, rules, eager, table, work)
        if arcs == FULL:
            return done, FULL
        evaluate(work.arcs[:arcs], factors, algebra, work.values[:stop])
        scores[network, tree] = work.values[last]
        done, spent = done + 1, spent + arcs
    return done, spent
