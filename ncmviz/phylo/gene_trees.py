"""A set of gene trees: distinct topologies, their weights, and the loci they came from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.phylo.trees import Tree, leaves, relabel


@dataclass(frozen=True, eq=False)
class Loci:
    """Which topologies each locus has: entry i gives `weight[i]` of `locus[i]` to `topology[i]`."""

    names: Sequence[str]
    locus: NDArray[np.int32]
    topology: NDArray[np.int32]
    weight: NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class GeneTrees:
    """An immutable set of rooted gene trees. It hashes by identity, which keeps caches quick."""

    topologies: tuple[Tree, ...]
    weights: NDArray[np.float64]
    """The total weight of each topology; every one is positive."""
    species_of: Mapping[str, str]
    """The species of every individual that the topologies name."""
    by_locus: Loci | None = None
    """None for a bare table of frequencies."""

    @classmethod
    def from_frequencies(
        cls, frequencies: Mapping[Tree, float], *, species_of: Mapping[str, str] | None = None
    ) -> GeneTrees:
        """A frequency table. Individuals that `species_of` omits are their own species."""
        kept = {tree: weight for tree, weight in frequencies.items() if weight > 0}
        names = sorted({leaf for tree in kept for leaf in leaves(tree)})
        return cls(
            topologies=tuple(kept),
            weights=np.array(list(kept.values()), dtype=np.float64),
            species_of={name: (species_of or {}).get(name, name) for name in names},
        )

    @cached_property
    def individuals(self) -> tuple[str, ...]:
        return tuple(sorted(self.species_of))

    @cached_property
    def species(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.species_of.values())))

    @property
    def loci(self) -> float:
        """The total weight, which is the number of loci unless the trees carry weights."""
        return round(float(self.weights.sum()), 9)

    def keep(self, species: Iterable[str]) -> GeneTrees:
        """These trees pruned to some species. A tree left with under two leaves is dropped."""
        wanted = set(species)
        if unknown := wanted.difference(self.species):
            raise InputError(f"The gene trees have no species {min(unknown)!r}.")
        if len(wanted) == len(self.species):
            return self
        species_of = {name: s for name, s in self.species_of.items() if s in wanted}
        return self._relabelled({name: name for name in species_of}, species_of)

    def rename_species(self, old: str, new: str) -> GeneTrees:
        """The same trees with a species renamed, and with it an individual of the same name."""
        if old not in self.species:
            raise InputError(f"The gene trees have no species {old!r}.")
        if new != old and new in self.species:
            raise InputError(f"The gene trees already have a species {new!r}. Choose another name.")
        species_of = {name: new if s == old else s for name, s in self.species_of.items()}
        if self.species_of.get(old) != old or new in species_of:
            return replace(self, species_of=species_of)
        names = {name: new if name == old else name for name in species_of}
        return self._relabelled(names, {names[name]: s for name, s in species_of.items()})

    def _relabelled(self, names: Mapping[str, str], species_of: Mapping[str, str]) -> GeneTrees:
        numbers: dict[Tree, int] = {}
        trees = (relabel(tree, names) for tree in self.topologies)
        new = np.array(
            [numbers.setdefault(t, len(numbers)) if isinstance(t, tuple) else -1 for t in trees],
            dtype=np.int32,
        )
        if not numbers:
            raise InputError("No gene tree has two leaves among those species. Keep more species.")
        weights = np.bincount(new[new >= 0], self.weights[new >= 0]).astype(np.float64)
        loci = self.by_locus
        if loci is not None:
            kept = new[loci.topology] >= 0
            loci = Loci(loci.names, loci.locus[kept], new[loci.topology][kept], loci.weight[kept])
        return GeneTrees(tuple(numbers), weights, species_of, loci)

    def __repr__(self) -> str:
        return (
            f"<GeneTrees: {self.loci:g} loci, {len(self.topologies)} topologies, "
            f"{len(self.species)} species>"
        )
