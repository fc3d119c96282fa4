"""A model to draw loci from, and the count of their gene trees beside the exact probabilities."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ncmviz.coalescent.distribution import sample_individuals
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, all_gene_trees
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.coalescent.scores import common_probabilities, ncm_probabilities
from ncmviz.coalescent.simulation.genealogy import Genealogy, simulate_genealogies
from ncmviz.coalescent.simulation.simulate import Seed, simulate
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress, silent

_TRIAL_LOCI = 3000
_FEWEST_TREES = 3


@dataclass(frozen=True, eq=False)
class LocusModel:
    network: Network
    individuals: Mapping[str, int]
    """How many are sampled from a species, where that is not 1."""
    mechanism: Literal["common", "prior"]
    prior: Prior = DEFAULT_PRIOR

    @property
    def species_of(self) -> dict[str, str]:
        return sample_individuals(self.network, self.individuals)

    def genealogy(self, seed: Seed) -> Genealogy:
        return simulate_genealogies(
            self.network,
            self.species_of,
            mechanism=self.mechanism,
            prior=self.prior,
            loci=1,
            seed=seed,
        )[0]

    def counts(self, loci: int, seed: Seed) -> Counter[Tree]:
        genes = simulate(
            self.network,
            loci=loci,
            seed=seed,
            individuals=self.individuals,
            mechanism=self.mechanism,
            tau=self.prior.tau,
            prior_mean=self.prior.mean,
        )
        return Counter(dict(zip(genes.topologies, map(int, genes.weights), strict=True)))

    def likely_trees(self, most: int, progress: Progress = silent) -> dict[Tree, float]:
        """Some gene trees with their exact probabilities, the highest first.

        They are the likeliest of all if every tree can be listed, and else the commonest of a
        trial run.

        >>> from ncmviz.formats.networks import parse_network
        >>> likely = LocusModel(parse_network("((A,B),C);"), {}, "prior").likely_trees(1)
        >>> [(tree, round(chance, 4)) for tree, chance in likely.items()]
        [((('A', 'B'), 'C'), 0.6667)]
        """
        species_of = self.species_of
        if len(species_of) <= MAX_COMPLETE:
            trees = all_gene_trees(tuple(species_of))
        else:
            # A tree that came up only once is hardly worth the time that scoring it takes.
            commonest = self.counts(_TRIAL_LOCI, 0).most_common(most)
            recurring = sum(count > 1 for _, count in commonest)
            trees = tuple(tree for tree, _ in commonest[: max(recurring, _FEWEST_TREES)])
        genes = GeneTrees(trees, np.ones(len(trees)), species_of)
        if self.mechanism == "common":
            chances = common_probabilities(self.network, genes, progress=progress)
        else:
            tau, mean = self.prior.tau, self.prior.mean
            [chances] = ncm_probabilities(
                [self.network], genes, tau=tau, prior_mean=mean, progress=progress
            )
        # Rounding error must not shuffle trees of equal probability.
        order = np.argsort(-chances.astype(np.float32), kind="stable")[:most]
        return {genes.topologies[place]: float(chances[place]) for place in order}


@dataclass(frozen=True)
class Tally:
    """How many loci have had each of some gene trees. No count is kept of the other trees."""

    exact: Mapping[Tree, float]
    counts: Mapping[Tree, int]
    loci: int = 0

    def adding(self, counts: Counter[Tree]) -> Tally:
        sums = {tree: self.counts.get(tree, 0) + counts[tree] for tree in self.exact}
        return replace(self, counts=sums, loci=self.loci + counts.total())

    def share(self, tree: Tree) -> float:
        return self.counts.get(tree, 0) / (self.loci or 1)
