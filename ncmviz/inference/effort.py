"""What a search will cost, known before it starts."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ncmviz.coalescent.criteria import CRITERIA, CriterionName, check_criterion
from ncmviz.errors import InputError, check_count
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.inference.local.walks import random_network
from ncmviz.inference.prices import mean_price
from ncmviz.inference.sizes import can_list, has_table, species_in_a_block
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.names import split_names
from ncmviz.phylo.resolutions import tree_count
from ncmviz.tabular import Columns, Tabular, one_row

MAX_LOCAL_SPECIES = 12
MAX_LOCAL_RETICULATIONS = 4
MAX_SECONDS = 3600
MAX_BYTES = 2 * 10**9
PROOF_SECONDS = 300
"""The most that a search spends on a proof unless it is told to, on one core."""
DIRECT_PROOF_SECONDS = 60
"""The same where no table is built, so that the next search would be no quicker."""
_MAX_UNASKED = 10**6

# Rough prices on one core. They only have to tell seconds from minutes and minutes from hours.
_SECONDS_PER_SHAPE, _SECONDS_PER_ENTRY, _SECONDS_TO_STORE = 1.3e-6, 1.2e-8, 1.5e-8
_SECONDS_PER_PRODUCT = 2e-10
_SECONDS_PER_CANDIDATE = 5e-9
_BASE_BYTES, _BYTES_PER_TREE = 4 * 10**8, 3000
_TRIAL_NETWORKS = 12


@dataclass(frozen=True)
class Effort(Tabular):
    """A rough forecast of an exhaustive search under one criterion, on one core."""

    candidates: float
    table_seconds: float
    """To build the table. It is spent once for each τ, if the table stays in the cache."""
    ranking_seconds: float
    """To score every candidate. It is infinite where they cannot be listed."""
    memory: float
    """The peak, in bytes."""

    @property
    def seconds(self) -> float:
        return self.table_seconds + self.ranking_seconds

    @property
    def affordable(self) -> bool:
        """Whether `search` is exhaustive by default."""
        limit = PROOF_SECONDS if self.table_seconds else DIRECT_PROOF_SECONDS
        return self.seconds <= limit and self.memory <= MAX_BYTES

    def is_quick(self, seconds: float) -> bool:
        """Whether it takes at most so long, with few enough candidates to rank unasked."""
        return self.seconds <= seconds and self.candidates <= _MAX_UNASKED

    def headline(self) -> str:
        time_needed = "out of reach" if math.isinf(self.seconds) else f"about {self.seconds:.2g} s"
        return f"some {self.candidates:,.2g} candidates, {time_needed}"

    def columns(self) -> Columns:
        return one_row(**vars(self), seconds=self.seconds, affordable=self.affordable)

    def check(self, *, seconds: float = 0.0) -> None:
        """Refuse a search that is out of reach, given any further time that it needs."""
        seconds, memory = self.seconds + seconds, self.memory
        if seconds <= MAX_SECONDS and memory <= MAX_BYTES:
            return
        need = (
            "far longer"
            if math.isinf(seconds)
            else f"about {seconds / 3600:.2g} hours and {memory / 1e9:.1f} GB"
        )
        raise InputError(
            f"Scoring every candidate is limited to an hour and {MAX_BYTES / 1e9:g} GB, and some "
            f"{self.candidates:.1e} networks would need {need}. Use local search, fewer "
            "reticulations or fewer species."
        )


def search_effort(
    genes: GenesLike,
    *,
    reticulations: int,
    criterion: CriterionName = "ncm",
    species: Iterable[str] | None = None,
) -> Effort:
    """Forecast an exhaustive search, so as to choose between that and a local one.

    Args:
        genes: The gene trees.
        reticulations: The most that a network may have.
        criterion: "ncm" or "mdc".
        species: All the species to place, if the gene trees lack some.

    Returns:
        The rough number of candidates, seconds and bytes, and whether that is `affordable`.

    >>> effort = search_effort("((A,B),(C,(D,E)));", reticulations=2)
    >>> effort.affordable, effort.seconds < 1
    (True, True)
    """
    genes = read_gene_trees(genes)
    names = check_search(genes, species, reticulations, criterion)
    count = approximate_count(len(names), reticulations)
    if not can_list(len(names), reticulations):
        return Effort(count, 0.0, math.inf, math.inf)
    if not has_table(genes, names):
        each = seconds_a_network(genes, names, reticulations, criterion)
        return Effort(count, 0.0, count * each, _BASE_BYTES)
    size, topologies = len(names), len(genes.topologies)
    # Symmetries make some of a shape's labellings one network, most of all in a large tree.
    shapes, trees = (
        1 + count * 1.2 ** (size - reticulations) / math.factorial(size),
        tree_count(size),
    )
    # Each reticulation doubles the work on a shape.
    each = 2**reticulations * (_SECONDS_PER_SHAPE + trees * _SECONDS_PER_ENTRY)
    # The columns for eight species overflow the processor's cache.
    product = _SECONDS_PER_PRODUCT * (4 if size == 8 else 1)
    relabelled = math.factorial(species_in_a_block(size, topologies)) * topologies
    return Effort(
        candidates=count,
        table_seconds=shapes * (each + trees * _SECONDS_TO_STORE),
        ranking_seconds=count * (_SECONDS_PER_CANDIDATE + topologies * product),
        memory=_BASE_BYTES + _BYTES_PER_TREE * trees + 4 * relabelled,
    )


def check_search(
    genes: GeneTrees,
    species: Iterable[str] | None,
    reticulations: int,
    criterion: CriterionName,
    among: Sequence[CriterionName] = CRITERIA,
) -> tuple[str, ...]:
    """Check the options that all searches share, and return the species to place."""
    check_criterion(criterion, among)
    check_count(reticulations, "The number of reticulations", least=0, most=100)
    names = (
        genes.species
        if species is None
        else tuple(sorted(set(split_names(species, genes.species))))
    )
    if extra := sorted(set(genes.species) - set(names)):
        raise InputError(
            f"The gene trees have {', '.join(extra)}, which the networks would lack. Give a taxon "
            "map, or keep only the networks' species."
        )
    if len(names) < 2:
        raise InputError(f"A search needs at least 2 species, not {len(names)}.")
    return names


def approximate_count(species: int, reticulations: int) -> float:
    """The number of candidates, to within a fifth where it is known."""
    exact = total = float(tree_count(min(species, 100)))
    for added in range(reticulations):
        # A reticulation joins two edges; the share allows for cycles and for repeats.
        edges = 2 * species - 1 + 3 * added
        exact *= edges**2 / (added + 1) * (0.47 - 0.14 / (added + 1))
        total += exact
    return total


def seconds_a_network(
    genes: GeneTrees, species: Sequence[str], reticulations: int, criterion: CriterionName
) -> float:
    """The time to score one network, from a short trial on random ones."""
    rng = random.Random(0)
    networks = (random_network(rng, species, reticulations) for _ in range(_TRIAL_NETWORKS))
    return mean_price(networks, genes, criterion)
