"""Hill climbing with restarts, for problems with too many candidates to score them all."""

import random
from dataclasses import replace

import numpy as np

from ncmviz.inference.local.restrictions import Restrictions
from ncmviz.inference.local.scorer import Scorer
from ncmviz.inference.local.walks import random_step
from ncmviz.inference.results import Reporter, SearchResult
from ncmviz.phylo.moves import legal_moves
from ncmviz.phylo.network import Network
from ncmviz.ties import leading, near_least, tie_margin

_FIRST_BATCH, _LARGEST_BATCH = 8, 64
_RESTART_STEPS, _NUDGE_STEPS = 5, 3
_RUNNERS_UP = 10


def nudges(restarts: int) -> int:
    """How many times the leading climbs are pushed off their optima, to go on from there."""
    return restarts // 2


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
        """Where the ascent from a network, under a limit on reticulations, has ended."""
        self._ends: list[Network] = []
        """The best of each climb. None starts from another's end, so agreement is evidence."""
        self._done = 0.0

    def run(self, start: Network | None, tree: Network, restarts: int) -> SearchResult:
        """Climb from the start, from the tree a reticulation at a time, and from near the tree."""
        share = 1 / (self._limit + 2 + restarts + nudges(restarts))
        self._scorer.score([start or tree], self._tick)
        if start is not None:
            self._ends.append(self._ascend(start, self._limit))
        if start is None or restarts:
            network = tree
            for limit in range(self._limit + 1):
                network = self._ascend(network, limit)
                self._done += share
            self._ends.append(network)
        for _ in range(restarts):
            self._ends.append(self._ascend(self._walk(tree, _RESTART_STEPS), self._limit))
            self._done += share
        for _ in range(nudges(restarts)):
            leaders = sorted(dict.fromkeys(self._ends), key=self._known.__getitem__)
            end = leaders[min(int(self._rng.expovariate(0.4)), len(leaders) - 1)]
            self._go_on(end, self._walk(end, _NUDGE_STEPS))
            self._done += share
        end = min(self._ends, key=self._known.__getitem__)
        self._scorer.finish_runners_up(end, _RUNNERS_UP, self._tick)
        # A sample may have misjudged the best network, which no climb has then reached.
        self._go_on(end, min([end, *self._known], key=self._known.__getitem__))
        return self._result()

    def _go_on(self, end: Network, network: Network) -> None:
        """Continue a climb that has ended from a network nearby, and keep the better end."""
        ends = end, network, self._ascend(network, self._limit)
        self._ends[self._ends.index(end)] = min(ends, key=lambda n: self._known.get(n, np.inf))

    def _ascend(self, network: Network, limit: int) -> Network:
        path = set[Network]()
        while (network, limit) not in self._local_optima:
            path.add(network)
            if better := self._better_neighbour(network, limit, path):
                network = better
            else:
                self._scorer.score([network], self._tick)
                self._local_optima[network, limit] = network
        optimum = self._local_optima[network, limit]
        self._local_optima.update(((step, limit), optimum) for step in path)
        return optimum

    def _better_neighbour(self, network: Network, limit: int, path: set[Network]) -> Network | None:
        """The best of the first random batch of neighbours that holds a gain."""
        moves, size = legal_moves(network, max_reticulations=limit), _FIRST_BATCH
        self._rng.shuffle(moves)
        while moves:
            self._tick(0.0)
            moved = dict.fromkeys(move() for move in moves[:size])
            # Samples could lead round in a circle, so the path is never retraced.
            ahead = (other for other in moved if other not in path)
            allowed = [n for n in ahead if n in self._known or self._restrictions.allow(n)]
            if gain := self._scorer.best_gain(allowed, network, self._tick):
                return gain[0]
            moves, size = moves[size:], min(size + size // 4, _LARGEST_BATCH)
        return None

    def _walk(self, network: Network, steps: int) -> Network:
        was_expensive = self._scorer.is_expensive(network)

        def accept(other: Network) -> bool:
            return self._restrictions.allow(other) and (
                was_expensive or not self._scorer.is_expensive(other)
            )

        for _ in range(steps):
            self._tick(0.0)
            network = random_step(self._rng, network, self._limit, accept)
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
        result = self._reporter.result(
            [networks[index] for index in leading(losses, self._top)],
            [networks[members[losses[members].argmin()]] for members in by_level],
            ties=len(near_least(losses)),
            candidates=len(networks),
            exhaustive=False,
            losses=self._known,
        )
        bar = float(losses.min() + tie_margin(losses.min()))
        agreeing = sum(self._known[end] <= bar for end in self._ends)
        return replace(result, climbs=len(self._ends), climbs_agreeing=agreeing)
