"""Counting the distinct trees before parsing any.

A skeleton is a tree's text without lengths, comments or inner labels, except that a weakly
supported clade ends in `)0`. Skeletons are made in bulk by regular expressions. Only the
distinct ones are parsed, and the full grammar runs only to explain a fault.
"""

import re
import urllib.parse
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count, filterfalse, groupby
from typing import NoReturn

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.supports import Supports
from ncmviz.formats.limits import MAX_INDIVIDUALS, Limits
from ncmviz.formats.syntax.newick import (
    COMMENT,
    MAX_NESTING,
    QUOTED,
    NewickError,
    parse_newick,
    unquote,
)
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.clusters import LeafBits
from ncmviz.phylo.trees import Tree, newick

_BATCH_BYTES = 1 << 19
# Trees are joined by NUL, which no text has, so nothing may match across one.
_COMMENT = re.compile(COMMENT.replace(r"[^\[", r"[^\0\["))
_QUOTED_OR_COMMENT = re.compile("({})|{}".format(QUOTED.replace(r"\n", r"\n\0"), _COMMENT.pattern))
_LENGTH = re.compile(r":\s*+(?:[-+.0-9eE:]*+|-?(?i:nan|inf|infinity))\s*+(?=[,)\0])")
_ESCAPED = r"'[\w%.~-]++'"
_NAME = rf"""{_ESCAPED}|[^\s()\[\],;:'"\0#][^\s()\[\],;:'"\0]*+"""
_INNER_LABEL = re.compile(rf"""\)\s*+({_ESCAPED}|''|[^\s()\[\],;:'"\0#]++)(?=\s*+[,)\0])""")
_LEAF = re.compile(rf"([(,]\s*+)({_NAME})")
_PIECE = re.compile(rf"([(\s]*+)({_NAME})((?:\s|\)0?)*+)")


class Skeletons:
    """The distinct skeletons of some files, in the order in which they first appear."""

    def __init__(self, supports: Supports, limits: Limits) -> None:
        self.texts: list[str] = []
        self.labels: set[str] = set()
        self._supports, self._limits = supports, limits
        self._numbers: dict[str, int] = {}
        self._files: list[TreeFile] = []
        self._trees = array("q")
        """With `_files`, where each skeleton first appears."""
        self._pieces: dict[str, tuple[int, str, tuple[bool, ...]]] = {}
        """The text between two commas: its opening brackets, its leaf, and its closing ones."""
        self._leaves = 0

    def add(self, file: TreeFile, trees: list[int]) -> Iterator[list[int]]:
        """Yield the number of each tree's skeleton, in batches."""
        for batch in _batches(file, trees):
            text = self._stripped("\0".join(map(file.newick, batch)) + "\0")
            if translation := file.translations.get(file.blocks[batch[0]]):
                text = _translated(text, translation)
            skeletons = text.split("\0")[:-1]
            first_tree = dict(zip(reversed(skeletons), reversed(batch), strict=True))
            new = list(filterfalse(self._numbers.__contains__, dict.fromkeys(skeletons)))
            self._files += [file] * len(new)
            self._trees.extend(map(first_tree.__getitem__, new))
            for number in self._learn(new):
                if self._depth(self.texts[number]) > MAX_NESTING:
                    self._explain(number)
            yield list(map(self._numbers.__getitem__, skeletons))

    def add_topologies(self, topologies: Sequence[Tree]) -> None:
        """Add trees that are sound and distinct already."""
        text = self._stripped("\0".join(newick(tree)[:-1] for tree in topologies))
        self._learn(text.split("\0"))

    def parser(self, bits: LeafBits) -> Callable[[int], tuple[int, list[int], list[int]]]:
        """A function from a skeleton's number to its leaves, firm clusters and weak clusters."""
        pieces = {
            text: (range(opens), bits.bit[label], closes)
            for text, (opens, label, closes) in self._pieces.items()
        }

        def parse(number: int) -> tuple[int, list[int], list[int]]:
            skeleton = self.texts[number]
            parts = skeleton.split(",")
            # A clade is the leaves seen at its ')' less those seen at its '('.
            seen = cluster = 0
            opened: list[int] = []
            clusters: tuple[list[int], list[int]] = ([], [])
            for part in parts:
                opens, bit, closes = pieces[part]
                for _ in opens:
                    opened.append(seen)
                seen += bit
                for weak in closes:
                    if not opened:
                        self._explain(number)
                    cluster = seen - opened.pop()
                    clusters[weak].append(cluster)
            if opened or cluster != seen or seen.bit_count() != len(parts):
                self._explain(number)
            return seen, *clusters

        return parse

    def _stripped(self, text: str) -> str:
        if "'" in text or '"' in text:
            text = _QUOTED_OR_COMMENT.sub(lambda m: _escaped(m[1]) if m[1] else " ", text)
        else:
            text = _COMMENT.sub(" ", text)
        parts = _INNER_LABEL.split(_LENGTH.sub("", text.replace("\n", "")))
        labels = parts[1::2]
        weak = self._supports.is_weak
        closing = {label: ")0" if weak(_unescaped(label)) else ")" for label in set(labels)}
        parts[1::2] = map(closing.__getitem__, labels)
        return "".join(parts)

    def _learn(self, new: list[str]) -> list[int]:
        """Record some skeletons, and return the numbers of those that may nest too deep."""
        if not new:
            return []
        first = len(self.texts)
        self._numbers.update(zip(new, count(first)))
        self.texts += new
        joined = ",".join(new)
        self._leaves += joined.count(",") + 1
        self._limits.check_leaves(self._leaves)
        large = [n for n, text in enumerate(new, first) if len(text) > MAX_NESTING]
        if any(self.texts[number].count(",") >= MAX_INDIVIDUALS for number in large):
            _refuse_individuals()
        for part in filterfalse(self._pieces.__contains__, joined.split(",")):
            piece = _PIECE.fullmatch(part)
            if not piece:
                self._explain(next(n for n in count(first) if part in self.texts[n].split(",")))
            label = _unescaped(piece[2])
            closes = tuple(mark.startswith("0") for mark in piece[3].split(")")[1:])
            self._pieces[part] = (piece[1].count("("), label, closes)
            self.labels.add(label)
            if len(self.labels) > MAX_INDIVIDUALS:
                _refuse_individuals()
        return [number for number in large if self.texts[number].count("(") > MAX_NESTING]

    def _depth(self, skeleton: str) -> int:
        pieces = map(self._pieces.__getitem__, skeleton.split(","))
        return max(accumulate(step for n, _, closes in pieces for step in (n, -len(closes))))

    def _explain(self, number: int) -> NoReturn:
        _explain(self._files[number], self._trees[number])


