"""A reticulation's improvement in score, against that expected under the null model."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, as_loss, check_criterion
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.simulate import random_numbers
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.effort import MAX_SECONDS, search_effort
from ncmviz.inference.exhaustive.search import search_many
from ncmviz.inference.results import Scored, SearchResult
from ncmviz.inference.search import search
from ncmviz.inference.sizes import has_table
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import MAX_RETICULATIONS, Network
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.studies.gene_flow.asymmetry import Asymmetry
from ncmviz.studies.gene_flow.blocks import blocks_of
from ncmviz.studies.gene_flow.contenders import Contenders, check_species
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.sign_flips import SignFlips
from ncmviz.studies.gene_flow.steps import LEVEL as LEVEL
from ncmviz.studies.gene_flow.steps import Steps
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import counted
from ncmviz.ties import tie_margin

MAX_REPLICATES = 10_000
_PENALTY = 1e-4

Curves = Mapping[CriterionName, SearchResult]


def reticulation_curves(
    genes: GenesLike,
    *,
    reticulations: int = 2,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> Curves:
    """How the best score grows with the number of reticulations.

    Args:
        genes: The gene trees.
        reticulations: The most to try.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        A search by each criterion, whose `by_reticulations` has the best with 0, 1, 2, … of them.

    >>> curves = reticulation_curves("((A,B),C); (A,(B,C));", reticulations=1)
    >>> [best.mdc_cost for best in curves["mdc"].by_reticulations]
    [1.0, 0.0]
    """
    genes = read_gene_trees(genes)
    return {
        criterion: search(
            genes,
            reticulations=reticulations,
            criterion=criterion,
            tau=tau,
            prior_mean=prior_mean,
            progress=nth_part(progress, stage, 2),
        )
        for stage, criterion in enumerate(CRITERIA)
    }


def best_up_to(result: SearchResult) -> list[Scored]:
    """The best network with at most 0, 1, 2, … reticulations."""

    def better(best: Scored, rival: Scored) -> Scored:
        old, new = (as_loss(s.score(result.criterion), result.criterion) for s in (best, rival))
        return rival if new < old - tie_margin(old) else best

    return list(accumulate(result.by_reticulations, better))


@dataclass(frozen=True, eq=False)
class ReticulationTest(Tabular):
    """A gain is how much the best score improves when one more reticulation is allowed."""

    reticulations: int
    null: Network
    """The network with fewer, and its fitted lengths and γ."""
    gains: Mapping[CriterionName, float]
    null_gains: Mapping[CriterionName, Floats]
    """The gain in each data set drawn without the asymmetries that `null` forbids."""
    caveats: tuple[str, ...]
    """How the data differ from those data sets."""
    asymmetry: SignFlips

    def p_value(self, criterion: CriterionName = "ncm") -> float:
        """That of `infer`'s test for gene flow, which is the same for either criterion."""
        check_criterion(criterion)
        return self.asymmetry.p_value

    def band(self, criterion: CriterionName) -> tuple[float, float]:
        """The 5th and 95th percentiles of the gain under the null model."""
        low, high = np.quantile(self.null_gains[criterion], [0.05, 0.95], method="weibull")
        return float(low), float(high)

    def __str__(self) -> str:
        lines = [
            f"Reticulation {self.reticulations}: p = {self.p_value():.2g}, against {self.null}"
        ]
        for criterion, gain in self.gains.items():
            low, high = self.band(criterion)
            lines.append(
                f"{criterion.upper()} gains {gain:.1f}; under the null, {low:.1f} to {high:.1f}"
            )
        return "\n".join([*lines, *self.caveats])

    def headline(self) -> str:
        return f"reticulation {self.reticulations}, p = {self.p_value():.2g}"

    def columns(self) -> Columns:
        lows, highs = zip(*map(self.band, self.gains), strict=True)
        return {
            "criterion": list(self.gains),
            "gain": list(self.gains.values()),
            "null_low": lows,
            "null_high": highs,
            "p_value": [self.p_value(name) for name in self.gains],
        }


