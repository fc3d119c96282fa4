"""Hill climbing with restarts, for problems with too many candidates to score them all."""

import random
from collections.abc import Iterator

import numpy as np

from ncmviz.inference.local.restrictions import Restrictions
from ncmviz.inference.local.scorer import Scorer
from ncmviz.inference.local.walks import random_step
from ncmviz.inference.results import Reporter, SearchResult
from ncmviz.phylo.moves import delete_reticulation, legal_moves
from ncmviz.phylo.network import Network
from ncmviz.ties import leading, near_least, tie_margin

_MOVES_PER_BATCH = 32
_STEPS_AWAY = 12


class LocalSearch:
    """One seeded search for networks with at most `reticulations`."""

    def __init__(
        self,
        scorer: Scorer,
        reporter: Reporter,
        restrictions: Restrictions,
        *,
        reticulations: int,
        top: int,
        seed: int,
    ) -> None:
        self._scorer, self._reporter, self._restrictions = scorer, reporter, restrictions
        self._limit, self._top = reticulations, top
        self._rng = random.Random(seed)
        self._known = scorer.known
        self._local_optima: dict[tuple[Network, int], Network] = {}
        """Where the climb from a network, under a limit on reticulations, has ended."""
        self._explored: set[Network] = set()
        """The networks whose every neighbour has been tried."""
        self._done = 0.0

    def run(self, start: Network | None, tree: Network, restarts: int) -> SearchResult:
        """Climb from the start, then from the tree one reticulation at a time, then restart."""
        climbs = self._limit + 1 + restarts
        if start is not None:
            self._climb(start, self._limit)
        if start is None or restarts:
            for limit in range(self._limit + 1):
                self._done = limit / climbs
                tree = self._climb(tree, limit)
        for restart in range(restarts):
            self._done = (self._limit + 1 + restart) / climbs
            self._explore_runner_up()
            self._climb(self._perturbed(hard=restart % 2 == 1), self._limit)
        return self._result()

    def _climb(self, network: Network, limit: int) -> Network:
        self._scorer.score([network], None, self._tick)
        path = []
        while (network, limit) not in self._local_optima:
            path.append(network)
            target = self._known[network] - tie_margin(self._known[network])
            leaders = self._batch_leaders(network, limit)
            better = next((other for other in leaders if self._known[other] < target), None)
            if better is None:
                self._local_optima[network, limit] = network
            else:
                network = better
        optimum = self._local_optima[network, limit]
        self._local_optima.update(((step, limit), optimum) for step in path)
        return optimum

    def _batch_leaders(self, network: Network, limit: int) -> Iterator[Network]:
        """Score the neighbours in random batches, and give the best of each."""
        moves = legal_moves(network, max_reticulations=limit)
        self._rng.shuffle(moves)
        for first in range(0, len(moves), _MOVES_PER_BATCH):
            self._tick(0.0)
            moved = dict.fromkeys(move() for move in moves[first : first + _MOVES_PER_BATCH])
            allowed = [n for n in moved if n in self._known or self._restrictions.allow(n)]
            self._scorer.score(allowed, network, self._tick)
            scored = (other for other in allowed if other in self._known)
            yield min(scored, key=self._known.__getitem__, default=network)
        if limit == self._limit:
            self._explored.add(network)

    def _explore_runner_up(self) -> None:
        """Try all round the best network not yet explored, to cross plateaus and shallow dips."""
        unexplored = (network for network in self._known if network not in self._explored)
        if network := min(unexplored, key=self._known.__getitem__, default=None):
            leaders = list(self._batch_leaders(network, self._limit))
            self._climb(min([network, *leaders], key=self._known.__getitem__), self._limit)

    def _perturbed(self, *, hard: bool) -> Network:
        """One of the better optima, moved far at random or robbed of a reticulation."""
        rng = self._rng
        optima = sorted(dict.fromkeys(self._local_optima.values()), key=self._known.__getitem__)
        network = optima[min(int(rng.expovariate(0.7)), len(optima) - 1)]
        if not hard:
            edges = [(p, node) for node in network.reticulations for p in network.parents[node]]
            poorer = [delete_reticulation(network, edge) for edge in edges]
            network = rng.choice(list(filter(self._restrictions.allow, poorer)) or [network])
        was_expensive = self._scorer.is_expensive(network)

        def accept(other: Network) -> bool:
            return self._restrictions.allow(other) and (
                was_expensive or not self._scorer.is_expensive(other)
            )

        for _ in range(_STEPS_AWAY if hard else 1):
            self._tick(0.0)
            network = random_step(rng, network, self._limit, accept)
        return network

    def _tick(self, _: float) -> None:
        if self._known:
            self._reporter.offer(self._result)
        self._reporter.progress(self._done)

    def _result(self) -> SearchResult:
        networks = sorted(self._known, key=lambda network: len(network.reticulations))
        losses = np.array([self._known[network] for network in networks])
        levels = np.array([len(network.reticulations) for network in networks])
        by_level = (np.flatnonzero(levels == level) for level in np.unique(levels))
        return self._reporter.result(
            [networks[index] for index in leading(losses, self._top)],
            [networks[members[losses[members].argmin()]] for members in by_level],
            ties=len(near_least(losses)),
            candidates=len(networks),
            exhaustive=False,
        )
