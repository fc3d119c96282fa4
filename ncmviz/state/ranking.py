"""The candidates that the current network is ranked among."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.inference.effort import search_effort, seconds_a_network
from ncmviz.inference.landscape import Landscape, landscape
from ncmviz.inference.results import Scored, SearchResult
from ncmviz.inference.score_table import ScoreTable
from ncmviz.inference.search import search
from ncmviz.phylo.moves import legal_moves, neighbours
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part, part
from ncmviz.state.scene import Scene

# Forecast seconds under one criterion: what keeps up with the slider, and what starts unasked.
_INSTANT, _UNASKED = 0.04, 1.5
_UNASKED_NEIGHBOURS = 4.0
_LEADERS = {"ncm": 12, "mdc": 4}
_PAUSE_SECONDS = 0.3

Kind = Literal["all", "leaders", "neighbours", "few"]


@dataclass(frozen=True, eq=False)
class CandidateRanking:
    board: ScoreTable
    kind: Kind
    """Every candidate; the leaders of a ranking at another τ; the networks one move away; or,
    where those take too long, only the current one. The last two include what search found."""
    instant: bool = False

    @property
    def proved(self) -> bool:
        return self.kind == "all"

    def top(self, criterion: CriterionName, count: int) -> list[Scored]:
        return [self.board[index] for index in self.board.top(criterion, count)]

    @cached_property
    def leaders(self) -> list[Scored]:
        """The networks to rescore while τ moves, fewest reticulations first."""
        distinct = {s.network: s for c in CRITERIA for s in self.top(c, _LEADERS[c])}
        return sorted(distinct.values(), key=lambda s: len(s.network.reticulations))


def rank(
    scene: Scene,
    complete: CandidateRanking | None,
    found: Iterable[Network],
    progress: Progress,
    meanwhile: Callable[[CandidateRanking], None],
) -> CandidateRanking:
    """The best ranking that needs no asking, given any `complete` one at another τ."""
    if complete is None:
        seconds = _forecast(scene)
        if seconds > _UNASKED:
            return _nearby(scene, found, progress)
        return _complete(_landscape(scene, progress), instant=seconds < _INSTANT)
    assert isinstance(complete.board, Landscape)
    if complete.board.tau == scene.tau:
        return complete
    if not complete.instant:
        networks = [leader.network for leader in complete.leaders]
        likelihoods = log_likelihoods(networks, scene.genes, tau=scene.tau, progress=progress)
        costs = np.array([leader.mdc_cost for leader in complete.leaders])
        meanwhile(CandidateRanking(ScoreTable(networks, scene.tau, likelihoods, costs), "leaders"))
        # The slider is probably still moving, and the leaders need the processor.
        time.sleep(_PAUSE_SECONDS)
        progress(0)
    return _complete(complete.board.at(scene.tau, progress=progress), instant=complete.instant)


def find_best(
    scene: Scene, progress: Progress, found: Callable[[SearchResult], None]
) -> CandidateRanking | None:
    """Rank every candidate if that is affordable, and else report what local search finds."""
    genes, species = scene.genes, scene.network.species
    if search_effort(genes, reticulations=scene.reticulations, species=species).affordable:
        board = landscape(
            genes,
            reticulations=scene.reticulations,
            tau=scene.tau,
            species=species,
            progress=progress,
            report=found,
        )
        return _complete(board, instant=False)
    for stage, criterion in enumerate(CRITERIA):
        result = search(
            genes,
            reticulations=scene.reticulations,
            criterion=criterion,
            tau=scene.tau,
            species=species,
            exhaustive=False,
            progress=nth_part(progress, stage, 2),
            report=found,
        )
        found(result)
    return None


def _complete(board: Landscape, *, instant: bool) -> CandidateRanking:
    ranking = CandidateRanking(board, "all", instant)
    if not instant:
        _ = ranking.leaders  # Found now, so that the next move of τ does not wait for them.
    return ranking


def _forecast(scene: Scene) -> float:
    species = scene.network.species
    return search_effort(scene.genes, reticulations=scene.reticulations, species=species).seconds


def _landscape(scene: Scene, progress: Progress) -> Landscape:
    return landscape(
        scene.genes,
        reticulations=scene.reticulations,
        tau=scene.tau,
        species=scene.network.species,
        progress=progress,
    )


def _nearby(scene: Scene, found: Iterable[Network], progress: Progress) -> CandidateRanking:
    network, limit = scene.network, scene.reticulations
    known = [network, *found, *(pin.network for pin in scene.comparable_pins)]
    each = seconds_a_network(scene.genes, network.species, len(network.reticulations), "ncm")
    if (each + 3e-4) * len(legal_moves(network, max_reticulations=limit)) > _UNASKED_NEIGHBOURS:
        return _scored(scene, known, "few", progress)
    progress(0)
    return _scored(
        scene, known + neighbours(network, max_reticulations=limit), "neighbours", progress
    )


def _scored(
    scene: Scene, networks: Iterable[Network], kind: Kind, progress: Progress
) -> CandidateRanking:
    distinct = sorted(dict.fromkeys(networks), key=lambda network: len(network.reticulations))
    board = ScoreTable(
        distinct,
        scene.tau,
        log_likelihoods(distinct, scene.genes, tau=scene.tau, progress=part(progress, 0, 0.6)),
        mdc_costs(distinct, scene.genes, progress=part(progress, 0.6, 1)),
    )
    return CandidateRanking(board, kind)
