"""Four-taxon site probabilities the slow way: rate matrices, and a sum over the inner bases."""

import numpy as np
from scipy import integrate, stats
from scipy.linalg import expm

BASES = "AGCT"
ORDERS = ("abcd", "acbd", "adbc")


def site_probabilities(lengths, *, tree=0, kappa=1.0):
    """By the bases at A, B, C, D. `lengths` follow the taxa as the tree's name lists them."""
    rates = np.ones((4, 4))
    rates[0, 1] = rates[1, 0] = rates[2, 3] = rates[3, 2] = kappa
    np.fill_diagonal(rates, -(kappa + 2))
    edges = expm(np.multiply.outer(lengths, rates / (kappa + 2)))
    return np.einsum("u{},u{},v{},v{},uv->abcd".format(*ORDERS[tree]), *edges) / 4


def discrete_gamma_rates(shape):
    gamma = stats.gamma(shape, scale=1 / shape)
    return [
        4 * integrate.quad(gamma.ppf, quarter / 4, (quarter + 1) / 4)[0] for quarter in range(4)
    ]


def at_examples(probabilities, examples):
    return np.array([probabilities[tuple(map(BASES.index, site))] for site in examples])
