"""Both scores of every candidate, for plotting one against the other and for ranking."""

import math
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.effort import check_search, search_effort
from ncmviz.inference.exhaustive.batch_scorer import BatchScorer
from ncmviz.inference.exhaustive.candidates import Candidates, candidates
from ncmviz.inference.exhaustive.leaders import Standings
from ncmviz.inference.results import OnInterimResult, Reporter
from ncmviz.inference.score_table import ScoreTable
from ncmviz.progress import Progress, part, silent

_MAX_IN_MEMORY = 4_000_000
_MAX_CANDIDATES = 200_000_000
"""Their scores take 3.2 GB of temporary files."""


@dataclass(frozen=True, eq=False, repr=False)
class Landscape(ScoreTable):
    """The scores of all candidates, fewest reticulations first.

    Beyond four million candidates the two arrays are maps of temporary files.
    """

    candidates: Candidates
    _ranking: BatchScorer = field(kw_only=True)

    def at(
        self, tau: float, prior_mean: float | None = None, *, progress: Progress = silent
    ) -> Landscape:
        """The same candidates under another prior. MDC does not depend on it."""
        prior = Prior(tau, self.prior_mean if prior_mean is None else prior_mean)
        scores = _scores(self._ranking, "ncm", prior, progress)
        return replace(self, tau=tau, prior_mean=prior.mean, log_likelihoods=scores)

    def best_by_reticulations(self, criterion: CriterionName) -> Ints:
        """The best candidate with exactly 0, 1, 2, … reticulations."""
        levels = pairwise(self.candidates.starts)
        return np.concatenate([self._leaders(criterion, 1, *level) for level in levels])


def landscape(
    genes: GenesLike,
    *,
    reticulations: int,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    species: Iterable[str] | None = None,
    progress: Progress = silent,
    report: OnInterimResult | None = None,
) -> Landscape:
    """Score every network with at most so many reticulations under both criteria.

    Args:
        genes: The gene trees.
        reticulations: The most that a network may have.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        species: All the species to place, if the gene trees lack some.
        progress: Called with the fraction done.
        report: Called with the best so far by NCM.

    Returns:
        The arrays `log_likelihoods` and `mdc_costs`, in the order of `candidates`.

    >>> scores = landscape("((A,B),(C,D)); (A,(D,(B,C))); (B,(D,(A,C)));", reticulations=0)
    >>> print(scores[scores.top("mdc")[0]].network, len(scores.optima("ncm")), len(scores))
    ((A,B),(C,D)); 2 15
    """
    genes = read_gene_trees(genes)
    names, prior = check_search(genes, species, reticulations, "ncm"), Prior(tau, prior_mean)
    effort = search_effort(genes, reticulations=reticulations, species=names)
    effort.check(seconds=effort.seconds)
    if effort.candidates > _MAX_CANDIDATES:
        raise InputError(
            f"A landscape holds at most {_MAX_CANDIDATES:,} networks, not some "
            f"{effort.candidates:.1e}. Use a search, which keeps only the best, or fewer "
            "reticulations."
        )
    space = candidates(names, reticulations, progress=part(progress, 0, 0.02))
    ranking = BatchScorer(genes, space, threads=None)
    reporter = Reporter(genes, "ncm", prior, report, part(progress, 0.02, 0.51))
    standings = report and Standings(space, reporter, top=10)
    log_likelihoods = _scores(ranking, "ncm", prior, reporter.progress, standings)
    costs = _scores(ranking, "mdc", prior, part(progress, 0.51, 1))
    return Landscape(space, tau, log_likelihoods, costs, prior_mean, _ranking=ranking)


def _scores(
    ranking: BatchScorer,
    criterion: CriterionName,
    prior: Prior,
    progress: Progress,
    standings: Standings | None = None,
) -> Floats:
    def as_scores(first: int, losses: Floats) -> Floats:
        if standings:
            standings.add(first, losses)
        return as_loss(losses, criterion)

    scores = starmap(
        as_scores, ranking.losses(criterion, prior, any_prior=False, progress=progress)
    )
    if len(ranking.candidates) <= _MAX_IN_MEMORY:
        return np.concatenate(list(scores))
    try:
        with tempfile.TemporaryFile() as file:
            file.writelines(block.data for block in scores)
            file.flush()
            return np.asarray(np.memmap(file, np.float64, "r"))
    except OSError as error:
        raise InputError(
            f"The scores need {8e-9 * len(ranking.candidates):.1f} GB in the temporary folder "
            f"({error.strerror}). Free some space there, or use fewer reticulations."
        ) from error
