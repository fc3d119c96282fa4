"""A lesson file's values: each is checked as it is taken, and a fault names the step and field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ncmviz.errors import InputError
from ncmviz.formats.schema import Checked
from ncmviz.phylo.names import require_known

LONGEST_FILE = 200_000
"""In characters. The whole file travels in saved work and in links."""


class LessonError(InputError):
    """A fault that already names its place."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, such as "Step 2, network", before any complaint that has none."""
    try:
        yield
    except LessonError:
        raise
    except InputError as error:
        raise LessonError(f"{place}: {error}") from None


@dataclass(frozen=True)
class Entry(Checked):
    """A TOML value, which is None if it is absent.

    >>> Entry({"then": {"tau": "low"}}, "Step 2")["then"]["tau"].number()
    Traceback (most recent call last):
    ncmviz.lessons.fields.LessonError: Step 2, then.tau: It must be a number, not 'low'.
    """

    owner: str
    path: str = ""

    @property
    def place(self) -> str:
        return f"{self.owner}, {self.path}" if self.path else self.owner

    def __getitem__(self, key: str) -> Entry:
        path = f"{self.path}.{key[:60]}".removeprefix(".")
        return Entry(self._table().get(key), self.owner, path)

    def members(self, *, most: int) -> dict[str, Entry]:
        if len(self._table()) > most:
            raise self.refusal(f"a table of at most {most} entries")
        return {key: self[key] for key in self._table()}

    def allow_only(self, *keys: str) -> None:
        with located(self.place):
            require_known((key[:60] for key in self._table()), keys, role="among its fields")

    def items(self, *, least: int, most: int) -> list[Entry]:
        if not isinstance(self.value, list) or not least <= len(self.value) <= most:
            raise self.refusal(f"a list of {least} to {most} entries")
        return [Entry(item, self.owner, self.path) for item in self.value]

    def text(self, *, most: int = 1000) -> str:
        if not isinstance(self.value, str) or not 0 < len(self.value.strip()) <= most:
            raise self.refusal(f"a text in quotes, of 1 to {most:,} characters")
        return self.value.strip()

    def number(self) -> float:
        is_whole = type(self.value) is int and abs(self.value) < 2**63
        if not (is_whole or (type(self.value) is float and self.value == self.value)):
            raise self.refusal("a number")
        return float(self.value)

    def parsed[Parsed](self, parse: Callable[[str], Parsed]) -> Parsed:
        with located(self.place):
            return parse(self.text(most=LONGEST_FILE))

    def refusal(self, rule: str) -> LessonError:
        found = self.found("a table", _spelled)
        return self.fault(f"It must be {rule}, {found}.")

    def fault(self, sentence: str) -> LessonError:
        return LessonError(f"{self.place}: {sentence}")

    def _table(self) -> dict[str, Any]:
        if self.given and not isinstance(self.value, dict):
            raise self.refusal(f"a table, written as {self.path or 'step'}.NAME = VALUE")
        return self.value or {}


def _spelled(value: Any) -> str:
    return repr(value) if isinstance(value, str) else str(value).lower()
