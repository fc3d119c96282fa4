"""Resolve a gene tree part of the way, when it has too many resolutions to list."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from ncmviz.coalescent.scores import ncm_probabilities
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.resolutions import count_resolutions
from ncmviz.phylo.trees import Tree, join
from ncmviz.progress import Progress, part, silent

_FEW_RESOLUTIONS = 15


def narrowed(
    network: Network,
    tree: Tree,
    species_of: Mapping[str, str],
    *,
    tau: float,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> Tree:
    """Make the likeliest single join inside a polytomy, again and again, until few are left.

    >>> network = Network.from_tree(((("A", "B"), "C"), ("D", "E")))
    >>> narrowed(network, tuple("ABCDE"), {name: name for name in "ABCDE"}, tau=1.0)
    (('A', 'B'), 'C', 'D', 'E')
    """
    start = count_resolutions(tree).bit_length()
    while (left := count_resolutions(tree)) > _FEW_RESOLUTIONS:
        joined = GeneTrees.from_frequencies(dict.fromkeys(_joins(tree), 1.0), species_of=species_of)
        done = 1 - left.bit_length() / start
        chances = ncm_probabilities(
            [network], joined, tau=tau, prior_mean=prior_mean, progress=part(progress, done, done)
        )
        tree = joined.topologies[chances.argmax()]
    return tree


def _joins(tree: Tree) -> Iterator[Tree]:
    """The trees in which two children of one polytomy have become sisters."""
    if isinstance(tree, str):
        return
    for pair in combinations(tree, 2) if len(tree) > 2 else ():
        yield join([join(pair), *(child for child in tree if child not in pair)])
    for place, child in enumerate(tree):
        for changed in _joins(child):
            yield join([*tree[:place], changed, *tree[place + 1 :]])
