"""What a search returns, and how it shows its best so far."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.inference.criteria import Criterion
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network


@dataclass(frozen=True)
class Scored:
    """A network with its score under both criteria."""

    network: Network
    log_likelihood: float
    mdc_cost: float

    def score(self, criterion: Criterion) -> float:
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
    criterion: Criterion
    tau: float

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
        name = "MDC cost" if self.criterion == "mdc" else f"NCM log-likelihood (τ = {self.tau:g})"
        proof = (
            f"Proved: all {self.candidates:,} candidates were scored."
            if self.exhaustive
            else f"Not proved: {self.candidates:,} networks were scored, and another may be better."
        )
        return f"{ties} the best {name.replace('inf', '∞')}, {self.score:.10g}. {proof}"

    def __repr__(self) -> str:
        rows = (f"{s.log_likelihood:14.6f} {s.mdc_cost:10.8g}  {s.network}" for s in self.best)
        return "\n".join([self.verdict(), f"{'NCM log L':>14} {'MDC cost':>10}  network", *rows])


Report = Callable[[SearchResult], None]
"""Called with the best so far, on the searching thread, a few times a second."""


class Reporter:
    """Turns a search's leaders into results, without letting that slow the search."""

    def __init__(
        self, genes: GeneTrees, criterion: Criterion, tau: float, report: Report | None
    ) -> None:
        self._genes, self.criterion, self.tau, self._report = genes, criterion, tau, report
        self._scored: dict[Network, Scored] = {}
        self._due = 0.0

    def offer(self, result: Callable[[], SearchResult]) -> None:
        """Report the best so far, if anyone is listening and it is time to."""
        started = time.monotonic()
        if self._report and started >= self._due:
            self._report(result())
            self._due = started + max(0.2, 20 * (time.monotonic() - started))

    def result(
        self,
        best: Sequence[Network],
        by_reticulations: Sequence[Network],
        *,
        ties: int,
        candidates: int,
        exhaustive: bool,
    ) -> SearchResult:
        new = [n for n in dict.fromkeys([*best, *by_reticulations]) if n not in self._scored]
        scores = log_likelihoods(new, self._genes, tau=self.tau), mdc_costs(new, self._genes)
        for network, log_likelihood, cost in zip(new, *scores, strict=True):
            self._scored[network] = Scored(network, float(log_likelihood), float(cost))
        return SearchResult(
            best=tuple(self._scored[network] for network in best),
            by_reticulations=tuple(self._scored[network] for network in by_reticulations),
            ties=ties,
            candidates=candidates,
            exhaustive=exhaustive,
            criterion=self.criterion,
            tau=self.tau,
        )
