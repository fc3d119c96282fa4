"""Counting the distinct trees before parsing any.

A skeleton is a tree's text without lengths, comments or inner labels, except that a weakly
supported clade ends in `)0`, and one on a short edge in `);`. Skeletons are made in bulk. Only the
distinct ones are parsed, and the full grammar runs only to explain a fault.
"""

import re
import urllib.parse
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import count, groupby, islice
from typing import NoReturn

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.brackets import ESCAPED, NAME, Brackets, unescaped
from ncmviz.formats.gene_trees.errors import OptionNeededError
from ncmviz.formats.gene_trees.lengths import without_lengths
from ncmviz.formats.gene_trees.loci import Selection
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.short_edges import SHORT, ShortEdges
from ncmviz.formats.gene_trees.supports import (
    Supports,
    has_noted_supports,
    noted_support,
    with_supports_as_labels,
)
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
from ncmviz.phylo.read_report import ReadReport
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress

Rename = Callable[[str], str | None]
"""A leaf's new name, or None if it stays."""

_BATCH_BYTES = 1 << 19
# Trees are joined by NUL, which no text has, so nothing may match across one.
_COMMENT = re.compile(COMMENT.replace(r"[^\[", r"[^\0\["))
_QUOTED_OR_COMMENT = re.compile("({})|{}".format(QUOTED.replace(r"\n", r"\n\0"), _COMMENT.pattern))
_INNER_LABEL = re.compile(rf"""\)\s*+({ESCAPED}|''|[^\s()\[\],;:'"\0#]++)(?=\s*+[,);\0])""")
_LEAF = re.compile(rf"([(,]\s*+)({NAME})")
_SAMPLED_LEAVES = 50_000


class Skeletons:
    """The distinct skeletons of some files, in the order in which they first appear."""

    def __init__(self, options: ReadOptions, limits: Limits, rename: Rename | None = None) -> None:
        self.texts: list[str] = []
        self.numbers: list[int] = []
        """The skeleton of each tree."""
        self.brackets = Brackets(self._explain)
        self.labels = self.brackets.labels
        self.is_cut = False
        """Whether reading stopped early, at too many labels."""
        self.repeats: dict[int, str] = {}
        """The skeletons that had a label twice, with that label."""
        self.copy_of: dict[str, str] = {}
        """The labels made for the repeats, each with its original."""
        self._supports, self._short = Supports(options), ShortEdges(options.collapse_length)
        self._limits, self._rename, self._paralogs = limits, rename, options.paralogs
        self._selection: Selection | None = None
        self._numbers: dict[str, int] = {}
        self._files: list[TreeFile] = []
        self._trees = array("q")
        """With `_files`, where each skeleton first appears."""
        self._leaves = 0

    def add(self, selection: Selection, progress: Progress) -> None:
        self._selection = selection
        batches = ((f, batch) for f, trees in selection.trees for batch in _batches(f, trees))
        for file, batch in batches:
            text = _without_comments("\0".join(map(file.newick, batch)) + "\0")
            text = self._stripped(self._short.marked(text, file))
            for rename in (file.translations.get(file.blocks[batch[0]]), self._rename):
                if rename:
                    text = _translated(text, rename if callable(rename) else rename.get)
            skeletons = text.split("\0")[:-1]
            known = self._numbers
            numbers = [known.setdefault(skeleton, len(known)) for skeleton in skeletons]
            met, firsts = np.unique(numbers, return_index=True)
            new = firsts[met >= len(self.texts)].tolist()
            self._files += [file] * len(new)
            self._trees.fromlist([batch[place] for place in new])
            for number in self._learn([skeletons[place] for place in new]):
                if self.brackets.depth(number) > MAX_NESTING:
                    self._explain(number)
            self.numbers += numbers
            progress(len(self.numbers) / len(selection.locus))
            if len(self.labels) > MAX_INDIVIDUALS:
                self.is_cut = True
                return

    def add_topologies(self, topologies: Sequence[Tree]) -> None:
        """Add trees that are sound and distinct already."""
        text = _without_comments("\0".join(newick(tree)[:-1] for tree in topologies))
        self._learn(text.split("\0"))

    def finish(self, report: ReadReport) -> None:
        """Judge the supports and the lengths that were met."""
        self._supports.finish(report)
        short = islice((n for n, text in enumerate(self.texts) if SHORT in text), 20)
        trees = self._selection.trees if self._selection else []
        step = len(self.numbers) // 1000 + 1
        sample = (file.newick(tree) for file, numbers in trees for tree in numbers[::step])
        self._short.judge([self._files[n].newick(self._trees[n]) for n in short], sample, report)

    def tips_of_each(self) -> Iterator[list[str]]:
        return map(self.brackets.tips, range(len(self.texts)))

    def tips_of_some_loci(self) -> list[list[str]]:
        """The labels of one tree at each of some loci, evenly spread."""
        assert self._selection
        _, firsts = np.unique(self._selection.locus[: len(self.numbers)], return_index=True)
        step = len(firsts) * self._leaves // (len(self.texts) * _SAMPLED_LEAVES) + 1
        return [self.brackets.tips(self.numbers[tree]) for tree in firsts[::step].tolist()]

    def _stripped(self, text: str) -> str:
        parts = _INNER_LABEL.split(without_lengths(text))
        labels = parts[1::2]
        weak = self._supports.is_weak
        closing = {label: ")0" if weak(unescaped(label)) else ")" for label in set(labels)}
        parts[1::2] = map(closing.__getitem__, labels)
        return "".join(parts)

    def _without_repeats(self, skeleton: str, number: int) -> str:
        """Tell a label's uses apart, as `elm` and `elm (2)`, or reduce a tree to be skipped."""
        parts = _LEAF.split(skeleton)
        names = list(map(unescaped, parts[2::3]))
        if len(set(names)) == len(names):
            return skeleton
        uses: Counter[str] = Counter()
        for place, name in enumerate(names):
            uses[name] += 1
            if uses[name] > 1:
                self.repeats[number] = name
                if self._paralogs == "skip":
                    return f"({parts[2]})"
                self.copy_of[copy := f"{name} ({uses[name]})"] = name
                parts[2 + 3 * place] = _escaped(f'"{copy}"')
        return "".join(parts)

    def _learn(self, new: list[str]) -> list[int]:
        """Record some skeletons, and return the numbers of those that may nest too deep."""
        if not new:
            return []
        first = len(self.texts)
        if self._paralogs or self._rename:
            new = list(map(self._without_repeats, new, count(first)))
        self.texts += new
        self._leaves += ",".join(new).count(",") + 1
        self._limits.check_leaves(self._leaves)
        large = (first + np.flatnonzero(np.fromiter(map(len, new), int) > MAX_NESTING)).tolist()
        if any(self.texts[number].count(",") >= MAX_INDIVIDUALS for number in large):
            raise too_many_names_error()
        self.brackets.add(new)
        return [number for number in large if self.texts[number].count("(") > MAX_NESTING]

    def _explain(self, number: int) -> NoReturn:
        _explain(self._files[number], self._trees[number])


