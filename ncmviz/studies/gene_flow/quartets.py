"""How each block of loci resolves each quartet of species, the root counting as one more.

The quartets that hold the root are the rooted triplets. The others do not suffer from bad roots.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from ncmviz.arrays import Bools, Floats
from ncmviz.phylo.displayed import trees_by_choice
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, silent
from ncmviz.studies.gene_flow.blocks import Blocks

_BATCH = 1000


class Quartets:
    """Arrays end in [quartet, resolution], and the quartets of `triplets` come first.

    A resolution is the place of the species that pairs with the fourth, or with the root.

    >>> from ncmviz import read_gene_trees
    >>> from ncmviz.studies.gene_flow.blocks import blocks_of
    >>> genes = read_gene_trees(3 * "((A,B),C);" + "((A,C),B);")
    >>> Quartets(genes, blocks_of(genes)).counts[:, 0]
    array([[0., 0., 1.],
           [0., 1., 0.]])
    """

    def __init__(self, genes: GeneTrees, blocks: Blocks, progress: Progress = silent) -> None:
        self.triplets, self.blocks = list(combinations(genes.species, 3)), blocks
        self._genes, self._known = genes, dict[Tree, Bools]()
        root = len(genes.species)
        self._units = np.eye(root + 1)
        self._unit_of = dict(zip(genes.species, self._units, strict=False))
        rooted = [(*trio, root) for trio in combinations(range(root), 3)]
        self._members = a, b, c, d = np.transpose([*rooted, *combinations(range(root), 4)])
        self._pairs = np.triu_indices(root + 1, 1)
        pair = np.zeros((root + 1, root + 1), np.int64)
        pair[self._pairs] = np.arange(len(self._pairs[0]))
        self._splits = pair[[b, a, a], [c, c, b]].T, pair[[a, b, c], [d, d, d]].T

        counts, weights = np.zeros((len(blocks.copies), 3 * len(a))), blocks.weights.tocsc()
        for start in range(0, len(genes.topologies), _BATCH):
            progress(start / len(genes.topologies))
            batch = slice(start, start + _BATCH)
            counts += weights[:, batch] @ self.of_topologies(batch).reshape(-1, 3 * len(a))
        self.counts: Floats = counts.reshape(len(counts), -1, 3)
        """The loci in one block of each kind that show each resolution."""

    def of_topologies(self, batch: slice) -> Floats:
        """The share of each topology's quartets of individuals that show each resolution."""
        unit_of = {name: self._unit_of[own] for name, own in self._genes.species_of.items()}
        return np.array([self._shares(tree, unit_of) for tree in self._genes.topologies[batch]])

    def displayed(self, network: Network) -> Bools:
        """The resolutions that some displayed tree of a network has."""
        trees = set(trees_by_choice(network).values())
        for tree in trees.difference(self._known):
            self._known[tree] = self._shares(tree, self._unit_of) > 0
        return np.logical_or.reduce([self._known[tree] for tree in trees])

    def _shares(self, tree: Tree, unit_of: Mapping[str, Floats]) -> Floats:
        """The path between two pairs has one more edge than it has inner nodes, or has neither.

        So add up the edges that part two pairs, and take away the nodes that do.
        """
        families: list[tuple[Floats, list[Floats]]] = []

        def individuals_below(node: Tree) -> Floats:
            if isinstance(node, str):
                return unit_of[node]
            below = [individuals_below(child) for child in node]
            clades = [n for n, child in zip(below, node, strict=True) if not isinstance(child, str)]
            families.append((sum(below[1:], below[0]), clades))
            return families[-1][0]

        total = individuals_below(tree) + self._units[-1]
        edges = [(clade, total - clade) for _, clades in families for clade in clades]
        nodes = [
            pair for own, clades in families for pair in combinations([*clades, total - own], 2)
        ]
        sides = np.reshape([*edges, *nodes], (-1, 2, len(total)))
        pairs = sides[..., self._pairs[0]] * sides[..., self._pairs[1]]
        pairs[len(edges) :, 0] *= -1
        parted = pairs[:, 0].T @ pairs[:, 1]
        return (parted + parted.T)[self._splits] / total[self._members].prod(axis=0).clip(1)[
            :, None
        ]
