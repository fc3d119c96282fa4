"""From skeletons to clusters, by matching the brackets of thousands of trees at once."""

import re
import urllib.parse
from array import array
from collections.abc import Callable, Iterator
from itertools import accumulate, repeat
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from ncmviz.formats.gene_trees.short_edges import SHORT
from ncmviz.phylo.clusters import Bits, Flags, LeafBits

ESCAPED = r"'[\w%.~-]++'"
NAME = rf"""{ESCAPED}|[^\s()\[\],;:'"\0#][^\s()\[\],;:'"\0]*+"""
_PIECE = re.compile(rf"([(\s]*+)({NAME})((?:\s|\)0?\s*+;?)*+)")
_BATCH_CLUSTERS = 1 << 16


class Clusters(NamedTuple):
    """Some consecutive skeletons, a row each."""

    numbers: slice
    leaves: Bits
    clusters: Bits
    is_weak: Flags
    is_short: Flags


def unescaped(name: str) -> str:
    return urllib.parse.unquote(name[1:-1]) if name.startswith("'") else name


class _Pieces(dict[str, int]):
    """Numbers the distinct texts between two commas: opening brackets, a leaf, and closing ones."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.opens: list[int] = []
        self.closes: list[int] = []
        self.marks: list[str] = []
        """What follows each closing bracket, piece after piece."""

    def __missing__(self, text: str) -> int:
        if not (piece := _PIECE.fullmatch(text)):
            raise KeyError(text)
        self.labels.append(unescaped(piece[2]))
        self.opens.append(piece[1].count("("))
        self.closes.append(piece[3].count(")"))
        self.marks += piece[3].split(")")[1:]
        return self.setdefault(text, len(self))


class Brackets:
    """Skeletons as runs of pieces. `explain` raises the error for one, given its number."""

    def __init__(self, explain: Callable[[int], NoReturn]) -> None:
        self.labels: set[str] = set()
        self._explain = explain
        self._pieces = _Pieces()
        self._runs = array("i")
        self._starts = array("q", [0])

    def add(self, skeletons: list[str]) -> None:
        known = len(self._pieces)
        try:
            self._runs.fromlist([*map(self._pieces.__getitem__, ",".join(skeletons).split(","))])
        except KeyError as fault:
            place = next(n for n, text in enumerate(skeletons) if fault.args[0] in text.split(","))
            self._explain(len(self._starts) - 1 + place)
        self.labels.update(self._pieces.labels[known:])
        commas = np.fromiter(map(str.count, skeletons, repeat(",")), np.int64)
        ends = self._starts[-1] + (commas + 1).cumsum()
        self._starts.frombytes(ends.tobytes())

    def tips(self, number: int) -> list[str]:
        return [self._pieces.labels[piece] for piece in self._run(number)]

    def depth(self, number: int) -> int:
        opens, closes = self._pieces.opens, self._pieces.closes
        return max(accumulate(step for p in self._run(number) for step in (opens[p], -closes[p])))

    def parse(self, bits: LeafBits) -> Iterator[Clusters]:
        pieces, runs, starts = self._pieces, np.asarray(self._runs), np.asarray(self._starts)
        bit = bits.array([bits.bit[label] for label in pieces.labels])
        opens, closes = np.array(pieces.opens), np.array(pieces.closes)
        marks_end = closes.cumsum()
        is_weak = np.array([mark.startswith("0") for mark in pieces.marks], dtype=bool)
        is_short = np.array([SHORT in mark for mark in pieces.marks], dtype=bool)
        counts = np.add.reduceat(closes.astype(np.int32)[runs], starts[:-1], dtype=np.int32)
        for numbers, filled in _batches(counts, len(bits.bit)):
            bounds = starts[numbers.start : numbers.stop + 1]
            run, bounds = runs[bounds[0] : bounds[-1]], bounds - bounds[0]
            # A clade is the leaves seen at its ')' less those seen at its '('. Overflow cancels.
            seen = np.concatenate([bits.array([0]), bit[run]]).cumsum()
            leaves = np.diff(seen[bounds])
            opened, closed = opens[run].cumsum(), closes[run].cumsum()
            # A tree's brackets are all closed at its end and no sooner, and no leaf comes twice.
            is_faulty, last = opened <= closed, bounds[1:] - 1
            has_repeat = np.bitwise_count(leaves) != np.diff(bounds)
            is_faulty[last] = (opened[last] != closed[last]) | has_repeat
            if is_faulty.any():
                self._explain(numbers.start + int(last.searchsorted(is_faulty.argmax())))
            start, end = _matched(opens[run], closes[run])
            mark = (marks_end[run] - closed)[end] + np.arange(len(end))
            columns = seen[end + 1] - seen[start], is_weak[mark], is_short[mark]
            yield Clusters(numbers, leaves, *(_in_rows(column, filled) for column in columns))

    def _run(self, number: int) -> array[int]:
        return self._runs[self._starts[number] : self._starts[number + 1]]


def _batches(counts: NDArray[np.int32], names: int) -> Iterator[tuple[slice, Flags]]:
    """As many skeletons at a time as fit a small array, and the cells that their clusters fill."""
    start = 0
    while start < len(counts):
        widths = np.maximum.accumulate(counts[start : start + _BATCH_CLUSTERS // names + 1])
        rows = max(1, int(np.sum(widths * np.arange(1, len(widths) + 1) <= _BATCH_CLUSTERS)))
        numbers, start = slice(start, start + rows), start + rows
        yield numbers, np.arange(widths[rows - 1]) < counts[numbers, None]


def _matched(
    opens: NDArray[np.int64], closes: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and last leaf of each clade, in the order of their ')'.

    At any one depth, the n-th ')' closes the n-th '('.
    """
    leaf = np.arange(len(opens))
    at_open, at_close = leaf.repeat(opens), leaf.repeat(closes)
    count = np.arange(len(at_open))
    depths = count + 1 - (closes.cumsum() - closes)[at_open], opens.cumsum()[at_close] - count
    opening, closing = (depth.astype(np.int16).argsort(stable=True) for depth in depths)
    first = np.empty_like(at_open)
    first[closing] = at_open[opening]
    return first, at_close


def _in_rows(values: Bits, filled: Flags) -> Bits:
    rows = np.zeros(filled.shape, dtype=values.dtype)
    rows[filled] = values
    return rows
