"""The candidates that the current network is ranked among."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import zip_longest
from typing import Literal, cast

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import fit_prior_mean, mdc_costs, total_scores
from ncmviz.errors import InputError
from ncmviz.formats.workspace.searches import SearchRecord
from ncmviz.inference.effort import search_effort, seconds_a_network
from ncmviz.inference.landscape import Landscape, landscape
from ncmviz.inference.prices import LONG_SECONDS, SECONDS_TO_BUILD, rough_time
from ncmviz.inference.results import Scored, SearchResult
from ncmviz.inference.score_table import ScoreTable
from ncmviz.inference.search import search
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import legal_moves, neighbours
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part, part
from ncmviz.state.jobs import wait_for_repaint
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import Renames, Scene, name_after, with_renames
from ncmviz.state.scores import ScoreCache, setting_for
from ncmviz.state.searches import prior_of

LEADERS = 10
"""How many networks a criterion lists."""

# Forecast seconds under one criterion: what keeps up with the slider, and what starts unasked.
_INSTANT, _UNASKED = 0.04, 1.5
_UNASKED_NEIGHBOURS = 4.0
_RESCORED: dict[CriterionName, int] = {"ncm": 12, "mdc": 4}
_KEPT = _SAVED = 12
_PAUSE_SECONDS = 0.3

Kind = Literal["all", "saved", "leaders", "neighbours", "few"]


@dataclass(frozen=True, eq=False)
class CandidateRanking:
    table: ScoreTable
    kind: Kind
    """Every candidate; the saved leaders of every candidate; the leaders of a ranking at another
    τ; the networks one move away; or, where those take too long, only the current one. The last
    two include the pins and what searches found."""
    instant: bool = False
    proofs: tuple[SearchRecord, ...] = ()
    """What a saved ranking was made from."""

    @property
    def prior(self) -> Prior:
        return Prior(self.table.tau, self.table.prior_mean)

    @property
    def proved(self) -> bool:
        """Whether the leaders are those of all candidates."""
        return self.kind in ("all", "saved")

    @property
    def candidates(self) -> int:
        """How many networks the leaders lead."""
        return self.proofs[0].candidates if self.proofs else len(self.table)

    def known_ranks(self, criterion: CriterionName) -> int:
        """The last rank that `table` can vouch for."""
        saved = (len(proof.networks) for proof in self.proofs if proof.criterion == criterion)
        return next(saved, len(self.table) + 1)

    def climbed_to_best(self, record: SearchRecord) -> bool:
        """Whether a local search's climbs bear on this ranking: the same prior and best score."""
        name, table = cast(CriterionName, record.criterion), self.table
        return (
            record.climbs > 1
            and setting_for(name, prior_of(record)) == setting_for(name, self.prior)
            and any(table.candidates[at] == record.networks[0] for at in table.optima(name))
        )

    def top(self, criterion: CriterionName, count: int) -> list[Scored]:
        count = min(count, self.known_ranks(criterion))
        if count <= _KEPT:
            return self._best[criterion][:count]
        return [self.table[index] for index in self.table.top(criterion, count)]

    @cached_property
    def _best(self) -> dict[CriterionName, list[Scored]]:
        """Found once, since it takes a pass over all scores and the building of each network."""
        return {c: [self.table[index] for index in self.table.top(c, _KEPT)] for c in CRITERIA}

    @cached_property
    def leaders(self) -> list[Scored]:
        """The networks to rescore while τ moves, fewest reticulations first."""
        distinct = {s.network: s for c in CRITERIA for s in self.top(c, _RESCORED[c])}
        return sorted(distinct.values(), key=lambda s: len(s.network.reticulations))

    @cached_property
    def shortlist(self) -> dict[Network, Scored]:
        """The leaders that are worth a fit: both winners, then both runners-up, and so on."""
        tops = [self.top(name, 1 if self.kind == "few" else LEADERS) for name in CRITERIA]
        return {s.network: s for pair in zip_longest(*tops) for s in pair if s is not None}

    def renamed(self, renames: Renames) -> CandidateRanking:
        table = self.table
        if not renames:
            return self
        if isinstance(table, Landscape):
            species = tuple(name_after(name, renames) for name in table.candidates.species)
            table = replace(table, candidates=replace(table.candidates, species=species))
        else:
            table = replace(table, candidates=[with_renames(n, renames) for n in table.candidates])
        return replace(self, table=table)

    def records(self, reticulations: int) -> list[SearchRecord]:
        """What a workspace keeps of a ranking of all candidates."""
        table = self.table
        # So that the saved leaders still show whether the criteria agree, however many tie.
        shared = np.intersect1d(table.optima("ncm"), table.optima("mdc"))[:1].tolist()
        records = []
        for criterion in CRITERIA:
            best = dict.fromkeys(shared + table.top(criterion, _SAVED).tolist())
            networks = tuple(table[index].network for index in best)
            records.append(
                SearchRecord(
                    criterion,
                    reticulations,
                    table.tau,
                    networks,
                    len(table),
                    True,
                    table.prior_mean,
                )
            )
        return records


