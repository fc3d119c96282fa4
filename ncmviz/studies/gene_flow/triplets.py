"""How each block of loci resolves each triplet of species."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from ncmviz.arrays import Bools, Floats
from ncmviz.inference.likelihood.triplets import triplet_shares
from ncmviz.phylo.displayed import trees_by_choice
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, silent
from ncmviz.studies.gene_flow.blocks import Blocks

_BATCH = 2000


class Triplets:
    """Arrays end in [triplet, resolution], a resolution being the place of the species left out.

    >>> from ncmviz import read_gene_trees
    >>> from ncmviz.studies.gene_flow.blocks import blocks_of
    >>> genes = read_gene_trees(3 * "((A,B),C);" + "((A,C),B);")
    >>> Triplets(genes, blocks_of(genes)).totals
    array([[0., 1., 3.]])
    """

    def __init__(self, genes: GeneTrees, blocks: Blocks, progress: Progress = silent) -> None:
        self.names = list(combinations(genes.species, 3))
        self.blocks, self._size = blocks, len(genes.species)
        self._column = {name: at for at, name in enumerate(genes.species)}
        a, b, c = np.array(list(combinations(range(self._size), 3))).T
        cells = ((b, c, a), (a, c, b), (a, b, c))
        self._cells = np.transpose([np.ravel_multi_index(at, (self._size,) * 3) for at in cells])
        self._genes, self._known = genes, dict[Tree, Bools]()

        counts, weights = np.zeros((len(blocks.copies), self._cells.size)), blocks.weights.tocsc()
        for start in range(0, len(genes.topologies), _BATCH):
            progress(start / len(genes.topologies))
            batch = slice(start, start + _BATCH)
            counts += weights[:, batch] @ self.of_topologies(batch).reshape(-1, self._cells.size)
        self.counts: Floats = counts.reshape(len(counts), -1, 3)
        """The loci in one block of each kind that show each resolution."""
        self.totals: Floats = np.tensordot(blocks.copies, self.counts, 1)

    def of_topologies(self, batch: slice) -> Floats:
        """The share of each topology's individuals that show each resolution."""
        column = {name: self._column[own] for name, own in self._genes.species_of.items()}
        return np.array([self._shares(tree, column) for tree in self._genes.topologies[batch]])

    def displayed(self, network: Network) -> Bools:
        """The resolutions that some displayed tree of a network has."""
        trees = set(trees_by_choice(network).values())
        for tree in trees - self._known.keys():
            self._known[tree] = self._shares(tree, self._column) > 0
        return np.logical_or.reduce([self._known[tree] for tree in trees])

    def _shares(self, tree: Tree, column: Mapping[str, int]) -> Floats:
        return triplet_shares(tree, column, self._size)[self._cells]
