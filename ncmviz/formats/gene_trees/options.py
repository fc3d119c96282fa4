"""The choices that a user makes about gene trees."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from ncmviz.errors import InputError

ANSWERS = {
    "locus_per": {"tree": "a locus a tree", "file": "a locus a file"},
    "paralogs": {"individuals": "take them as individuals", "skip": "leave such trees out"},
    "similar_names": {"merge": "one species", "separate": "different species"},
    "numbers": {"counts": "they count loci", "names": "they are names"},
}
"""The options that answer a question, and what each of their values means."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read_gene_trees`, which describes them. A taxon map is never a path here."""

    taxon_map: str | Mapping[str, Iterable[str]] | None = None
    paralogs: str | None = None
    similar_names: str | None = None
    outgroup: str | Iterable[str] | None = None
    rank_outgroup: bool = False
    keep_outgroup: bool = False
    rooted: bool | None = None
    keep: str | Iterable[str] | None = None
    collapse: float | None = None
    support: int | None = None
    collapse_length: float | None = None
    locus_per: str | None = None
    burn_in: float | None = None
    kind: str | None = None
    column: str | None = None
    numbers: str | None = None

    def __post_init__(self) -> None:
        for name, (first, second) in ANSWERS.items():
            if (value := getattr(self, name)) not in (None, first, second):
                raise InputError(f"{name} is {first!r} or {second!r}, not {value!r}.")
        for name in ("collapse", "collapse_length"):
            if not _is_below(value := getattr(self, name), math.inf):
                raise InputError(f"The {name} threshold must be a number from 0, not {value!r}.")
        if self.support is not None and not (isinstance(self.support, int) and self.support >= 1):
            raise InputError(f"Support values are counted from 1, so {self.support!r} picks none.")
        if not _is_below(self.burn_in, 1):
            raise InputError(
                f"The burn-in is a fraction from 0 up to 1, such as 0.25, not {self.burn_in!r}."
            )
        for name in ("kind", "column"):
            if not isinstance(value := getattr(self, name), str | None):
                raise InputError(f"The {name} is given by its name, not {value!r}.")
        for name in ("rank_outgroup", "keep_outgroup", "rooted"):
            if (value := getattr(self, name)) not in (None, True, False):
                raise InputError(f"{name} is True or False, not {value!r}.")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value is not field.default}


def _is_below(value: float | None, bound: float) -> bool:
    return value is None or (isinstance(value, Real) and 0 <= value < bound)
