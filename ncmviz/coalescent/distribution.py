"""Infinite data: every gene tree, weighted by its probability."""

import math
from collections.abc import Mapping
from itertools import compress
from numbers import Real

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import NCM, PROBABILITY
from ncmviz.coalescent.engine.hypergraph import score_all_trees
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE, MAX_LEAVES, all_gene_trees
from ncmviz.coalescent.factors import parameter_factors, parameters
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError, check_count, shown
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.names import require_known
from ncmviz.phylo.network import Network

Individuals = int | Mapping[str, int] | None
"""How many individuals are sampled from every species, or from some by name and 1 from the rest."""


def expected_gene_trees(
    network: NetworkLike, *, loci: float = 1.0, individuals: Individuals = None
) -> GeneTrees:
    """The expected count of every gene tree when all loci share the network's lengths and γ.

    Args:
        network: It needs a length on every edge that two lineages can share.
        loci: What the counts add up to.
        individuals: A number for every species, or for some by name; at most 7 in all.

    Returns:
        A table of frequencies, without the gene trees that cannot occur.

    >>> genes = expected_gene_trees("((A,B):1,C);", loci=100)
    >>> genes.topologies[1], round(float(genes.weights[1]), 2)
    ((('A', 'B'), 'C'), 75.47)
    """
    network = read_network(network)
    species_of = listable_sample(network, individuals)
    table = parameter_factors(len(species_of), *parameters(network, species_of.values()))
    return _frequencies(all_scores(network, species_of, table), species_of, loci)


def ncm_expected_gene_trees(
    network: NetworkLike,
    *,
    loci: float = 1.0,
    individuals: Individuals = None,
    tau: float = math.inf,
    prior_mean: float = 1.0,
) -> GeneTrees:
    """The expected count of every gene tree when each locus draws its own lengths and γ.

    Args:
        network: Its lengths and γ are ignored.
        loci: What the counts add up to.
        individuals: A number for every species, or for some by name; at most 7 in all.
        tau: The longest edge that the prior allows.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        A table of frequencies, without the gene trees that cannot occur.

    >>> print(ncm_expected_gene_trees("((A,B),C);", loci=6).weights.round(9))
    [1. 4. 1.]
    """
    network = read_network(network)
    species_of = listable_sample(network, individuals)
    table = NCM.factors(len(species_of), Prior(tau, prior_mean))
    return _frequencies(all_scores(network, species_of, table), species_of, loci)


def sample_individuals(network: Network, individuals: Individuals = None) -> dict[str, str]:
    """The species of each sampled individual, in the order of their names.

    >>> sample_individuals(read_network("(A,B);"), {"B": 2})
    {'A': 'A', 'B_1': 'B', 'B_2': 'B'}
    """
    if isinstance(individuals, Mapping):
        counts = dict.fromkeys(network.species, 1) | dict(individuals)
    else:
        counts = dict.fromkeys(network.species, 1 if individuals is None else individuals)
    require_known(counts, network.species, role="among the network's species")
    for species, count in counts.items():
        check_count(count, f"The number of individuals of {species}", least=0, most=MAX_LEAVES)
    if sum(counts.values()) < 2:
        raise InputError("A gene tree needs at least two individuals: sample more.")
    # With a separator that no species' name contains, two individuals' names cannot collide.
    separator = "_"
    while any(separator in species for species in counts):
        separator += "_"
    species_of = {
        species if count == 1 else f"{species}{separator}{number + 1}": species
        for species, count in counts.items()
        for number in range(count)
    }
    return dict(sorted(species_of.items()))


def all_scores(
    network: Network, species_of: Mapping[str, str], table: Floats, algebra: int = PROBABILITY
) -> Floats:
    """The score of each of `all_gene_trees` on the individuals, under a table of factors."""
    species = [species_of[name] for name in sorted(species_of)]
    return score_all_trees(network, species, table, algebra)


def listable_sample(network: Network, individuals: Individuals) -> dict[str, str]:
    """As `sample_individuals`, for a sample whose gene trees must all be listed."""
    species_of = sample_individuals(network, individuals)
    if len(species_of) > MAX_COMPLETE:
        raise InputError(
            f"Every gene tree can be listed for at most {MAX_COMPLETE} individuals, not "
            f"{len(species_of)}. Keep fewer species, or sample fewer individuals: a species may "
            "have 0."
        )
    return species_of


def _frequencies(probabilities: Floats, species_of: dict[str, str], loci: float) -> GeneTrees:
    if not (isinstance(loci, Real) and 0 < loci < math.inf):
        raise InputError(f"The number of loci must be finite and above 0, not {shown(loci)}.")
    trees, weights = all_gene_trees(tuple(species_of)), loci * probabilities
    if not (is_possible := weights > 0).all():
        trees = tuple(compress(trees, is_possible))
    return GeneTrees(trees, weights[is_possible], species_of)