def _batches(file: TreeFile, trees: list[int]) -> Iterator[list[int]]:
    """Runs of trees that are quick to process and share a TRANSLATE table."""
    size = max(1, _BATCH_BYTES * len(file) // len(file.text))
    runs = [trees]
    if file.translations:
        runs = [list(run) for _, run in groupby(trees, file.blocks.__getitem__)]
    return (run[start : start + size] for run in runs for start in range(0, len(run), size))


def _without_comments(text: str) -> str:
    """Trees on one line each, with quoted names escaped and supports in brackets made labels."""
    if has_noted_supports(text):
        text = _QUOTED_OR_COMMENT.sub(lambda m: _escaped(m[1]) if m[1] else _bare(m[0]), text)
        text = _COMMENT.sub(" ", with_supports_as_labels(text))
    elif "'" in text or '"' in text:
        text = _QUOTED_OR_COMMENT.sub(lambda m: _escaped(m[1]) if m[1] else " ", text)
    elif "[" in text:
        text = _COMMENT.sub(" ", text)
    return text.replace("\n", "")


def _bare(comment: str) -> str:
    support = noted_support(comment)
    return f"[{support}]" if support else " "


@lru_cache(maxsize=MAX_INDIVIDUALS)
def _escaped(quoted: str) -> str:
    """A quoted name with nothing in it that Newick would read."""
    return f"'{urllib.parse.quote(unquote(quoted), safe='')}'"


def _translated(text: str, rename: Rename) -> str:
    parts = _LEAF.split(text)
    keys = parts[2::3]
    names = {key: rename(unescaped(key)) for key in set(keys)}
    written = {key: _escaped(f'"{name}"') if name else key for key, name in names.items()}
    parts[2::3] = map(written.__getitem__, keys)
    return "".join(parts)


def too_many_names_error() -> InputError:
    return InputError(
        f"The gene trees may name at most {MAX_INDIVIDUALS:,} different leaves, and these name "
        "more. Prune them to fewer taxa or individuals. If the tips name genes, give a taxon "
        "map or a rule that finds their species."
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
                    break
                seen.add(name)
        else:
            raise NewickError("A name or number here has characters that need quotes.")
    twice = f"The leaf {name!r} appears twice. The two may be paralogs."
    located = file.error(twice, file.starts[tree] + node.offset, tree=tree)
    raise OptionNeededError(str(located), "paralogs")
