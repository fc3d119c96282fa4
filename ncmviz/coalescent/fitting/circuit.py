"""The probabilities of all gene trees on one network, as one small circuit of sums of products.

Most states of the sweeps are constant multiples of one another, within a gene tree and between
them. They are recognised by their values under three random tables of factors, and become one
node. A fit then reads a few per cent of the arcs that were swept.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Floats, Ints, Keys, Nodes, Records
from ncmviz.coalescent.engine.batches import sample_leaves
from ncmviz.coalescent.engine.buffers import FULL, SweepBuffers, growing_buffers
from ncmviz.coalescent.engine.join_rules import (
    MAX_LEAVES,
    JoinRules,
    blank_rules,
    complete_rules,
    fill_tree_rules,
)
from ncmviz.coalescent.engine.limits import STEPS_PER_SLICE, TOO_MUCH_WORK
from ncmviz.coalescent.engine.lineage_sets import forget, scramble
from ncmviz.coalescent.engine.packing import PackedTrees, pack_genes
from ncmviz.coalescent.engine.plan import network_arrays, plan_sweeps, plan_width
from ncmviz.coalescent.engine.sweep import sweep
from ncmviz.coalescent.factors import ROOT_STAGE, SPLIT_STAGE, STAGES
from ncmviz.compiled import lean_kernel
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress

MAX_FIT_TERMS = 20_000_000
"""The terms of a circuit, which a fit keeps in memory at 16 bytes each."""
MAX_FIT_ARCS = 2_000_000_000
"""The arcs swept to make it: a minute or two."""

# A node is an entry of the factor table, which depends on one parameter, or else (factor −1) the
# sum of the terms since the last node's stop. If a sum has a parameter, the right side of each term
# is one of its factors, or node 0, which is the constant 1.
NODE = np.dtype([("stop", "i4"), ("factor", "i4"), ("parameter", "i4")])
TERM = np.dtype([("share", "f8"), ("left", "i4"), ("right", "i4")])
_VALUES = [("a", "f8"), ("b", "f8"), ("c", "f8")]
"""Under the three random tables."""
_STATE = np.dtype([*_VALUES, ("scale", "f8"), ("node", "i4"), ("last_arc", "i4")])
_PROBE = np.dtype([*_VALUES, ("last_term", "i8")])

_COMPLETE_SHARE = 1 / 6
"""Recording the complete sweep costs about as much as recording this share of the trees singly."""
_FIRST_ROOM = 1 << 12
_TERMS_PER_NODE = 8
_NO_ROOM = -2
_UNUSED, _NO_ARC = -2, -1
_SAME = 1e-13


class Circuit(NamedTuple):
    nodes: Records
    terms: Records
    outputs: Ints
    scales: Floats
    """A topology's probability is its scale times the value of its output node."""


class _Recording(NamedTuple):
    """A circuit in the making."""

    nodes: Records
    terms: Records
    used: Ints
    """How many nodes and terms there are."""
    probes: Records
    slots: NDArray[np.int32]
    """A hash table of the nodes, by the ratio of two of their probes."""
    factor_probes: Floats
    factor_nodes: NDArray[np.int32]
    stage_parameters: Ints


class _Sweeper(NamedTuple):
    """What `sweep` takes, and room to follow its states into the circuit."""

    steps: Records
    sampled: Keys
    table: Floats
    work: SweepBuffers
    states: Records
    links: NDArray[np.int32]
    """For each arc, the one before it that makes the same state."""


def record_circuit(
    network: Network, genes: GeneTrees, stage_parameters: Ints, progress: Progress, most_arcs: float
) -> Circuit:
    """Sweep every gene tree, given the parameter that each stage's factors depend on."""
    packed = pack_genes(genes)
    parents, leaf_of = network_arrays([network], [genes.species_of[n] for n in genes.individuals])
    steps, total = plan_sweeps(parents)[0], len(packed.examples)
    together, columns, singly = packed.divided(_COMPLETE_SHARE)
    probes = _factor_probes(len(stage_parameters), packed.most_leaves + 1)
    recording = _blank(probes, stage_parameters)
    outputs, scales = np.empty(total, np.int64), np.empty(total)
    sampled, node_keys = np.zeros(parents.shape[1], np.int64), np.empty(2 * MAX_LEAVES, np.int64)
    done, arcs, spent = 0, FULL, 0
    with growing_buffers(progress) as buffers:
        while done < total:
            if arcs == FULL:
                work = next(buffers)
                states = np.empty(len(work.values), _STATE)
                links = np.empty(len(work.arcs), np.int32)
                sweeper = _Sweeper(steps, sampled, probes[0], work, states, links)
            elif arcs == _NO_ROOM:
                recording = _enlarged(recording)
            into = sweeper, recording, outputs, scales
            if done < len(together):
                rules, keys = complete_rules(leaf_of.shape[1])
                sampled[:] = 0
                np.add.at(sampled, leaf_of[0], keys)
                arcs = _record_all_trees(columns, rules, *into)
                done = len(together) if arcs >= 0 else 0
            else:
                done, arcs = _record_each_tree(
                    done, packed.trees.take(singly), leaf_of[0], blank_rules(), node_keys, *into
                )
            spent += max(arcs, 0)
            if done < total and spent * total > most_arcs * max(done, 10):
                raise InputError(
                    f"A fit would take about {spent * total / done:.1e} steps, and the limit "
                    f"is {most_arcs:.0e}. {TOO_MUCH_WORK}"
                )
            progress(done / total)
    order = np.argsort(np.append(together, singly))[packed.patterns]
    # In place, since a copy would double the peak of memory.
    recording.nodes.resize(recording.used[0], refcheck=False)
    recording.terms.resize(recording.used[1], refcheck=False)
    return Circuit(recording.nodes, recording.terms, outputs[order], scales[order])


