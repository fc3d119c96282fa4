"""What each criterion converges on as loci are added without end."""

import math
from dataclasses import dataclass

from ncmviz.coalescent.criteria import CriterionName, check_criterion
from ncmviz.coalescent.distribution import (
    Individuals,
    expected_gene_trees,
    ncm_expected_gene_trees,
)
from ncmviz.coalescent.scores import log_likelihood, mdc_cost
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.errors import InputError
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.exhaustive.search import Optima
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent
from ncmviz.studies.limits.data_sets import both_optima

_LISTED = 4


@dataclass(frozen=True, eq=False, repr=False)
class InfiniteData:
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

    def __repr__(self) -> str:
        lines = []
        for criterion, optima in self.optima.items():
            winners = self.winners(criterion)
            alone = "wins" if len(winners) == 1 else f"is one of {len(winners):,} winners"
            verdict = alone if self.truth in winners else f"loses to {optima.score:.6f}"
            score = self.truth_scores[criterion]
            lines.append(f"{criterion.upper()}: the truth, at {score:.6f} a locus, {verdict}")
            lines += [f"  {network}" for network in winners[:_LISTED] if network != self.truth]
        return "\n".join(lines)


def infinite_data(
    truth: NetworkLike,
    *,
    reticulations: int | None = None,
    tau: float = math.inf,
    mechanism: Mechanism = "common",
    individuals: Individuals = None,
    progress: Progress = silent,
) -> InfiniteData:
    """Search every candidate, with each gene tree weighted by its true probability.

    Candidates have at most as many reticulations as the truth, unless told otherwise.

    >>> limit = infinite_data("(((A,B):0.1,C):0.1,D);")
    >>> limit.truth_wins("ncm"), limit.winners("mdc")
    (True, [<Network ((A,B),(C,D));>])
    """
    truth = read_network(truth)
    genes = expected_under(truth, mechanism, tau, individuals)
    most = len(truth.reticulations) if reticulations is None else reticulations
    optima = both_optima(genes, most, tau, truth.species, progress)
    scores: dict[CriterionName, float] = {
        "ncm": log_likelihood(truth, genes, tau=tau),
        "mdc": mdc_cost(truth, genes),
    }
    return InfiniteData(truth, optima, scores)


def expected_under(
    truth: Network, mechanism: Mechanism, tau: float, individuals: Individuals, loci: int = 1
) -> GeneTrees:
    if mechanism == "common":
        return expected_gene_trees(truth, loci=loci, individuals=individuals)
    if mechanism == "prior":
        return ncm_expected_gene_trees(truth, loci=loci, individuals=individuals, tau=tau)
    raise InputError(
        f"Exact probabilities need the mechanism 'common' or 'prior', not {mechanism!r}. "
        "Simulate many loci instead."
    )
