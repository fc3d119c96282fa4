"""Which networks a local search may visit, and where it begins."""

from collections.abc import Sequence
from dataclasses import dataclass

from ncmviz.errors import InputError
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.names import require_known
from ncmviz.phylo.network import Network


@dataclass(frozen=True)
class Restrictions:
    backbone: Network | None = None
    """A tree that every network must display."""
    hybrids: frozenset[str] | None = None
    """The only species that may descend from a reticulation."""

    def allow(self, network: Network) -> bool:
        if self.hybrids is not None and any(
            not network.clusters[node] <= self.hybrids for node in network.reticulations
        ):
            return False
        return self.backbone is None or self.backbone in displayed_trees(network)

    def check(self, species: Sequence[str]) -> None:
        require_known(sorted(self.hybrids or ()), species, role="among the species, to be a hybrid")
        if self.backbone is not None:
            _check_species(self.backbone, "backbone", species)
            if self.backbone.reticulations or resolved(self.backbone) != self.backbone:
                raise InputError(
                    "The backbone must be a binary tree, and this has a reticulation or a "
                    "polytomy. To begin from it without keeping it, give it as the start."
                )

    def check_start(self, start: Network, species: Sequence[str], reticulations: int) -> None:
        _check_species(start, "start", species)
        if len(start.reticulations) > reticulations:
            raise InputError(
                f"The start has {len(start.reticulations)} reticulations, and the search allows "
                f"at most {reticulations}. Allow more, or delete some from the start."
            )
        if not self.allow(start):
            raise InputError(
                "The start must display the backbone and have only the named hybrids below its "
                "reticulations. Change it, or leave it out."
            )


def resolved(network: Network) -> Network:
    """The topology alone, with any polytomy resolved arbitrarily, since candidates are binary."""
    draft = network.with_parameters(lengths={}, gammas={}).draft()
    for parent, links in draft.adjacency()[1].items():
        for link in links[1:-1]:
            middle = object()
            draft.add(parent, middle)
            link.parent = links[-1].parent = parent = middle
    return Network.from_draft(draft)


def _check_species(network: Network, role: str, species: Sequence[str]) -> None:
    if network.species != tuple(species):
        raise InputError(
            f"The {role} must have the species {', '.join(species)}, not "
            f"{', '.join(network.species)}. Edit it, or keep only its species in the gene trees."
        )