def _batches(file: TreeFile, trees: list[int]) -> Iterator[list[int]]:
    """Runs of trees that are quick to process and share a TRANSLATE table."""
    size = max(1, _BATCH_BYTES * len(file) // len(file.text))
    runs = [trees]
    if file.translations:
        runs = [list(run) for _, run in groupby(trees, file.blocks.__getitem__)]
    return (run[start : start + size] for run in runs for start in range(0, len(run), size))


@lru_cache(maxsize=MAX_INDIVIDUALS)
def _escaped(quoted: str) -> str:
    """A quoted name with nothing in it that Newick would read."""
    return f"'{urllib.parse.quote(unquote(quoted), safe='')}'"


def _unescaped(name: str) -> str:
    return urllib.parse.unquote(name[1:-1]) if name.startswith("'") else name


def _translated(text: str, translation: Mapping[str, str]) -> str:
    parts = _LEAF.split(text)
    keys = parts[2::3]
    names = {key: translation.get(_unescaped(key)) for key in set(keys)}
    written = {key: _escaped(f'"{name}"') if name else key for key, name in names.items()}
    parts[2::3] = map(written.__getitem__, keys)
    return "".join(parts)


def _refuse_individuals() -> NoReturn:
    raise InputError(
        f"The gene trees may name at most {MAX_INDIVIDUALS:,} different leaves, and these name "
        "more. Prune them to fewer taxa or individuals, and give an individual the same name "
        "at every locus."
    )


def _explain(file: TreeFile, tree: int) -> NoReturn:
    """Raise the error for a tree whose skeleton is faulty."""
    translation = file.translations.get(file.blocks[tree], {})
    with file.located(tree):
        seen = set()
        for node in parse_newick(file.newick(tree)).preorder():
            if node.tag and (node.children or not node.label):
                raise NewickError(
                    f"{node.tag} marks a reticulation, so this is a network and not a gene tree.",
                    node.offset,
                )
            if not node.children:
                name = translation.get(node.label + node.tag, node.label + node.tag)
                if name in seen:
                    raise NewickError(
                        f"The leaf {name!r} appears twice. Give each individual its own name, "
                        "and map the individuals to their species.",
                        node.offset,
                    )
                seen.add(name)
        raise NewickError("A name or number here has characters that need quotes.")
