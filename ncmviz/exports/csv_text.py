"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from ncmviz.progress import Progress, silent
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
    writer.writerow(map(_written, header))
    writer.writerows(map(_written, row) for row in rows)
    return text.getvalue()


def columns_csv(columns: Columns, progress: Progress = silent) -> str:
    """The columns that a result shows in a notebook, as CSV."""
    count = max(map(len, columns.values()))

    def reported() -> Iterator[Sequence[Cell]]:
        for done, row in enumerate(rows(columns)):
            progress(done / count)
            yield row

    return csv_text(list(columns), reported())


def _written(cell: Cell) -> Cell:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_MARKS):
        return "'" + cell
    if isinstance(cell, float):
        # Without the last digits, in which equal scores differ by rounding.
        return float(f"{cell:.12g}")
    return cell
