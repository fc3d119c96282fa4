"""Find the best networks for some gene trees."""

import math
from collections.abc import Iterable, Sequence

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.effort import check_local, check_search, search_effort
from ncmviz.inference.exhaustive.search import exhaustive_search
from ncmviz.inference.local.climb import LocalSearch
from ncmviz.inference.local.restrictions import Restrictions, resolved
from ncmviz.inference.local.scorer import Scorer
from ncmviz.inference.results import OnInterimResult, Reporter, SearchResult
from ncmviz.inference.start_tree import good_tree
from ncmviz.phylo.names import split_names
from ncmviz.progress import Progress, silent

MAX_TOP = 10_000
MAX_THREADS = 64


def search(
    genes: GenesLike,
    *,
    reticulations: int,
    criterion: CriterionName = "ncm",
    tau: float = math.inf,
    prior_mean: float = 1.0,
    top: int = 10,
    exhaustive: bool | None = None,
    species: Iterable[str] | None = None,
    start: NetworkLike | None = None,
    backbone: NetworkLike | None = None,
    hybrids: Iterable[str] | None = None,
    restarts: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    report: OnInterimResult | None = None,
) -> SearchResult:
    """The best binary networks with at most so many reticulations.

    Every candidate is scored, which proves the optimum, wherever that takes a few minutes at
    most; otherwise the search is local. Set `exhaustive` to choose for yourself.

    `species` may add species that the gene trees lack. `report` receives the best so far.

    These make the search local: a network to `start` from, a `backbone` tree that every network
    must display, and the `hybrids` that alone may descend from a reticulation. A local search
    makes `restarts` further climbs, and gives the same result for the same `seed`.

    >>> found = search("((A,B),C); ((A,B),C); (A,(B,C));", reticulations=0, criterion="mdc")
    >>> print(found.network, found.score, found.exhaustive, found.candidates)
    ((A,B),C); 1.0 True 3
    """
    genes = read_gene_trees(genes)
    names, prior = check_search(genes, species, reticulations, criterion), Prior(tau, prior_mean)
    restarts = _default_restarts(names) if restarts is None else restarts
    check_count(top, "The number of networks to list", least=1, most=MAX_TOP)
    check_count(restarts, "The number of restarts", least=0, most=10_000)
    check_seed(seed)
    if threads is not None:
        check_count(threads, "The number of threads", least=1, most=MAX_THREADS)
    reporter = Reporter(genes, criterion, prior, report, progress)

    is_guided = any(option is not None for option in (start, backbone, hybrids))
    if exhaustive and is_guided:
        raise InputError(
            "A start, a backbone and named hybrids belong to local search. Leave them out of an "
            "exhaustive one."
        )
    if exhaustive is not False and not is_guided:
        effort = search_effort(
            genes, reticulations=reticulations, criterion=criterion, species=names
        )
        if exhaustive or effort.affordable:
            effort.check()
            return exhaustive_search(
                genes, reticulations, reporter, species=names, top=top, threads=threads
            )

    restrictions = Restrictions(
        backbone=None if backbone is None else read_network(backbone),
        hybrids=None if hybrids is None else frozenset(split_names(hybrids, names)),
    )
    restrictions.check(names)
    first = None if start is None else resolved(read_network(start))
    if first is not None:
        restrictions.check_start(first, names, reticulations)
    check_local(genes, names, reticulations, criterion, restarts)
    scorer = Scorer(genes, criterion, prior, seed=seed, threads=threads)
    climber = LocalSearch(
        scorer, reporter, restrictions, reticulations=reticulations, top=top, seed=int(seed)
    )
    tree = resolved(restrictions.backbone or good_tree(genes, species=names))
    return climber.run(first, tree, restarts)


def _default_restarts(species: Sequence[str]) -> int:
    """Fewer for more species, which have more neighbours and take longer to score."""
    return min(20, max(4, round(4300 / len(species) ** 3)))
