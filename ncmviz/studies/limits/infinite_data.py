"""What each criterion converges on as loci are added without end."""

import math
from dataclasses import dataclass

from ncmviz.coalescent.criteria import CriterionName, check_criterion
from ncmviz.coalescent.distribution import (
    Individuals,
    expected_gene_trees,
    ncm_expected_gene_trees,
)
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import score_both
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.errors import InputError
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.exhaustive.search import Optima
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.limits.data_sets import both_optima, optima_columns
from ncmviz.tabular import Columns, Tabular

_LISTED = 4


@dataclass(frozen=True, eq=False)
class InfiniteData(Tabular):
    """The exact winners. Scores are for one locus."""

    truth: Network
    optima: dict[CriterionName, Optima]
    truth_scores: dict[CriterionName, float]

    def winners(self, criterion: CriterionName) -> list[Network]:
        """All the networks that tie for the best score."""
        check_criterion(criterion)
        return self.optima[criterion].networks

    def truth_wins(self, criterion: CriterionName) -> bool:
        """Whether the truth is among the winners."""
        return self.truth in self.winners(criterion)

    def __str__(self) -> str:
        lines = []
        for criterion, optima in self.optima.items():
            winners = self.winners(criterion)
            alone = "wins" if len(winners) == 1 else f"is one of {len(winners):,} winners"
            verdict = alone if self.truth in winners else f"loses to {optima.score:.6f}"
            score = self.truth_scores[criterion]
            lines.append(f"{criterion.upper()}: the truth, at {score:.6f} a locus, {verdict}")
            lines += [f"  {network}" for network in winners[:_LISTED] if network != self.truth]
        return "\n".join(lines)

    def headline(self) -> str:
        def outcome(criterion: CriterionName) -> str:
            if not self.truth_wins(criterion):
                return "loses"
            return "wins" if len(self.optima[criterion].indices) == 1 else "ties"

        return "the truth " + " and ".join(f"{outcome(c)} by {c.upper()}" for c in self.optima)

    def columns(self) -> Columns:
        return optima_columns(self.optima)


def infinite_data(
    truth: NetworkLike,
    *,
    reticulations: int | None = None,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    mechanism: Mechanism = "common",
    individuals: Individuals = None,
    progress: Progress = silent,
) -> InfiniteData:
    """Search every candidate, with each gene tree weighted by its true probability.

    Args:
        truth: The network that the gene trees come from.
        reticulations: The most that a candidate may have; by default as many as the truth.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        mechanism: "common" or "prior", as for `simulate`.
        individuals: A number for all species, or for some by name.

    Returns:
        `InfiniteData`, with each criterion's `winners` and whether the `truth_wins`.

    >>> limit = infinite_data("(((A,B):0.1,C):0.1,D);")
    >>> limit.truth_wins("ncm"), limit.winners("mdc")
    (True, [<Network ((A,B),(C,D));>])
    """
    truth, prior = read_network(truth), Prior(tau, prior_mean)
    genes = expected_under(truth, mechanism, tau, individuals, prior_mean=prior_mean)
    most = len(truth.reticulations) if reticulations is None else reticulations
    optima = both_optima(genes, most, prior, truth.species, progress)
    scores = score_both([truth], genes, prior, progress=part(progress, 1, 1))
    return InfiniteData(truth, optima, {name: float(scores.totals(name)[0]) for name in optima})


def expected_under(
    truth: Network,
    mechanism: Mechanism,
    tau: float,
    individuals: Individuals,
    loci: int = 1,
    *,
    prior_mean: float = 1.0,
) -> GeneTrees:
    if mechanism == "common":
        return expected_gene_trees(truth, loci=loci, individuals=individuals)
    if mechanism == "prior":
        return ncm_expected_gene_trees(
            truth, loci=loci, individuals=individuals, tau=tau, prior_mean=prior_mean
        )
    raise InputError(
        f"Exact probabilities need the mechanism 'common' or 'prior', not {mechanism!r}. "
        "Simulate many loci instead."
    )
