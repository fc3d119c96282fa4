"""Gene trees as the flat arrays that kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Keys
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, MAX_LEAVES, all_gene_trees
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import Tree

# One complete sweep costs about as much as sweeping this share of the trees singly. A fit has to
# record all that it sweeps, and so breaks even later.
_COMPLETE_SHARE, _COMPLETE_SHARE_FOR_FIT = 1 / 40, 1 / 6


class PackedTrees(NamedTuple):
    """Tree i has the nodes from offsets[i] to offsets[i + 1], in post-order."""

    offsets: Keys
    parents: NDArray[np.int8]
    individuals: NDArray[np.int32]
    """The index of each leaf's individual, and −1 at other nodes."""


@dataclass(frozen=True)
class PackedGenes:
    """A set's topologies, divided between the complete sweep and sweeps of their own."""

    together: Keys
    columns: Keys
    """Where each of `together` stands among `all_gene_trees`."""
    singly: Keys
    trees: PackedTrees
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
        leaves_before = np.append(0, np.cumsum(trees.individuals >= 0))[trees.offsets]
        most_leaves = count if len(together) else int(np.diff(leaves_before).max(initial=1))
        known[for_fit] = PackedGenes(together, columns[together], singly, trees, most_leaves)
    return known[for_fit]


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
    return PackedTrees(
        np.array(offsets, np.int64), np.array(parents, np.int8), np.array(owners, np.int32)
    )
