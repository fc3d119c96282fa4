"""JSON from strangers: each value is checked as it is taken, and a fault names its place."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ncmviz.errors import InputError
from ncmviz.formats.limits import Limits
from ncmviz.phylo.names import require_known

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def load_json(content: str, limits: Limits) -> Any:
    # An empty list takes thirty times the memory of its text, so size alone is too weak a bound.
    if content.count(",") > 2 * limits.leaves or sum(map(content.count, "[{")) > 2 * limits.trees:
        raise InputError("The workspace has too many entries. Use fewer loci or individuals.")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The workspace is not well-formed JSON ({error}). Save it again."
        ) from None


@dataclass(frozen=True)
class Checked(ABC):
    """A value from a file, which is None if it is absent. A subclass words the complaints."""

    value: Any

    @abstractmethod
    def refusal(self, rule: str) -> InputError:
        """The error for a value that breaks a rule."""

    @property
    def given(self) -> bool:
        return self.value is not None

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.refusal("true or false")
        return self.value

    def whole(self, *, least: int, most: int) -> int:
        if type(self.value) is not int or not least <= self.value <= most:
            raise self.refusal(f"a whole number from {least} to {most:,}")
        return self.value

    def word(self, *words: str) -> str:
        if self.value not in words:
            raise self.refusal(f"one of {', '.join(words)}")
        return self.value

    def found(self, mapping: str, spell: Callable[[Any], str]) -> str:
        """What stands there instead, in the format's own word for a mapping and its spelling."""
        if not self.given:
            return "and is missing"
        if isinstance(self.value, list | dict):
            kind = "a list" if isinstance(self.value, list) else mapping
            return f"not {kind} of {len(self.value):,}"
        text = spell(self.value)
        return f"not {text if len(text) <= 60 else text[:59] + '…'}"


@dataclass(frozen=True)
class Field(Checked):
    """A value, and the way to it.

    >>> Field({"pins": [{"name": 3}]})["pins"].items(most=9)[0]["name"].text()
    Traceback (most recent call last):
    ncmviz.errors.InputError: In the workspace, pins[0].name must be a text of at most 1,000 \
characters, not 3.
    """

    place: str = ""
    file: str = "the workspace"

    def __getitem__(self, key: str) -> Field:
        """A member of this object; one that is absent has the value None."""
        return self._at(self._members().get(key), f"{self.place}.{key[:80]}".removeprefix("."))

    def otherwise(self, default: Any) -> Field:
        return self if self.given else self._at(default, self.place)

    def allow_only(self, *keys: str) -> None:
        require_known(self._members(), keys, role=f"in {self.place or self.file}")

    def members(self) -> Iterator[tuple[str, Field]]:
        return ((self._at(key, self.place).text(), self[key]) for key in self._members())

    def items(self, *, most: int) -> list[Field]:
        values = enumerate(self.values(most=most))
        return [self._at(value, f"{self.place}[{index}]") for index, value in values]

    def values(self, *, most: int) -> list[Any]:
        if not isinstance(self.value, list) or len(self.value) > most:
            raise self.refusal(f"a list of at most {most:,} entries")
        return self.value

    def text(self, *, most: int = 1000) -> str:
        if not _is_text(self.value, most):
            raise self.refusal(f"a text of at most {most:,} characters")
        return self.value

    def texts(self, *, most: int, longest: int = 1000) -> list[str]:
        for index, value in enumerate(self.values(most=most)):
            if not _is_text(value, longest):
                self._at(value, f"{self.place}[{index}]").text(most=longest)
        return self.value

    def positive(self, *, most: float) -> float:
        if type(self.value) not in (int, float) or not 0 < self.value <= most:
            raise self.refusal(f"a number above 0 and at most {most:g}")
        return float(self.value)

    def parsed[Parsed](self, parse: Callable[[str], Parsed]) -> Parsed:
        text = self.text(most=1_000_000)
        try:
            return parse(text)
        except InputError as error:
            raise InputError(f"In {self.file}, {self.place} cannot be read. {error}") from None

    def refusal(self, rule: str) -> InputError:
        found = self.found("an object", json.dumps)
        return InputError(f"In {self.file}, {self.place or 'the whole'} must be {rule}, {found}.")

    def _at(self, value: Any, place: str) -> Field:
        return Field(value, place, self.file)

    def _members(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.refusal("an object in braces")
        return self.value


def _is_text(value: Any, most: int) -> bool:
    return isinstance(value, str) and len(value) <= most and not _NOT_TEXT.search(value)
