"""What was read to make a set of gene trees, and what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


def counted(number: float, singular: str, plural: str = "") -> str:
    """
    >>> counted(1, "tree"), counted(2791, "locus", "loci"), counted(1.4, "locus", "loci")
    ('1 tree', '2,791 loci', '1.4 loci')
    """
    return f"{round(number, 6):,.10g} {singular if number == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], *, most: int = 8) -> str:
    """
    >>> listed("ABCDE", most=3)
    'A, B, C and 2 more'
    """
    shown = ", ".join(name if len(name) <= 80 else name[:79] + "…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


@dataclass(frozen=True)
class LeftOut:
    """Some trees, files or lines that were not used, all for one reason."""

    count: int
    unit: str
    """One of "tree", "file" and "line"."""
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
    notes: list[str] = field(default_factory=list)
    """Each choice that was made for the user, as a sentence."""
    left_out: list[LeftOut] = field(default_factory=list)
    kinds: Mapping[str, int] = field(default_factory=dict)
    """The number of files of each kind that holds trees. The kind that was used comes first."""
    species_of: Mapping[str, str] = field(default_factory=dict)
    """The species of every leaf that was read, with the outgroup and those not kept."""
    supports: int = 0
    """The most support values that one edge has: 2 for 95.2/100."""
    has_posterior: bool = False

    def leave_out(self, unit: str, reason: str, names: Sequence[str]) -> None:
        if names:
            self.left_out.append(LeftOut(len(names), unit, reason, tuple(names)))
