"""The common-mechanism fits of the leading networks, which fill in unasked."""

import math
import time
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from ncmviz.errors import InputError
from ncmviz.formats.workspace.searches import SearchRecord
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.jobs import Activity, Job
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import Scene, with_renames
from ncmviz.state.searches import SearchLog, problem_of, renamed_record

_LARGEST_UNASKED = 7
"""Individuals and reticulations together. Up to here a search by ML takes about a second."""
_QUIET_SECONDS = 0.2
"""How long the fits stand back after a change, so that its repaint has the interpreter."""
_SECONDS_BETWEEN_REPORTS = 0.3


class Fitted(NamedTuple):
    log_likelihood: float
    """NaN if the network is too large to fit."""
    network: Network
    """With the fitted lengths and γ."""
    identified: Network
    """With only those that the data determine."""


class LeaderFits:
    """Like the ranker, it works in the names that the data first had. It announces "fits"."""

    def __init__(
        self,
        scene: Scene,
        activity: Activity,
        cache: ResultCache,
        searches: SearchLog,
        announce: Callable[[str], None],
    ) -> None:
        self.fitting = Job(activity, in_background=True)
        self.searching = Job(activity, in_background=True)
        self._scene, self._cache, self._searches, self._announce = scene, cache, searches, announce
        self._missing: frozenset[Network] = frozenset()
        self._changed_at = 0.0

    def follow(self, scene: Scene) -> None:
        before, self._scene, self._changed_at = self._scene, scene, time.monotonic()
        if scene.view != before.view or problem_of(scene.unrenamed) != problem_of(before.unrenamed):
            self.fitting.cancel()
            self.searching.cancel()

    def of(self, network: Network) -> Fitted | None:
        """The fit of a network to the scene's gene trees, if it is known."""
        renames = self._scene.data.renames
        known = self._cache.get(_key(self._scene.unrenamed, with_renames(network, renames[::-1])))
        if known is None or not renames:
            return known
        return Fitted(known.log_likelihood, *(with_renames(n, renames) for n in known[1:]))

    @property
    def search(self) -> SearchRecord | None:
        """What a search by ML has found among the scene's candidates, whoever started it."""
        scene = self._scene
        unasked = self._cache.get(("ml search", problem_of(scene.unrenamed)))
        if unasked:
            return renamed_record(unasked, scene.data.renames)
        return next((r for r in self._searches.about(scene) if r.criterion == "ml"), None)

    @property
    def searches_unasked(self) -> bool:
        scene = self._scene
        unsampled = set(scene.network.species).difference(scene.genes.species)
        size = len(scene.genes.individuals) + len(unsampled) + scene.reticulations
        return size <= _LARGEST_UNASKED

    def want(self, networks: Iterable[Network]) -> None:
        """Start on those that are not fitted, in their order, and on a search if it is quick."""
        scene, back = self._scene.unrenamed, self._scene.data.renames[::-1]
        named = dict.fromkeys(with_renames(network, back) for network in networks)
        missing = [network for network in named if self._cache.get(_key(scene, network)) is None]
        if missing and not (self.fitting.running and self._missing.issuperset(missing)):
            self._missing = frozenset(missing)
            self.fitting.start(
                lambda progress: self._fit(scene, missing, self._patient(progress)), self._tell
            )
        key = ("ml search", problem_of(scene))
        is_due = self.searches_unasked and not (self.searching.running or self.searching.problem)
        if is_due and self._cache.get(key) is None:

            def work(progress: Progress) -> None:
                from ncmviz.state.ranking import search_locally

                try:
                    self._cache.put(key, search_locally(scene, "ml", self._patient(progress)))
                except InputError:
                    self._cache.put(key, False)  # The leaders' fits must do.

            self.searching.start(work, self._tell)

    def _fit(self, scene: Scene, networks: list[Network], progress: Progress) -> None:
        from ncmviz.coalescent.fitting.fit import fit

        told_at = time.monotonic()
        for network in networks:
            try:
                best = fit(network, scene.genes, progress=progress)
                fitted = Fitted(best.log_likelihood, best.network, best.identified)
            except InputError:
                fitted = Fitted(math.nan, network.topology(), network.topology())
            self._cache.put(_key(scene, network), fitted)
            if time.monotonic() > told_at + _SECONDS_BETWEEN_REPORTS:
                told_at = time.monotonic()
                self.fitting.post(self._tell)

    def _patient(self, progress: Progress) -> Progress:
        def wait(fraction: float) -> None:
            while (left := self._changed_at + _QUIET_SECONDS - time.monotonic()) > 0:
                progress(0)
                time.sleep(left)
            progress(fraction)

        wait(0)
        return wait

    def _tell(self, _: None = None) -> None:
        self._announce("fits")


def _key(scene: Scene, network: Network) -> Hashable:
    return "fit", scene.data.genes, network
