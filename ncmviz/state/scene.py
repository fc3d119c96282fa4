"""Everything that the user has chosen, as one immutable value."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.workspace.settings import Pin as Pin
from ncmviz.formats.workspace.settings import Settings
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree
from ncmviz.state.view_options import VIEW_OPTIONS

MAX_RETICULATIONS = 4
"""In the candidates."""

Renames = tuple[tuple[str, str], ...]
"""Pairs of an old and a new name, in the order in which they were changed."""

_PRUNINGS_KEPT = 4


@dataclass(frozen=True)
class DataSet:
    genes: GeneTrees
    label: str
    credit: str = ""
    """A sentence on where the trees come from."""
    _: KW_ONLY
    truth: Network | None = field(default=None, compare=False)
    """The network that the trees were simulated from, in the data's present names."""
    options: ReadOptions | None = field(default=None, compare=False)
    """How the trees were read, if they came from files."""
    source: Any = field(default=None, compare=False, repr=False)
    """What the Data panel reads again when an option changes. It is not saved."""
    renames: Renames = field(default=(), compare=False)
    unrenamed: DataSet | None = field(default=None, compare=False, repr=False)
    """The data before `renames`. Results are kept under it, so that they outlast a rename."""

    def renamed(self, old: str, new: str) -> DataSet:
        return replace(
            self,
            genes=self.genes.rename_species(old, new),
            truth=self.truth and with_renames(self.truth, ((old, new),)),
            renames=(*self.renames, (old, new)),
            unrenamed=self.unrenamed or self,
        )

    def after(self, renames: Renames) -> DataSet:
        return reduce(lambda data, pair: data.renamed(*pair), renames, self)

    @property
    def may_pool_trees(self) -> bool:
        """Whether the weights may be shares of bootstrap trees, which resample too noisily."""
        genes = self.genes
        return genes.by_locus is None and self.truth is None and bool((genes.weights % 1).any())

    def scores_like(self, other: DataSet) -> bool:
        """Whether both have the same trees and weights, and so give every network one score."""
        mine, theirs = self.genes, other.genes
        return (
            mine.topologies == theirs.topologies
            and mine.species_of == theirs.species_of
            and np.allclose(mine.weights, theirs.weights, rtol=1e-12, atol=0)
        )

    def without_source(self) -> DataSet:
        unrenamed = self.unrenamed and self.unrenamed.without_source()
        return replace(self, source=None, unrenamed=unrenamed)

    def pruned(self, species: Iterable[str]) -> GeneTrees:
        """The trees on those of their species that are among these."""
        shared, kept = frozenset(species).intersection(self.genes.species), self._prunings
        if len(shared) < 2:
            raise NothingToScore(
                f"The gene trees are about {', '.join(self.genes.species)}, and the network has "
                "fewer than two of those. Rename its species, undo, or load other data."
            )
        if (genes := kept.get(shared)) is None:
            genes = kept.setdefault(shared, self.genes.keep(shared))
            for oldest in list(kept)[:-_PRUNINGS_KEPT]:
                kept.pop(oldest, None)
        return genes

    @cached_property
    def _prunings(self) -> dict[frozenset[str], GeneTrees]:
        return {}


NO_DATA = DataSet(GeneTrees.from_frequencies({}), "")
"""What the first paint has while the engine loads. No panel is ever shown it."""


@dataclass(frozen=True, eq=False)
class Scene(Settings):
    data: DataSet = NO_DATA
    _: KW_ONLY
    edge: Edge | None = None
    """The edge selected in the editor."""
    hidden: frozenset[str] = frozenset()
    """The parts of the screen, among `views.HIDEABLE`, that the open lesson step does without."""

    def option(self, key: str) -> Any:
        """One of `VIEW_OPTIONS`. A stored value that is not on offer counts as the default."""
        value = VIEW_OPTIONS[key].read(self.view_options.get(key))
        return VIEW_OPTIONS[key].default if value is None else value

    @property
    def prior(self) -> Prior:
        return Prior(self.tau, self.prior_mean)

    @property
    def genes(self) -> GeneTrees:
        """The gene trees that are scored: the data, pruned to the network's species."""
        return self.data.pruned(self.network.species)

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
        return self.admits(self.network)

    def admits(self, network: Network) -> bool:
        """Whether a network on these species is one of those that a complete ranking holds."""
        is_binary = all(len(below) <= 2 for below in network.children)
        return is_binary and len(network.reticulations) <= self.reticulations

    @property
    def truth(self) -> Network | None:
        """The network that the data were simulated from, if it has the current species."""
        truth = self.data.truth
        return truth if truth and truth.species == self.network.species else None

    @cached_property
    def unrenamed(self) -> Scene:
        """The same problem in the names that the data first had."""
        if self.data.unrenamed is None:
            return self
        back = self.data.renames[::-1]
        pins = tuple(Pin(name, with_renames(network, back)) for name, network in self.pins)
        network = with_renames(self.network, back)
        return replace(self, data=self.data.unrenamed, network=network, pins=pins)

    def changes_from(self, other: Scene) -> set[str]:
        """The fields and view options that differ; "genes" is the data or species."""
        names = {
            f.name for f in fields(self) if _differ(getattr(self, f.name), getattr(other, f.name))
        }
        if "data" in names or self.network.species != other.network.species:
            names.add("genes")
        if "view_options" in names:
            names.update(key for key in VIEW_OPTIONS if self.option(key) != other.option(key))
        if self.prior != other.prior:
            names.add("prior")
        return names


class NothingToScore(InputError):
    """The network and the data share fewer than two species, which the score card tells."""


def name_after(name: str, renames: Renames) -> str:
    """Each rename swaps two names, so that none collide and the reversed list undoes them.

    >>> [name_after(name, (("A", "Z"), ("B", "A"))) for name in "ABZ"]
    ['Z', 'A', 'B']
    """
    return reduce(lambda now, pair: pair[now == pair[0]] if now in pair else now, renames, name)


def with_renames(network: Network, renames: Renames) -> Network:
    if not renames:
        return network
    draft = network.draft()
    draft.names.update({leaf: name_after(name, renames) for leaf, name in draft.names.items()})
    return Network.from_draft(draft)


def _differ(first: Any, second: Any) -> bool:
    if isinstance(first, Network) and isinstance(second, Network):
        return first.key != second.key
    return first != second
