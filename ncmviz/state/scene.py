"""Everything that the user has chosen, as one immutable value."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree

if TYPE_CHECKING:
    from ncmviz.state.ranking import CandidateRanking

MAX_RETICULATIONS = 4
"""In the candidates."""


@dataclass(frozen=True)
class DataSet:
    genes: GeneTrees
    label: str
    credit: str = ""
    """A sentence on where the trees come from."""


NO_DATA = DataSet(GeneTrees.from_frequencies({}), "")
"""What the first paint has while the engine loads. No panel is ever shown it."""


@dataclass(frozen=True)
class Pin:
    name: str
    network: Network


@dataclass(frozen=True, eq=False)
class LabPreset:
    """Each is a new request, so it is obeyed even if the one before asked for the same."""

    page: str
    partitions: tuple[str, ...]
    inner: float


@dataclass(frozen=True, eq=False)
class Scene:
    network: Network
    data: DataSet = NO_DATA
    tau: float = math.inf
    pins: tuple[Pin, ...] = ()
    reticulations: int = 1
    """Candidates have at most this many."""
    view: str = "compare"
    edge: Edge | None = None
    """The edge selected in the editor."""
    gene_tree: Tree | None = None
    """The gene tree whose histories are open."""
    second: Network | None = None
    """The network that the Direction tab compares with."""
    individuals: tuple[tuple[str, int], ...] = ()
    """How many the Direction tab samples from a species, where that is not 1."""
    lab: LabPreset | None = None
    """What a lesson last asked the heterotachy lab to show."""
    ranking: CandidateRanking | None = field(default=None, repr=False)
    """The scored candidates. It follows the other fields, so it may lag τ by a moment, and is None
    until the candidates of the current data have been scored."""

    @property
    def genes(self) -> GeneTrees:
        """The gene trees that are scored: the data, pruned to the network's species."""
        return _pruned(self.data.genes, self.network.species)

    @property
    def comparable_pins(self) -> tuple[Pin, ...]:
        """The pinned networks that have the current species, and so can be compared."""
        return tuple(pin for pin in self.pins if pin.network.species == self.network.species)

    @property
    def open_gene_tree(self) -> Tree:
        """The chosen gene tree, or else the commonest. Rounding error does not break a tie."""
        genes = self.genes
        if self.gene_tree is not None and self.gene_tree in genes.topologies:
            return self.gene_tree
        return genes.topologies[genes.weights.round(9).argmax()]

    @property
    def is_candidate(self) -> bool:
        """Whether the network is one of those that a complete ranking holds."""
        is_binary = all(len(below) <= 2 for below in self.network.children)
        return is_binary and len(self.network.reticulations) <= self.reticulations

    def changes_from(self, other: Scene) -> set[str]:
        """The names of the fields that differ; "genes" stands for the data or the species."""
        names = {
            f.name for f in fields(self) if _differ(getattr(self, f.name), getattr(other, f.name))
        }
        if "data" in names or self.network.species != other.network.species:
            names.add("genes")
        return names


class NothingToScore(InputError):
    """The network and the data share fewer than two species, which the score card tells."""


def _differ(first: Any, second: Any) -> bool:
    # Networks that differ only in lengths are equal, yet must be redrawn.
    return str(first) != str(second) if isinstance(first, Network) else first != second


@lru_cache(maxsize=4)
def _pruned(genes: GeneTrees, species: tuple[str, ...]) -> GeneTrees:
    shared = set(species).intersection(genes.species)
    if len(shared) < 2:
        raise NothingToScore(
            f"The gene trees are about {', '.join(genes.species)}, and the network has fewer than "
            "two of those. Rename its species, undo, or load other data."
        )
    return genes.keep(shared)
