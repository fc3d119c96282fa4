"""What a lesson's step puts on screen."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.file import EXAMPLE_NAMES
from ncmviz.formats.workspace.genes import parse_topology
from ncmviz.formats.workspace.settings import Pin, Settings
from ncmviz.lessons.fields import LONGEST_FILE, Entry
from ncmviz.phylo.network import Network

_SOURCES = ("example", "trees", "expected_from")
_LONGEST_INNER = 0.4


@dataclass(frozen=True)
class Data:
    """Where the gene trees come from: `text` is an example's name, trees, or a network."""

    source: str
    text: str
    loci: int
    label: str
    place: str = field(compare=False)


Lab = tuple[str, tuple[str, ...], float]
"""The heterotachy lab's page, partitions and inner length."""


@dataclass(frozen=True, eq=False)
class Setting(Settings):
    _: KW_ONLY
    data: Data
    find_best: bool = False
    lab: Lab | None = None
    prefix: str = ""
    """What stands before a field's name in a complaint: "Step 2, " or "Step 2, then."."""


def read_setting(entry: Entry, before: Setting | None) -> Setting:
    """The fields that are given, over those of the setting before. New data starts afresh."""
    given = {key: read(entry[key]) for key, read in SETTINGS.items() if entry[key].given}
    given["prefix"] = entry["?"].place.removesuffix("?")
    if before is not None and "data" not in given:
        return replace(before, **given)
    if "data" not in given:
        raise entry["data"].fault('The first step needs gene trees, such as data.example = "I".')
    if "network" not in given:
        raise entry["network"].fault('New data needs one, such as network = "((A,B),C);".')
    return Setting(**given)


def _data(entry: Entry) -> Data:
    entry.allow_only(*_SOURCES, "loci", "label")
    sources = [source for source in _SOURCES if entry[source].given]
    if len(sources) != 1:
        raise entry.fault(f"Give exactly one of {', '.join(f'data.{s}' for s in _SOURCES)}.")
    source = sources[0]
    if source == "example":
        entry.allow_only("example")
        entry["example"].word(*EXAMPLE_NAMES)
    if source == "trees":
        entry.allow_only("trees", "label")
    return Data(
        source,
        entry[source].text(most=LONGEST_FILE),
        entry["loci"].whole(least=1, most=1_000_000) if entry["loci"].given else 1000,
        entry["label"].text(most=100) if entry["label"].given else "The lesson's gene trees",
        entry[source].place,
    )


def _tau(entry: Entry) -> float:
    if type(entry.value) not in (int, float) or not entry.value > 0:
        raise entry.refusal("a number above 0, or inf without quotes")
    return entry.number()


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


def _lab(entry: Entry) -> Lab:
    entry.allow_only("page", "partitions", "inner")
    inner = entry["inner"].number() if entry["inner"].given else 0.1
    if not 0 <= inner <= _LONGEST_INNER:
        raise entry["inner"].refusal(f"a number from 0 to {_LONGEST_INNER}")
    partitions = entry["partitions"].text(most=40) if entry["partitions"].given else "AC+BD"
    page = entry["page"].word("why", "simulate", "bridge") if entry["page"].given else "why"
    return page, tuple(partitions.split("+")), inner


SETTINGS: dict[str, Callable[[Entry], Any]] = {
    "data": _data,
    "network": _network,
    "tau": _tau,
    "view": lambda entry: entry.text(most=40),
    "reticulations": lambda entry: entry.whole(least=0, most=4),
    "find_best": Entry.flag,
    "pins": _pins,
    "gene_tree": lambda entry: entry.parsed(parse_topology),
    "second": _network,
    "individuals": _individuals,
    "lab": _lab,
}
