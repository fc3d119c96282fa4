"""Grouping the trees of some files into loci, and weighting them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import OptionNeededError
from ncmviz.formats.gene_trees.file_kinds import Content, content_of, locus_name
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.syntax.roles import gene_numbers, network_numbers
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.gene_trees import Window
from ncmviz.phylo.names import require_known
from ncmviz.phylo.read_report import LeftOut, ReadReport
from ncmviz.text import listed

MAX_WEIGHT = 1e15
BURN_IN = 0.25
BY_COMMAND = 2

_WEIGHT = re.compile(r"\[\s*&W\s*+(?![a-z]+=)=?([^\]]*+)\]", re.IGNORECASE)
_SEGMENT = re.compile(r"\[(\d{1,15})\]|\[&span=(\d{1,15}\.\d++(?:e-\d++)?)\]")
_COUNT = re.compile(r"[0-9]{1,15}")
_UNIQ_COUNT = re.compile(r" [ \d]{5}\d ")
"""`uniq -c` pads its counts to seven places."""
_WHOLE_FILE = ("file", "sample", "spans")
_ROOTING = re.compile(r"\[\s*&([RU])\s*\]", re.IGNORECASE)


@dataclass
class Selection:
    """The trees to read. Every array has an entry for each, file after file."""

    trees: list[tuple[TreeFile, list[int]]]
    locus_names: list[str]
    locus: NDArray[np.int32]
    weight: NDArray[np.float64]
    rooting: NDArray[np.int8]
    """1 if marked rooted, -1 if marked unrooted, `BY_COMMAND` if PhyloNet's roots it, else 0."""
    windows: list[Window | None]
    """One for each locus, or empty."""


@dataclass
class _Tally:
    burn_in: int = 0
    unlisted: int = 0
    repeated: int = 0
    treeless: list[str] = field(default_factory=list)
    counted: bool = False
    weightless: list[str] = field(default_factory=list)
    pooled: set[str] = field(default_factory=set)
    """Why trees were pooled into loci."""


def select(files: Sequence[TreeFile], options: ReadOptions, report: ReadReport) -> Selection:
    """Drop the burn-in, then weight the trees so that those of one locus count once together."""
    _check_unambiguous(files, options, report)
    tally = _Tally()
    names: list[str] = []
    windows: dict[int, Window] = {}
    whole_files: dict[str, int] = {}
    trees, loci, weights, rootings, pools = [], [], [], [], []
    for file in files:
        numbers = _offered(file, files, options, tally, report)
        group, reason = _groups(file, numbers, options.locus_per)
        kept = np.ones(len(numbers), dtype=bool)
        if content_of(file) is Content.POSTERIOR or (options.burn_in and reason in _WHOLE_FILE):
            report.has_posterior = True
            kept[: int(_burn_in(options) * len(numbers) + 1e-9)] = False
            tally.burn_in += int((~kept).sum())
        weight, segment, rooting = _marks(file, numbers.tolist()).T
        if is_counted := _has_counts(file, options, report):
            tally.counted = True
            weight = weight * [float(file.names[tree]) for tree in numbers.tolist()]
        if file.command.is_rooted and options.rooted is None:
            rooting[rooting == 0] = BY_COMMAND
        weight = weight * segment if reason else weight
        tally.weightless += _tree_names(file, numbers[kept & (weight == 0)], files)
        kept &= weight > 0
        if not kept.any():
            continue
        numbers = numbers[kept]
        _, first, group, size = np.unique(group[kept], True, True, True)
        if reason in _WHOLE_FILE and locus_name(file) in whole_files:
            group = group + whole_files[locus_name(file)]
        else:
            group = group + len(names)
            if reason in _WHOLE_FILE:
                whole_files[locus_name(file)] = len(names)
                names.append(locus_name(file) or str(len(names) + 1))
            elif reason == "ms":
                names += [_placed(file, str(file.blocks[t]), files) for t in numbers[first]]
            elif is_counted:
                names += [_placed(file, str(t + 1), files) for t in numbers[first].tolist()]
            else:
                names += _tree_names(file, numbers[first], files)
        for locus, tree in (
            zip(group.tolist(), numbers.tolist(), strict=True) if file.windows else ()
        ):
            if window := file.windows[tree]:
                windows[locus] = windows.get(locus, window)._replace(end=window.end)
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
    places = [windows.get(number) for number in range(len(names))] if windows else []
    if any(file.windows for file in files) and len(windows) < len(names):
        unplaced = [name for number, name in enumerate(names) if number not in windows]
        report.notes.append(f"Loci whose coordinates are no whole numbers: {listed(unplaced)}.")
    return Selection(trees, names, locus, weight, np.concatenate(rootings).astype(np.int8), places)


def _offered(
    file: TreeFile,
    files: Sequence[TreeFile],
    options: ReadOptions,
    tally: _Tally,
    report: ReadReport,
) -> NDArray[np.int64]:
    """The file's gene trees: those of its command or of one column, and a consensus only once."""
    numbers = np.array(gene_numbers(file), dtype=np.int64)
    tally.unlisted += len(file) - len(network_numbers(file)) - int((np.bincount(numbers) > 0).sum())
    if file.columns:
        numbers = numbers[np.array(file.blocks)[numbers] == _column(file, options, report)]
    report.trees += len(numbers) if file.columns else len(file) - len(network_numbers(file))
    # MrBayes writes its consensus with supports, and then again without.
    if len(numbers) == len(file) == 2 and file.names[0] == file.names[1] and _is_consensus(file):
        tally.repeated += 1
        numbers = numbers[:1]
    if file.rows:
        present = {file.names[tree] for tree in numbers.tolist()}
        tally.treeless += [_placed(file, row, files) for row in file.rows if row not in present]
    report.has_several_trees_a_file |= len(numbers) > 1
    return numbers


