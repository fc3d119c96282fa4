"""What searches have found. It is kept for as long as its data is open or within reach of Undo."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from ncmviz.coalescent.prior import Prior
from ncmviz.formats.workspace.searches import SearchRecord
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.state.scene import DataSet, Renames, Scene, with_renames
from ncmviz.state.scores import setting_for

_Problem = tuple[tuple[str, ...], int, str]
"""The species, the limit on reticulations and the criterion."""


class SearchLog:
    """The latest record of each problem. Networks come and go in the names of the given data."""

    def __init__(self) -> None:
        self._records = WeakKeyDictionary[GeneTrees, dict[_Problem, SearchRecord]]()

    def of(self, data: DataSet) -> tuple[SearchRecord, ...]:
        records = self._records.get((data.unrenamed or data).genes, {})
        return tuple(renamed_record(record, data.renames) for record in records.values())

    def about(self, scene: Scene) -> tuple[SearchRecord, ...]:
        """The records of searches among this scene's candidates."""
        problem = scene.network.species, scene.reticulations
        return tuple(r for r in self.of(scene.data) if (r.species, r.reticulations) == problem)

    def add(self, data: DataSet, records: Iterable[SearchRecord]) -> None:
        """A proof gives way only to a proof, and a search not to the start of its repetition."""
        kept = self._records.setdefault((data.unrenamed or data).genes, {})
        for record in (renamed_record(record, data.renames[::-1]) for record in records):
            problem = record.species, record.reticulations, record.criterion
            if problem not in kept or _replaces(record, kept[problem]):
                kept[problem] = record


def problem_of(scene: Scene) -> Hashable:
    """What the candidates are, and what they are scored on."""
    return scene.data.genes, scene.network.species, scene.reticulations


def _replaces(new: SearchRecord, old: SearchRecord) -> bool:
    if new.proved or old.proved:
        return new.proved
    settings = {setting_for(record.criterion, prior_of(record)) for record in (new, old)}
    return len(settings) > 1 or new.candidates >= old.candidates


def prior_of(record: SearchRecord) -> Prior:
    return Prior(record.tau, record.prior_mean)


def renamed_record(record: SearchRecord, renames: Renames) -> SearchRecord:
    return replace(record, networks=tuple(with_renames(n, renames) for n in record.networks))
