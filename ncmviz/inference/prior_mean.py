"""An NCM search in which the prior's mean is fitted together with the network."""

from collections.abc import Callable
from dataclasses import replace

from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import fit_prior_mean, total_scores
from ncmviz.inference.results import SearchResult
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part

POOLED = 10
"""How many leaders of each search get a mean of their own."""
USUAL_SEARCHES = 3
"""Under the first means, and then under the best."""

_FIRST_MEANS = (1.0, 4.0)


def search_with_fitted_mean(
    search_under: Callable[[Prior, Progress], SearchResult],
    genes: GeneTrees,
    tau: float,
    progress: Progress,
) -> SearchResult:
    """Search under some means, fit each leader's own, and search again until the best is stable."""
    results: dict[float, SearchResult] = {}
    fits: dict[Network, tuple[float, float]] = {}
    means, done = list(_FIRST_MEANS), 0.0
    while means:
        mean, goal = means.pop(0), done + (1 - done) / 3
        results[mean] = search_under(Prior(tau, mean), part(progress, done, goal))
        done, waiting = goal, part(progress, goal, goal)
        for network in (scored.network for scored in results[mean].best[:POOLED]):
            if network not in fits:
                own = Prior(tau, fit_prior_mean(network, genes, tau=tau, progress=waiting))
                height = total_scores([network], genes, "ncm", own, progress=waiting)[0]
                fits[network] = height, own.mean
        _, best_mean = max(fits.values())
        if not means and best_mean not in results:
            means.append(best_mean)
    # A local search under the best mean may miss the network that gave it.
    best = max([results[best_mean], *results.values()], key=lambda result: result.score)
    return replace(best, prior_mean_fitted=True)
