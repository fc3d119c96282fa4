"""How a local search will spend its time, and how long it will take.

Nothing here reads a clock, a cache or the number of cores, so one input always has one plan.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.errors import InputError
from ncmviz.inference.effort import MAX_LOCAL_RETICULATIONS, MAX_LOCAL_SPECIES, MAX_SECONDS
from ncmviz.inference.likelihood.forecast import likelihood_seconds
from ncmviz.inference.likelihood.search import DEFAULT_RESTARTS
from ncmviz.inference.local.climb import nudges
from ncmviz.inference.local.scorer import is_expensive
from ncmviz.inference.local.walks import with_reticulations
from ncmviz.inference.prices import SECONDS_TO_BUILD, mean_price, rough_time
from ncmviz.inference.subsamples import thinned
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network

_SECONDS_FOR_RESTARTS = 10.0
_LEAST_RESTARTS, _MOST_RESTARTS = 4, (8, 24, 60)
"""The most are for 0, 1 and more reticulations, on 7 or more species."""
_MOVES_PER_EDGE_PAIR = (0.25, 0.4, 0.8, 1.5, 2.0)
"""How many moves a climb makes with 0, 1, 2, … reticulations, for each pair of edges."""
_SHARES_SAMPLED = {16: 1.0, 48: 0.3, 192: 0.1}
"""The sizes of the samples, and roughly what share of the neighbours each is tried on."""
_SHARE_FINISHED = 0.05
_SECONDS_WORTH_SAMPLING = 1e-3
_TRIAL_NETWORKS = 12


@dataclass(frozen=True)
class SearchPlan:
    restarts: int
    seconds: float
    """On one core."""
    sample_sizes: tuple[int, ...] = ()
    """How many topologies a neighbour is tried on, in turn, before it is scored on them all."""


def check_local(genes: GeneTrees, species: Sequence[str], reticulations: int) -> None:
    """Refuse a local search that is too large."""
    if len(species) > MAX_LOCAL_SPECIES or reticulations > MAX_LOCAL_RETICULATIONS:
        raise InputError(
            f"A search takes at most {MAX_LOCAL_SPECIES} species and {MAX_LOCAL_RETICULATIONS} "
            f"reticulations, not {len(species)} and {reticulations}. Keep fewer species, or ask "
            "for fewer reticulations."
        )
    pack_genes(genes)  # This refuses gene trees with too many leaves.


def plan_search(
    genes: GeneTrees,
    tree: Network,
    reticulations: int,
    criterion: CriterionName,
    restarts: int | None,
    *,
    has_start: bool,
) -> SearchPlan:
    """The plan of a search that begins at a tree. One that would take too long is refused."""
    rng = random.Random(0)

    def is_cheap(network: Network) -> bool:
        return not is_expensive(network, genes, criterion)

    trials = range(_TRIAL_NETWORKS if reticulations else 1)
    typical = [with_reticulations(rng, tree, reticulations, is_cheap) for _ in trials]
    if criterion == "ml":
        restarts = DEFAULT_RESTARTS if restarts is None else restarts
        plan = SearchPlan(restarts, likelihood_seconds(genes, typical, reticulations, restarts))
    else:
        plan = _plan_climbs(genes, typical, reticulations, criterion, restarts, has_start)
    if plan.seconds > MAX_SECONDS:
        raise InputError(
            f"A search is limited to an hour, and this one would take {rough_time(plan.seconds)}. "
            "Use fewer reticulations, individuals or restarts"
            + ("." if criterion == "mdc" else ", or the quicker MDC criterion.")
        )
    return plan


def _plan_climbs(
    genes: GeneTrees,
    typical: Sequence[Network],
    reticulations: int,
    criterion: CriterionName,
    restarts: int | None,
    has_start: bool,
) -> SearchPlan:
    species = len(typical[0].species)
    each = full = mean_price(typical, genes, criterion)
    sizes = tuple(size for size in _SHARES_SAMPLED if 3 * size <= len(genes.topologies))
    if full < _SECONDS_WORTH_SAMPLING:
        sizes = ()
    if sizes:
        each = _SHARE_FINISHED * full + sum(
            _SHARES_SAMPLED[size] * mean_price(typical, thinned(genes, size), criterion)
            for size in sizes
        )
    moves = _MOVES_PER_EDGE_PAIR[reticulations] * (2 * species - 1 + 3 * reticulations) ** 2
    climb = moves * (SECONDS_TO_BUILD + each)
    if restarts is None:
        most = _MOST_RESTARTS[min(reticulations, 2)] * min(species / 7, 1) ** 3
        restarts = max(_LEAST_RESTARTS, round(min(most, _SECONDS_FOR_RESTARTS / (1.5 * climb))))
    # The climb that adds a reticulation at a time costs about two.
    first = has_start + 2 * (restarts > 0 or not has_start)
    return SearchPlan(restarts, climb * (first + restarts + nudges(restarts)), sizes)
