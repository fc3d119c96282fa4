"""Refusals that carry what an interface needs to offer the remedy in place."""

from ncmviz.errors import InputError
from ncmviz.phylo.read_report import ReadReport


class ChoiceNeededError(InputError):
    """The files are sound, but the user must choose. `report` holds what was read so far."""

    def __init__(self, message: str, report: ReadReport | None = None) -> None:
        super().__init__(message)
        self.report = report or ReadReport()


class UnrootedError(ChoiceNeededError):
    """Give `outgroup`, one of the species in `report.species_of`, or `rooted=True`."""


class LocusChoiceError(ChoiceNeededError):
    """Give `locus_per`."""


class TooManySpeciesError(ChoiceNeededError):
    """Give `keep`."""


class NotAMapError(InputError):
    """A text that was taken for a taxon map names none of the leaves."""


class NoGeneTreesError(InputError):
    """The input holds no gene trees, though it may hold networks or a taxon map."""
