"""Site patterns on four taxa, pooled into the classes that a substitution model cannot tell apart.

Jukes–Cantor has 15 classes and K2P has 36. Both are group-based: with the bases A, G, C, T
numbered 0 to 3, a substitution is an exclusive or (1 is a transition), and a Hadamard transform
turns the pattern probabilities into terms that each decay exponentially with the edge lengths.
Everything is written for the tree AB|CD; the other two trees see the same counts with the taxa
reordered. Edges come in the order A, B, C, D, inner.
"""

from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BASES = "AGCT"
TAXA = "ABCD"
TREES = ("AB|CD", "AC|BD", "AD|BC")
"""The true tree comes first."""
TAXON_ORDERS = ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2))
"""For each tree, the taxa that stand where A, B, C and D stand in AB|CD."""
JC_TRANSITIONS = 1 / 3
"""The share of substitutions that are transitions when all are equally likely."""

_SITES = np.array(list(product(range(4), repeat=4)))
_PLACE_VALUES = np.array([64, 16, 4, 1])


@dataclass(frozen=True, eq=False)
class PatternClasses:
    """One model's classes of site patterns, and the tables that give their probabilities."""

    examples: tuple[str, ...]
    """One site of each class, such as ``"AAGG"``."""
    sizes: Floats
    """The number of sites in each class."""
    views: NDArray[np.intp]
    """``counts[views[tree]]`` are the counts as they look when `tree` is written as AB|CD."""
    changed: NDArray[np.bool_]
    """Whether an edge's ends differ: by tree, class, choice of the two inner bases, and edge."""
    changes: Floats
    """Parsimony's cost, by tree and class."""
    transform: Floats
    """From terms to class probabilities, by term and class."""
    decay: Floats
    decay_slope: Floats
    """A term decays along an edge at ``decay + decay_slope × share of transitions``."""

    def exponents(self, lengths: Floats, transitions: float) -> Floats:
        """Minus the logarithm of each term, for edge lengths along the last axis."""
        return lengths @ (self.decay + transitions * self.decay_slope).T

    def probabilities(self, terms: Floats) -> Floats:
        """Class probabilities on AB|CD. What rounding leaves of an impossible class is removed."""
        values = terms @ self.transform
        return np.where(values > 1e-15, values, 0.0)


@cache
def pattern_classes(*, k2p: bool) -> PatternClasses:
    """The classes of K2P, or else of Jukes–Cantor.

    >>> pattern_classes(k2p=False).examples[:4]
    ('AAAA', 'AAAG', 'AAGA', 'AAGG')
    """
    renamings = np.array([p for p in permutations(range(4)) if not k2p or p[0] ^ p[1] == 1])
    smallest = (renamings[:, _SITES] @ _PLACE_VALUES).min(axis=0)
    codes, class_of_site, sizes = np.unique(smallest, return_inverse=True, return_counts=True)
    examples = _SITES[codes]
    views = np.array(
        [class_of_site[examples[:, np.argsort(order)] @ _PLACE_VALUES] for order in TAXON_ORDERS]
    )
    changed = _changed_edges(examples)[np.argsort(views)]
    transform, decay, decay_slope = _terms(examples, k2p)
    return PatternClasses(
        examples=tuple("".join(BASES[base] for base in site) for site in examples),
        sizes=sizes.astype(float),
        views=views,
        changed=changed,
        changes=changed.sum(axis=3).min(axis=2).astype(float),
        transform=transform * sizes,
        decay=decay,
        decay_slope=decay_slope,
    )


def _changed_edges(sites: NDArray[np.intp]) -> NDArray[np.bool_]:
    a, b, c, d = sites.T[..., None]
    left, right = np.divmod(np.arange(16), 4)
    edges = np.broadcast_arrays(a != left, b != left, c != right, d != right, left != right)
    return np.stack(edges, axis=-1)


def _terms(sites: NDArray[np.intp], k2p: bool) -> tuple[Floats, Floats, Floats]:
    """The Hadamard transform, with the terms that decay alike on every edge added together."""
    leaves = _SITES[np.bitwise_xor.reduce(_SITES, axis=1) == 0]
    characters = np.column_stack([leaves, leaves[:, 0] ^ leaves[:, 1]])
    signs = (-1.0) ** np.bitwise_count(leaves[:, None] & sites).sum(axis=2)
    # Character 2 separates purines from pyrimidines, so only transversions wear it away.
    kind_of_character = np.array([0, 1, 2, 1] if k2p else [0, 1, 1, 1])
    kinds, term_of_row = np.unique(kind_of_character[characters], axis=0, return_inverse=True)
    transform = np.zeros((len(kinds), len(sites)))
    np.add.at(transform, term_of_row.ravel(), signs / len(_SITES))
    return transform, np.array([0.0, 1.0, 2.0])[kinds], np.array([0.0, 1.0, -2.0])[kinds]
