"""What a set of lineages can become, worked out once under some join rules."""

import numpy as np

from ncmviz.arrays import Keys, Records
from ncmviz.coalescent.engine.buffers import (
    ANY_JOINS,
    FULL,
    MAX_JOINS,
    ONE_JOIN,
    OUTCOMES_USED,
    SET_EPOCH,
    SETS_USED,
    SPLITS,
    Memo,
)
from ncmviz.coalescent.engine.join_rules import JoinRules
from ncmviz.compiled import lean_kernel

_UNKNOWN = -1


@lean_kernel
def scramble(key: int) -> int:
    """A non-negative hash whose low bits depend on all of the key's."""
    mixed = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(mixed >> np.uint64(32))  # type: ignore[return-value]


@lean_kernel
def forget(memo: Memo) -> None:
    """Make ready for other join rules."""
    memo.counters[SET_EPOCH] += len(memo.sets)
    memo.counters[SETS_USED] = memo.counters[OUTCOMES_USED] = 0


@lean_kernel
def is_crowded(memo: Memo) -> bool:
    sets, outcomes = memo.counters[SETS_USED], memo.counters[OUTCOMES_USED]
    return 2 * sets > len(memo.sets) or 2 * outcomes > len(memo.outcomes)


@lean_kernel
def find_set(key: int, sets: Records, slots: Keys, counters: Keys) -> int:
    """The index of a set, which is added if it is new."""
    mask, epoch = len(slots) - 1, counters[SET_EPOCH]
    slot = scramble(key) & mask
    while slots[slot] >= epoch:
        if sets[slots[slot] - epoch].key == key:
            return slots[slot] - epoch
        slot = (slot + 1) & mask
    index = counters[SETS_USED]
    if index == len(sets):
        return FULL
    counters[SETS_USED] += 1
    slots[slot] = epoch + index
    new = sets[index]
    new.key, new.mark = key, _UNKNOWN
    for event in range(SPLITS + 1):
        new.start[event] = _UNKNOWN
    return index


@lean_kernel
def list_outcomes(index: int, event: int, rules: JoinRules, memo: Memo) -> bool:
    """Fill in the outcomes of an event for a set; False if they do not fit."""
    if event == SPLITS:
        return _list_splits(index, rules, memo)
    if event == MAX_JOINS:
        return _list_most_joins(index, rules, memo)
    sets, outcomes, stack = memo.sets, memo.outcomes, memo.stack
    stack[0], depth = index, 1
    while depth:
        top = stack[depth - 1]
        current = sets[top]
        if current.start[event] != _UNKNOWN:
            depth -= 1
            continue
        if current.start[ONE_JOIN] == _UNKNOWN and not _list_single_joins(top, rules, memo):
            return False
        ready = depth
        for join in range(current.start[ONE_JOIN], current.stop[ONE_JOIN]):
            if sets[outcomes[join].set].start[event] == _UNKNOWN:
                stack[depth] = outcomes[join].set
                depth += 1
        if depth == ready and not _gather(top, event, memo):
            return False
    return True


@lean_kernel
def _gather(index: int, event: int, memo: Memo) -> bool:
    """Sum the outcomes that follow each first join, which makes each share w/d."""
    sets, outcomes, counters = memo.sets, memo.outcomes, memo.counters
    current = sets[index]
    start = counters[OUTCOMES_USED]
    stays = event == ANY_JOINS or current.size == 1
    if stays and not _add(index, current.size, 1.0, start, sets, outcomes, counters):
        return False
    for join in range(current.start[ONE_JOIN], current.stop[ONE_JOIN]):
        after = sets[outcomes[join].set]
        for later in range(after.start[event], after.stop[event]):
            end = outcomes[later]
            share = outcomes[join].share * end.share
            if not _add(end.set, end.size, share, start, sets, outcomes, counters):
                return False
    current.start[event], current.stop[event] = start, counters[OUTCOMES_USED]
    return True


@lean_kernel
def _add(
    index: int,
    size: int,
    share: float,
    start: int,
    sets: Records,
    outcomes: Records,
    counters: Keys,
) -> bool:
    """Add a share to the outcome `index` in the list that began at `start`."""
    target = sets[index]
    if target.mark >= start:
        outcomes[target.mark].share += share
        return True
    if counters[OUTCOMES_USED] == len(outcomes):
        return False
    target.mark = counters[OUTCOMES_USED]
    counters[OUTCOMES_USED] += 1
    new = outcomes[target.mark]
    new.key, new.share, new.set, new.size = target.key, share, index, size
    return True


