"""The networks that a search by ML has fitted, and more of them on request."""

import math
import random
from collections.abc import Callable, Iterable
from itertools import islice

from ncmviz.coalescent.fitting.circuit import MAX_FIT_ARCS
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError
from ncmviz.inference.effort import MAX_LOCAL_SPECIES
from ncmviz.inference.likelihood.fitter import CLOSE, Fitter
from ncmviz.inference.likelihood.search import DEFAULT_RESTARTS, LikelihoodSearch
from ncmviz.inference.local.restrictions import Restrictions, resolved
from ncmviz.inference.results import Reporter
from ncmviz.inference.start_tree import good_tree
from ncmviz.inference.subsamples import with_fewer_individuals, with_fewer_loci
from ncmviz.inference.threads import available_cores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import neighbours
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.studies.gene_flow.two_classes import two_class_logs

_NEAR = 25.0
"""A network further behind than so much log-likelihood seldom wins when loci are drawn again."""
_ROUNDS = 4
_MAX_PROMOTED, _MAX_FINISHED = 12, 4
_MOST_ARCS = 1e8
"""A tenth of what a search allows, since many more fits follow."""
_MAX_TREES = 4000


def check_species(genes: GeneTrees) -> None:
    if not 3 <= len(genes.species) <= MAX_LOCAL_SPECIES:
        raise InputError(
            f"The test for gene flow takes 3 to {MAX_LOCAL_SPECIES} species, not "
            f"{len(genes.species)}. Give a taxon map, or keep another set of species."
        )


class Contenders:
    """The search climbs on a subsample if the data are large. `fitter` has the final word."""

    def __init__(self, genes: GeneTrees, reticulations: int, seed: int, progress: Progress) -> None:
        search = LikelihoodSearch(
            genes,
            Reporter(genes, "ml", Prior(), None, progress),
            Restrictions(),
            species=genes.species,
            reticulations=reticulations,
            top=1,
            seed=int(seed),
            threads=None,
            final_arcs=_MOST_ARCS,
        )
        search.explore(None, resolved(good_tree(genes)), DEFAULT_RESTARTS)
        self.fitter, self.climber, self._screen = search.decider, search.climber, search.screen
        self._explored: set[Network] = set()
        if genes.by_locus is not None and self.fitter.genes.by_locus is None:
            self.fitter = _fitter_of_whole_loci(genes, seed, part(progress, 1, 1))
            for level in range(reticulations + 1):
                self.fitter.fit(self.climber.ranked([level])[:_MAX_PROMOTED], part(progress, 1, 1))

    def height(self, network: Network) -> float:
        return self.fitter.heights[network]

    def two_class_height(self, network: Network, progress: Progress) -> float:
        """A fitted network's log-likelihood if the loci may fall in two classes."""
        likelihood = NetworkLikelihood(network, self.fitter.genes, progress)
        return float(likelihood.weights @ two_class_logs(likelihood, network, progress))

    def ranked(self, reticulations: int) -> list[Network]:
        """The fitted networks with just so many reticulations, best first."""
        return self.fitter.ranked([reticulations])

    def add(self, networks: Iterable[Network], progress: Progress) -> None:
        new = [network for network in networks if not self.fitter.has_tried(network)]
        self.fitter.fit((self._screen.started(network, progress) for network in new), progress)

    def climb(self, admitted: Callable[[], list[Network]], progress: Progress) -> None:
        """Fit the neighbours of the first network admitted, for as long as that changes."""
        while (ranked := admitted()) and ranked[0] not in self._explored:
            self.add_neighbours(ranked[0], progress)
            near = (n for n in admitted() if self.height(n) > self.height(ranked[0]) - CLOSE)
            self.fitter.finish(islice(near, _MAX_FINISHED), progress)

    def add_neighbours(self, network: Network, progress: Progress) -> None:
        """Fit the networks one move away, in the screen's order, until they fall far behind."""
        if network in self._explored:
            return
        self._explored.add(network)
        climber, level = self.climber, len(network.reticulations)
        climber.fit([network], progress)
        floor = climber.heights.get(network, math.inf) - _NEAR
        around = neighbours(network.topology(), max_reticulations=level)
        for _ in range(_ROUNDS):
            new = (n for n in around if len(n.reticulations) == level and not climber.has_tried(n))
            batch = self._screen.shortlist(new, network, progress)
            climber.fit(batch, progress)
            if not any(climber.heights.get(other, floor) > floor for other in batch):
                break
        near = [other for other in climber.ranked([level]) if climber.heights[other] > floor]
        self.fitter.fit(near[:_MAX_PROMOTED], progress)


def _fitter_of_whole_loci(genes: GeneTrees, seed: int, progress: Progress) -> Fitter:
    """For when the search could only fit a sample of topologies, which cannot be drawn again."""
    fewer, limits = with_fewer_loci(genes, _MAX_TREES), []
    if fewer is not genes:
        limits.append(f"{_MAX_TREES:,} loci at even steps")
    if len(genes.individuals) > len(genes.species):
        draws, rng = max(_MAX_TREES // len(fewer), 1), random.Random(seed)
        fewer = with_fewer_individuals(fewer, 1, draws=draws, rng=rng, progress=progress)
        limits.append("one individual of each species at a time")
    subsample = " and ".join(limits)
    return Fitter(fewer, subsample=subsample, most_arcs=MAX_FIT_ARCS, threads=available_cores())
