"""Results, kept under what they depend on, so that undo or a return to a setting finds them."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress

_BUDGET_BYTES = 36_000_000
_SECONDS_BETWEEN_LOOKS = 0.05
_SAMPLE, _DEEP_SAMPLE = 16, 4
_DEEPEST = 8
_BYTES_A_NODE = 560
"""Of a network, with all that it may come to cache."""


class ResultCache:
    """Drops the least recently used results to stay within a budget. Any thread may use it.

    A key is a tuple of all that the result depends on. Networks are equal whatever their lengths
    and γ, so a result that reads those is keyed by `network.key`.
    """

    def __init__(self, budget: int = _BUDGET_BYTES) -> None:
        self.budget = budget
        self.bytes = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._under_way: dict[Hashable, threading.Event] = {}
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        """The result, or None if it is not known."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, result: Any) -> None:
        """Keep a result, unless it alone is over the budget."""
        size = approximate_bytes((key, result))
        with self._lock:
            self.bytes -= self._entries.pop(key, (None, 0))[1]
            if size <= self.budget:
                self._entries[key] = result, size
                self.bytes += size
            while self.bytes > self.budget:
                self.bytes -= self._entries.popitem(last=False)[1][1]

    def fetch[Result](
        self, key: Hashable, compute: Callable[[], Result], progress: Progress | None = None
    ) -> Result:
        """The known result, or else a new one, which is kept.

        With `progress`, through which it can be cancelled, it waits for any other thread that is
        computing the same.
        """
        finished = threading.Event()
        while (other := self._under_way.setdefault(key, finished)) is not finished and progress:
            progress(0)
            other.wait(_SECONDS_BETWEEN_LOOKS)
        try:
            if (result := self.get(key)) is None:
                result = compute()
                self.put(key, result)
            return result
        finally:
            if other is finished:
                del self._under_way[key]
                finished.set()


def approximate_bytes(root: object) -> int:
    """The memory that a value holds. Long collections are judged by a sample.

    Gene trees are left out, since they belong to the scene and all its results share them.

    >>> approximate_bytes({"scores": [np.zeros(125_000) for _ in range(50)]}) // 1_000_000
    50
    """
    seen: set[int] = set()

    def size(value: object, depth: int) -> float:
        if id(value) in seen or callable(value) or isinstance(value, GeneTrees | ModuleType):
            return 0
        seen.add(id(value))
        if isinstance(value, Network):
            return _BYTES_A_NODE * len(value.names)
        if isinstance(value, np.ndarray):
            # A view keeps all of its base, and a mapped file takes no memory.
            if isinstance(value.base, np.ndarray):
                return size(value.base, depth)
            return 0 if isinstance(value, np.memmap) else value.nbytes
        sample = _SAMPLE if depth < _DEEPEST / 2 else _DEEP_SAMPLE
        if isinstance(value, dict):
            parts = [*islice(value, sample), *islice(value.values(), sample)]
            scale = max(len(value) / sample, 1)
        elif isinstance(value, list | tuple | set | frozenset):
            parts, scale = list(islice(value, sample)), max(len(value) / sample, 1)
        else:
            parts, scale = list(getattr(value, "__dict__", {}).values()), 1
        inside = sum(size(part, depth + 1) for part in parts) if depth < _DEEPEST else 0
        return sys.getsizeof(value) + scale * inside

    return int(size(root, 0))