def _is_consensus(file: TreeFile) -> bool:
    return file.names[0].startswith("con_")


def _column(file: TreeFile, options: ReadOptions, report: ReadReport) -> int:
    column_of = {title: column for column, title in sorted(file.columns.items())}
    report.columns = list(column_of)
    if options.column is None and len(column_of) > 1:
        raise OptionNeededError(
            f"{file.name or 'The table'} has trees in {len(column_of):,} columns, and a locus "
            "must count once.",
            "column",
            report,
            {title: f"the column {title}" for title in report.columns[:12]},
        )
    title = options.column or report.columns[0]
    require_known([title], column_of, role="among the columns that hold trees")
    report.note_once(f"Read the trees in the column {title}.")
    return column_of[title]


def _has_counts(file: TreeFile, options: ReadOptions, report: ReadReport) -> bool:
    """Whether the number before each tree says how many loci have it."""
    if file.is_nexus or file.rows or not all(map(_COUNT.fullmatch, file.names)):
        return False
    report.has_numbers = True
    if options.numbers:
        return options.numbers == "counts"
    steps = {int(second) - int(first) for first, second in pairwise(file.names)}
    if steps == {1}:
        return False
    if _UNIQ_COUNT.fullmatch(file.text, max(file.starts[0] - 8, 0), file.starts[0]):
        return True
    if min(steps, default=1) > 0 or ":" in file.newick(0):
        report.note_once("Took the number before each tree as its name, and not as a count.")
        return False
    raise OptionNeededError(
        f"Each tree follows a number ({listed(file.names, most=3)}), which may count its loci or "
        "name one.",
        "numbers",
        report,
    )


def _burn_in(options: ReadOptions) -> float:
    return BURN_IN if options.burn_in is None else options.burn_in


def _groups(
    file: TreeFile, numbers: NDArray[np.int64], locus_per: str | None
) -> tuple[NDArray[np.int64], str]:
    """The locus of each tree within its file, and why trees share loci ("" if they do not)."""
    if locus_per == "file":
        return np.zeros_like(numbers), "file"
    if locus_per is None or file.pooling == "weights":
        listed_loci = file.command.loci or []
        if len(listed_loci) < len(numbers) and listed_loci:
            return np.repeat(np.arange(len(listed_loci)), list(map(len, listed_loci))), "phylonet"
        if file.pooling == "spans":
            return np.zeros_like(numbers), "spans"
        if file.pooling:
            return np.array(file.blocks, dtype=np.int64)[numbers], file.pooling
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
        and not (file.pooling or file.command.loci or any(file.windows) or _is_consensus(file))
    ]
    if len(unclear) > 1 and options.locus_per is None:
        raise OptionNeededError(
            f"{len(unclear):,} files hold several trees each ({listed(unclear, most=3)}). They may "
            "be chromosomes or bootstrap sets.",
            "locus_per",
            report,
        )


def _marks(file: TreeFile, numbers: list[int]) -> NDArray[np.float64]:
    """For each tree: its weight, the length of its segment, and its mark of rootedness."""
    rows = np.tile((1.0, 1.0, 0.0), (len(numbers), 1))
    for row, tree in enumerate(numbers if any(file.marks) else ()):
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
        float(segment[1] or segment[2]) if segment else 1.0,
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
    except ValueError, ZeroDivisionError:
        raise refusal from None
    if not 0 <= weight <= MAX_WEIGHT:
        raise refusal
    return weight


def _tree_names(file: TreeFile, trees: NDArray[np.int64], files: Sequence[TreeFile]) -> list[str]:
    if len(files) > 1 and len(file) == 1 and file.name:
        return [file.name] * len(trees)
    prefix = _placed(file, "", files)
    return [prefix + (file.names[tree] or str(tree + 1)) for tree in trees.tolist()]


def _placed(file: TreeFile, name: str, files: Sequence[TreeFile]) -> str:
    return f"{file.name}:{name}" if len(files) > 1 and file.name else name


def _report(tally: _Tally, options: ReadOptions, report: ReadReport) -> None:
    notes = {
        "file": "Each file is one locus, whose trees share its weight.",
        "sample": "Each bootstrap or posterior sample is one locus, whose trees share its weight.",
        "phylonet": "The PHYLONET block groups the trees into loci.",
        "ms": "Each // block is one locus, its segments weighted by length.",
        "spans": "A tree sequence is one locus, its trees weighted by their spans.",
        "weights": "Each row is one locus, which its topologies share by their weights.",
    }
    report.notes += [note for reason, note in notes.items() if reason in tally.pooled]
    if tally.burn_in:
        reason = f"burn-in, the first {100 * _burn_in(options):g}% of each sample"
        report.left_out.append(LeftOut(tally.burn_in, "tree", reason))
    if tally.unlisted:
        report.left_out.append(LeftOut(tally.unlisted, "tree", "not in the PhyloNet command"))
    if tally.repeated:
        report.left_out.append(LeftOut(tally.repeated, "tree", "a consensus written twice"))
    if tally.counted:
        report.notes.append("Took the number before each tree as its count of loci.")
    if options.burn_in and not report.has_posterior:
        report.had_no_effect("The burn-in", "each tree is a locus, and not a draw from a sample")
    if options.column and not report.columns:
        report.had_no_effect("The choice of column", "the trees are not in a table")
    if options.numbers and not report.has_numbers:
        report.had_no_effect("The choice for numbers", "the trees follow none")
    if options.locus_per and not report.has_several_trees_a_file:
        report.had_no_effect("The choice of what a locus is", "each file has one tree")
    report.leave_out("row", "no tree", tally.treeless)
    report.leave_out("tree", "weight 0", tally.weightless)
