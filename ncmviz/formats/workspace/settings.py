"""The user's choices, apart from the data. A workspace, the screen and a lesson all hold them."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, NamedTuple

from ncmviz.formats.networks import parse_network
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.genes import parse_topology
from ncmviz.phylo.network import MAX_RETICULATIONS, Network
from ncmviz.phylo.trees import Tree, newick

MAX_PINS = 1000
SETTING_KEYS = (
    "network", "tau", "reticulations", "pins", "view", "gene_tree", "rival", "individuals",
)  # fmt: skip

_MAX_SAMPLED = 32
_INFINITY = "infinity"


class Pin(NamedTuple):
    """A network kept for comparison."""

    name: str
    network: Network


@dataclass(frozen=True, eq=False)
class Settings:
    network: Network
    _: KW_ONLY
    tau: float = math.inf
    pins: tuple[Pin, ...] = ()
    reticulations: int = 1
    """Candidates have at most this many."""
    view: str = "compare"
    gene_tree: Tree | None = None
    """The gene tree whose histories are open."""
    second: Network | None = None
    """The network that the Direction tab compares with."""
    individuals: tuple[tuple[str, int], ...] = ()
    """How many the Direction tab samples from a species, where that is not 1."""

    @property
    def settings(self) -> dict[str, Any]:
        """These fields by name, for making another kind of record with the same choices."""
        return {name: getattr(self, name) for name in SETTING_FIELDS}


SETTING_FIELDS = tuple(field.name for field in fields(Settings))


def choices_to_json(settings: Settings) -> dict[str, Any]:
    return {
        "network": str(settings.network),
        "tau": tau_to_json(settings.tau),
        "reticulations": int(settings.reticulations),
        "pins": [{"name": name, "network": str(network)} for name, network in settings.pins],
        "view": settings.view,
        "gene_tree": settings.gene_tree and newick(settings.gene_tree),
        "rival": settings.second and str(settings.second),
        "individuals": dict(settings.individuals),
    }


def choices_from_json(top: Field) -> Settings:
    return Settings(
        top["network"].parsed(parse_network),
        tau=tau_from_json(top["tau"]),
        pins=tuple(map(_pin, top["pins"].otherwise([]).items(most=MAX_PINS))),
        reticulations=top["reticulations"].otherwise(1).whole(least=0, most=MAX_RETICULATIONS),
        view=top["view"].otherwise(Settings.view).text(),
        gene_tree=top["gene_tree"].parsed(parse_topology) if top["gene_tree"].given else None,
        second=top["rival"].parsed(parse_network) if top["rival"].given else None,
        individuals=tuple(
            (species, count.whole(least=0, most=_MAX_SAMPLED))
            for species, count in top["individuals"].otherwise({}).members()
        ),
    )


def tau_to_json(tau: float) -> float | str:
    return _INFINITY if math.isinf(tau) else float(tau)


def tau_from_json(field: Field) -> float:
    if field.value in (None, _INFINITY):
        return math.inf
    if isinstance(field.value, str):
        raise field.refusal(f'a number above 0, or "{_INFINITY}"')
    return field.positive(most=math.nextafter(math.inf, 0))


def _pin(field: Field) -> Pin:
    field.allow_only("name", "network")
    return Pin(field["name"].text(), field["network"].parsed(parse_network))
