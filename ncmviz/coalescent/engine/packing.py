"""Gene trees as the flat arrays that kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Keys
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, MAX_LEAVES, all_gene_trees
from ncmviz.coalescent.engine.layers import Layer, Subtrees, blank_slots, find_subtree
from ncmviz.compiled import kernel
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import Tree

# One complete sweep costs about as much as sweeping this share of the trees singly. A fit has to
# record all that it sweeps, and so breaks even later.
_COMPLETE_SHARE, _COMPLETE_SHARE_FOR_FIT = 1 / 40, 1 / 6


class PackedTrees(NamedTuple):
    """Tree i has the nodes from starts[i] to stops[i], in post-order."""

    starts: Keys
    stops: Keys
    parents: NDArray[np.int8]
    individuals: NDArray[np.int32]
    """The index of each leaf's individual, and −1 at other nodes."""

    def take(self, chosen: Keys | slice) -> "PackedTrees":
        return self._replace(starts=self.starts[chosen], stops=self.stops[chosen])


@dataclass(frozen=True)
class PackedGenes:
    """A set's topologies, divided between the complete sweep and sweeps of their own."""

    together: Keys
    columns: Keys
    """Where each of `together` stands among `all_gene_trees`."""
    singly: Keys
    patterns: Keys
    """Where each of `singly` stands among `trees`."""
    trees: PackedTrees
    """One of each pattern: trees that differ only by individuals of one species score alike."""
    binary: Layer
    """The patterns with no polytomy, which come first. A tip's place is one of its individuals."""
    most_leaves: int


_packed: WeakKeyDictionary[GeneTrees, dict[bool, PackedGenes]] = WeakKeyDictionary()


def pack_genes(genes: GeneTrees, *, for_fit: bool = False) -> PackedGenes:
    known = _packed.setdefault(genes, {})
    share = _COMPLETE_SHARE_FOR_FIT if for_fit else _COMPLETE_SHARE
    if for_fit not in known:
        columns = np.full(len(genes.topologies), -1, np.int64)
        count = len(genes.individuals)
        enough = share * tree_count(min(count, MAX_COMPLETE))
        if count <= MAX_COMPLETE and len(columns) > enough:
            column_of = {tree: i for i, tree in enumerate(all_gene_trees(genes.individuals))}
            found = np.array([column_of.get(tree, -1) for tree in genes.topologies], np.int64)
            if np.count_nonzero(found >= 0) > enough:
                columns = found
        together, singly = np.flatnonzero(columns >= 0), np.flatnonzero(columns < 0)
        trees = pack_trees([genes.topologies[i] for i in singly], genes.individuals)
        leaves_before = np.append(0, np.cumsum(trees.individuals >= 0))
        leaves = leaves_before[trees.stops] - leaves_before[trees.starts]
        is_binary = trees.stops - trees.starts == 2 * leaves - 1
        layer = _first_layer(trees, [genes.species_of[name] for name in genes.individuals])
        keys = layer.trees + len(layer.children) * ~is_binary
        _, distinct, patterns = np.unique(keys, return_index=True, return_inverse=True)
        known[for_fit] = PackedGenes(
            together=together,
            columns=columns[together],
            singly=singly,
            patterns=patterns,
            trees=trees.take(distinct),
            binary=layer._replace(trees=layer.trees[distinct[is_binary[distinct]]]),
            most_leaves=count if len(together) else int(leaves.max(initial=1)),
        )
    return known[for_fit]


def _first_layer(trees: PackedTrees, species: Sequence[str]) -> Layer:
    """The trees with a tip for each species, given that of each individual."""
    _, places, tip_of = np.unique(species, return_index=True, return_inverse=True)
    children, roots = _share_subtrees(trees, tip_of, len(places))
    return Layer(np.append(places, 0).astype(np.int32), children.copy(), roots)


@kernel
def _share_subtrees(trees: PackedTrees, tip_of: Keys, bracket: int) -> tuple[Subtrees, Subtrees]:
    """A polytomy becomes a chain of its sorted children, between two of the last tip, `bracket`."""
    starts, stops, parents, individuals = trees
    count = bracket + 1
    slots, children = blank_slots(len(parents)), np.empty((count + 2 * len(parents), 2), np.int32)
    roots = np.empty(len(starts), np.int32)
    stack, awaited = np.empty(MAX_LEAVES + 1, np.int32), np.empty(MAX_LEAVES, np.int32)
    for tree in range(len(starts)):
        depth = 0
        for node in range(starts[tree], stops[tree]):
            top = depth
            while depth and awaited[depth - 1] == node - starts[tree]:
                depth -= 1
            subtree, first = stack[depth], depth + 1
            if top == depth:
                subtree = tip_of[individuals[node]]
            elif top > depth + 2:
                subtree = stack[top] = bracket
                first, top = depth, top + 1
            for child in range(first, top):
                subtree = find_subtree(subtree, stack[child], slots, children, count)
                count += subtree == count
            # Siblings wait in ascending order.
            at = depth
            while at and awaited[at - 1] == parents[node] and stack[at - 1] > subtree:
                stack[at] = stack[at - 1]
                at -= 1
            stack[at], awaited[depth], depth = subtree, parents[node], depth + 1
        roots[tree] = stack[0]
    return children[:count], roots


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
        size = len(parents) - offsets[-1] - owners[offsets[-1] :].count(-1)
        if size > MAX_LEAVES:
            raise InputError(
                f"A gene tree may have at most {MAX_LEAVES} leaves to be scored, and one has "
                f"{size}. Keep fewer species or individuals."
            )
        offsets.append(len(parents))
    bounds = np.array(offsets, np.int64)
    return PackedTrees(
        bounds[:-1], bounds[1:], np.array(parents, np.int8), np.array(owners, np.int32)
    )
