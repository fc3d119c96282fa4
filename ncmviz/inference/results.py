"""What a search returns, and how it shows its best so far."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import mdc_costs, total_scores
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress

_INTERIM_SECONDS, _FINAL_SECONDS = 0.5, 20.0


@dataclass(frozen=True)
class Scored:
    """A network with its score under both criteria."""

    network: Network
    log_likelihood: float
    """NaN after a search by MDC, if NCM is out of reach for this network."""
    mdc_cost: float

    def score(self, criterion: CriterionName) -> float:
        return self.log_likelihood if criterion == "ncm" else self.mdc_cost


@dataclass(frozen=True, repr=False)
class SearchResult:
    best: tuple[Scored, ...]
    """The top networks, best first. Among ties, those with fewer reticulations come first."""
    by_reticulations: tuple[Scored, ...]
    """The best network found with exactly 0, 1, 2, … reticulations."""
    ties: int
    """How many of the networks scored tie for the best score, listed in `best` or not."""
    candidates: int
    """How many distinct networks were scored."""
    exhaustive: bool
    """Whether those were all the candidates, which proves the optimum."""
    criterion: CriterionName
    tau: float
    prior_mean: float = 1.0

    @property
    def network(self) -> Network:
        """The winner, or the first of the tied winners."""
        return self.best[0].network

    @property
    def score(self) -> float:
        """The winner's log-likelihood or cost, whichever was searched on."""
        return self.best[0].score(self.criterion)

    def verdict(self) -> str:
        """A sentence on how far the result can be trusted."""
        ties = f"{self.ties:,} networks tie for" if self.ties > 1 else "One network has"
        name = (
            "MDC cost"
            if self.criterion == "mdc"
            else f"NCM log-likelihood ({Prior(self.tau, self.prior_mean)})"
        )
        proof = (
            f"Proved: all {self.candidates:,} candidates were scored."
            if self.exhaustive
            else f"Not proved: {self.candidates:,} networks were scored, and another may be better."
        )
        return f"{ties} the best {name}, {self.score:.10g}. {proof}"

    def __repr__(self) -> str:
        rows = (f"{s.log_likelihood:14.6f} {s.mdc_cost:10.8g}  {s.network}" for s in self.best)
        return "\n".join([self.verdict(), f"{'NCM log L':>14} {'MDC cost':>10}  network", *rows])


OnInterimResult = Callable[[SearchResult], None]
"""Called with the best so far, on the searching thread, a few times a second."""


class Reporter:
    """Turns a search's leaders into results, without letting that slow the search."""

    def __init__(
        self,
        genes: GeneTrees,
        criterion: CriterionName,
        prior: Prior,
        report: OnInterimResult | None,
        progress: Progress,
    ) -> None:
        self._genes, self.criterion, self.prior, self._report = genes, criterion, prior, report
        self._likelihoods: dict[Network, float] = {}
        self._costs: dict[Network, float] = {}
        self._is_interim = False
        self._progress = progress
        self._due = self._done = 0.0

    def progress(self, fraction: float) -> None:
        self._done = fraction
        self._progress(fraction)

    def _still_working(self, _: float) -> None:
        self._progress(self._done)

    def offer(self, result: Callable[[], SearchResult]) -> None:
        """Report the best so far, if anyone is listening and it is time to."""
        started = time.monotonic()
        if self._report and started >= self._due:
            self._is_interim = True
            self._report(result())
            self._is_interim = False
            self._due = started + max(0.2, 10 * (time.monotonic() - started))

    def result(
        self,
        best: Sequence[Network],
        by_reticulations: Sequence[Network],
        *,
        ties: int,
        candidates: int,
        exhaustive: bool,
    ) -> SearchResult:
        networks = list(dict.fromkeys([*best, *by_reticulations]))
        self._find_likelihoods([n for n in networks if n not in self._likelihoods])
        new = [network for network in networks if network not in self._costs]
        costs = mdc_costs(new, self._genes, progress=self._still_working)
        self._costs.update(zip(new, costs.tolist(), strict=True))

        def scored(network: Network) -> Scored:
            return Scored(network, self._likelihoods.get(network, math.nan), self._costs[network])

        return SearchResult(
            best=tuple(map(scored, best)),
            by_reticulations=tuple(map(scored, by_reticulations)),
            ties=ties,
            candidates=candidates,
            exhaustive=exhaustive,
            criterion=self.criterion,
            tau=self.prior.tau,
            prior_mean=self.prior.mean,
        )

    def _find_likelihoods(self, networks: Sequence[Network]) -> None:
        """NCM can be far slower than MDC, and must not hold up a search that did not ask for it."""
        find = partial(total_scores, genes=self._genes, criterion="ncm", prior=self.prior)
        if self.criterion == "ncm" or len(self._genes.individuals) <= MAX_COMPLETE:
            values = find(networks, progress=self._still_working)
            self._likelihoods.update(zip(networks, values.tolist(), strict=True))
            return
        deadline = time.thread_time() + (_INTERIM_SECONDS if self._is_interim else _FINAL_SECONDS)

        def in_time(fraction: float) -> None:
            self._still_working(fraction)
            if time.thread_time() > deadline:
                raise TimeoutError

        # The engine refuses with an InputError. Either way the result shows the gap as NaN.
        with suppress(TimeoutError, InputError):
            for network in networks:
                self._likelihoods[network] = float(find([network], progress=in_time)[0])