def rank(
    scene: Scene, records: Sequence[SearchRecord], cache: ResultCache, progress: Progress
) -> CandidateRanking:
    """The best ranking that needs no asking, given what searches of this problem have found."""
    # The score card goes first: on slow data, a second sweep would double its time and memory.
    with suppress(InputError):
        ScoreCache(cache).both(scene.network, scene.genes, scene.prior, part(progress, 0, 0))
    species = scene.network.species
    effort = search_effort(scene.genes, reticulations=scene.reticulations, species=species)
    if effort.is_quick(_UNASKED):
        return _complete(_landscape(scene, progress), instant=effort.seconds < _INSTANT)
    proofs = tuple(
        record
        for record in records
        if record.proved
        and setting_for(record.criterion, prior_of(record))
        == setting_for(record.criterion, scene.prior)
    )
    found = [network for record in records for network in record.networks]
    if len(proofs) == len(CRITERIA):
        return CandidateRanking(_scored(scene, found, progress), "saved", proofs=proofs)
    return _nearby(scene, found, cache, progress)


def rank_again(
    scene: Scene,
    complete: CandidateRanking,
    progress: Progress,
    meanwhile: Callable[[CandidateRanking], None],
) -> CandidateRanking:
    """A ranking of all candidates, from one at another τ."""
    assert isinstance(complete.table, Landscape)
    if not complete.instant:
        networks = [leader.network for leader in complete.leaders]
        likelihoods = total_scores(networks, scene.genes, "ncm", scene.prior, progress=progress)
        costs = np.array([leader.mdc_cost for leader in complete.leaders])
        meanwhile(CandidateRanking(_table(scene, networks, likelihoods, costs), "leaders"))
        # The slider is probably still moving, and the leaders need the processor.
        time.sleep(_PAUSE_SECONDS)
        progress(0)
    return _complete(
        complete.table.at(scene.tau, scene.prior_mean, progress=progress), instant=complete.instant
    )


def find_best(
    scene: Scene,
    criteria: Sequence[CriterionName],
    progress: Progress,
    found: Callable[[SearchRecord], None],
    announce: Callable[[str], None],
) -> CandidateRanking | None:
    """Rank every candidate if that is affordable, and else report what local search finds.

    `announce` is given the words for each local search's progress bar.
    """

    def forecast(criterion: CriterionName, seconds: float) -> None:
        wait = f" by {criterion.upper()}, for {rough_time(seconds)}"
        announce("Searching" + wait * (seconds >= LONG_SECONDS))

    def report(result: SearchResult) -> None:
        if (record := _record(scene, result)).networks:
            found(record)

    species, limit = scene.network.species, scene.reticulations
    effort = search_effort(scene.genes, reticulations=limit, species=species)
    if effort.affordable and "ml" not in criteria:
        return _complete(_landscape(scene, progress, report), instant=False)
    for stage, criterion in enumerate(criteria):
        share = nth_part(progress, stage, len(criteria))
        record = search_locally(scene, criterion, share, report, partial(forecast, criterion))
        if record.networks:
            found(record)
    return None


def search_locally(
    scene: Scene,
    criterion: CriterionName,
    progress: Progress,
    report: Callable[[SearchResult], None] | None = None,
    forecast: Callable[[float], None] | None = None,
) -> SearchRecord:
    result = search(
        scene.genes,
        reticulations=scene.reticulations,
        criterion=criterion,
        tau=scene.tau,
        prior_mean=scene.prior_mean,
        species=scene.network.species,
        exhaustive=False,
        progress=progress,
        report=report,
        forecast=forecast,
    )
    return _record(scene, result)


