"""The buffers that a sweep fills. Kernels allocate nothing, and report when they run out."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Keys, Records
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.coalescent.engine.limits import too_large_a_tree
from ncmviz.progress import Progress, silent

FULL = -1
"""What a kernel returns in place of an index when a buffer is full."""

ANY_JOINS, ALL_JOINS, MAX_JOINS, ONE_JOIN, SPLITS = range(5)
"""What can happen to a set of lineages: on an edge, above the root, on an edge under MDC,
in one coalescence, and at a reticulation."""

LINEAGE_SET = np.dtype(
    [("key", "i8"), ("size", "i4"), ("mark", "i4"), ("start", "i4", 5), ("stop", "i4", 5)]
)
OUTCOME = np.dtype([("key", "i8"), ("share", "f8"), ("set", "i4"), ("size", "i4")])
ARC = np.dtype(
    [("share", "f8"), ("target", "i4"), ("left", "i4"), ("right", "i4"), ("factor", "i4")]
)

SETS_USED, OUTCOMES_USED, SET_EPOCH, STATE_EPOCH = range(4)
"""The counters. A hash slot holds an epoch plus an index, so a new epoch empties its table."""

_CAPACITIES = (1 << 15, 1 << 18, 1 << 21, 1 << 23)
_kept = threading.local()
_largest_in_use = threading.RLock()


class Memo(NamedTuple):
    """The sets of lineages met under some join rules, and what each can become."""

    sets: Records
    slots: Keys
    outcomes: Records
    counters: Keys
    kinds: Keys
    stack: Keys


class SweepBuffers(NamedTuple):
    memo: Memo
    arcs: Records
    states: Keys
    slots: Keys
    bounds: Keys
    """Step i makes the states from bounds[i] to bounds[i + 1]."""
    moving_sets: NDArray[np.int32]
    """For each state that a step reads, the index of the set that moves."""
    values: NDArray[np.float64]


def growing_buffers(progress: Progress = silent) -> closing[Generator[SweepBuffers]]:
    """In a `with`: ever larger buffers for work that may not fit, and then a refusal.

    The largest take up to 800 MB, so threads have them in turn, and meanwhile none starts on the
    200 MB of the next size. `progress` can cancel the wait.
    """
    return closing(_ever_larger(progress))


def _ever_larger(progress: Progress) -> Generator[SweepBuffers]:
    smallest, *middling, large, largest = _CAPACITIES
    # A thread keeps only the smallest, 3 MB, so that a large job leaves nothing behind.
    if not hasattr(_kept, "buffers"):
        _kept.buffers = _allocate(smallest)
    yield _kept.buffers
    yield from map(_allocate, middling)
    with _turn(progress):
        pass
    yield _allocate(large)
    with _turn(progress):
        yield _allocate(largest)
    raise too_large_a_tree(largest)


@contextmanager
def _turn(progress: Progress) -> Iterator[None]:
    while not _largest_in_use.acquire(timeout=0.05):
        progress(0)
    try:
        yield
    finally:
        _largest_in_use.release()


def _allocate(capacity: int) -> SweepBuffers:
    memo = Memo(
        sets=np.empty(capacity // 4, LINEAGE_SET),
        slots=np.zeros(capacity // 2, np.int64),
        outcomes=np.empty(capacity, OUTCOME),
        counters=np.array([0, 0, 1, 1], np.int64),
        kinds=np.empty(MAX_LEAVES, np.int64),
        stack=np.empty(MAX_LEAVES**3, np.int64),
    )
    return SweepBuffers(
        memo=memo,
        arcs=np.empty(capacity, ARC),
        states=np.empty(2 * capacity, np.int64),
        slots=np.zeros(capacity, np.int64),
        bounds=np.empty(2048, np.int64),
        moving_sets=np.empty(capacity // 2, np.int32),
        values=np.empty(capacity // 2),
    )
