"""Every rooted binary network on some species, as shapes times labellings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from numbers import Integral
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Ints, Nodes
from ncmviz.errors import InputError
from ncmviz.inference.exhaustive.disk_cache import Arrays, stored
from ncmviz.inference.exhaustive.shapes import decode_shapes, grow
from ncmviz.inference.sizes import can_list, token_count
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.tabular import Columns, Tabular

_BATCH = 500


def under_all_permutations(
    items: NDArray[Any], swaps: NDArray[Any], *, modulo: int = 1
) -> NDArray[Any]:
    """What every permutation of the species makes of some items, a row for each.

    `swaps[i]` says what becomes of any item when species i and i + 1 change places. The rows come
    in blocks that differ within only in the first `modulo` species, and each block's first is kept.
    """
    images = np.empty((math.perm(len(swaps) + 1, len(swaps) + 1 - modulo), len(items)), swaps.dtype)
    images[0], size = items, 1
    for last in range(modulo - 1, len(swaps)):
        for step, swap in enumerate(swaps[last::-1]):
            start = step * size
            images[start + size : start + 2 * size] = swap[images[start : start + size]]
        size *= last + 2
    return images


@cache
def species_swaps(species: int) -> NDArray[np.int8]:
    """The permutations that exchange species i and i + 1."""
    swaps = np.tile(np.arange(species, dtype=np.int8), (species - 1, 1))
    for first, swap in enumerate(swaps):
        swap[[first, first + 1]] = first + 1, first
    return swaps


@cache
def labellings(species: int) -> NDArray[np.int8]:
    """Every way to put species on a shape's leaves: `[labelling, species]` is a leaf's slot."""
    return under_all_permutations(np.arange(species), species_swaps(species))


@dataclass(frozen=True, eq=False)
class Shapes:
    """The shapes with exactly so many leaves and reticulations, and their distinct labellings."""

    species: int
    reticulations: int
    parents: Nodes
    """`[shape, node]` holds two parents or -1. Nodes are in depth-first post-order."""
    leaves: Nodes
    """`[shape, slot]` is a leaf's node."""
    symmetry: Ints
    """The row of `places` for each shape."""
    places: NDArray[np.int32]
    """`[symmetry, labelling]` counts a shape's networks in turn, and is -1 for a repeat."""

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def starts(self) -> Ints:
        """The index of each shape's first network, and then the number of networks."""
        sizes = self.places.max(axis=1).astype(np.int64) + 1
        return np.concatenate([[0], np.cumsum(sizes[self.symmetry])])

    @cached_property
    def cherries(self) -> Ints:
        """How many each shape has. They take its slots 0 and 1, 2 and 3, and so on."""
        above = np.take_along_axis(self.parents[..., 0], self.leaves, axis=1)
        return (above[:, :-1] == above[:, 1:]).sum(axis=1)

    @cached_property
    def _kept(self) -> NDArray[np.intp]:
        return np.argsort(self.places < 0, axis=1, kind="stable")

    def arrays(self, indices: Ints) -> tuple[Nodes, Nodes]:
        """The parents, and the leaf of each species, of the networks at some indices."""
        shapes = np.searchsorted(self.starts, indices, side="right") - 1
        labelling = self._kept[self.symmetry[shapes], indices - self.starts[shapes]]
        slots = labellings(self.species)[labelling]
        return self.parents[shapes], np.take_along_axis(self.leaves[shapes], slots, axis=1)


def list_shapes(species: int, reticulations: int, progress: Progress) -> Arrays:
    codes, tokens = np.zeros(1, np.int64), 1
    for reticulate in [False] * (species - 1) + [True] * reticulations:
        is_last = tokens + 3 == token_count(species, reticulations)
        grown = []
        for start in range(0, len(codes), _BATCH):
            progress(is_last * start / len(codes))
            grown.append(_distinct(grow(codes[start : start + _BATCH], tokens, reticulate)))
        codes, tokens = _distinct(np.concatenate(grown)), tokens + 2 + reticulate
    parents = np.empty((len(codes), tokens - reticulations, 2), np.int16)
    leaves, rules = np.empty((len(codes), species), np.int16), np.empty(len(codes), np.int64)
    decode_shapes(codes, tokens, parents, leaves, rules)
    order = np.argsort(rules, kind="stable")[np.count_nonzero(rules < 0) :]
    distinct_rules, symmetry = np.unique(rules[order], return_inverse=True)
    label = np.argsort(labellings(species), axis=1)
    disorder = np.zeros(len(label), np.int64)
    for first, second in zip(*np.triu_indices(species, 1), strict=True):
        disorder[label[:, first] > label[:, second]] |= 1 << (8 * first + second)
    kept = distinct_rules[:, None] & disorder == 0
    places = np.where(kept, kept.cumsum(axis=1) - 1, -1).astype(np.int32)
    return {
        "parents": parents[order],
        "leaves": leaves[order],
        "symmetry": symmetry,
        "places": places,
    }


