"""What a lesson's step puts on screen."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.genes import parse_topology
from ncmviz.formats.workspace.settings import InferOptions, OptionValue, Pin, Settings
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.lessons.data import Data, read_data
from ncmviz.lessons.fields import Entry, located
from ncmviz.phylo.network import Network
from ncmviz.state.view_options import checked_option
from ncmviz.state.views import HIDEABLE, current_view

_LONGEST_INNER = 0.4


@dataclass(frozen=True, eq=False)
class Setting(Settings):
    _: KW_ONLY
    data: Data
    find_best: bool = False
    lab: Mapping[str, OptionValue] = field(default_factory=dict)
    """The heterotachy lab's options, which outlast a step's other `view_options`."""
    hide: frozenset[str] = frozenset()
    prefix: str = ""
    """What stands before a field's name in a complaint: "Step 2, " or "Step 2, then."."""


def read_setting(entry: Entry, before: Setting | None) -> Setting:
    """The fields that are given, over those of the setting before. New data starts afresh."""
    given = {key: read(entry[key]) for key, read in SETTINGS.items() if entry[key].given}
    if entry["view"].value == "reticulations":
        # That view ran its test unasked.
        given = {"infer": True, "view_options": {"result.page": "how_many"}} | given
    if "infer" in given:
        given["inference"] = InferOptions(bootstrap=0) if given.pop("infer") else None
    given["prefix"] = entry["?"].place.removesuffix("?")
    if before is not None and "data" not in given:
        return replace(before, **given)
    if "data" not in given:
        raise entry["data"].fault('The first step needs gene trees, such as data.example = "I".')
    if "network" not in given:
        raise entry["network"].fault('New data needs one, such as network = "((A,B),C);".')
    return Setting(**given)


def _tau(entry: Entry) -> float:
    if type(entry.value) not in (int, float) or not entry.value > 0:
        raise entry.refusal("a number above 0, or inf without quotes")
    return entry.number()


def _prior_mean(entry: Entry) -> float:
    if not 1e-3 <= entry.number() <= 1e3:
        raise entry.refusal("a number from 0.001 to 1000")
    return entry.number()


def _view_options(entry: Entry) -> dict[str, OptionValue]:
    """A key such as compare.plot may be in quotes or not."""
    options = {}
    for key, value in entry.members(most=50).items():
        inner = value.members(most=50) if isinstance(value.value, dict) else {"": value}
        for name, option in inner.items():
            whole = f"{key}.{name}".removesuffix(".")
            with located(option.place):
                options[whole] = checked_option(whole, option.value)
    return options


def _hide(entry: Entry) -> frozenset[str]:
    return frozenset(part.word(*HIDEABLE) for part in entry.items(least=0, most=len(HIDEABLE)))


def _network(entry: Entry) -> Network:
    return entry.parsed(parse_network)


def _pins(entry: Entry) -> tuple[Pin, ...]:
    return tuple(
        Pin(Entry(name, entry.owner, entry.path).text(most=40), _network(pin))
        for name, pin in entry.members(most=20).items()
    )


def _individuals(entry: Entry) -> tuple[tuple[str, int], ...]:
    counts = {name: n.whole(least=1, most=6) for name, n in entry.members(most=20).items()}
    return tuple(sorted(item for item in counts.items() if item[1] != 1))


def _lab(entry: Entry) -> dict[str, OptionValue]:
    entry.allow_only("page", "partitions", "inner")
    inner = entry["inner"].number() if entry["inner"].given else 0.1
    if not 0 <= inner <= _LONGEST_INNER:
        raise entry["inner"].refusal(f"a number from 0 to {_LONGEST_INNER}")
    partitions = entry["partitions"].text(most=40) if entry["partitions"].given else "AC+BD"
    page = entry["page"].word("why", "simulate", "bridge") if entry["page"].given else "why"
    with located(entry["partitions"].place):
        partitions = "+".join(HeterotachyDesign(partitions).partitions)
    return {
        "heterotachy.page": page,
        "heterotachy.partitions": partitions,
        "heterotachy.inner": inner,
    }


SETTINGS: dict[str, Callable[[Entry], Any]] = {
    "data": read_data,
    "network": _network,
    "tau": _tau,
    "prior_mean": _prior_mean,
    "view": lambda entry: current_view(entry.text(most=40)),
    "view_options": _view_options,
    "hide": _hide,
    "reticulations": lambda entry: entry.whole(least=0, most=4),
    "find_best": Entry.flag,
    "infer": Entry.flag,
    "pins": _pins,
    "gene_tree": lambda entry: entry.parsed(parse_topology),
    "second": _network,
    "individuals": _individuals,
    "lab": _lab,
}
