"""Keeps `scene.ranking` up to date, and runs the search when asked."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.scene import NO_DATA, Scene

if TYPE_CHECKING:
    from ncmviz.inference.results import SearchResult
    from ncmviz.state.ranking import CandidateRanking
    from ncmviz.state.state import State


class Ranker:
    """The engine is imported inside the jobs, so that the first paint does not wait for it."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.following = state.new_job()
        self.searching = state.new_job()
        self._complete: CandidateRanking | None = None
        self._found: dict[str, tuple[Network, ...]] = {}
        state.watch(["genes", "reticulations"], self._start_afresh)
        state.watch(["network", "pins"], self._follow_edit)
        state.watch(["tau"], self._follow)

    def find_best(self) -> None:
        scene = self._state.scene

        def work(progress: Progress) -> CandidateRanking | None:
            from ncmviz.state.ranking import find_best

            return find_best(scene, progress, lambda best: self.searching.post(self._note, best))

        self.searching.start(work, self._searched, label="Searching")

    def _start_afresh(self, scene: Scene) -> None:
        self._complete, self._found = None, {}
        self.searching.cancel()
        self._follow(scene)

    def _follow_edit(self, scene: Scene) -> None:
        if self._complete is None:
            self._follow(scene)

    def _follow(self, scene: Scene) -> None:
        if scene.data is NO_DATA:
            return
        complete = self._complete
        found = [network for networks in self._found.values() for network in networks]

        def work(progress: Progress) -> CandidateRanking:
            from ncmviz.state.ranking import rank

            return rank(
                scene,
                complete,
                found,
                progress,
                lambda early: self.following.post(self._show, early),
            )

        if len(set(scene.network.species).intersection(scene.data.genes.species)) < 2:
            self.following.cancel()  # The score card says why.
        else:
            self.following.start(work, self._show, label="Ranking")

    def _show(self, ranking: CandidateRanking) -> None:
        if ranking.proved:
            self._complete = ranking
        self._state.update(ranking=ranking)

    def _note(self, result: SearchResult) -> None:
        # A search by MDC can reach networks on which NCM is too costly to plot.
        best = tuple(s.network for s in result.best if not math.isnan(s.log_likelihood))
        if best != self._found.get(result.criterion):
            self._found[result.criterion] = best
            self._follow(self._state.scene)

    def _searched(self, ranking: CandidateRanking | None) -> None:
        self._complete = ranking
        self._follow(self._state.scene)
