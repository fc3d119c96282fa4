"""Find the best networks for some gene trees."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from ncmviz.coalescent.criteria import ALL_CRITERIA, CriterionName
from ncmviz.coalescent.prior import Prior, PriorMean
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.effort import check_search, search_effort
from ncmviz.inference.exhaustive.search import exhaustive_search
from ncmviz.inference.likelihood.search import LikelihoodSearch
from ncmviz.inference.local.climb import LocalSearch
from ncmviz.inference.local.restrictions import Restrictions, resolved
from ncmviz.inference.local.scorer import Scorer
from ncmviz.inference.planning import check_local, plan_search
from ncmviz.inference.prior_mean import POOLED, USUAL_SEARCHES, search_with_fitted_mean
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
    prior_mean: PriorMean = 1.0,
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
    forecast: Callable[[float], None] | None = None,
) -> SearchResult:
    """The best binary networks with at most so many reticulations.

    By NCM and MDC every candidate is scored, which proves the optimum, wherever that takes a few
    minutes at most; otherwise the search is local. A search by ML is always local.

    Args:
        genes: The gene trees.
        reticulations: The most that a network may have.
        criterion: "ncm", "mdc", or "ml" for the likelihood of fitted lengths and γ that all loci
            share.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off, or "fit" for the likeliest.
        top: How many networks to list.
        exhaustive: True insists on a proof, and False on a local search.
        species: All the species to place, if the gene trees lack some.
        start: A network to climb from. This and the next two make the search local.
        backbone: A tree that every network must display.
        hybrids: The only species that may descend from a reticulation.
        restarts: How many further climbs a local search makes; by default, more if quick.
        seed: The same seed gives the same result.
        threads: By default, one for each available core. It never changes the result.
        progress: Called with the fraction done. It cancels the search by raising.
        report: Called with the best so far.
        forecast: Called before the work starts, with the seconds that it may take on one core.

    Returns:
        The `best` networks, the winning `network` and its `score`, and a `verdict()`.

    >>> found = search("((A,B),C); ((A,B),C); (A,(B,C));", reticulations=0, criterion="mdc")
    >>> print(found.network, found.score, found.exhaustive, found.candidates)
    ((A,B),C); 1.0 True 3
    """
    genes = read_gene_trees(genes)
    names = check_search(genes, species, reticulations, criterion, ALL_CRITERIA)
    prior = Prior(tau, 1.0 if prior_mean == "fit" else prior_mean)
    check_count(top, "The number of networks to list", least=1, most=MAX_TOP)
    if restarts is not None:
        check_count(restarts, "The number of restarts", least=0, most=10_000)
    check_seed(seed)
    if threads is not None:
        check_count(threads, "The number of threads", least=1, most=MAX_THREADS)
    is_guided = any(option is not None for option in (start, backbone, hybrids))
    _check_method(criterion, prior_mean, exhaustive, is_guided)
    if exhaustive is not False and not is_guided and criterion != "ml":
        effort = search_effort(
            genes, reticulations=reticulations, criterion=criterion, species=names
        )
        if exhaustive := exhaustive or effort.affordable:
            effort.check()
            seconds = effort.seconds

    restrictions = Restrictions(
        backbone=None if backbone is None else read_network(backbone),
        hybrids=None if hybrids is None else frozenset(split_names(hybrids, names)),
    )
    restrictions.check(names)
    first = None if start is None else resolved(read_network(start))
    if first is not None:
        restrictions.check_start(first, names, reticulations)
    if not exhaustive:
        check_local(genes, names, reticulations)
        tree = resolved(restrictions.backbone or good_tree(genes, species=names))
        plan = plan_search(genes, tree, reticulations, criterion, restarts, has_start=bool(first))
        seconds = plan.seconds
    if forecast:
        forecast(seconds * (USUAL_SEARCHES if prior_mean == "fit" else 1))
    listed = max(top, POOLED) if prior_mean == "fit" else top

    def search_under(prior: Prior, progress: Progress) -> SearchResult:
        reporter = Reporter(genes, criterion, prior, report, progress)
        if exhaustive:
            return exhaustive_search(
                genes, reticulations, reporter, species=names, top=listed, threads=threads
            )
        limits = {"reticulations": reticulations, "top": listed, "seed": int(seed)}
        if criterion == "ml":
            fitting = LikelihoodSearch(
                genes, reporter, restrictions, species=names, threads=threads, **limits
            )
            return fitting.run(first, tree, plan.restarts)
        scorer = Scorer(genes, criterion, prior, plan.sample_sizes, seed=seed, threads=threads)
        return LocalSearch(scorer, reporter, restrictions, **limits).run(first, tree, plan.restarts)

    if prior_mean != "fit":
        return search_under(prior, progress)
    result = search_with_fitted_mean(search_under, genes, tau, progress)
    return replace(result, best=result.best[:top])


def _check_method(
    criterion: CriterionName, prior_mean: PriorMean, exhaustive: bool | None, is_guided: bool
) -> None:
    if exhaustive and is_guided:
        raise InputError(
            "A start, a backbone and named hybrids belong to local search. Leave them out of an "
            "exhaustive one."
        )
    if exhaustive and criterion == "ml":
        raise InputError(
            "A search by ML fits only the promising networks, so it cannot be exhaustive. Leave "
            "that option out, or search by NCM or MDC."
        )
    if prior_mean == "fit" and criterion != "ncm":
        raise InputError(
            "Only a search by NCM can fit the prior's mean, since no other criterion has a prior. "
            "Give a number, or leave it out."
        )
