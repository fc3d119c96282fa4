"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
from collections.abc import Iterable, Sequence

from ncmviz.tabular import Cell, Columns, rows

_FORMULA_MARKS = tuple("=+-@＝＋－＠")


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """A table. A text that could be taken for a formula gets an apostrophe; numbers stay numbers.

    >>> print(csv_text(["locus", "score"], [["=1+1", -2.5], ["a,b", None]]), end="")
    "locus","score"
    "'=1+1",-2.5
    "a,b",""
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def columns_csv(columns: Columns) -> str:
    """The columns that a result shows in a notebook, as CSV."""
    return csv_text(list(columns), rows(columns))


def _inert(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_MARKS):
        return "'" + cell
    return cell
