"""A set of gene trees: distinct topologies, their weights, and the loci they came from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ncmviz.phylo.trees import Tree, leaves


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

    def __repr__(self) -> str:
        return (
            f"<GeneTrees: {self.loci:g} loci, {len(self.topologies)} topologies, "
            f"{len(self.species)} species>"
        )