@lru_cache(maxsize=16)
def _factor_probes(stages: int, size: int) -> Floats:
    """Three random tables, which have 1 wherever every table has."""
    tables = np.random.default_rng(0).uniform(0.3, 1.7, (3, stages // STAGES, STAGES, size, size))
    tables[:, :, ROOT_STAGE] = tables[:, :, :SPLIT_STAGE, :2] = tables[:, :, SPLIT_STAGE, 0, 0] = 1
    return tables.reshape(3, stages, size, size)


def _blank(probes: Floats, stage_parameters: Ints) -> _Recording:
    room = _FIRST_ROOM
    recording = _Recording(
        nodes=np.empty(room, NODE),
        terms=np.empty(room * _TERMS_PER_NODE, TERM),
        used=np.array([1, 0]),
        probes=np.empty(room, _PROBE),
        slots=np.zeros(2 << (room - 1).bit_length(), np.int32),
        factor_probes=probes.reshape(3, -1).T.copy(),
        factor_nodes=np.zeros(probes[0].size, np.int32),
        stage_parameters=stage_parameters,
    )
    recording.nodes[0], recording.probes[0] = (0, -1, -1), (1, 1, 1, -1)
    return recording


def _enlarged(recording: _Recording) -> _Recording:
    """The same with more room, and without the terms of a sum that did not fit."""
    if len(recording.terms) >= MAX_FIT_TERMS:
        raise InputError(
            f"A fit would keep more than {MAX_FIT_TERMS:.0e} steps in memory, which is the "
            f"limit. {TOO_MUCH_WORK}"
        )
    room = min(4 * len(recording.nodes), MAX_FIT_TERMS // _TERMS_PER_NODE + 1)
    larger = recording._replace(
        nodes=np.empty(room, NODE),
        terms=np.empty(room * _TERMS_PER_NODE, TERM),
        probes=np.empty(room, _PROBE),
        slots=np.zeros(2 << (room - 1).bit_length(), np.int32),
    )
    _move(recording, larger)
    return larger


@lean_kernel
def _move(old: _Recording, new: _Recording) -> None:
    new.used[1] = old.nodes[old.used[0] - 1].stop
    for term in range(new.used[1]):
        new.terms[term] = old.terms[term]
    for node in range(new.used[0]):
        new.nodes[node], new.probes[node] = old.nodes[node], old.probes[node]
        probe = new.probes[node]
        probe.last_term = -1
        if node and new.nodes[node].factor < 0:
            new.slots[_slot(probe.a, probe.b, probe.c, new.probes, new.slots)] = node


@lean_kernel
def _record_all_trees(
    columns: Keys,
    rules: JoinRules,
    sweeper: _Sweeper,
    recording: _Recording,
    outputs: Ints,
    scales: Floats,
) -> int:
    steps, sampled, table, work, states, links = sweeper
    forget(work.memo)
    width, eager = plan_width(steps), bool(np.bool_(False))
    arcs, first, stop = sweep(steps, width, sampled, rules, eager, table, work)
    if arcs == FULL:
        return FULL
    _begin(states[:stop], _UNUSED)
    for state in range(first, stop):
        tree = -1
        for column in range(width):
            tree += work.states[state * width + column]
        links[tree] = state
    for topology in range(len(columns)):
        outputs[topology] = links[columns[topology]]
        states[outputs[topology]].last_arc = _NO_ARC
    for index in range(arcs - 1, -1, -1):
        arc = work.arcs[index]
        if states[arc.target].last_arc != _UNUSED:
            states[arc.left].last_arc = states[arc.right].last_arc = _NO_ARC
    if not _absorb(work.arcs[:arcs], states[:stop], links, recording):
        return _NO_ROOM
    for topology in range(len(columns)):
        final = states[outputs[topology]]
        outputs[topology], scales[topology] = final.node, final.scale
    return arcs


@lean_kernel
def _record_each_tree(
    done: int,
    trees: PackedTrees,
    leaf_of: Nodes,
    rules: JoinRules,
    node_keys: Keys,
    sweeper: _Sweeper,
    recording: _Recording,
    outputs: Ints,
    scales: Floats,
) -> tuple[int, int]:
    steps, sampled, table, work, states, links = sweeper
    width, eager, spent = plan_width(steps), bool(np.bool_(False)), 0
    while done < len(outputs) and spent < STEPS_PER_SLICE:
        tree = done - (len(outputs) - len(trees.starts))  # these come last
        nodes = slice(trees.starts[tree], trees.stops[tree])
        fill_tree_rules(trees.parents[nodes], rules, node_keys, named=False)
        forget(work.memo)
        sample_leaves(trees.individuals[nodes], node_keys, leaf_of, sampled)
        arcs, last, stop = sweep(steps, width, sampled, rules, eager, table, work)
        if arcs == FULL:
            return done, FULL
        _begin(states[:stop], _NO_ARC)
        if not _absorb(work.arcs[:arcs], states[:stop], links, recording):
            return done, _NO_ROOM
        outputs[done], scales[done] = states[last].node, states[last].scale
        done, spent = done + 1, spent + arcs
    return done, spent


@lean_kernel
def _absorb(
    arcs: Records, states: Records, links: NDArray[np.int32], recording: _Recording
) -> bool:
    """Give a node and a scale to each state in use; False if out of room."""
    _, _, used, probes, slots, factor_probes, _, _ = recording
    neutral, index = states[0], 0
    neutral.node, neutral.scale, neutral.a, neutral.b, neutral.c = 0, 1.0, 1.0, 1.0, 1.0
    for number in range(1, len(states)):
        # An arc that reads this state or a later one comes after all that make it.
        while index < len(arcs) and max(arcs[index].left, arcs[index].right) < number:
            # Unsigned indices spare numba its test for negative ones.
            arc = arcs[np.uint64(index)]
            target, factor = states[np.uint64(arc.target)], factor_probes[np.uint64(arc.factor)]
            if target.last_arc != _UNUSED:
                left, right = states[np.uint64(arc.left)], states[np.uint64(arc.right)]
                links[np.uint64(index)], target.last_arc = target.last_arc, index
                target.a += arc.share * left.a * right.a * factor[0]
                target.b += arc.share * left.b * right.b * factor[1]
                target.c += arc.share * left.c * right.c * factor[2]
            index += 1
        state = states[np.uint64(number)]
        if state.last_arc == _UNUSED:
            continue
        arc = arcs[np.uint64(state.last_arc)]
        left, right = states[np.uint64(arc.left)], states[np.uint64(arc.right)]
        is_copy = links[state.last_arc] < 0 and factor_probes[arc.factor, 0] == 1
        if is_copy and min(left.node, right.node) == 0:
            state.node, state.scale = left.node + right.node, arc.share * left.scale * right.scale
            continue
        slot = _slot(state.a, state.b, state.c, probes, slots)
        if not slots[slot]:
            if not _add_sum(state.last_arc, arcs, states, links, recording):
                return False
            slots[slot], new = used[0] - 1, probes[used[0] - 1]
            new.a, new.b, new.c, new.last_term = state.a, state.b, state.c, -1
        state.node, state.scale = slots[slot], state.a / probes[slots[slot]].a
    return True


@lean_kernel
def _slot(a: float, b: float, c: float, probes: Records, slots: NDArray[np.int32]) -> int:
    """The slot of the node whose probes are a multiple of these, or else an empty one."""
    # Rounding can at worst hide a match, which costs only time.
    slot = scramble(int(a / b * 2.0**30)) & (len(slots) - 1)
    while slots[np.uint64(slot)]:
        known = probes[np.uint64(slots[np.uint64(slot)])]
        scale = a / known.a
        if abs(b - scale * known.b) < _SAME * b and abs(c - scale * known.c) < _SAME * c:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@lean_kernel
def _begin(states: Records, last_arc: int) -> None:
    for state in states:
        state.a = state.b = state.c = 0.0
        state.last_arc = last_arc


@lean_kernel
def _add_sum(
    index: int, arcs: Records, states: Records, links: NDArray[np.int32], recording: _Recording
) -> bool:
    """Append the node that a chain of arcs makes, after any factor that is new."""
    nodes, terms, used, probes, _, factor_probes, factor_nodes, stage_parameters = recording
    begun, entries, parameter = used[1], len(factor_nodes) // len(stage_parameters), -1
    while index >= 0:
        if used[0] + 2 > len(nodes) or used[1] == len(terms):
            return False
        arc = arcs[index]
        left, right = states[arc.left].node, states[arc.right].node
        # An arc has a factor or a right state, never both.
        if factor_probes[arc.factor, 0] != 1:
            if not factor_nodes[arc.factor]:
                factor_nodes[arc.factor], new = used[0], nodes[used[0]]
                new.stop, new.factor = begun, arc.factor
                new.parameter = stage_parameters[arc.factor // entries]
                used[0] += 1
            right = factor_nodes[arc.factor]
            parameter = nodes[right].parameter
        if probes[left].last_term < begun or terms[probes[left].last_term].right != right:
            probes[left].last_term, term = used[1], terms[used[1]]
            term.share, term.left, term.right = 0.0, left, right
            used[1] += 1
        terms[probes[left].last_term].share += (
            arc.share * states[arc.left].scale * states[arc.right].scale
        )
        index = links[index]
    new = nodes[used[0]]
    new.stop, new.factor, new.parameter = used[1], -1, parameter
    used[0] += 1
    return True
