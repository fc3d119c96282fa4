"""Gene trees as the flat arrays that kernels read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Keys
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, MAX_LEAVES, all_gene_trees
from ncmviz.coalescent.engine.layers import Layer
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import Tree


class PackedTrees(NamedTuple):
    """Tree i has the nodes from starts[i] to stops[i], in post-order."""

    starts: Keys
    stops: Keys
    parents: NDArray[np.int8]
    individuals: NDArray[np.int32]
    """The index of each leaf's individual, and −1 at other nodes."""

    def take(self, chosen: Keys | slice) -> PackedTrees:
        return self._replace(starts=self.starts[chosen], stops=self.stops[chosen])


@dataclass(frozen=True, eq=False)
class PackedGenes:
    """A set's patterns: trees that differ only by individuals of one species score alike."""

    patterns: Keys
    """The pattern of each topology."""
    examples: tuple[Tree, ...]
    """A topology of each pattern. The binary ones come first."""
    binary: Layer
    """The binary patterns. A tip's place is the index of an individual of its species."""
    individuals: tuple[str, ...]
    most_leaves: int

    @cached_property
    def trees(self) -> PackedTrees:
        """The examples, for sweeps of their own."""
        return pack_trees(self.examples, self.individuals)

    def divided(self, share: float) -> tuple[Keys, Keys, Keys]:
        """The patterns for the complete sweep, their places in `all_gene_trees`, and the rest.

        The complete sweep gets none, unless it would spare sweeping that share of all trees.
        """
        count = len(self.individuals)
        enough = share * tree_count(count) if count <= MAX_COMPLETE else math.inf
        columns = np.full(len(self.examples), -1)
        if len(columns) > enough and np.count_nonzero(self._columns >= 0) > enough:
            columns = self._columns
        return np.flatnonzero(columns >= 0), columns[columns >= 0], np.flatnonzero(columns < 0)

    @cached_property
    def _columns(self) -> Keys:
        column_of = {tree: i for i, tree in enumerate(all_gene_trees(self.individuals))}
        return np.array([column_of.get(tree, -1) for tree in self.examples], np.int64)


_packed: WeakKeyDictionary[GeneTrees, PackedGenes] = WeakKeyDictionary()


def pack_genes(genes: GeneTrees) -> PackedGenes:
    if genes not in _packed:
        names = genes.individuals
        species = tuple(genes.species_of[name] for name in names)
        is_long = len(names) <= MAX_COMPLETE and len(genes.topologies) == tree_count(len(names))
        if is_long and genes.topologies is all_gene_trees(names):
            _packed[genes] = _pack_all(names, species)
        else:
            _packed[genes] = _pack(genes.topologies, names, species)
    return _packed[genes]


@lru_cache(maxsize=4)
def _pack_all(individuals: tuple[str, ...], species: tuple[str, ...]) -> PackedGenes:
    """Every edit gives new expected frequencies, of the same trees."""
    return _pack(all_gene_trees(individuals), individuals, species)


def _pack(
    topologies: tuple[Tree, ...], individuals: tuple[str, ...], species: tuple[str, ...]
) -> PackedGenes:
    _, places, tips = np.unique(species, return_index=True, return_inverse=True)
    known: dict[Tree, int] = dict(zip(individuals, tips.tolist(), strict=True))
    numbers: dict[tuple[int, ...], int] = {}
    children, leaves, is_binary = [(0, 0)] * len(places), [1] * len(places), [True] * len(places)

    def number(tree: Tree) -> int:
        """The same for all subtrees that are equal once individuals are named by species."""
        found = known.get(tree)
        if found is None:
            parts = tuple(sorted(map(number, tree)))
            found = known[tree] = numbers.setdefault(parts, len(children))
            if found == len(children):
                children.append((parts[0], parts[1]))
                leaves.append(sum(map(leaves.__getitem__, parts)))
                is_binary.append(len(parts) == 2 and is_binary[parts[0]] and is_binary[parts[1]])
        return found

    roots = np.array(list(map(number, topologies)), np.int32)
    known.clear()  # The recursion is a cycle of references, which would keep these for a while.
    numbers.clear()
    _check_leaves(max(leaves, default=1))
    keys = roots + len(children) * ~np.array(is_binary, bool)[roots]
    keys, firsts, patterns = np.unique(keys, return_index=True, return_inverse=True)
    binary = Layer(
        places.astype(np.int32),
        np.array(children, np.int32).reshape(-1, 2),
        keys[keys < len(children)].astype(np.int32),
    )
    examples = tuple(map(topologies.__getitem__, firsts.tolist()))
    return PackedGenes(patterns, examples, binary, individuals, max(leaves, default=1))


def pack_trees(trees: Sequence[Tree], individuals: Sequence[str]) -> PackedTrees:
    index_of = {name: index for index, name in enumerate(individuals)}
    offsets = [0]
    parents: list[int] = []
    owners: list[int] = []

    def visit(tree: Tree) -> int:
        if isinstance(tree, str):
            owners.append(index_of[tree])
        else:
            below = [visit(subtree) for subtree in tree]
            for child in below:
                parents[child] = len(parents) - offsets[-1]
            owners.append(-1)
        parents.append(-1)
        return len(parents) - 1

    for tree in trees:
        visit(tree)
        _check_leaves(len(parents) - offsets[-1] - owners[offsets[-1] :].count(-1))
        offsets.append(len(parents))
    bounds = np.array(offsets, np.int64)
    return PackedTrees(
        bounds[:-1], bounds[1:], np.array(parents, np.int8), np.array(owners, np.int32)
    )


def _check_leaves(count: int) -> None:
    if count > MAX_LEAVES:
        raise InputError(
            f"A gene tree may have at most {MAX_LEAVES} leaves to be scored, and one has {count}. "
            "Keep fewer species or individuals."
        )
