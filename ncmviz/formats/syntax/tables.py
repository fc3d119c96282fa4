"""Trees in tables: a header above rows with trees in some columns, or Twisst's weights."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from ncmviz.formats.limits import Limits
from ncmviz.formats.syntax.newick import COMMENT
from ncmviz.formats.syntax.tree_file import NO_TREE, TreeFile
from ncmviz.phylo.gene_trees import Window
from ncmviz.progress import Progress

_LINE = re.compile(r"[^\n]++")
_TREE_CELL = re.compile(rf"((?:{COMMENT}\s*+)*+)\([^,]*+,")
_NUMBER = re.compile(r"\d++(?:\.\d*+)?(?:e[-+]?\d{1,2})?", re.IGNORECASE)
_ROLES = {
    "chromosome": r"chr|chrom|chromosome|scaffold|contig",
    "start": r"(window|chrom)?[ _.]?start",
    "end": r"(window|chrom)?[ _.]?(end|stop)",
    "weight": r"count|freq|frequency|weight",
    "draw": r"iteration|gen|generation",
}
_COORDINATE = re.compile(
    r"\d{1,15}(?:\.0)?|\d{1,3}(?:[,\s]\d{3}){1,4}|\d(?:\.\d{1,15})?[eE]\+?\d\d?"
)
"""A whole number, as people, pandas or R write it. 10.000 could be either of two."""
_TWISST_TOPOLOGY = re.compile(r"#(topo\d+) (\([^\n;]*+);?\s*+")
_ROWS_TO_SEARCH = 2000


def scan_table(file: TreeFile, limits: Limits, progress: Progress) -> bool:
    """Find the trees of a table, or return False if the file is no table."""
    if _TWISST_TOPOLOGY.match(file.text):
        _scan_topology_weights(file, limits, progress)
        return True
    for delimiter in "\t,;":
        if found := _header(file, delimiter):
            _scan_rows(file, delimiter, *found, limits, progress)
            return True
    return False


def _rows(file: TreeFile, delimiter: str, start: int) -> Iterator[tuple[re.Match[str], list[str]]]:
    for line in _LINE.finditer(file.text, start):
        cells = line[0].split(delimiter)
        if '"' in line[0] and len(line[0]) < csv.field_size_limit():
            cells = next(csv.reader([line[0]], delimiter=delimiter, skipinitialspace=True))
        yield line, [cell.strip() for cell in cells]


def _header(file: TreeFile, delimiter: str) -> tuple[list[str], re.Match[str]] | None:
    """The titles of the columns and their line, if the first tree is a cell of a row."""
    candidates: list[tuple[list[str], re.Match[str]]] = []
    for line, cells in islice(_rows(file, delimiter, 0), _ROWS_TO_SEARCH):
        if trees := [cell for cell in cells if _TREE_CELL.match(cell)]:
            is_whole = trees[0].count("(") == trees[0].count(")")
            is_cell = delimiter == "\t" or '"' in line[0]
            fitting = (c for c in candidates if is_whole and is_cell and len(c[0]) == len(cells))
            return max(fitting, key=lambda header: len(_roles(header[0])), default=None)
        if ",(" in line[0] or "((" in line[0] or ");" in line[0]:
            return None
        is_data = any(_NUMBER.fullmatch(cell) or NO_TREE.fullmatch(cell) for cell in cells)
        if sum(map(bool, cells)) > 1 and not is_data:
            candidates.append(([cell.lstrip("# ") for cell in cells], line))
    return None


def _roles(header: list[str]) -> dict[str, int]:
    """The first column that has each role."""
    return {
        role: column
        for role, pattern in _ROLES.items()
        for column, title in reversed(list(enumerate(header)))
        if re.fullmatch(pattern, title, re.IGNORECASE)
    }


def _scan_rows(
    file: TreeFile,
    delimiter: str,
    header: list[str],
    header_line: re.Match[str],
    limits: Limits,
    progress: Progress,
) -> None:
    above = file.text[: header_line.start()].splitlines()
    file.prose += [line[:80] for line in above if line.strip(" \t,;") and line[0] != "#"]
    column_of = _roles(header)
    file.is_posterior = column_of.get("draw") == 0
    firsts: list[str] = []
    rows: list[int] = []
    for line, cells in _rows(file, delimiter, header_line.end()):
        if len(firsts) % 2048 == 0:
            limits.check_trees(max(len(file), len(firsts)))
            progress(line.start() / len(file.text))
        if not any(cells) or cells[0].startswith("#") or cells == header:
            continue
        roles = {role: cells[column] for role, column in column_of.items() if column < len(cells)}
        position = line.start()
        for column, cell in enumerate(cells):
            tree = _TREE_CELL.match(cell)
            if not (tree or (column in file.columns and ")" in cell)):
                continue
            position = file.text.find(cell, position, line.end())
            if not tree or position < 0 or column >= len(header):
                raise file.error("This row's tree is damaged or out of its column.", line.start())
            file.columns.setdefault(column, header[column] or f"column {column + 1}")
            marks = tree[1] + (f"[&W {roles['weight']}]" if "weight" in roles else "")
            file.add(position + tree.end(1), position + len(cell.rstrip(";")), "", marks, column)
            file.windows += [_window(roles)] * ("start" in column_of and "end" in column_of)
            rows.append(len(firsts))
            position += len(cell)
        firsts.append(cells[0])
    is_named = len(set(firsts)) == len(firsts) and 0 not in (*file.columns, *column_of.values())
    file.rows = firsts if is_named else [str(row + 1) for row in range(len(firsts))]
    file.names = [file.rows[row] for row in rows]


def _window(roles: dict[str, str]) -> Window | None:
    ends = roles.get("start", ""), roles.get("end", "")
    if not all(map(_COORDINATE.fullmatch, ends)):
        return None
    start, end = (round(float(re.sub(r"[,\s]", "", number))) for number in ends)
    return Window(roles.get("chromosome", ""), start, end)


def _scan_topology_weights(file: TreeFile, limits: Limits, progress: Progress) -> None:
    """Each row is a locus, and gives a weight to each topology that the file begins with."""
    file.pooling = "weights"
    spans, position = {}, 0
    while topology := _TWISST_TOPOLOGY.match(file.text, position):
        spans[topology[1]], position = topology.span(2), topology.end()
    columns: dict[int, tuple[int, int]] = {}
    for line in _LINE.finditer(file.text, position):
        cells = [cell.strip(' "').lower() for cell in re.split("[\t,;]", line[0])]
        if spans.keys() <= set(cells):
            columns = {cells.index(name): span for name, span in spans.items()}
        elif any(cells) and not columns:
            file.prose.append(line[0][:80])
        elif any(cells) and line[0][0] != "#":
            if len(file.rows) % 2048 == 0:
                limits.check_trees(max(len(file), len(file.rows)))
                progress(line.start() / len(file.text))
            file.rows.append(str(len(file.rows) + 1))
            weights = [cells[column] if column < len(cells) else "" for column in columns]
            if any(map(NO_TREE.fullmatch, weights)):
                continue
            if not all(map(_NUMBER.fullmatch, weights)):
                raise file.error(f"This row needs {len(spans)} weights, as numbers.", line.start())
            for span, weight in zip(columns.values(), weights, strict=True):
                if float(weight):
                    file.add(*span, file.rows[-1], f"[&W {weight}]", len(file.rows))
