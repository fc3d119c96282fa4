"""The search for the network of greatest common-mechanism likelihood."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.engine.limits import TOO_MUCH_WORK
from ncmviz.errors import InputError
from ncmviz.inference.likelihood.fitter import CLOSE, Fitter
from ncmviz.inference.likelihood.screen import Screen, table_leaders
from ncmviz.inference.local.restrictions import Restrictions
from ncmviz.inference.results import Reporter, SearchResult
from ncmviz.inference.subsamples import thinned, with_fewer_individuals
from ncmviz.inference.threads import available_cores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.move_rules import add_refusals, all_edges
from ncmviz.phylo.moves import add_reticulation, delete_reticulation, legal_moves, reversals
from ncmviz.phylo.network import Network
from ncmviz.ties import near_least

DEFAULT_RESTARTS = 2
MAX_CLIMBING_TOPOLOGIES = 2000

_MAX_SUBTREES, _MAX_DRAWS = 30_000, 64
_CLIMBING_ARCS, _FINAL_ARCS = 1e8, 1e9
_LEAST_THREADED_INDIVIDUALS = 8
_MAX_FINISHED = 10
_LEAST_FINALISTS, _MAX_FINALISTS = 3, 6
_GAIN = 1e-6
"""A smaller relative gain is no reason to go on climbing."""


def restarts_at(level: int, reticulations: int, restarts: int) -> int:
    """Levels below the last only lead up to it, and so get one restart at most."""
    return restarts if level == reticulations else min(restarts, level, 1)


class LikelihoodSearch:
    """Climbs with 0, 1, 2, … reticulations allowed, fitting the neighbours that pass a screen.

    With many individuals or topologies it climbs on a subsample, and then decides among a few
    finalists on as much of the data as a fit can take.
    """

    def __init__(
        self,
        genes: GeneTrees,
        reporter: Reporter,
        restrictions: Restrictions,
        *,
        species: Sequence[str],
        reticulations: int,
        top: int,
        seed: int,
        threads: int | None,
        final_arcs: float = _FINAL_ARCS,
    ) -> None:
        self._genes, self._reporter, self._restrictions = genes, reporter, restrictions
        self._species, self._levels, self._top = species, range(reticulations + 1), top
        self._rng, self._threads = random.Random(seed), threads or available_cores()
        self._most_sampled = max(Counter(genes.species_of.values()).values())
        self._explored: set[tuple[Network, int]] = set()
        self._done, self._final_arcs = 0.0, final_arcs
        self._fitters: list[Fitter] = []
        self.screen = Screen(genes, self._tick)
        self.climber = self._first_fitter()
        self._fitters.append(self.climber)

    def run(self, start: Network | None, tree: Network, restarts: int) -> SearchResult:
        self.explore(start, tree, restarts)
        return self._result()

    @property
    def decider(self) -> Fitter:
        """The fits on the most data, which are the climber's if it had all of them."""
        return self._fitters[-1]

    def explore(self, start: Network | None, tree: Network, restarts: int) -> None:
        """Climb from the tree a reticulation at a time, or with no restarts from `start` alone."""
        seeds = [] if start is None else [start]
        levels = self._levels
        if start is None or restarts:
            allow = self._restrictions.allow
            seeds += [
                tree,
                *table_leaders(self.climber.genes, self._species, levels[-1], allow, self._tick),
            ]
        else:
            levels = levels[len(start.reticulations) :]
        for level in levels:
            self._fit(seed for seed in seeds if len(seed.reticulations) == level)
            if not self.climber.fitted:
                raise InputError(f"The first network is too slow to fit. {TOO_MUCH_WORK}")
            self._climb(level, restarts_at(level, levels[-1], restarts))
        if self.climber.genes is not self._genes:
            self._decide_on_more_data()
        fitter = self.decider
        while fitter.finish(self._listed(fitter, _MAX_FINISHED), self._tick):
            self._done = max(self._done, 0.95)

    def _climb(self, level: int, restarts: int) -> None:
        """Explore round the best network not yet explored, until that has failed too often."""
        climbing = 0.9 if self.climber.genes is self._genes else 0.5
        share = (level + 1) / sum(other + 1 for other in self._levels)
        goal, failures = self._done + climbing * share, 0
        while failures <= restarts:
            ranked = self.climber.ranked(range(level + 1))
            network = next((n for n in ranked if (n, level) not in self._explored), None)
            if network is None:
                break
            height = self.climber.heights[ranked[0]]
            bar = height + _GAIN * abs(height)
            self._explore(network, ranked[0], level)
            if network == ranked[0] and restarts and self._best_height(level) <= bar:
                self._regrow(network, level)
            failures = 0 if self._best_height(level) > bar else failures + 1
            self._done += (goal - self._done) / 4
        self._done = goal

    def _explore(self, network: Network, leader: Network, level: int) -> None:
        self._explored.add((network, level))
        bare = network.topology()
        if len(network.reticulations) < level:
            self._try(additions(bare), leader)
        if len(network.reticulations) == level or (network, level - 1) not in self._explored:
            moves = legal_moves(bare, max_reticulations=len(network.reticulations))
            self._try((move() for move in moves), leader)
        # Triplets say least about direction.
        self._fit(filter(self._restrictions.allow, reversals(bare)))

    def _regrow(self, network: Network, level: int) -> None:
        """Move both ends of a reticulation edge at once, which no single move does."""
        for edge, gamma in network.gammas.items():
            poorer = delete_reticulation(network.topology(), edge)
            if gamma <= 0.5 and (poorer, level) not in self._explored:
                self._explored.add((poorer, level))
                self._try(additions(poorer), network)

    def _try(self, networks: Iterable[Network], leader: Network) -> None:
        new = (network for network in networks if not self.climber.has_tried(network))
        allowed = filter(self._restrictions.allow, new)
        self.climber.fit(self.screen.shortlist(allowed, leader, self._tick), self._tick)

    def _fit(self, networks: Iterable[Network]) -> None:
        self.climber.fit((self.screen.started(n, self._tick) for n in networks), self._tick)

    def _best_height(self, level: int) -> float:
        heights = self.climber.heights.items()
        return max(height for network, height in heights if len(network.reticulations) <= level)

    def _first_fitter(self) -> Fitter:
        genes, limits = self._genes, []
        if len(genes.individuals) > MAX_COMPLETE and self._most_sampled > 1:
            genes = thinned(genes, _MAX_SUBTREES)
            draws = min(_MAX_SUBTREES // len(genes.topologies), _MAX_DRAWS)
            single = with_fewer_individuals(
                genes, 1, draws=draws, rng=self._rng, progress=self._tick
            )
            if single.topologies:
                genes, limits = single, ["one individual of each species at a time"]
        if len(genes.topologies) > MAX_CLIMBING_TOPOLOGIES:
            genes = thinned(genes, MAX_CLIMBING_TOPOLOGIES)
            limits.append(f"a sample of {MAX_CLIMBING_TOPOLOGIES:,} gene trees")
        return self._fitter(genes, " and ".join(limits), _CLIMBING_ARCS)

    def _larger_fitters(self) -> Iterator[Fitter]:
        """With 2, 4, 8, … individuals of a species, and at last with all the data."""
        most = 2
        while most < self._most_sampled and len(self._genes.individuals) > MAX_COMPLETE:
            genes = with_fewer_individuals(
                self._genes, most, draws=1, rng=self._rng, progress=self._tick
            )
            subsample = f"at most {most} individuals of each species, drawn for each gene tree"
            yield self._fitter(genes, subsample, self._final_arcs)
            most *= 2
        yield self._fitter(self._genes, "", self._final_arcs)

    def _fitter(self, genes: GeneTrees, subsample: str, most_arcs: float) -> Fitter:
        is_slow = len(genes.individuals) >= _LEAST_THREADED_INDIVIDUALS
        threads = self._threads if is_slow and self._threads > 1 else 0
        return Fitter(genes, subsample=subsample, most_arcs=most_arcs, threads=threads)

    def _decide_on_more_data(self) -> None:
        finalists = self._listed(self.climber, _MAX_FINISHED)
        # One individual a species can hide the direction of flow, and any flow between sisters.
        finalists += filter(self._restrictions.allow, reversals(finalists[0]))
        finalists += self.screen.leaders(self._levels[-1], self._tick)[:_MAX_FINALISTS]
        for fitter in self._larger_fitters():
            last = self.decider
            contenders = [
                n
                for n in finalists[:_MAX_FINALISTS]
                if last.heights.get(n, -np.inf) > last.best_height() - CLOSE
            ]
            for batch in (contenders[:1], contenders, finalists):
                fitter.fit(batch, self._tick)
                if fitter.too_large.intersection(contenders):
                    return
            self._fitters.append(fitter)
            self._done += (1 - self._done) / 3
            close = sum(height > fitter.best_height() - CLOSE for height in fitter.heights.values())
            finalists = self._listed(fitter, min(max(close, _LEAST_FINALISTS), _MAX_FINALISTS))

    def _listed(self, fitter: Fitter, count: int) -> list[Network]:
        """The best few, and then the best with each number of reticulations."""
        return fitter.ranked(self._levels)[:count] + self._level_leaders(fitter)

    def _level_leaders(self, fitter: Fitter) -> list[Network]:
        return [best for level in self._levels for best in fitter.ranked([level])[:1]]

    def _tick(self, _: float) -> None:
        if self._fitters and self._fitters[-1].fitted:
            self._reporter.offer(self._result)
        self._reporter.progress(self._done)

    def _result(self) -> SearchResult:
        fitter = self.decider
        fitted = set().union(*(other.heights for other in self._fitters))
        result = self._reporter.result(
            fitter.ranked(self._levels)[: self._top],
            self._level_leaders(fitter),
            ties=len(near_least(-np.array(list(fitter.heights.values())))),
            candidates=len(self.screen),
            exhaustive=False,
            heights=fitter.heights,
        )
        too_slow = len(self.climber.too_large)
        return replace(result, fitted=len(fitted), too_slow=too_slow, subsample=fitter.subsample)


def additions(network: Network) -> Iterator[Network]:
    """Every way to add one reticulation. Some give the same network."""
    edges = all_edges(network)
    for source in edges:
        refused = add_refusals(network, source)
        for target in edges:
            if target not in refused:
                yield add_reticulation(network, source=source, target=target)
