"""Smaller sets of gene trees that stand in for a large one."""

import math
import random
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from ncmviz.arrays import Ints
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.trees import Tree, leaves, relabel
from ncmviz.progress import Progress


def subset(genes: GeneTrees, chosen: Ints) -> GeneTrees:
    """Some of a set's topologies, with their weights."""
    topologies = tuple(genes.topologies[i] for i in chosen)
    return GeneTrees(topologies, genes.weights[chosen], genes.species_of)


def thinned(genes: GeneTrees, most: int) -> GeneTrees:
    """At most so many topologies, drawn at even steps through the total weight, which they keep."""
    if len(genes.topologies) <= most:
        return genes
    step = genes.weights.sum() / most
    marks = (np.arange(most) + 0.5) * step
    chosen, counts = np.unique(np.searchsorted(genes.weights.cumsum(), marks), return_counts=True)
    return replace(subset(genes, chosen), weights=counts * step)


def with_fewer_loci(genes: GeneTrees, most: int) -> GeneTrees:
    """At most so many whole loci, at even steps. Unlike `thinned`, they weigh what they did.

    >>> from ncmviz import read_gene_trees
    >>> with_fewer_loci(read_gene_trees("(A,B); (A,C); (B,C);"), 2).by_locus.names
    ['1', '3']
    """
    if (loci := genes.by_locus) is None or len(loci.names) <= most:
        return genes
    chosen = np.linspace(0, len(loci.names) - 1, most).round().astype(np.int64).tolist()
    kept = np.isin(loci.locus, chosen)
    used, topology = np.unique(loci.topology[kept], return_inverse=True)
    fewer = Loci(
        names=[loci.names[at] for at in chosen],
        locus=np.searchsorted(chosen, loci.locus[kept]).astype(np.int32),
        topology=topology.astype(np.int32),
        weight=loci.weight[kept],
        windows=loci.windows and [loci.windows[at] for at in chosen],
    )
    topologies = (genes.topologies[at] for at in used)
    return GeneTrees.from_loci(topologies, fewer, species_of=genes.species_of)


def individual_name(species: str, copy: int) -> str:
    return f"{copy}:{species}"


def with_fewer_individuals(
    genes: GeneTrees, most: int, *, draws: int, rng: random.Random, progress: Progress
) -> GeneTrees:
    """Each gene tree averaged over its subtrees with at most so many individuals of a species.

    If it has more such subtrees than `draws`, that many are drawn at random. Loci are kept.

    >>> from ncmviz import read_gene_trees
    >>> genes = read_gene_trees("((a1,b),(a2,c));", taxon_map={"a": ["a1", "a2"]})
    >>> with_fewer_individuals(genes, 1, draws=9, rng=random.Random(), progress=abs).weights
    array([0.5, 0.5])
    """
    from scipy.sparse import csr_array

    numbers: dict[Tree, int] = {}
    shares = defaultdict[tuple[int, int], float](float)
    for done, tree in enumerate(genes.topologies):
        progress(done / len(genes.topologies))
        sampled = defaultdict[str, list[str]](list)
        for name in leaves(tree):
            sampled[genes.species_of[name]].append(name)
        groups = [(names, min(most, len(names))) for names in sampled.values()]
        if math.prod(math.comb(len(names), size) for names, size in groups) <= draws:
            choices = list(product(*(combinations(*group) for group in groups)))
        else:
            choices = [tuple(tuple(rng.sample(*group)) for group in groups) for _ in range(draws)]
        for choice in choices:
            renamed = {
                name: individual_name(genes.species_of[name], copy)
                for names in choice
                for copy, name in enumerate(names)
            }
            if isinstance(subtree := relabel(tree, renamed), tuple):
                shares[done, numbers.setdefault(subtree, len(numbers))] += 1 / len(choices)
    species_of = {individual_name(own, copy): own for own in genes.species for copy in range(most)}
    places = np.array(list(shares), np.int32).reshape(-1, 2).T
    spread = csr_array((list(shares.values()), places), (len(genes.topologies), len(numbers)))
    frequencies = dict(zip(numbers, genes.weights @ spread, strict=True))
    smaller = GeneTrees.from_frequencies(frequencies, species_of=species_of)
    if (loci := genes.by_locus) is None:
        return smaller
    shape = len(loci.names), len(genes.topologies)
    table = (csr_array((loci.weight, (loci.locus, loci.topology)), shape) @ spread).tocoo()
    by_locus = replace(loci, locus=table.row, topology=table.col, weight=table.data)
    return replace(smaller, by_locus=by_locus)
