"""How long a search by ML will take on one core, from the sizes of its neighbourhoods."""

import math
from collections.abc import Sequence

from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.inference.likelihood.search import MAX_CLIMBING_TOPOLOGIES, restarts_at
from ncmviz.inference.prices import SECONDS_TO_BUILD, mean_price
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.resolutions import tree_count

# Fitted to searches on 4 to 12 species. Each pair is the figure for a tree, and what a
# reticulation adds to it or multiplies it by.
_SCREENED_PER_EDGE_PAIR = 0.6, 0.6
_FITS = 15, 15
_SECONDS_PER_TRIPLET = 4.5e-6, 1.35
_SECONDS_PER_TOPOLOGY = 1.5e-5, 2.6
"""To fit a network on 8 individuals."""
_SECONDS_PER_SCREEN = 3e-4
_SCORES_TO_DECIDE, _MOST_SECONDS_TO_DECIDE = 200, 200.0
"""The finalists' fits with all individuals, as NCM scores. The slowest fits are passed over."""


def likelihood_seconds(
    genes: GeneTrees, typical: Sequence[Network], reticulations: int, restarts: int
) -> float:
    """The forecast, given some networks like those that the search will meet."""
    species, leaves = len(typical[0].species), len(genes.individuals)
    topologies, seconds = len(genes.topologies), 0.0
    if leaves > max(MAX_COMPLETE, len(genes.species)):
        leaves, topologies = species, tree_count(species)
        deciding = _SCORES_TO_DECIDE * mean_price(typical, genes, "ncm")
        seconds += min(deciding, _MOST_SECONDS_TO_DECIDE)
    fit_size = min(topologies, MAX_CLIMBING_TOPOLOGIES) * (leaves / 8) ** 2.5
    for level in range(reticulations + 1):
        rounds = 1 + restarts_at(level, reticulations, restarts) / 3
        screened = _added(_SCREENED_PER_EDGE_PAIR, level) * (2 * species - 1 + 3 * level) ** 2
        triplets = 3 * math.comb(species, 3) * _multiplied(_SECONDS_PER_TRIPLET, level)
        screening = screened * (2 * SECONDS_TO_BUILD + _SECONDS_PER_SCREEN + triplets)
        fitting = _added(_FITS, level) * fit_size * _multiplied(_SECONDS_PER_TOPOLOGY, level)
        seconds += rounds * (screening + fitting)
    return seconds


def _added(figures: tuple[float, float], reticulations: int) -> float:
    return figures[0] + figures[1] * reticulations


def _multiplied(figures: tuple[float, float], reticulations: int) -> float:
    return figures[0] * figures[1] ** reticulations
