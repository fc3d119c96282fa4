"""What a search returns, and how it shows its best so far."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from ncmviz.coalescent.criteria import MDC, ML, NCM, CriterionName, as_loss, criterion_named
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import mdc_costs, total_scores
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.tabular import Columns, Tabular

_INTERIM_SECONDS, _FINAL_SECONDS = 0.5, 20.0
_FEW_CLIMBS = 3


@dataclass(frozen=True)
class Scored(Tabular):
    """A network with its scores."""

    network: Network
    """After a search by ML it has its fitted lengths and γ."""
    log_likelihood: float
    """By NCM. NaN after a search by another criterion, if NCM is too slow on this network."""
    mdc_cost: float
    fitted_log_likelihood: float = math.nan
    """The greatest under the common mechanism. Only a search by ML finds it."""

    def __eq__(self, other: object) -> bool:
        # A dataclass's own test finds that a missing score differs from itself.
        return isinstance(other, Scored) and vars(self) == vars(other)

    def score(self, criterion: CriterionName) -> float:
        scores = {
            "ncm": self.log_likelihood,
            "mdc": self.mdc_cost,
            "ml": self.fitted_log_likelihood,
        }
        return scores[criterion_named(criterion).key]

    def headline(self) -> str:
        known = [c for c in (ML, NCM, MDC) if not math.isnan(self.score(c.key))]
        scores = (f"{c.label} {c.score_name} {self.score(c.key):z.10g}" for c in known)
        return f"{self.network} {', '.join(scores)}"

    def columns(self) -> Columns:
        return _columns([self])


def _columns(rows: Sequence[Scored]) -> Columns:
    columns: dict[str, list[object]] = {
        "network": [row.network for row in rows],
        "reticulations": [len(row.network.reticulations) for row in rows],
        "log_likelihood": [row.log_likelihood for row in rows],
        "mdc_cost": [row.mdc_cost for row in rows],
    }
    if not math.isnan(rows[0].fitted_log_likelihood):
        columns["fitted_log_likelihood"] = [row.fitted_log_likelihood for row in rows]
    return columns


@dataclass(frozen=True, repr=False)
class SearchResult(Tabular):
    """What a search found. `print` lists its best networks under the verdict."""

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
    prior_mean_fitted: bool = False
    fitted: int = 0
    """How many of the candidates a search by ML fitted. It only screened the others."""
    too_slow: int = 0
    """How many more it chose to fit, and passed over as too slow."""
    subsample: str = ""
    """What the fitted likelihoods were computed on, if not on all of the data."""
    climbs: int = 0
    """How many climbs, each from a start of its own, a local search by NCM or MDC finished."""
    climbs_agreeing: int = 0
    """How many of them ended at the best score. The fewer, the likelier a better network is."""

    @property
    def network(self) -> Network:
        """The winner, or the first of the tied winners."""
        return self.best[0].network

    @property
    def score(self) -> float:
        """The winner's log-likelihood or cost, whichever was searched on."""
        return self.best[0].score(self.criterion)

    def headline(self) -> str:
        criterion = criterion_named(self.criterion)
        proof = "proved" if self.exhaustive else "not proved"
        score = f"{criterion.label} {criterion.score_name} {self.score:z.10g}"
        return f"{score} ({proof}) for {self.network}"

    def columns(self) -> Columns:
        return _columns(self.best)

    def verdict(self) -> str:
        """A few sentences on how far the result can be trusted."""
        ties = f"{self.ties:,} networks tie for" if self.ties > 1 else "One network has"
        name = {
            "ncm": f"NCM log-likelihood ({Prior(self.tau, self.prior_mean)})",
            "mdc": "MDC cost",
            "ml": ML.score_name,
        }[self.criterion]
        work = f"{self.candidates:,} networks were scored"
        if self.criterion == "ml":
            work = f"{self.fitted:,} of the {self.candidates:,} networks screened were fitted"
        sentences = [
            f"{ties} the best {name}, {self.score:z.10g}.",
            f"Proved: all {self.candidates:,} candidates were scored."
            if self.exhaustive
            else f"Not proved: {work}, and another may be better.",
        ]
        if self.climbs > 1:
            sentences.append(climbs_sentence(self.climbs_agreeing, self.climbs))
        if self.prior_mean_fitted:
            sentences.append(
                "The mean was fitted to the leaders, and the ranking is for that mean."
            )
        if self.too_slow:
            sentences.append(f"{self.too_slow:,} more would have been too slow to fit.")
        if self.subsample:
            sentences.append(f"These fits use {self.subsample}.")
        return " ".join(sentences)

    def __str__(self) -> str:
        is_ml = self.criterion == "ml"
        lines = [
            self.verdict(),
            f"{'Fitted log L':>14} " * is_ml + f"{'NCM log L':>14} {'MDC cost':>10}  network",
        ]
        for row in self.best:
            ncm = f"{row.log_likelihood:14.6f}".replace("nan", "  -")
            fitted = f"{row.fitted_log_likelihood:z14.6f} " * is_ml
            lines.append(f"{fitted}{ncm} {row.mdc_cost:10.8g}  {row.network}")
        if any(math.isnan(row.log_likelihood) for row in self.best):
            lines.append("A dash marks an NCM score that is too slow with so many individuals.")
        return "\n".join(lines)


def climbs_sentence(agreeing: int, climbs: int) -> str:
    """
    >>> climbs_sentence(7, 20)
    '7 of 20 climbs ended at the best score.'
    """
    if agreeing == climbs:
        return f"All {climbs:,} climbs ended at the best score."
    only = "Only " * (agreeing < _FEW_CLIMBS)
    return f"{only}{agreeing:,} of {climbs:,} climbs ended at the best score."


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
        heights: Mapping[Network, float] | None = None,
        losses: Mapping[Network, float] | None = None,
    ) -> SearchResult:
        """`heights` are fitted log-likelihoods. Exact `losses` spare scoring networks again."""
        networks = list(dict.fromkeys([*best, *by_reticulations]))
        if losses:
            known = self._likelihoods if self.criterion == "ncm" else self._costs
            known.update((n, as_loss(losses[n], self.criterion)) for n in networks)
        self._find_likelihoods([n for n in networks if n not in self._likelihoods])
        new = [network for network in networks if network not in self._costs]
        costs = mdc_costs(new, self._genes, progress=self._still_working)
        self._costs.update(zip(new, costs.tolist(), strict=True))

        def scored(network: Network) -> Scored:
            likelihood, cost = self._likelihoods.get(network, math.nan), self._costs[network]
            return Scored(network, likelihood, cost, heights[network] if heights else math.nan)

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
