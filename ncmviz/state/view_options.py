"""The views' own small settings, such as a page or a switch. They are saved with the work.

A key is "view.name". Stored work and lessons hold the keys, so what one means never changes.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ncmviz.errors import InputError, shown
from ncmviz.formats.workspace.settings import OptionValue
from ncmviz.phylo.names import require_known


class OneOf:
    """One of some words, numbers or truth values. The first is the default."""

    def __init__(self, *values: OptionValue) -> None:
        self.values, self.default = values, values[0]
        self.rule = f"one of {', '.join(map(str, values))}"

    def read(self, given: object) -> OptionValue | None:
        return next((v for v in self.values if v == given or str(v) == given), None)


@dataclass(frozen=True)
class Between:
    """A number, which is whole if the default is."""

    least: float
    most: float
    default: float

    @property
    def rule(self) -> str:
        kind = "whole number" if isinstance(self.default, int) else "number"
        return f"a {kind} from {self.least:,} to {self.most:,}"

    def read(self, given: Any) -> OptionValue | None:
        with suppress(TypeError, ValueError, OverflowError):
            number = float(given)
            if self.least <= number <= self.most and type(self.default)(number) == number:
                return type(self.default)(number)
        return None


VIEW_OPTIONS: dict[str, OneOf | Between] = {
    # Data
    # Coalescent
    "coalescent.mechanism": OneOf("common", "prior"),
    "histories.page": OneOf("sum", "factors", "average"),
    # Compare
    "compare.rank_by": OneOf("ncm", "mdc", "ml"),
    "compare.plot": OneOf("leaders", "all"),
    "compare.more": OneOf(False, True),
    "pulls.more": OneOf(False, True),
    "tau.scale": OneOf("relative", "absolute"),
    # Direction
    "direction.evidence": OneOf("fitted", "ncm", "displayed"),
    "direction_map.axis": OneOf("gamma", "tau", "prior_mean"),
    "direction_map.criterion": OneOf("ncm", "mdc"),
    # Result
    "result.page": OneOf(
        "answer", "how_many", "how_sure", "triplets", "loci", "criteria", "methods"
    ),
    "result.to_scale": OneOf(False, True),
    # Labs
}


def checked_option(key: str, given: object) -> OptionValue:
    """The value that a control, a lesson or a file means, which may come as text.

    >>> checked_option("compare.plot", "some")
    Traceback (most recent call last):
    ncmviz.errors.InputError: The setting compare.plot must be one of leaders, all; not 'some'.
    """
    require_known([key], VIEW_OPTIONS, role="among the views' settings")
    if (value := VIEW_OPTIONS[key].read(given)) is None:
        raise InputError(f"The setting {key} must be {VIEW_OPTIONS[key].rule}; not {shown(given)}.")
    return value
