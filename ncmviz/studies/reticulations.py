"""Is a reticulation real? Its gain in score, against the gain to expect from nothing."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, as_loss, check_criterion
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.fitting.fit import fit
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
from ncmviz.phylo.trees import is_binary, leaves
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import counted
from ncmviz.ties import tie_margin

MAX_REPLICATES = 10_000
LEVEL = 0.05
"""The largest p-value at which a reticulation is called real."""
_SHORTLIST = 3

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
    """The gain in each data set simulated from `null`."""
    caveats: tuple[str, ...]
    """How the data differ from what was simulated."""

    def p_value(self, criterion: CriterionName = "ncm") -> float:
        """The share of data sets that gain as much or more, counting the observed one too."""
        check_criterion(criterion)
        gain, null = self.gains[criterion], self.null_gains[criterion]
        return float((1 + np.count_nonzero(null >= gain - tie_margin(gain))) / (1 + len(null)))

    def band(self, criterion: CriterionName) -> tuple[float, float]:
        """The 5th and 95th percentiles of the gain from nothing. Above it, p is under about 5%."""
        low, high = np.quantile(self.null_gains[criterion], [0.05, 0.95], method="weibull")
        return float(low), float(high)

    def __str__(self) -> str:
        sets = counted(len(self.null_gains["ncm"]), "data set")
        lines = [f"Reticulation {self.reticulations}, against {sets} from {self.null}"]
        for criterion, gain in self.gains.items():
            low, high = self.band(criterion)
            lines.append(
                f"{criterion.upper()} gains {gain:.1f}; from nothing, {low:.1f} to {high:.1f}: "
                f"p = {self.p_value(criterion):.3f}"
            )
        return "\n".join([*lines, *self.caveats])

    def headline(self) -> str:
        values = (f"p = {self.p_value(name):.3f} by {name.upper()}" for name in self.gains)
        return f"reticulation {self.reticulations}, {', '.join(values)}"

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
    """Test so many reticulations against one fewer, by a parametric bootstrap.

    The best network with fewer is fitted under the common mechanism. Data sets like the given
    one are simulated from it, and each is searched exhaustively by both criteria.

    Args:
        genes: The gene trees.
        reticulations: Which one is tested, counted from 1.
        replicates: How many data sets are simulated.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        seed: For the random numbers.

    Returns:
        `ReticulationTest`, with each criterion's gain, `band` and `p_value`.

    >>> test = reticulation_test(40 * "((A,B),C); (A,(B,C));", replicates=99)
    >>> test.p_value("ncm")
    0.01
    """
    check_seed(seed)
    genes, rng = read_gene_trees(genes), random_numbers(seed)
    check_count(reticulations, "The number of reticulations", least=1, most=MAX_RETICULATIONS)
    check_count(replicates, "The number of replicates", least=1, most=MAX_REPLICATES)
    check_testable(genes, reticulations, replicates)
    prior = Prior(tau, prior_mean)
    null = _null_network(genes, reticulations - 1, prior, part(progress, 0, 0.1))
    simulated, counts = _simulate_like(genes, null, replicates, rng, part(progress, 0.1, 0.1))
    gains, null_gains = {}, {}
    for stage, criterion in enumerate(CRITERIA):
        share = part(progress, 0.1 + 0.45 * stage, 0.55 + 0.45 * stage)
        options = genes.species, reticulations, criterion, prior
        gains[criterion] = float(_gains(genes, genes.weights[None], *options, part(share, 0, 0))[0])
        null_gains[criterion] = _gains(simulated, counts, *options, share)
    return ReticulationTest(reticulations, null, gains, null_gains, _caveats(genes))


def check_testable(genes: GeneTrees, reticulations: int, replicates: int) -> None:
    if not 3 <= len(genes.individuals) <= MAX_COMPLETE:
        raise InputError(
            f"The test needs 3 to {MAX_COMPLETE} individuals, not {len(genes.individuals)}, as it "
            "searches all networks for every replicate. Keep another set of species."
        )
    if not seconds_to_test(genes, reticulations, replicates) <= MAX_SECONDS:
        raise InputError(
            f"Searching all networks with {counted(reticulations, 'reticulation')} for each of "
            f"{replicates:,} replicates would take over an hour. Use fewer of either, or fewer "
            "species."
        )


def seconds_to_test(genes: GeneTrees, reticulations: int, replicates: int) -> float:
    """A rough forecast, on one core."""
    effort = search_effort(genes, reticulations=reticulations)
    # Without a table the time goes on scoring topologies, which the replicates share.
    passes = replicates if has_table(genes, genes.species) else 2
    return 2 * (effort.table_seconds + passes * effort.ranking_seconds)


def _null_network(
    genes: GeneTrees, reticulations: int, prior: Prior, progress: Progress
) -> Network:
    """Of both criteria's leaders, the one that fits best.

    A criterion's own winner may be systematically wrong, as when NCM reverses an arrow, and
    data would then reject it for that reason alone.
    """
    curves = reticulation_curves(
        genes,
        reticulations=reticulations,
        tau=prior.tau,
        prior_mean=prior.mean,
        progress=part(progress, 0, 0),
    )
    leaders = dict.fromkeys(s.network for c in curves.values() for s in c.best[:_SHORTLIST])
    fits = (
        fit(network, genes, progress=nth_part(progress, i, len(leaders)))
        for i, network in enumerate(leaders)
    )
    return max(fits, key=lambda fitted: fitted.log_likelihood).network


def _simulate_like(
    genes: GeneTrees, null: Network, replicates: int, rng: np.random.Generator, progress: Progress
) -> tuple[GeneTrees, Floats]:
    """Topologies and counts[replicate, topology], with the data's loci and its missing leaves."""
    loci: dict[tuple[str, ...], float] = {}
    for tree, weight in zip(genes.topologies, genes.weights.tolist(), strict=True):
        sampled = tuple(sorted(genes.species_of[leaf] for leaf in leaves(tree)))
        loci[sampled] = loci.get(sampled, 0) + weight
    whole = np.diff(np.cumsum([0, *loci.values()]).round()).astype(np.int64)
    if not 1 <= whole.sum() <= 10**12:
        raise InputError(f"The test needs weights that count loci; these sum to {genes.loci:g}.")
    topologies, columns = [], []
    species_of: dict[str, str] = {}
    for sampled, count in zip(loci, whole, strict=True):
        progress(0)
        individuals = dict.fromkeys(null.species, 0) | Counter(sampled)
        expected = expected_gene_trees(null, individuals=individuals)
        counts = rng.multinomial(count, expected.weights / expected.weights.sum(), replicates)
        seen = np.flatnonzero(counts.any(axis=0))
        topologies += [expected.topologies[number] for number in seen]
        columns.append(counts[:, seen].astype(np.float64))
        species_of |= expected.species_of
    table = np.hstack(columns)
    frequencies = dict(zip(topologies, table.sum(axis=0), strict=True))
    return GeneTrees.from_frequencies(frequencies, species_of=species_of), table


def _gains(
    genes: GeneTrees,
    counts: Floats,
    species: tuple[str, ...],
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
        species=species,
        progress=progress,
    )
    losses = as_loss(np.array([optima.by_reticulations for optima in found]), criterion)
    before = losses[:, :-1].min(axis=1)
    gains = before - losses[:, -1]
    return np.where(gains > tie_margin(before), gains, 0.0)


def _caveats(genes: GeneTrees) -> tuple[str, ...]:
    caveats = []
    if not all(map(is_binary, genes.topologies)):
        caveats.append("The data have polytomies, and the simulated gene trees have none.")
    loci = genes.by_locus
    if loci is not None and len(loci.locus) > len(np.unique(loci.locus)):
        caveats.append("The data have several trees a locus, and the simulated loci have one.")
    return tuple(caveats)