def reticulation_test(
    genes: GenesLike,
    *,
    reticulations: int = 1,
    replicates: int = 200,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    seed: int = 0,
    progress: Progress = silent,
) -> ReticulationTest:
    """Test so many reticulations against one fewer, and see what NCM and MDC gain by it.

    The p-value is that of `infer`, and holds whatever lengths the loci have. For the gain under
    the null model, loci are drawn again as if they had no asymmetry, and searched again.

    Args:
        genes: The gene trees.
        reticulations: Which one is tested, counted from 1.
        replicates: How many data sets are drawn for the bands.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        seed: For the random numbers.

    Returns:
        `ReticulationTest`, with each criterion's gain, `band` and `p_value`.

    >>> test = reticulation_test(40 * "((A,B),C); (A,(B,C));", replicates=99)
    >>> test.p_value() < 0.001, test.gains["mdc"]
    (True, 40.0)
    """
    check_seed(seed)
    genes, rng = read_gene_trees(genes), random_numbers(seed)
    check_count(reticulations, "The number of reticulations", least=1, most=MAX_RETICULATIONS)
    check_count(replicates, "The number of replicates", least=1, most=MAX_REPLICATES)
    _check_testable(genes, reticulations, replicates)
    prior, quartets = Prior(tau, prior_mean), Quartets(genes, blocks_of(genes))
    contenders = Contenders(genes, reticulations - 1, seed, part(progress, 0, 0.1))
    steps = Steps(quartets, contenders, seed, part(progress, 0.1, 0.1))
    for _ in range(reticulations):
        step = steps.test_next()
    assert step.test and step.outcome
    shares = _without_asymmetry(genes, step.test, quartets)
    drawn = rng.multinomial(round(genes.loci), shares, replicates)
    counts, gains, null_gains = np.vstack([genes.weights, drawn]), {}, {}
    for stage, criterion in enumerate(CRITERIA):
        share = nth_part(part(progress, 0.1, 1), stage, len(CRITERIA))
        found = _gains(genes, counts, reticulations, criterion, prior, share)
        gains[criterion], null_gains[criterion] = float(found[0]), found[1:]
    return ReticulationTest(
        reticulations, step.test.null, gains, null_gains, _caveats(genes), step.outcome
    )


def _check_testable(genes: GeneTrees, reticulations: int, replicates: int) -> None:
    check_species(genes)
    if len(genes.individuals) > MAX_COMPLETE:
        raise InputError(
            f"This takes up to {MAX_COMPLETE} individuals, not {len(genes.individuals)}, as it "
            "searches all networks for every replicate. Use `infer`, which has the same test."
        )
    if not _seconds_to_test(genes, reticulations, replicates) <= MAX_SECONDS:
        raise InputError(
            f"Searching all networks with {counted(reticulations, 'reticulation')} for each of "
            f"{replicates:,} replicates would take over an hour. Use fewer of either, or fewer "
            "species."
        )


def _seconds_to_test(genes: GeneTrees, reticulations: int, replicates: int) -> float:
    """A rough forecast, on one core."""
    effort = search_effort(genes, reticulations=reticulations)
    # Without a table the time goes on scoring topologies, which the replicates share.
    passes = replicates if has_table(genes, genes.species) else 2
    return 2 * (effort.table_seconds + passes * effort.ranking_seconds)


def _without_asymmetry(genes: GeneTrees, test: Asymmetry, quartets: Quartets) -> Floats:
    """The topologies' shares, tilted as little as will make the null's quartets symmetric.

    Unlike the shares of a fitted network, these keep whatever lengths the loci have.
    """
    differences = test.differences(quartets.of_topologies(slice(None)))
    logs = np.log(genes.weights)

    def loss(tilt: Floats) -> tuple[float, Floats]:
        # The penalty keeps the tilt finite where one of two resolutions never occurs.
        tilted, penalty = logs + differences @ tilt, _PENALTY * tilt
        return logsumexp(tilted) + penalty @ tilt / 2, softmax(tilted) @ differences + penalty

    tilt = np.zeros(differences.shape[1])
    if tilt.size:
        tilt = minimize(loss, tilt, jac=True, method="L-BFGS-B").x
    return softmax(logs + differences @ tilt)


def _gains(
    genes: GeneTrees,
    counts: Floats,
    reticulations: int,
    criterion: CriterionName,
    prior: Prior,
    progress: Progress,
) -> Floats:
    found = search_many(
        genes,
        counts,
        reticulations=reticulations,
        criterion=criterion,
        tau=prior.tau,
        prior_mean=prior.mean,
        progress=progress,
    )
    losses = as_loss(np.array([optima.by_reticulations for optima in found]), criterion)
    before = losses[:, :-1].min(axis=1)
    gains = before - losses[:, -1]
    return np.where(gains > tie_margin(before), gains, 0.0)


def _caveats(genes: GeneTrees) -> tuple[str, ...]:
    loci = genes.by_locus
    if loci is not None and len(loci.locus) > len(np.unique(loci.locus)):
        return ("The data have several trees a locus, and the loci behind the bands have one.",)
    return ()
