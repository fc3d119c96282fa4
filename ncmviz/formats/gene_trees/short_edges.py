"""Edges with no signal.

Tree programs write a binary tree even where no site supports an edge. They resolve it
arbitrarily, and give it their least length, which is about 1e-6.
"""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ncmviz.formats.gene_trees.file_kinds import Content, content_of
from ncmviz.formats.syntax.newick import COMMENT, NewickError, parse_newick
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.read_report import ReadReport

LEAST_LENGTH = 1e-5
SHORT = ";"
"""Follows a clade whose edge is short. No tree has a semicolon of its own."""

_NUMBER = r"-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_LENGTH = re.compile(rf":\s*+({_NUMBER})")
_INNER_LENGTH = re.compile(rf"\)[^:,()]*+:\s*+({_NUMBER})")
_COMMENT = re.compile(COMMENT)
_CLOCK_TOLERANCE = 0.01
_SAMPLE_BYTES = 500_000


class ShortEdges:
    """Marks short inner edges, and then judges whether they are a tree program's floor."""

    def __init__(self, threshold: float | None) -> None:
        self._is_automatic = threshold is None
        self._threshold = LEAST_LENGTH if threshold is None else threshold
        self._has_lengths = False
        # Most lengths are passed over by their first digits, without being converted.
        zeros = math.ceil(-math.log10(self._threshold or 1)) - 1
        long = rf"(?!(?:0\.0{{0,{zeros - 1}}}+)?+[1-9][.\d]*+[^eE])" if zeros > 0 else ""
        self._candidate = re.compile(rf"\)([^:,()\0]*+):\s*+{long}({_NUMBER})(?=\s*+[,):])")

    def marked(self, text: str, file: TreeFile) -> str:
        """Trees that have no comments left, with `SHORT` in place of each short inner length."""
        self._has_lengths = self._has_lengths or bool(_INNER_LENGTH.search(text))
        if not (self._threshold and self._has_lengths) or (self._is_automatic and _is_exact(file)):
            return text
        return self._candidate.sub(self._marked_edge, text)

    def _marked_edge(self, edge: re.Match[str]) -> str:
        return f"){edge[1]}{SHORT}" if float(edge[2]) <= self._threshold else edge[0]

    def judge(self, with_short: Sequence[str], sample: Iterable[str], report: ReadReport) -> None:
        """Set `report.collapse_length`, from some trees with short edges and a sample of all."""
        report.has_lengths = self._has_lengths
        report.collapse_length = self._threshold
        if not self._is_automatic:
            if self._threshold and not self._has_lengths:
                report.had_no_effect("The length to collapse", "the trees have no lengths")
            elif self._threshold and not with_short:
                report.had_no_effect("The length to collapse", "no inner edge is that short")
        elif with_short and (reason := self._why_real(with_short, sample)):
            report.collapse_length = 0.0
            report.notes.append(
                f"Kept the inner edges no longer than {self._threshold:g}, since {reason}."
            )

    def _why_real(self, with_short: Sequence[str], sample: Iterable[str]) -> str | None:
        short = next_class = size = 0
        longest = 0.0
        for text in sample:
            tree = _COMMENT.sub("", text)
            longest = max([longest, *map(float, _LENGTH.findall(tree))])
            for length in map(float, _INNER_LENGTH.findall(tree.rpartition(")")[0])):
                short += length <= self._threshold
                next_class += self._threshold < length <= 10 * self._threshold
            if (size := size + len(tree)) > _SAMPLE_BYTES:
                break
        if longest <= 10 * self._threshold:
            return "all lengths are tiny"
        if all(map(_is_ultrametric, with_short)):
            return "the trees are dated or simulated"
        # Lengths with no floor fall nine times as often in the next decade.
        return "they are no class apart from the others" if next_class > short else None


def _is_exact(file: TreeFile) -> bool:
    """Whether the lengths are draws, which have no floor, and not estimates."""
    return file.pooling in ("ms", "spans") or content_of(file) is Content.POSTERIOR


def _is_ultrametric(text: str) -> bool:
    with suppress(NewickError):  # the fault is explained when the tree is read
        root = parse_newick(text)
        depth = {root: 0.0}
        for node in root.preorder():
            depth |= {child: depth[node] + (child.number(0) or 0) for child in node.children}
        tips = [depth[node] for node in depth if not node.children]
        return max(tips) - min(tips) <= _CLOCK_TOLERANCE * max(tips)
    return False
