"""The one object that every part of the app reads and changes."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from ncmviz.figures.layout.place import Layout, lay_out
from ncmviz.formats.workspace.file import Workspace
from ncmviz.phylo.moves import rename_species
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import leaves, relabel
from ncmviz.progress import Progress
from ncmviz.state.fits import LeaderFits
from ncmviz.state.jobs import Activity, Job
from ncmviz.state.memory import tidy_when_idle
from ncmviz.state.ranker import Ranker
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import MAX_RETICULATIONS, NO_DATA, DataSet, Pin, Scene, with_renames
from ncmviz.state.scores import ScoreCache
from ncmviz.state.uploads import PendingUploads
from ncmviz.state.view_options import VIEW_OPTIONS, checked_option

if TYPE_CHECKING:
    from ncmviz.state.ranking import CandidateRanking

WATCHABLE = frozenset(
    {*Scene.__dataclass_fields__, *VIEW_OPTIONS}
    | {"genes", "prior", "ranking", "fits", "searches", "lesson", "undo"}
)
"""The name "prior" stands for τ or the prior's mean."""

_UNDO_STEPS = 200
_WORK = ("network", "data", "pins")
"""A change to one of these fields can be undone."""
_LOOK = {"view", "view_options", "hidden"}
"""Undo leaves these as they are."""

_Step = dict[str, Any]
"""The values that take back one change. Fields that it did not set are left as they are."""


class LessonHost(Protocol):
    """The part of the app that plays lessons, whose place belongs in the workspace."""

    stored: dict[str, Any] | None
    before: Workspace | None

    def start(self, name: str, job: Job) -> None: ...
    def prepare(self, workspace: Workspace, progress: Progress) -> Callable[[], None]: ...
    def close(self) -> None: ...


