"""The sizes of problem for which candidates can be listed, and scored from a table."""

import math
from collections.abc import Sequence

from ncmviz.phylo.gene_trees import GeneTrees

MAX_LISTED_SPECIES = 8
MAX_LISTED_RETICULATIONS = 4
MAX_TOKENS = 21
"""What fits in the code of a shape."""
_MAX_RELABELLED = 2**24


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
    return len(species) <= MAX_LISTED_SPECIES and len(genes.individuals) == len(genes.species)


def species_in_a_block(species: int, topologies: int) -> int:
    """How many species a block of labellings permutes: all, unless the gene trees are too many.

    Every gene tree's column is kept for each labelling of one block.
    """
    fitting = (
        n for n in (species, species - 1) if math.factorial(n) * topologies <= _MAX_RELABELLED
    )
    return next(fitting, species - 2)
