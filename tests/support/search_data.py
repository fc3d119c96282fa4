"""Seeded data sets for the searches, and the scores of all candidates worked out one by one."""

import random
from collections import Counter

import numpy as np

from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.phylo.gene_trees import GeneTrees
from tests.support.generated import random_network, random_tree


def drawn_genes(seed, species, reticulations, loci=200):
    """Loci drawn from the exact distribution of a random network."""
    exact = expected_gene_trees(random_network(random.Random(seed), species, reticulations))
    counts = np.random.default_rng(seed).multinomial(loci, exact.weights / exact.weights.sum())
    return GeneTrees.from_frequencies(dict(zip(exact.topologies, counts, strict=True)))


def messy_genes(seed, individuals, trees=14, species_of=None):
    """Weighted trees with polytomies and missing individuals."""
    rng, weights = random.Random(seed), Counter()
    weights[random_tree(rng, individuals)] += 1
    for _ in range(trees):
        present = rng.sample(individuals, rng.randint(2, len(individuals)))
        weights[random_tree(rng, present, polytomies=0.25)] += rng.uniform(0.1, 3)
    return GeneTrees.from_frequencies(weights, species_of=species_of)


def direct_losses(networks, genes, criterion, tau=np.inf):
    if criterion == "mdc":
        return mdc_costs(networks, genes)
    return -log_likelihoods(networks, genes, tau=tau)
