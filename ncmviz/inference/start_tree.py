"""A good species tree, found quickly."""

from collections.abc import Iterable, Iterator

import numpy as np

from ncmviz.coalescent.criteria import MDC, NCM
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.coalescent.scores import total_scores
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.subsamples import subset, thinned
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, is_binary, join
from ncmviz.ties import tie_margin

_MAX_LEAVES_READ = 80_000
_MAX_LEAVES_SCORED = 1_500_000
_LEAVES_PER_NETWORK = 1500
"""What building a network costs, in gene-tree leaves scored."""
_MAX_NCM_INDIVIDUALS = 6


def good_tree(genes: GenesLike, *, species: Iterable[str] = ()) -> Network:
    """A binary species tree that fits well, within about a second. It need not be the best.

    Species that share deep clades are joined first. Neighbouring clades are then swapped while
    that improves the NCM likelihood, or beyond six individuals the cheaper MDC cost.

    Args:
        genes: The gene trees.
        species: Any of these that the gene trees lack are placed at the root.

    Returns:
        A tree without lengths.

    >>> print(good_tree("((A,B),(C,D)); ((A,B),(C,D)); (((A,B),C),D);"))
    ((A,B),(C,D));
    """
    genes = read_gene_trees(genes)
    sample = thinned(genes, _MAX_LEAVES_READ // len(genes.individuals))
    tree = _joined_by_depth(sample)
    if len(genes.species) > 2 and len(genes.individuals) <= MAX_LEAVES:
        tree = _polished(tree, sample)
    for absent in sorted(set(split_names(species, genes.species)) - set(genes.species)):
        tree = join([tree, absent])
    if isinstance(tree, str):
        raise InputError(f"A species tree needs at least 2 species, and there is only {tree}.")
    return Network.from_tree(tree)


def _joined_by_depth(genes: GeneTrees) -> Tree:
    """Average linkage on the mean depth of two species' common ancestor in the gene trees."""
    size = len(genes.species)
    column = {name: genes.species.index(species) for name, species in genes.species_of.items()}
    depths, pairs = np.zeros((size, size)), np.zeros((size, size))
    for topology, weight in zip(genes.topologies, genes.weights, strict=True):
        names, spans = leaf_spans(topology)
        order = [column[name] for name in names]
        if spans:
            before = np.zeros((len(order) + 1, size))
            before[np.arange(1, len(order) + 1), order] = 1
            starts, stops = before.cumsum(axis=0)[np.transpose(spans)]
            clades = stops - starts
            depths += weight * np.einsum("ca,cb->ab", clades, clades)
            pairs += weight * np.outer(clades[-1], clades[-1])
    forest: list[Tree] = list(genes.species)
    while len(forest) > 1:
        closeness = np.divide(depths, pairs, out=np.zeros_like(depths), where=pairs > 0)
        np.fill_diagonal(closeness, -1)
        first, second = sorted(divmod(int(closeness.argmax()), len(forest)))
        forest[first] = join([forest[first], forest.pop(second)])
        for totals in (depths, pairs):
            totals[first] += totals[second]
            totals[:, first] += totals[:, second]
        others = np.ix_(*[np.delete(np.arange(len(depths)), second)] * 2)
        depths, pairs = depths[others], pairs[others]
    return forest[0]


def leaf_spans(tree: Tree) -> tuple[list[str], list[tuple[int, int]]]:
    """The leaves in order, and the slice of them that each clade covers, with the root's last."""
    names: list[str] = []
    spans: list[tuple[int, int]] = []

    def visit(node: Tree) -> None:
        if isinstance(node, str):
            names.append(node)
            return
        start = len(names)
        for subtree in node:
            visit(subtree)
        spans.append((start, len(names)))

    visit(tree)
    return names, spans


def _polished(tree: Tree, genes: GeneTrees) -> Tree:
    individuals = len(genes.individuals)
    criterion = NCM if individuals <= _MAX_NCM_INDIVIDUALS else MDC
    if individuals > _MAX_NCM_INDIVIDUALS:
        # A wide polytomy among many individuals can take minutes to score.
        genes = subset(genes, np.flatnonzero([is_binary(t) for t in genes.topologies]))
    price = _LEAVES_PER_NETWORK + len(genes.topologies) * individuals
    for _ in range(_MAX_LEAVES_SCORED // (price * 2 * len(genes.species))):
        trees = [tree, *_swaps(tree)]
        losses = criterion.loss(
            total_scores([Network.from_tree(t) for t in trees], genes, criterion)
        )
        if losses.min() >= losses[0] - tie_margin(losses[0]):
            break
        tree = trees[losses.argmin()]
    return tree


def _swaps(tree: Tree) -> Iterator[Tree]:
    """The trees in which one clade has changed places with its parent's sibling."""
    if isinstance(tree, str):
        return
    for inner, sibling in (tree, tree[::-1]):
        if not isinstance(inner, str):
            for leaving, staying in (inner, inner[::-1]):
                yield join([leaving, join([staying, sibling])])
            yield from (join([swapped, sibling]) for swapped in _swaps(inner))
