"""Grouping the trees of some files into loci, and weighting them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import LocusChoiceError
from ncmviz.formats.gene_trees.file_kinds import Content, content_of, locus_name
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.syntax.roles import gene_numbers, network_numbers
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.read_report import LeftOut, ReadReport, listed

MAX_WEIGHT = 1e15

_WEIGHT = re.compile(r"\[\s*&W\s*+(?![a-z]+=)=?([^\]]*+)\]", re.IGNORECASE)
_SEGMENT = re.compile(r"\[(\d{1,15})\]")
_ROOTING = re.compile(r"\[\s*&([RU])\s*\]", re.IGNORECASE)


@dataclass
class Selection:
    """The trees to read. Every array has an entry for each, file after file."""

    trees: list[tuple[TreeFile, list[int]]]
    locus_names: list[str]
    locus: NDArray[np.int32]
    weight: NDArray[np.float64]
    rooting: NDArray[np.int8]
    """1 if marked rooted, -1 if marked unrooted, else 0."""


@dataclass
class _Tally:
    burn_in: int = 0
    unlisted: int = 0
    weightless: list[str] = field(default_factory=list)
    pooled: set[str] = field(default_factory=set)
    """Why trees were pooled into loci."""


def select(files: Sequence[TreeFile], options: ReadOptions, report: ReadReport) -> Selection:
    """Drop the burn-in, then weight the trees so that those of one locus count once together."""
    _check_unambiguous(files, options, report)
    tally = _Tally()
    names: list[str] = []
    whole_files: dict[str, int] = {}
    trees, loci, weights, rootings, pools = [], [], [], [], []
    for file in files:
        numbers = np.array(gene_numbers(file), dtype=np.int64)
        offered = len(file) - len(network_numbers(file))
        report.trees += offered
        tally.unlisted += offered - len(np.unique(numbers))
        group, reason = _groups(file, numbers, options.locus_per)
        kept = np.ones(len(numbers), dtype=bool)
        if content_of(file) is Content.POSTERIOR:
            report.has_posterior = True
            kept[: int(options.burn_in * len(numbers) + 1e-9)] = False
            tally.burn_in += int((~kept).sum())
        weight, segment, rooting = _marks(file, numbers.tolist()).T
        weight = weight * segment if reason else weight
        tally.weightless += [_tree_name(file, t, files) for t in numbers[kept & (weight == 0)]]
        kept &= weight > 0
        if not kept.any():
            continue
        numbers = numbers[kept]
        _, first, group, size = np.unique(group[kept], True, True, True)
        if reason in ("file", "sample") and locus_name(file) in whole_files:
            group = group + whole_files[locus_name(file)]
        else:
            group = group + len(names)
            if reason in ("file", "sample"):
                whole_files[locus_name(file)] = len(names)
                names.append(locus_name(file) or str(len(names) + 1))
            elif reason == "ms":
                names += [_placed(file, str(file.blocks[t]), files) for t in numbers[first]]
            else:
                names += [_tree_name(file, tree, files) for tree in numbers[first].tolist()]
        tally.pooled |= {reason} if size.max() > 1 else set()
        trees.append((file, numbers.tolist()))
        loci.append(group)
        weights.append(weight[kept])
        rootings.append(rooting[kept])
        pools.append(np.full(len(numbers), bool(reason)))
    if not trees:
        raise InputError("Every tree has weight 0. At least one weight must be positive.")
    locus, weight = np.concatenate(loci).astype(np.int32), np.concatenate(weights)
    weight /= np.where(np.concatenate(pools), np.bincount(locus, weight)[locus], 1.0)
    _report(tally, options, report)
    return Selection(trees, names, locus, weight, np.concatenate(rootings).astype(np.int8))


def _groups(
    file: TreeFile, numbers: NDArray[np.int64], locus_per: str | None
) -> tuple[NDArray[np.int64], str]:
    """The locus of each tree within its file, and why trees share loci ("" if they do not)."""
    if locus_per == "file":
        return np.zeros_like(numbers), "file"
    if locus_per is None:
        listed_loci = file.command.loci or []
        if len(listed_loci) < len(numbers) and listed_loci:
            return np.repeat(np.arange(len(listed_loci)), list(map(len, listed_loci))), "phylonet"
        if file.is_ms:
            return np.array(file.blocks, dtype=np.int64)[numbers], "ms"
        if content_of(file) in (Content.SAMPLE, Content.POSTERIOR):
            return np.zeros_like(numbers), "sample"
    return np.arange(len(numbers)), ""


def _check_unambiguous(files: Sequence[TreeFile], options: ReadOptions, report: ReadReport) -> None:
    unclear = [
        file.name
        for file in files
        if file.name
        and len(gene_numbers(file)) > 1
        and content_of(file) is Content.UNKNOWN
        and not (file.is_ms or file.command.loci)
    ]
    if len(unclear) > 1 and options.locus_per is None:
        raise LocusChoiceError(
            f"{len(unclear):,} files hold several trees each ({listed(unclear, most=3)}). They may "
            "be chromosomes or bootstrap sets: choose a locus a tree or a locus a file "
            "(--locus-per tree or file; locus_per= in Python).",
            report,
        )


def _marks(file: TreeFile, numbers: list[int]) -> NDArray[np.float64]:
    """For each tree: its weight, the length of its segment, and its mark of rootedness."""
    rows = np.tile((1.0, 1.0, 0.0), (len(numbers), 1))
    for row, tree in enumerate(numbers):
        if marks := file.marks[tree]:
            try:
                rows[row] = _read_marks(marks)
            except InputError as error:
                raise file.error(str(error), file.starts[tree], tree=tree) from None
    return rows


@lru_cache(maxsize=1024)
def _read_marks(marks: str) -> tuple[float, float, float]:
    weight, segment, rooting = (p.search(marks) for p in (_WEIGHT, _SEGMENT, _ROOTING))
    return (
        _weight(weight[1].strip()) if weight else 1.0,
        float(segment[1]) if segment else 1.0,
        {"R": 1.0, "U": -1.0}[rooting[1].upper()] if rooting else 0.0,
    )


def _weight(text: str) -> float:
    refusal = InputError(
        f"A weight must be a finite number or fraction from 0 to {MAX_WEIGHT:.0e}, "
        f"not {text[:40]!r}."
    )
    numerator, slash, denominator = text.partition("/")
    try:
        weight = float(numerator) / float(denominator if slash else 1)
    except (ValueError, ZeroDivisionError):
        raise refusal from None
    if not 0 <= weight <= MAX_WEIGHT:
        raise refusal
    return weight


def _tree_name(file: TreeFile, tree: int, files: Sequence[TreeFile]) -> str:
    if len(files) > 1 and len(file) == 1 and file.name:
        return file.name
    return _placed(file, file.names[tree] or str(tree + 1), files)


def _placed(file: TreeFile, name: str, files: Sequence[TreeFile]) -> str:
    return f"{file.name}:{name}" if len(files) > 1 and file.name else name


def _report(tally: _Tally, options: ReadOptions, report: ReadReport) -> None:
    notes = {
        "file": "Each file is one locus, whose trees share its weight.",
        "sample": "Each bootstrap or posterior sample is one locus, whose trees share its weight.",
        "phylonet": "The PHYLONET block groups the trees into loci.",
        "ms": "Each // block is one locus, its segments weighted by length.",
    }
    report.notes += [note for reason, note in notes.items() if reason in tally.pooled]
    if tally.burn_in:
        reason = f"burn-in, the first {100 * options.burn_in:g}% of each sample"
        report.left_out.append(LeftOut(tally.burn_in, "tree", reason))
    if tally.unlisted:
        report.left_out.append(LeftOut(tally.unlisted, "tree", "not in the PhyloNet command"))
    report.leave_out("tree", "weight 0", tally.weightless)
