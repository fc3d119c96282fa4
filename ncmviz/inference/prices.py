"""The time that scoring takes on one core, priced from the engine's steps and not from a clock.

So every decision that rests on a price is the same on every machine and in every run.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.coalescent.engine.batches import score_patterns
from ncmviz.coalescent.engine.limits import Meter
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Cancelled, Progress, silent

SECONDS_TO_BUILD = 2e-4
"""To make one move."""
LONG_SECONDS = 20.0
"""A user is told of a forecast that is longer."""

_SECONDS_PER_STEP, _SECONDS_PER_NETWORK = 3e-8, 2e-5
_TRIAL_STEPS = 3_000_000
_LEAST_FRACTION = 0.02


def rough_time(seconds: float) -> str:
    """
    >>> print(*map(rough_time, [27, 400, 9000, math.inf]), sep=", ")
    about 30 seconds, about 7 minutes, about 2.5 hours, hundreds of hours
    """
    if seconds < 95:
        return f"about {round(seconds, -1):.0f} seconds"
    if seconds < 3600:
        return f"about {seconds / 60:.0f} minutes"
    return f"about {seconds / 3600:.2g} hours" if seconds < 3.5e5 else "hundreds of hours"


def mean_price(networks: Iterable[Network], genes: GeneTrees, criterion: CriterionName) -> float:
    """The seconds to score one of some networks, from as many as a short trial gets through."""
    prices, spent = [], 0
    for network in networks:
        trial = _Trial()
        prices.append(trial.price(network, genes, criterion))
        if (spent := spent + trial.steps) > _TRIAL_STEPS:
            break
    return math.fsum(prices) / len(prices)


class _Trial(Meter):
    """Counts the steps of one score, and cuts a long one short."""

    def __init__(self) -> None:
        super().__init__(silent)
        self.steps, self._done = 0, 0.0

    def price(self, network: Network, genes: GeneTrees, criterion: CriterionName) -> float:
        packed, judge = pack_genes(genes), criterion_named(criterion)
        arrays = network_arrays([network], [genes.species_of[name] for name in genes.individuals])
        score = partial(score_patterns, progress=self._note, new_meter=self._reporting_to)
        try:
            with suppress(Cancelled):
                score(*arrays, packed, judge.factors(packed.most_leaves), judge.algebra)
        except InputError:  # The engine would refuse it.
            return math.inf
        steps = self.steps / max(self._done, _LEAST_FRACTION)
        return _SECONDS_PER_NETWORK + _SECONDS_PER_STEP * steps

    def report(self, fraction: float, steps: int) -> None:
        self.steps += steps
        self.progress(fraction)
        if self.steps > _TRIAL_STEPS:
            raise Cancelled

    def _reporting_to(self, progress: Progress) -> Meter:
        self.progress = progress
        return self

    def _note(self, fraction: float) -> None:
        self._done = fraction
