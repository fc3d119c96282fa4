"""What was read to make a set of gene trees, and what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ncmviz.text import counted, listed

NO_TREES = "no gene trees"
"""The reason for leaving out a file such as a licence or a log."""


@dataclass(frozen=True)
class LeftOut:
    """Some trees, files or lines that were not used, all for one reason."""

    count: int
    unit: str
    """One of "tree", "file", "row" and "line"."""
    reason: str
    names: Sequence[str] = ()
    """The files, the lines, or the loci that the trees belong to."""

    def __str__(self) -> str:
        where = ("locus " if len(self.names) == 1 else "loci ") if self.unit == "tree" else ""
        names = f": {where}{listed(self.names)}" if self.names else ""
        return f"Left out {counted(self.count, self.unit)} ({self.reason}){names}."


@dataclass
class ReadReport:
    """The readers fill this in as they go."""

    trees: int = 0
    """How many trees the files that were used hold."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The reading options that were given, so that a report can name them."""
    notes: list[str] = field(default_factory=list)
    """Each choice that was made for the user, as a sentence."""
    left_out: list[LeftOut] = field(default_factory=list)
    kinds: Mapping[str, int] = field(default_factory=dict)
    """The number of files of each kind that holds trees. The kind that was used comes first."""
    species_of: Mapping[str, str] = field(default_factory=dict)
    """The species of every leaf that was read, with the outgroup and those not kept."""
    supports: int = 0
    """The most support values that one edge has: 2 for 95.2/100."""
    tips: Sequence[str] = ()
    """The names of the leaves as the files have them; a sample of them if there are very many."""
    proposed_rule: str | None = None
    """A guess at how the tips name their species."""
    map_file: str = ""
    """The file beside the trees that served as the taxon map."""
    possible_maps: Sequence[str] = ()
    columns: Sequence[str] = ()
    """The columns of a table that hold trees."""
    outgroup: Sequence[str] = ()
    """The species that the trees were rooted on, in the order given."""
    is_pruned: bool = False
    """Whether the user chose the species to keep."""
    collapse_length: float = 0.0
    """Inner edges up to this length were collapsed, unless it is 0."""
    has_lengths: bool = False
    has_posterior: bool = False
    has_paralogs: bool = False
    has_similar_names: bool = False
    has_numbers: bool = False
    """Whether numbers before the trees could be counts or names."""
    has_several_trees_a_file: bool = False
    looks_unrooted: bool = False

    def note_once(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def had_no_effect(self, option: str, reason: str) -> None:
        self.notes.append(f"{option} had no effect: {reason}.")

    def leave_out(self, unit: str, reason: str, names: Sequence[str]) -> None:
        if names:
            self.left_out.append(LeftOut(len(names), unit, reason, tuple(names)))
