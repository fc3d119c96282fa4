"""The rows of an inference's tables. Field names are also the names of columns and JSON keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

from ncmviz.phylo.network import Edge, Network
from ncmviz.tabular import Columns, Tabular

Species = list[str]
"""In alphabetical order."""


@dataclass(frozen=True, eq=False)
class ResultTable[Row: tuple[Any, ...]](Tabular, Sequence[Row]):
    """A sequence of named tuples that shows itself as a table."""

    title: str
    kind: type[Row]
    rows: Sequence[Row]

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return self.rows[index]

    def headline(self) -> str:
        return self.title

    def columns(self) -> Columns:
        """Lists of species are joined by commas."""
        return {
            name: [
                ", ".join(row[at]) if isinstance(row[at], list) else row[at] for row in self.rows
            ]
            for at, name in enumerate(self.kind._fields)  # type: ignore[attr-defined]
        }


class Alternative(NamedTuple):
    """An arrow that some replicates have in place of one of the result's."""

    donor: Species
    recipient: Species
    unsampled_donor: bool
    support: float


class GeneFlow(NamedTuple):
    """One reticulation. Supports are shares of the replicates, and None without a bootstrap."""

    donor: Species
    """The clade of the major tree that the arrow leaves from."""
    recipient: Species
    gamma: float
    """The minor parent's."""
    gamma_interval: tuple[float, float]
    """At 95%, given the network. It may pass 0.5, where the two parents change roles."""
    gamma_identified: bool
    """If not, other values fit just as well, and only the interval means anything."""
    support: float | None
    """For flow between these two, in either direction."""
    direction_support: float | None
    """For flow from this donor into this recipient."""
    donor_support: float | None
    recipient_support: float | None
    unsampled_donor: bool
    """The donor's edge is older than the recipient's, so an unsampled lineage carried the genes."""
    alternatives: tuple[Alternative, ...]
    """The commonest first."""
    edge: Edge
    """The minor edge, in the result's network."""


class Evidence(NamedTuple):
    """The best network with one number of reticulations."""

    reticulations: int
    log_likelihood: float
    parameters: int
    bic: float
    z: float | None
    """The strongest pooled asymmetry that the network with one fewer leaves unexplained."""
    p_value: float | None
    """Of that asymmetry. It is None for the tree, and past the first that is not significant."""
    chosen: bool
    network: Network


class CladeSupport(NamedTuple):
    """A clade of the major tree, which keeps the greater parent of each reticulation."""

    clade: Species
    support: float | None
    alternative: Species | None
    """The commonest clade of the replicates that conflicts with it."""
    alternative_support: float | None
    node: int
    """Where it forks, in the result's network."""


class Rival(NamedTuple):
    """Another network with as many reticulations, which the data cannot tell from the result's."""

    network: Network
    behind: float
    """In log-likelihood. It may be great, if the two are as good once loci may differ."""
    support: float | None
    """The share of replicates that it wins."""
    gene_flow: str
    """Its arrows in words."""


class TripletResidual(NamedTuple):
    """One resolution of three species. Counts are of loci, among those that resolve the three."""

    pair: Species
    outgroup: str
    observed: float
    fitted: float
    loci: float
    z: float
    p_value: float
    """Two-sided, and corrected for the whole table."""


class TripletAsymmetry(NamedTuple):
    """The two rarer resolutions of three species, which any tree makes equally likely."""

    major_pair: Species
    excess_pair: Species
    other_pair: Species
    major: float
    excess: float
    other: float
    d: float
    """(excess − other) / (excess + other)."""
    z: float
    p_value: float
    """Two-sided, and corrected for the whole table."""
    explained: bool
    """Whether the result's network displays both the major pair and the excess one."""


class CriterionChoice(NamedTuple):
    """What NCM or MDC chooses when it is allowed as many reticulations as the result has."""

    criterion: str
    network: Network
    score: float
    proved: bool
    agrees: bool
    behind: float | None
    """How far its fitted log-likelihood lies below the result's, unless a fit is too slow."""
    reason: str
    """A sentence or two."""