def _distinct(codes: Ints) -> Ints:
    """As `np.unique`, which is many times slower on integers."""
    codes.sort()
    return codes[np.diff(codes, prepend=-1) != 0]


_shapes: dict[tuple[int, int], Shapes] = {}


def shapes(species: int, reticulations: int, progress: Progress = silent) -> Shapes:
    """The shapes with exactly so many leaves and reticulations."""
    if (species, reticulations) not in _shapes:
        arrays = stored(
            f"shapes-{species}-{reticulations}",
            ("parents", "leaves", "symmetry", "places"),
            lambda: list_shapes(species, reticulations, progress),
        )
        _shapes[species, reticulations] = Shapes(species, reticulations, **arrays)
    return _shapes[species, reticulations]


def network_from_arrays(parents: Nodes, leaves: Nodes, species: Sequence[str]) -> Network:
    draft = Draft(names=dict(zip(leaves.tolist(), species, strict=True)))
    for child, above in enumerate(parents.tolist()):
        for parent in above:
            if parent >= 0:
                draft.add(parent, child)
    return Network.from_draft(draft, check=False)


@lru_cache(maxsize=128)
def _network(level: Shapes, index: int, species: tuple[str, ...]) -> Network:
    """Much the same networks lead from one τ to the next."""
    parents, leaves = level.arrays(np.array([index]))
    return network_from_arrays(parents[0], leaves[0], species)


@dataclass(frozen=True, eq=False, repr=False)
class Candidates(Sequence[Network], Tabular):
    """All networks up to some number of reticulations, fewest first, each built on demand."""

    species: tuple[str, ...]
    levels: tuple[Shapes, ...]

    @cached_property
    def starts(self) -> Ints:
        """The first index with 0, 1, … reticulations, and then the number of candidates."""
        return np.cumsum([0, *(level.starts[-1] for level in self.levels)])

    def reticulations(self, indices: Ints | int) -> Ints:
        """The number of reticulations of the candidates at some indices."""
        return np.asarray(np.searchsorted(self.starts, indices, side="right") - 1)

    def arrays(self, indices: Ints) -> tuple[Nodes, Nodes]:
        """As `Shapes.arrays`, for candidates that have the same number of reticulations."""
        level = int(self.reticulations(indices[0]))
        return self.levels[level].arrays(indices - self.starts[level])

    def __len__(self) -> int:
        return int(self.starts[-1])

    @overload
    def __getitem__(self, index: int) -> Network: ...
    @overload
    def __getitem__(self, index: slice) -> list[Network]: ...
    def __getitem__(self, index: int | slice) -> Network | list[Network]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        place = range(len(self))[index]
        level = int(self.reticulations(place))
        return _network(self.levels[level], place - int(self.starts[level]), self.species)

    def headline(self) -> str:
        return f"{len(self):,} networks on {len(self.species)} species"

    def columns(self) -> Columns:
        return {"network": self}


def candidates(
    species: Iterable[str], reticulations: int, *, progress: Progress = silent
) -> Candidates:
    """Every rooted binary network on the species with at most so many reticulations.

    Args:
        species: A list of names, or text such as "A,B,C". Text with no comma has one a letter.
        reticulations: The most that a network may have.

    Returns:
        A lazy list, with the fewest reticulations first.

    >>> networks = candidates("ABCD", 1)
    >>> len(networks), len(networks[0].reticulations), len(networks[-1].reticulations)
    (243, 0, 1)
    """
    is_listed = isinstance(species, str) and "," in species
    names = tuple(sorted(set(split_names(species, ()) if is_listed else species)))
    if not (isinstance(reticulations, Integral) and can_list(len(names), reticulations)):
        raise InputError(
            "Networks can be listed for 2 to 5 species with 0 to 4 reticulations, for 6 with up "
            f"to 3, and for 7 or 8 with up to 2; not for {len(names)} with {reticulations!r}."
        )
    levels = (
        shapes(len(names), level, part(progress, 0, level == reticulations))
        for level in range(reticulations + 1)
    )
    return Candidates(names, tuple(levels))