class State:
    """The user's choices are the `scene`. Results are kept apart, under what they depend on."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.activity = Activity()
        tidy_when_idle(self.activity)
        self.results = ResultCache()
        self.scores = ScoreCache(self.results)
        self.ranker = Ranker(scene, self.activity, self.results, self.announce)
        self.fits = LeaderFits(
            scene, self.activity, self.results, self.ranker.searches, self.announce
        )
        self.uploads = PendingUploads()
        self.lessons: LessonHost | None = None
        self.announcements = Counter[str]()
        """How often each name has been announced."""
        self.previous: Network | None = None
        """The network before the last edit, while the data and species are the same."""
        self.layouts: dict[Network, Layout] = {}
        """How the editor drew recent networks, so that other drawings can match."""
        self._past: deque[_Step] = deque(maxlen=_UNDO_STEPS)
        self._future: deque[_Step] = deque()
        self._watchers: list[tuple[frozenset[str], Callable[[Scene], None]]] = []
        self._jobs = [self.ranker.following, self.ranker.searching]
        self._jobs += [self.fits.fitting, self.fits.searching]

    @property
    def ranking(self) -> CandidateRanking | None:
        """The scored candidates, or None until there are some for this data and limit."""
        return self.ranker.ranking

    def watch(self, names: Iterable[str], callback: Callable[[Scene], None]) -> None:
        """Call back once for each change that touches any of these, which are `WATCHABLE`."""
        watched = frozenset(names)
        assert watched <= WATCHABLE, watched - WATCHABLE
        self._watchers.append((watched, callback))

    def announce(self, *names: str) -> None:
        self.announcements.update(names)
        for watched, callback in list(self._watchers):
            if watched.intersection(names):
                callback(self.scene)

    def layout_of(self, network: Network) -> Layout:
        return self.layouts.get(network) or lay_out(network)

    def new_job(self) -> Job:
        self._jobs.append(Job(self.activity))
        return self._jobs[-1]

    def close(self) -> None:
        """Stop all work, and tell nobody of any further change."""
        self._watchers.clear()
        self.activity.unobserve_all()
        for job in self._jobs:
            job.cancel()

    def update(self, **fields: Any) -> None:
        """Change some fields of the scene at once, as one step for undo."""
        before, scene = self.scene, replace(self.scene, **fields)
        changed = scene.changes_from(before)
        # A selection belongs to the network or the data that it was made in.
        if scene.network != before.network:
            fields = {"edge": None, "second": None} | fields
        if "genes" in changed:
            fields = {"gene_tree": None, "inference": None} | fields
        if changed.intersection(_WORK):
            self._past.append({name: getattr(before, name) for name in fields.keys() - _LOOK})
            self._future.clear()
        self._show(replace(before, **fields))

    def set_option(self, key: str, value: object) -> None:
        """Change one of `VIEW_OPTIONS`. The value may be a control's text."""
        self.update(view_options={**self.scene.view_options, key: checked_option(key, value)})

    def load(
        self,
        data: DataSet,
        network: Network,
        *,
        pins: tuple[Pin, ...] = (),
        reticulations: int | None = None,
    ) -> None:
        """Switch to other data. Pins stay if they have the new network's species."""
        scene = self.scene
        kept = (pin for pin in scene.pins if pin.network.species == network.species)
        if reticulations is None:
            reticulations = default_limit(network)
        # Files may be large, so Undo holds only those of the data that is being left.
        for step in self._past:
            if (old := step.get("data")) and old.source and old.label != scene.data.label:
                step["data"] = old.without_source()
        pins = tuple(dict.fromkeys((*pins, *kept)))
        # The prior is named so that Undo brings it back with the data.
        prior = {"tau": scene.tau, "prior_mean": scene.prior_mean}
        self.update(data=data, network=network, pins=pins, reticulations=reticulations, **prior)

    def reread(self, data: DataSet, network: Network) -> None:
        """Switch to the same files read in another way. All other choices stay."""
        searches = self.ranker.searches
        for earlier in (*(step.get("data") for step in self._past), self.scene.data):
            if earlier and searches.of(earlier) and earlier.scores_like(data):
                searches.add(data, searches.of(earlier))
        self.update(data=data, network=network)

    def last_network_on(self, species: Iterable[str]) -> Network | None:
        """The latest network that the user had on exactly these species."""
        wanted = tuple(sorted(species))
        earlier = (step["network"] for step in reversed(self._past) if "network" in step)
        return next((n for n in (self.scene.network, *earlier) if n.species == wanted), None)

    def begin(self, data: DataSet) -> None:
        """Supply the first screen's data to all that was done while it was computed."""
        for step in (*self._past, *self._future):
            if step.get("data") is NO_DATA:
                step["data"] = data
        if self.scene.data is NO_DATA:
            self._show(replace(self.scene, data=data))

    def rename(self, old: str, new: str) -> None:
        """Rename a species in the network and the pins, and in the data unless it has the name."""
        scene = self.scene
        network, data, tree = rename_species(scene.network, old, new), scene.data, scene.gene_tree
        if old in data.genes.species and new not in data.genes.species:
            data = data.renamed(old, new)
            if tree and old not in data.genes.species_of:
                tree = relabel(tree, {leaf: new if leaf == old else leaf for leaf in leaves(tree)})
        elif {old, new}.intersection(data.genes.species):
            tree = None

        def renamed(other: Network) -> Network:
            return other if new in other.species else with_renames(other, ((old, new),))

        self.update(
            network=network,
            data=data,
            pins=tuple(Pin(name, renamed(pinned)) for name, pinned in scene.pins),
            gene_tree=tree,
            inference=scene.inference,
            second=scene.second and renamed(scene.second),
            individuals=tuple(sorted((new if s == old else s, n) for s, n in scene.individuals)),
        )

    def pin(self, networks: Iterable[Network]) -> None:
        """Keep some networks among the candidates, under the first free names."""
        pins = list(self.scene.pins)
        for network in networks:
            if all(pin.network != network for pin in pins):
                names = (f"Pin {number}" for number in range(1, len(pins) + 2))
                name = next(n for n in names if all(pin.name != n for pin in pins))
                pins.append(Pin(name, network))
        self.update(pins=tuple(pins))

    def edit(self, network: Network) -> None:
        """Open a network from a list. The one that is open already keeps its lengths and γ."""
        if network != self.scene.network:
            self.update(network=network)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def undo(self) -> None:
        self._step(self._past, self._future)

    def redo(self) -> None:
        self._step(self._future, self._past)

    def offer_undo(self, **fields: Any) -> None:
        """Make these values the next that Undo brings back."""
        self._past.append(fields)
        self._future.clear()
        self.announce("undo")

    def forget_past(self) -> None:
        self._past.clear()
        self.announce("undo")

    def _step(self, source: deque[_Step], opposite: deque[_Step]) -> None:
        if source:
            step = source.pop()
            opposite.append({name: getattr(self.scene, name) for name in step})
            self._show(replace(self.scene, **step))

    def _show(self, scene: Scene) -> None:
        changed, ranking = scene.changes_from(self.scene), self.ranking
        if "genes" in changed:
            self.previous = None
        elif scene.network != self.scene.network:
            self.previous = self.scene.network
        self.scene = scene
        self.fits.follow(scene)
        self.ranker.follow(scene)
        self.announce(*changed, *["ranking"] * (self.ranking is not ranking))


def default_limit(network: Network) -> int:
    """The limit on reticulations that makes a network one of the candidates."""
    return min(max(len(network.reticulations), 1), MAX_RETICULATIONS)
