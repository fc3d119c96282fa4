"""The views' own small settings, such as a page or a switch. They are saved with the work.

A key is "view.name". Stored work and lessons hold the keys, so what one means never changes.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ncmviz.errors import InputError, shown
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.settings import LONGEST_OPTION, OptionValue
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


@dataclass(frozen=True)
class AnyText:
    """What a field holds. Its view checks it, and says what is wrong."""

    default: str = ""
    rule = f"a text of at most {LONGEST_OPTION:,} characters"

    def read(self, given: object) -> OptionValue | None:
        if isinstance(given, str | int | float):
            with suppress(InputError):
                return Field(str(given)).text(most=LONGEST_OPTION)
        return None


_SEED = Between(0, 2**32, 0)

VIEW_OPTIONS: dict[str, OneOf | Between | AnyText] = {
    "editor.show_values": OneOf(False, True),
    "editor.to_scale": OneOf(False, True),
    # Data
    "simulate.source": OneOf("common", "lengths", "uniform", "prior", "mixture"),
    "simulate.loci": AnyText("1000"),
    "simulate.seed": AnyText("1"),
    "simulate.individuals": AnyText(),  # As in a web address: "A=2&B=3"
    "simulate.second": AnyText(),
    "simulate.share": AnyText("0.2"),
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
    # The chosen point, on each axis
    "direction_map.t": Between(0, 1000, 3.0),
    "direction_map.gamma": Between(0, 1, 0.5),
    "direction_map.tau": Between(0, 1000, 1.0),
    "direction_map.prior_mean": Between(0, 1000, 1.0),
    "consistency.tree": AnyText("(((A,B),C),D);"),
    # Result
    "result.page": OneOf(
        "answer", "how_many", "how_sure", "triplets", "loci", "criteria", "methods"
    ),
    "result.to_scale": OneOf(False, True),
    # Labs
    "accuracy.truth": OneOf("I", "II", "III", "IV", 4, 5, 6, "own"),
    "accuracy.own": AnyText(),
    "accuracy.setting": OneOf(2, 1),
    "accuracy.gamma": OneOf(0.5, 0.3, 0.2, 0.1, 0.05),
    "accuracy.mechanism": OneOf("common", "lengths", "uniform", "prior"),
    "accuracy.methods": OneOf(2, 3, 4),
    "accuracy.doubled": AnyText(),
    "accuracy.replicates": OneOf(100, 5, 20, 500),
    "accuracy.seed": _SEED,
    "agreement.species": OneOf(4, 3, 5, 6),
    "agreement.reticulations": OneOf(0, 1, 2),
    "agreement.repeats": OneOf(0, 1),
    "agreement.size": Between(1, 50, 3),
    "heterotachy.page": OneOf("why", "simulate", "bridge", "1", "2", "3", "4"),
    "heterotachy.partitions": AnyText("AC+BD"),
    # Each partition's share of the sites
    **{f"heterotachy.{pair}": AnyText("1") for pair in ("AB", "AC", "AD", "BC", "BD", "CD")},
    "heterotachy.long": Between(0, 3, 0.75),
    "heterotachy.short": Between(0, 1, 0.05),
    "heterotachy.inner": Between(0, 3, 0.1),
    "heterotachy.longest": AnyText("0.4"),
    "heterotachy.model": OneOf("jc", "k2p+g"),
    "heterotachy.methods": AnyText("parsimony+likelihood"),
    "heterotachy.sites": AnyText("10000"),
    "heterotachy.replicates": AnyText("200"),
    "heterotachy.seed": _SEED,
}


def options_of(view: str) -> tuple[str, ...]:
    return tuple(key for key in VIEW_OPTIONS if key.startswith(f"{view}."))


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
