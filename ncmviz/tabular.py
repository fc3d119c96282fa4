"""How a result shows itself: a one-line repr, a table in a notebook, and a data frame."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from ncmviz.markup import tag

if TYPE_CHECKING:
    import pandas

Cell = str | int | float | None

_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 30
_SHOWN_CHARACTERS = 300


class Column(Protocol):
    """A list, an array or a `LazyColumn`."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...


Columns = Mapping[str, Column]


@dataclass(frozen=True)
class LazyColumn:
    """A column whose cells are costly, so that showing 20 rows of a million makes only those."""

    length: int
    cells: Callable[[], Iterable[Any]]

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        return iter(self.cells())


class Tabular(ABC):
    """A result, which need only say what it is and list its columns.

    >>> class Squares(Tabular):
    ...     def headline(self):
    ...         return "2 squares"
    ...
    ...     def columns(self):
    ...         return {"n": [2, 3], "square": [4, 9]}
    >>> Squares()
    <Squares: 2 squares>
    >>> Squares().to_pandas().shape
    (2, 2)
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # `dataclass` replaces an inherited repr, but not one that the class holds itself.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def headline(self) -> str:
        """The result in one line."""

    @abstractmethod
    def columns(self) -> Columns:
        """Columns of equal length, by name. A cell such as a `Network` stands for its `str`."""

    def to_pandas(self) -> pandas.DataFrame:
        """The whole table as a data frame, with networks as Newick."""
        import pandas

        columns = self.columns()
        return pandas.DataFrame(rows(columns), columns=list(columns))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {_cut(self.headline())}>"

    def _repr_html_(self) -> str:
        columns = self.columns()
        shown = dict(islice(columns.items(), _SHOWN_COLUMNS))
        count = max(map(len, columns.values()), default=0)
        body = list(islice(rows(shown), _SHOWN_ROWS))
        if count == 1:
            lines = [[tag("th", name), _td(cell)] for name, cell in zip(shown, *body, strict=True)]
        else:
            lines = [[tag("th", name) for name in shown], *(list(map(_td, row)) for row in body)]
        table = tag("table", (tag("tr", line) for line in lines))
        whole = f"to_pandas() has all {count:,} rows and {len(columns):,} columns."
        is_cut = len(body) < count or len(shown) < len(columns)
        # The classes stop MathJax from reading a $ in a name as the start of a formula.
        return tag(
            "div",
            tag("p", tag("b", type(self).__name__), ": ", _cut(self.headline())),
            table if count else None,
            tag("p", whole) if is_cut else None,
            class_="tex2jax_ignore mathjax_ignore",
        )


def one_row(**cells: Any) -> Columns:
    """The columns of a result that is a single record."""
    return {name: [cell] for name, cell in cells.items()}


def rows(columns: Columns) -> Iterator[tuple[Cell, ...]]:
    """The rows of a table, holding only text, Python's own numbers and None."""
    return zip(*(map(_plain, column) for column in columns.values()), strict=True)


def _plain(cell: Any) -> Cell:
    if hasattr(cell, "dtype"):
        cell = cell.item()
    return cell if cell is None or isinstance(cell, str | int | float) else str(cell)


def _td(cell: Cell) -> str:
    if isinstance(cell, float):
        cell = f"{cell:z.3f}" if 1e3 <= abs(cell) < 1e12 else f"{cell:z.6g}"
    return tag("td", None if cell is None else _cut(str(cell)))


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"
