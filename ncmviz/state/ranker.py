"""Keeps the ranking of the candidates up to date, and runs the search when asked."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.formats.workspace.searches import SearchRecord
from ncmviz.progress import Progress
from ncmviz.state.jobs import Activity, Job
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.searches import SearchLog, prior_of, problem_of

if TYPE_CHECKING:
    from ncmviz.state.ranking import CandidateRanking


class Ranker:
    """It works in the names that the data first had, and relabels only what it shows.

    The engine is imported inside the jobs, so that the first paint does not wait for it.
    `announce` is called with "ranking" or "searches" when one changes other than in `follow`.
    """

    def __init__(
        self, scene: Scene, activity: Activity, cache: ResultCache, announce: Callable[[str], None]
    ) -> None:
        self.following, self.searching = Job(activity), Job(activity)
        self.searches = SearchLog()
        self.ranking: CandidateRanking | None = None
        """It may lag τ or an edit by a moment, but is never that of other data or candidates."""
        self._scene, self._cache, self._announce = scene, cache, announce
        self._unrenamed: CandidateRanking | None = None
        self._complete: CandidateRanking | None = None
        self._searched: DataSet | None = None
        self._request: Hashable = None

    def follow(self, scene: Scene) -> None:
        before, self._scene = self._scene, scene
        problem = problem_of(scene.unrenamed)
        if problem != problem_of(before.unrenamed):
            self.ranking = self._unrenamed = None
            self._complete = self._cache.get(("complete", problem))
            # A search goes on while the species or the limit are tried, but not for other data.
            if scene.unrenamed.data != self._searched or not self.searching.running:
                self.searching.cancel()
        elif self._unrenamed and scene.data.renames != before.data.renames:
            self.ranking = self._unrenamed.renamed(scene.data.renames)
        self._rank()

    def find_best(self, criterion: CriterionName | None = None) -> None:
        """Search by one criterion, or else by NCM and MDC."""
        scene = self._scene.unrenamed
        self._searched = scene.data

        def note(record: SearchRecord) -> None:
            self.searches.add(scene.data, [record])
            self._announce("searches")
            self._catch_up()

        def work(progress: Progress) -> tuple[CandidateRanking | None, list[SearchRecord]]:
            from ncmviz.state.ranking import find_best

            criteria = (criterion,) if criterion else CRITERIA
            ranking = find_best(
                scene,
                criteria,
                progress,
                lambda found: self.searching.post(note, found),
                lambda label: self.searching.post(setattr, self.searching, "label", label),
            )
            return ranking, ranking.records(scene.reticulations) if ranking else []

        def done(outcome: tuple[CandidateRanking | None, list[SearchRecord]]) -> None:
            if outcome[0]:
                self._keep(scene, outcome[0], outcome[1])
                self._catch_up()

        self.searching.start(work, done, label="Searching")

    def _catch_up(self) -> None:
        shown = self.ranking
        self._rank()
        if self.ranking is not shown:
            self._announce("ranking")

    def _rank(self) -> None:
        """Show the ranking for the scene if it is known, and else start on it."""
        scene, complete = self._scene.unrenamed, self._complete
        records = [r for r in self.searches.about(scene) if r.criterion in CRITERIA]
        request: Hashable = (problem_of(scene), scene.prior)
        if complete is None:
            found = tuple((record.networks, record.proved) for record in records)
            request = (request, scene.network, scene.comparable_pins, found)
        if request == self._request:
            return
        self._request = request
        known = complete if complete and complete.prior == scene.prior else None
        if known := known or self._cache.get(("ranking", request)):
            self.following.cancel()
            self._show(known)
            if known.kind == "all" and any(
                prior_of(r) != scene.prior or not r.proved for r in records
            ):
                self._keep(scene, known, known.records(scene.reticulations))
            return
        if len(set(scene.network.species).intersection(scene.data.genes.species)) < 2:
            self.following.cancel()  # The score card says why.
            return

        def work(progress: Progress) -> tuple[CandidateRanking, list[SearchRecord]]:
            from ncmviz.state.ranking import rank, rank_again

            if complete is None:
                ranking = rank(scene, records, self._cache, progress)
            else:
                ranking = rank_again(
                    scene, complete, progress, lambda early: self.following.post(present, early)
                )
            # Only what the user searched for is saved. The rest comes back unasked.
            is_saved = ranking.kind == "all" and records
            return ranking, ranking.records(scene.reticulations) if is_saved else []

        def present(ranking: CandidateRanking) -> None:
            self._show(ranking)
            self._announce("ranking")

        def done(outcome: tuple[CandidateRanking, list[SearchRecord]]) -> None:
            ranking, proofs = outcome
            if ranking.kind == "all":
                self._request = (problem_of(scene), scene.prior)
                self._keep(scene, ranking, proofs)
            else:
                self._cache.put(("ranking", request), ranking)
            present(ranking)

        self.following.start(work, done, label="Ranking")

    def _keep(self, scene: Scene, complete: CandidateRanking, proofs: list[SearchRecord]) -> None:
        problem = problem_of(scene)
        if problem == problem_of(self._scene.unrenamed):
            self._complete = complete
        # What keeps up with a slider is kept for one prior only, or a drag would flush the cache.
        if not complete.instant:
            self._cache.put(("ranking", (problem, scene.prior)), complete)
        if self._cache.get(("complete", problem)) is None:
            self._cache.put(("complete", problem), complete)
        if proofs:
            self.searches.add(scene.data, proofs)
            self._announce("searches")

    def _show(self, ranking: CandidateRanking) -> None:
        if ranking is not self._unrenamed:
            self._unrenamed, self.ranking = ranking, ranking.renamed(self._scene.data.renames)
