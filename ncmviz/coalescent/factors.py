"""Factor tables: all that tells NCM, the common mechanism and MDC apart.

A table is indexed [stage, u, v]. Each node has four stages: the edges to its first and second
parents (u lineages become v), its split (u lineages take the first parent and v the second),
and the root. A table with just four stages serves every node.
"""

import math
from collections.abc import Collection
from fractions import Fraction
from functools import cache, lru_cache

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.edge_laws import edge_laws, ncm_law
from ncmviz.errors import InputError
from ncmviz.phylo.network import Edge, Network

SPLIT_STAGE, ROOT_STAGE, STAGES = 2, 3, 4


def edge_stage(network: Network, edge: Edge) -> int:
    parent, child = edge
    return STAGES * child + network.parents[child].index(parent)


def beta_term(first: int, second: int) -> Fraction:
    """The mean of γ^first (1−γ)^second under Beta(2, 2).

    >>> print(beta_term(1, 1))
    1/5
    """
    ways = 6 * math.factorial(first + 1) * math.factorial(second + 1)
    return Fraction(ways, math.factorial(first + second + 3))


@cache
def _beta_terms(lineages: int) -> Floats:
    counts = range(lineages + 1)
    return np.array([[float(beta_term(u, v)) for v in counts] for u in counts])


@lru_cache(maxsize=64)
def ncm_factors(lineages: int, tau: float, prior_mean: float = 1.0) -> Floats:
    law = ncm_law(lineages, tau, prior_mean)
    return np.stack([law, law, _beta_terms(lineages), np.ones_like(law)])


def mdc_factors(lineages: int) -> Floats:
    table = np.zeros((STAGES, lineages + 1, lineages + 1))
    table[:SPLIT_STAGE] = np.maximum(np.arange(lineages + 1) - 1, 0)
    return table


def parameter_factors(lineages: int, lengths: Floats, gammas: Floats) -> Floats:
    """The common-mechanism table from lengths[node, parent slot] and first parents' γ[node]."""
    size = lineages + 1
    table = np.ones((len(gammas), STAGES, size, size))
    distinct, kinds = np.unique(lengths.ravel(), return_inverse=True)
    table[:, :SPLIT_STAGE] = edge_laws(lineages, distinct)[kinds].reshape(-1, 2, size, size)
    counts, gamma = np.arange(size), gammas[:, None, None]
    table[:, SPLIT_STAGE] = gamma ** counts[:, None] * (1 - gamma) ** counts
    return table.reshape(-1, size, size)


def parameters(network: Network, sampled: Collection[str]) -> tuple[Floats, Floats]:
    """A network's lengths and γ, as `parameter_factors` takes them.

    `sampled` has the species of each individual. An edge that only one individual can reach
    needs no length, and a missing γ is one half.
    """
    lengths = np.zeros((len(network.children), 2))
    gammas = np.full(len(network.children), 0.5)
    for child, parents in enumerate(network.parents):
        cluster = network.clusters[child]
        matters = sum(species in cluster for species in sampled) > 1
        for slot, parent in enumerate(parents):
            length = network.lengths.get((parent, child), math.nan)
            if matters and not length >= 0:
                found = "none" if math.isnan(length) else f"{length:g}"
                raise InputError(
                    "The common mechanism needs a length of 0 or more, in coalescent units, on "
                    f"the edge above {', '.join(sorted(cluster))}; it has {found}."
                )
            lengths[child, slot] = length if matters else 0.0
        if len(parents) == 2:
            gammas[child] = network.gammas.get((parents[0], child), 0.5)
    return lengths, gammas
