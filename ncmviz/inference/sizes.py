"""The sizes of problem for which candidates can be listed, and scored from a table."""

from collections.abc import Sequence

from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.phylo.gene_trees import GeneTrees

MAX_LISTED_SPECIES = 8
MAX_LISTED_RETICULATIONS = 4
MAX_TOKENS = 21
"""What fits in the code of a shape."""


def token_count(species: int, reticulations: int) -> int:
    """The steps of a walk round a shape, each of which is a token of its code."""
    return 2 * species - 1 + 3 * reticulations


def can_list(species: int, reticulations: int) -> bool:
    return (
        2 <= species <= MAX_LISTED_SPECIES
        and 0 <= reticulations <= MAX_LISTED_RETICULATIONS
        and token_count(species, reticulations) <= MAX_TOKENS
    )


def has_table(genes: GeneTrees, species: Sequence[str]) -> bool:
    """Whether one table of shapes serves every labelling. It needs one individual a species."""
    return len(species) <= MAX_COMPLETE and len(genes.individuals) == len(genes.species)
