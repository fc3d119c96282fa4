"""What searches found, as a workspace keeps it. Scores are not kept, since they are quick."""

from dataclasses import dataclass
from typing import Any

from ncmviz.formats.networks import parse_network
from ncmviz.formats.schema import Field
from ncmviz.formats.workspace.settings import prior_mean_from_json, tau_from_json, tau_to_json
from ncmviz.phylo.network import MAX_RETICULATIONS, Network

MAX_SEARCHES = 200

_CRITERIA = ("ncm", "mdc", "ml")
_MAX_NETWORKS = 100


@dataclass(frozen=True)
class SearchRecord:
    """The leaders of a search of the workspace's data, pruned to their species."""

    criterion: str
    reticulations: int
    tau: float
    networks: tuple[Network, ...]
    """Best first, with any lengths and γ that the search fitted."""
    candidates: int
    """How many networks were scored."""
    proved: bool
    """Whether those were all the candidates."""
    prior_mean: float = 1.0
    climbs: int = 0
    climbs_agreeing: int = 0
    """How many of a local search's `climbs` ended at the score of the first network."""

    @property
    def species(self) -> tuple[str, ...]:
        return self.networks[0].species


def search_to_json(record: SearchRecord) -> dict[str, Any]:
    climbs = {"climbs": record.climbs, "climbs_agreeing": record.climbs_agreeing}
    return {
        "criterion": record.criterion,
        "reticulations": int(record.reticulations),
        "tau": tau_to_json(record.tau),
        "prior_mean": float(record.prior_mean),
        "candidates": int(record.candidates),
        "proved": record.proved,
        "networks": list(map(str, record.networks)),
    } | (climbs if record.climbs else {})


def search_from_json(field: Field) -> SearchRecord:
    field.allow_only(
        "criterion", "reticulations", "tau", "prior_mean", "candidates", "proved", "networks",
        "climbs", "climbs_agreeing",
    )  # fmt: skip
    climbs = field["climbs"].otherwise(0).whole(least=0, most=2**31)
    limit = field["reticulations"].whole(least=0, most=MAX_RETICULATIONS)
    networks = tuple(n.parsed(parse_network) for n in field["networks"].items(most=_MAX_NETWORKS))
    is_within = all(len(network.reticulations) <= limit for network in networks)
    if len({network.species for network in networks}) != 1 or not is_within:
        raise field["networks"].refusal("networks on the same species, within the search's limit")
    return SearchRecord(
        field["criterion"].word(*_CRITERIA),
        limit,
        tau_from_json(field["tau"]),
        networks,
        field["candidates"].whole(least=1, most=2**63),
        field["proved"].flag() and field["criterion"].value != "ml",
        prior_mean_from_json(field["prior_mean"].otherwise(1)),
        climbs,
        field["climbs_agreeing"].otherwise(0).whole(least=0, most=climbs),
    )