@lean_kernel
def _list_single_joins(index: int, rules: JoinRules, memo: Memo) -> bool:
    sets, outcomes, counters, kinds = memo.sets, memo.outcomes, memo.counters, memo.kinds
    current = sets[index]
    size = current.size = _unpack(current.key, rules, kinds)
    start = counters[OUTCOMES_USED]
    for first in range(size):
        for second in range(first + 1, size):
            if rules.groups[kinds[first]] != rules.groups[kinds[second]]:
                break
            pair = rules.keys[kinds[first]] + rules.keys[kinds[second]]
            key = current.key - pair + _joined(pair, rules)
            after = find_set(key, sets, memo.slots, counters)
            share = 2 / (size * (size - 1))
            if after == FULL or not _add(after, size - 1, share, start, sets, outcomes, counters):
                return False
    current.start[ONE_JOIN], current.stop[ONE_JOIN] = start, counters[OUTCOMES_USED]
    return True


@lean_kernel
def _list_most_joins(index: int, rules: JoinRules, memo: Memo) -> bool:
    """Join all that can join. A delayed coalescence never lowers the MDC cost of one tree."""
    current, kinds, keys = memo.sets[index], memo.kinds, rules.keys
    position = memo.counters[OUTCOMES_USED]
    if position == len(memo.outcomes):
        return False
    key = current.key
    size = last = current.size = _unpack(key, rules, kinds)
    # A join yields a larger key, so one pass from the smallest lineage upwards finds them all.
    while last > 1:
        last -= 1
        if rules.groups[kinds[last]] == rules.groups[kinds[last - 1]]:
            pair = keys[kinds[last]] + keys[kinds[last - 1]]
            joined = _joined(pair, rules)
            key += joined - pair
            size -= 1
            kind, place = _last_at_most(keys, rules.sizes[0], joined), last - 1
            while place and kinds[place - 1] < kind:
                kinds[place] = kinds[place - 1]
                place -= 1
            kinds[place] = kind
    new = memo.outcomes[position]
    new.key, new.share, new.size = key, 1.0, size
    memo.counters[OUTCOMES_USED] += 1
    current.start[MAX_JOINS], current.stop[MAX_JOINS] = position, position + 1
    return True


@lean_kernel
def _list_splits(index: int, rules: JoinRules, memo: Memo) -> bool:
    """Each subset that can take the second parent. Like lineages are chosen by number."""
    current, kinds, outcomes = memo.sets[index], memo.kinds, memo.outcomes
    size = current.size = _unpack(current.key, rules, kinds)
    start = memo.counters[OUTCOMES_USED]
    if start == len(outcomes):
        return False
    outcomes[start].key, outcomes[start].share, outcomes[start].size = 0, 1.0, 0
    stop, first = start + 1, 0
    while first < size:
        alike = 1
        while first + alike < size and kinds[first + alike] == kinds[first]:
            alike += 1
        before = stop - start
        if stop + alike * before > len(outcomes):
            return False
        for chosen in range(1, alike + 1):
            for _ in range(before):
                old, new = outcomes[stop - before], outcomes[stop]
                new.key, new.size = old.key + rules.keys[kinds[first]], old.size + 1
                new.share = old.share * (alike - chosen + 1) / chosen
                stop += 1
        first += alike
    memo.counters[OUTCOMES_USED] = stop
    current.start[SPLITS], current.stop[SPLITS] = start, stop
    return True


@lean_kernel
def _unpack(key: int, rules: JoinRules, kinds: Keys) -> int:
    """Write a set's lineages into `kinds`, largest key first, and return their number."""
    size, limit = 0, rules.sizes[0]
    while key:
        kinds[size] = _last_at_most(rules.keys, limit, key)
        key -= rules.keys[kinds[size]]
        limit = kinds[size] + 1
        size += 1
    return size


@lean_kernel
def _joined(pair: int, rules: JoinRules) -> int:
    return rules.joined[_last_at_most(rules.pairs, rules.sizes[1], pair)]


@lean_kernel
def _last_at_most(ascending: Keys, count: int, value: int) -> int:
    low = 0
    while count > 1:
        half = count >> 1
        low += half * (ascending[low + half] <= value)
        count -= half
    return low