def likeliest_prior_mean(scene: Scene, progress: Progress) -> tuple[float, bool]:
    """The mean, and whether it was fitted together with the network rather than for the user's."""
    genes, species, limit = scene.genes, scene.network.species, scene.reticulations
    if not search_effort(genes, reticulations=limit, species=species).is_quick(_UNASKED):
        return fit_prior_mean(scene.network, genes, tau=scene.tau, progress=progress), False
    best = search(
        genes,
        reticulations=limit,
        tau=scene.tau,
        prior_mean="fit",
        species=species,
        progress=progress,
    )
    return best.prior_mean, True


def _record(scene: Scene, result: SearchResult) -> SearchRecord:
    is_ml = result.criterion == "ml"
    # A search by MDC can reach networks on which NCM is too costly to plot.
    best = tuple(s.network for s in result.best if is_ml or not math.isnan(s.log_likelihood))
    tried = result.fitted if is_ml else result.candidates
    record = SearchRecord(
        result.criterion, scene.reticulations, scene.tau, best, tried, False, scene.prior_mean
    )
    if best[:1] != (result.network,):
        return record
    return replace(record, climbs=result.climbs, climbs_agreeing=result.climbs_agreeing)


def _complete(table: Landscape, *, instant: bool) -> CandidateRanking:
    ranking = CandidateRanking(table, "all", instant)
    if not instant:
        _ = ranking.leaders  # Found now, so that the next move of τ does not wait for them.
    return ranking


def _landscape(
    scene: Scene, progress: Progress, report: Callable[[SearchResult], None] | None = None
) -> Landscape:
    return landscape(
        scene.genes,
        reticulations=scene.reticulations,
        tau=scene.tau,
        prior_mean=scene.prior_mean,
        species=scene.network.species,
        progress=progress,
        report=report,
    )


def _nearby(
    scene: Scene, found: Iterable[Network], cache: ResultCache, progress: Progress
) -> CandidateRanking:
    network, genes, limit = scene.network, scene.genes, scene.reticulations
    known = [network, *found, *(pin.network for pin in scene.comparable_pins)]
    around = partial(_quick_neighbours, network, genes, limit, progress)
    if nearby := cache.fetch(("neighbours", network, genes, limit), around):
        return CandidateRanking(_scored(scene, known + nearby, progress), "neighbours")
    # Each is slow, so they are shared with the score card and with the next such ranking.
    few, scores = _distinct(known), ScoreCache(cache)
    both = [
        scores.both(one, genes, scene.prior, nth_part(progress, done, len(few)))
        for done, one in enumerate(few)
    ]
    likelihoods, costs = np.array([(s.log_likelihood, s.mdc_cost) for s in both]).T.copy()
    return CandidateRanking(_table(scene, few, likelihoods, costs), "few")


def _quick_neighbours(
    network: Network, genes: GeneTrees, limit: int, progress: Progress
) -> list[Network]:
    """The network and those one move away, or none if they would take too long to score."""
    each = seconds_a_network(genes, network.species, len(network.reticulations), "ncm")
    moves = len(legal_moves(network, max_reticulations=limit))
    if (each + SECONDS_TO_BUILD) * moves > _UNASKED_NEIGHBOURS:
        return []
    if SECONDS_TO_BUILD * moves > _INSTANT:
        wait_for_repaint(progress)
    return [network, *neighbours(network, max_reticulations=limit)]


def _scored(scene: Scene, networks: Iterable[Network], progress: Progress) -> ScoreTable:
    distinct = _distinct(networks)
    return _table(
        scene,
        distinct,
        total_scores(distinct, scene.genes, "ncm", scene.prior, progress=part(progress, 0, 0.6)),
        mdc_costs(distinct, scene.genes, progress=part(progress, 0.6, 1)),
    )


def _table(scene: Scene, networks: list[Network], likelihoods: Floats, costs: Floats) -> ScoreTable:
    return ScoreTable(networks, scene.tau, likelihoods, costs, scene.prior_mean)


def _distinct(networks: Iterable[Network]) -> list[Network]:
    return sorted(dict.fromkeys(networks), key=lambda network: len(network.reticulations))
