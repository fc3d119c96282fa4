"""The order in which a sweep crosses a network.

A state says which lineages wait below each unvisited node, one column for each. Parts of the
network that have not met yet keep separate states, which are multiplied only when they meet.
"""

from collections.abc import Sequence

import numpy as np

from ncmviz.arrays import Nodes, Records
from ncmviz.coalescent.factors import ROOT_STAGE, SPLIT_STAGE, STAGES
from ncmviz.compiled import kernel, lean_kernel
from ncmviz.errors import InputError
from ncmviz.phylo.names import nearest
from ncmviz.phylo.network import MAX_RETICULATIONS, Network

LEAF, EDGE, SPLIT, MEET, ROOT = range(5)
_COLUMNS = MAX_RETICULATIONS + 1
_FREE = -1

STEP = np.dtype(
    [
        ("kind", "i2"),
        ("stage", "i2"),
        ("left", "i2"),  # the step whose states this one reads
        ("right", "i2"),  # and the other one, where two parts meet
        ("source", "i2"),  # the column whose lineages move
        ("target", "i2"),  # the column that they move to
        ("read", "i1"),  # whether a later step has read this one
        ("columns", "i1", _COLUMNS),  # where each column of `right` goes
    ]
)


def network_arrays(networks: Sequence[Network], species: Sequence[str]) -> tuple[Nodes, Nodes]:
    """parents[network, node, slot], padded with −1, and the leaf of each of some species."""
    nodes = max(len(network.children) for network in networks)
    parents: list[int] = []
    leaves: list[int] = []
    for network in networks:
        for above in network.parents:
            parents += (*above, -1, -1)[:2]
        parents += [-1] * (2 * (nodes - len(network.children)))
        for name in species:
            if name not in network.names:
                raise InputError(_not_in_network(name, network))
            leaves.append(network.names.index(name))
    return (
        np.array(parents, np.int16).reshape(len(networks), nodes, 2),
        np.array(leaves, np.int16).reshape(len(networks), -1),
    )


def _not_in_network(name: str, network: Network) -> str:
    match = nearest(name, network.species, cutoff=0.4)
    hint = f" The nearest is {match!r}." if match else ""
    return (
        f"The gene trees have {name!r}, which is not a species of the network "
        f"({', '.join(network.species)}).{hint} Give a taxon map, or keep only the network's "
        "species."
    )


def plan_sweeps(parents: Nodes) -> Records:
    """steps[network, step] for networks in depth-first post-order; each ends with `ROOT`."""
    steps = np.zeros((len(parents), 3 * parents.shape[1]), STEP)
    _plan_sweeps(np.ascontiguousarray(parents, np.int16), steps)
    return steps


@lean_kernel
def plan_width(steps: Records) -> int:
    """How many columns the states of a sweep need."""
    last = 0
    for step in steps:
        last = max(last, step.target)
        if step.kind == MEET:
            for column in step.columns:
                last = max(last, column)
    return last + 1


@kernel
def _plan_sweeps(parents: Nodes, steps: Records) -> None:
    # waiting[step, column] is the node that a column waits for.
    waiting = np.empty((steps.shape[1], _COLUMNS), np.int16)
    for network in range(len(parents)):
        _plan_sweep(parents[network], steps[network], waiting)


@lean_kernel
def _plan_sweep(parents: Nodes, steps: Records, waiting: Nodes) -> None:
    count = 0
    for node in range(len(parents)):
        part, earlier = -1, count
        for other in range(earlier):
            if steps[other].read or _column(waiting, other, node) < 0:
                continue
            if part < 0:
                part = other
                continue
            _begin(steps, waiting, count, MEET, STAGES * node + ROOT_STAGE, part)
            steps[count].right = other
            for column in range(_COLUMNS):
                awaited = waiting[other, column]
                if awaited != _FREE:
                    steps[count].columns[column] = _claim(waiting, count, awaited)
            steps[other].read = True
            part, count = count, count + 1
        if part < 0:
            _begin(steps, waiting, count, LEAF, STAGES * node + ROOT_STAGE, -1)
            waiting[count, 0] = node
            part, count = count, count + 1
        source = second = _column(waiting, part, node)
        if parents[node, 0] < 0:
            _begin(steps, waiting, count, ROOT, STAGES * node + ROOT_STAGE, part)
            steps[count].source = steps[count].target = source
            return
        if parents[node, 1] >= 0:
            _begin(steps, waiting, count, SPLIT, STAGES * node + SPLIT_STAGE, part)
            second = _column(waiting, count, _FREE)
            waiting[count, second] = node
            steps[count].source, steps[count].target = source, second
            part, count = count, count + 1
        for slot in range(1 + (parents[node, 1] >= 0)):
            column = second if slot else source
            _begin(steps, waiting, count, EDGE, STAGES * node + slot, part)
            waiting[count, column] = _FREE
            steps[count].source = column
            steps[count].target = _claim(waiting, count, parents[node, slot])
            part, count = count, count + 1


@lean_kernel
def _begin(steps: Records, waiting: Nodes, step: int, kind: int, stage: int, left: int) -> None:
    steps[step].kind, steps[step].stage, steps[step].left = kind, stage, left
    for column in range(_COLUMNS):
        waiting[step, column] = _FREE if left < 0 else waiting[left, column]
    if left >= 0:
        steps[left].read = True


@lean_kernel
def _column(waiting: Nodes, step: int, node: int) -> int:
    for column in range(_COLUMNS):
        if waiting[step, column] == node:
            return column
    return -1


@lean_kernel
def _claim(waiting: Nodes, step: int, node: int) -> int:
    """The column that waits for a node, taking a free one if none does."""
    column = _column(waiting, step, node)
    if column < 0:
        column = _column(waiting, step, _FREE)
        waiting[step, column] = node
    return column
