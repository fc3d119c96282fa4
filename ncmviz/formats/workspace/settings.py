"""The user's choices, apart from the data. A workspace, the screen and a lesson all hold them."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, NamedTuple

from ncmviz.formats.networks import parse_network
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.genes import parse_topology
from ncmviz.phylo.network import MAX_RETICULATIONS, Network
from ncmviz.phylo.trees import Tree, newick

MAX_PINS = 1000
SETTING_KEYS = (
    "network", "tau", "prior_mean", "reticulations", "pins", "view", "view_options", "gene_tree",
    "rival", "individuals", "inference",
)  # fmt: skip

OptionValue = bool | float | str
LONGEST_OPTION = 10_000

_MAX_SAMPLED = 32
_LEAST_MEAN, _GREATEST_MEAN = 1e-3, 1e3
_MAX_OPTIONS = 200
_INFINITY = "infinity"


class Pin(NamedTuple):
    """A network kept for comparison."""

    name: str
    network: Network


class InferOptions(NamedTuple):
    """With the gene trees, these fix the Result tab's result."""

    reticulations: int = 2
    bootstrap: int = 100
    seed: int = 0
    block: int | None = None


@dataclass(frozen=True, eq=False)
class Settings:
    network: Network
    _: KW_ONLY
    tau: float = math.inf
    prior_mean: float = 1.0
    pins: tuple[Pin, ...] = ()
    reticulations: int = 1
    """Candidates have at most this many."""
    view: str = "compare"
    view_options: Mapping[str, OptionValue] = field(default_factory=dict)
    """The views' own small settings, where they have been changed."""
    gene_tree: Tree | None = None
    """The gene tree whose histories are open."""
    second: Network | None = None
    """The network that the Direction tab compares with."""
    individuals: tuple[tuple[str, int], ...] = ()
    """How many the Direction tab samples from a species, where that is not 1."""
    inference: InferOptions | None = None
    """What the Result tab was asked to infer from these gene trees."""

    @property
    def settings(self) -> dict[str, Any]:
        """These fields by name, for making another kind of record with the same choices."""
        return {name: getattr(self, name) for name in SETTING_FIELDS}


SETTING_FIELDS = tuple(field.name for field in fields(Settings))


def choices_to_json(settings: Settings) -> dict[str, Any]:
    return {
        "network": str(settings.network),
        "tau": tau_to_json(settings.tau),
        "prior_mean": prior_mean_to_json(settings.prior_mean),
        "reticulations": int(settings.reticulations),
        "pins": [{"name": name, "network": str(network)} for name, network in settings.pins],
        "view": settings.view,
        "view_options": dict(settings.view_options),
        "gene_tree": settings.gene_tree and newick(settings.gene_tree),
        "rival": settings.second and str(settings.second),
        "individuals": dict(settings.individuals),
        "inference": settings.inference and settings.inference._asdict(),
    }


def choices_from_json(top: Field) -> Settings:
    return Settings(
        top["network"].parsed(parse_network),
        tau=tau_from_json(top["tau"]),
        prior_mean=prior_mean_from_json(top["prior_mean"].otherwise(1)),
        pins=tuple(map(_pin, top["pins"].otherwise([]).items(most=MAX_PINS))),
        reticulations=top["reticulations"].otherwise(1).whole(least=0, most=MAX_RETICULATIONS),
        view=top["view"].otherwise(Settings.view).text(),
        view_options=view_options_from_json(top["view_options"].otherwise({})),
        gene_tree=top["gene_tree"].parsed(parse_topology) if top["gene_tree"].given else None,
        second=top["rival"].parsed(parse_network) if top["rival"].given else None,
        individuals=tuple(
            (species, count.whole(least=0, most=_MAX_SAMPLED))
            for species, count in top["individuals"].otherwise({}).members()
        ),
        inference=_inference(top["inference"]) if top["inference"].given else None,
    )


def tau_to_json(tau: float) -> float | str:
    return _INFINITY if math.isinf(tau) else float(tau)


def tau_from_json(field: Field) -> float:
    if field.value in (None, _INFINITY):
        return math.inf
    if isinstance(field.value, str):
        raise field.refusal(f'a number above 0, or "{_INFINITY}"')
    return field.positive(most=math.nextafter(math.inf, 0))


def prior_mean_to_json(mean: float) -> float | None:
    return None if mean == Settings.prior_mean else float(mean)


def prior_mean_from_json(field: Field) -> float:
    mean = field.value
    if (
        isinstance(mean, bool)
        or not isinstance(mean, int | float)
        or not _LEAST_MEAN <= mean <= _GREATEST_MEAN
    ):
        raise field.refusal(f"a number from {_LEAST_MEAN:g} to {_GREATEST_MEAN:g}")
    return float(mean)


def view_options_from_json(field: Field) -> dict[str, OptionValue]:
    """Only the form is checked here. A view passes over a value that it does not offer."""
    options: dict[str, Any] = {}
    for key, option in field.members():
        if isinstance(option.value, str):
            options[key] = option.text(most=LONGEST_OPTION)
        elif isinstance(option.value, int | float) and abs(option.value) < math.inf:
            options[key] = option.value
        else:
            raise option.refusal("a text, a number, true or false")
        if len(options) > _MAX_OPTIONS:
            raise field.refusal(f"an object of at most {_MAX_OPTIONS} entries")
    return options


def _inference(field: Field) -> InferOptions:
    field.allow_only(*InferOptions._fields)
    return InferOptions(
        field["reticulations"].whole(least=0, most=4),
        field["bootstrap"].whole(least=0, most=10_000),
        field["seed"].whole(least=0, most=2**64),
        field["block"].whole(least=1, most=10**9) if field["block"].given else None,
    )


def _pin(field: Field) -> Pin:
    field.allow_only("name", "network")
    return Pin(field["name"].text(), field["network"].parsed(parse_network))
