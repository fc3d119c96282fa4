"""Gene trees reduced to their rooted triplets, whose likelihood is a cheap screen."""

import numpy as np

from ncmviz.inference.start_tree import leaf_spans
from ncmviz.inference.subsamples import individual_name
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import Tree, join
from ncmviz.progress import Progress


def rooted_triplets(genes: GeneTrees, progress: Progress) -> GeneTrees:
    """Every resolved triplet that spans two or three species, averaged over their individuals.

    The likelihood of these is the pseudo-likelihood of Yu & Nakhleh (2015), to which two
    individuals of one species add the length of its own edge.

    >>> from ncmviz import read_gene_trees
    >>> rooted_triplets(read_gene_trees("(((A,B),C),D); ((A,B),C,D);"), lambda _: None).weights
    array([2., 2., 1., 1.])
    """
    species, size = genes.species, len(genes.species)
    column = {name: species.index(own) for name, own in genes.species_of.items()}
    counts = np.zeros(size**3)
    for done, (tree, weight) in enumerate(zip(genes.topologies, genes.weights, strict=True)):
        progress(done / len(genes.topologies))
        names, spans = leaf_spans(tree)
        depths = np.zeros((len(names), len(names)), np.int8)
        for start, stop in spans:
            depths[start:stop, start:stop] += 1
        a, b, c = np.nonzero(np.triu(depths, 1)[:, :, None] > depths[:, None, :])
        own = np.array([column[name] for name in names])
        share = 1 / np.bincount(own)[own]
        cells = (np.minimum(own[a], own[b]) * size + np.maximum(own[a], own[b])) * size + own[c]
        counts += weight * np.bincount(cells, share[a] * share[b] * share[c], size**3)

    frequencies: dict[Tree, float] = {}
    species_of = {individual_name(own, copy): own for own in species for copy in range(2)}
    for cell in np.flatnonzero(counts):
        trio = [species[at] for at in np.unravel_index(cell, (size,) * 3)]
        if len(set(trio)) > 1:
            *pair, last = (individual_name(s, trio[:i].count(s)) for i, s in enumerate(trio))
            frequencies[join([join(pair), last])] = counts[cell]
    return GeneTrees.from_frequencies(frequencies, species_of=species_of)
