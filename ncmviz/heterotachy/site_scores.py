"""No common mechanism for sites: give each site its own edge lengths, under Jukes–Cantor.

Maximising those lengths gives parsimony (Tuffley & Steel). Integrating them out, as the NCM
likelihood of gene trees does, gives a criterion that can prefer another tree.
"""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from ncmviz.coalescent.prior import Prior
from ncmviz.heterotachy.methods import credit
from ncmviz.heterotachy.patterns import TREES, Floats, pattern_classes
from ncmviz.tabular import Columns, Tabular

MAX_CONFLICTING_SITES = 6


@dataclass(frozen=True, eq=False)
class SitePatternScores(Tabular):
    """Three scores of one site, by pattern and then by tree (AB|CD, AC|BD, AD|BC)."""

    patterns: tuple[str, ...]
    """The 15 patterns at A, B, C and D, such as ``"xxyy"``; different letters differ."""
    changes: Floats
    """Parsimony's cost."""
    maximised: Floats
    """The site's probability at its own best lengths."""
    integrated: Floats
    """Its probability averaged over the prior on lengths."""

    def smallest_conflict(self) -> list[int] | None:
        """The rows of a shortest alignment on which parsimony and integration share no best tree.

        None if there is none of up to six sites.
        """
        for size in range(1, MAX_CONFLICTING_SITES + 1):
            rows = np.array(list(combinations_with_replacement(range(len(self.patterns)), size)))
            parsimony = credit(-self.changes[rows].sum(axis=1))
            integration = credit(np.log(self.integrated)[rows].sum(axis=1))
            conflicts = np.flatnonzero((parsimony * integration).sum(axis=1) == 0)
            if len(conflicts):
                return list(rows[conflicts[0]].tolist())
        return None

    def headline(self) -> str:
        return f"{len(self.patterns)} patterns on {len(TREES)} trees"

    def columns(self) -> Columns:
        return {
            "pattern": np.repeat(self.patterns, len(TREES)),
            "tree": TREES * len(self.patterns),
            "changes": self.changes.ravel(),
            "maximised": self.maximised.ravel(),
            "integrated": self.integrated.ravel(),
        }


def site_pattern_scores(*, tau: float = math.inf, prior_mean: float = 1.0) -> SitePatternScores:
    """Parsimony, maximised likelihood and integrated likelihood of every four-taxon site.

    The prior on each edge is that of the network scores, in substitutions a site.

    Args:
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        `SitePatternScores`: `changes`, `maximised` and `integrated`, by pattern and tree.

    >>> scores = site_pattern_scores()
    >>> row = scores.patterns.index("xxyy")
    >>> scores.changes[row], 1 / scores.maximised[row]
    (array([1., 2., 2.]), array([16., 64., 64.]))
    """
    prior = Prior(tau, prior_mean)
    classes = pattern_classes(k2p=False)

    def probabilities(chances: Floats) -> Floats:
        """Of one site, given the chance that each edge ends in one particular other base."""
        edges = np.where(classes.changed, chances, 1 - 3 * chances)
        return edges.prod(axis=3).sum(axis=2).T / 4

    # The probability is linear in each edge's chance, so it is greatest at a corner, where every
    # edge has length 0 or is saturated; and its mean is its value at the mean chance.
    corners = np.array(list(product([0, 0.25], repeat=5)))
    decay, cut = 1 + 4 / 3 * prior.mean, prior.tau / prior.mean
    mean_similarity = math.expm1(-decay * cut) / math.expm1(-cut) / decay
    mean_chance = max((1 - mean_similarity) / 4, np.finfo(float).eps)
    letters = str.maketrans("AGCT", "xyzw")
    return SitePatternScores(
        patterns=tuple(example.translate(letters) for example in classes.examples),
        changes=classes.changes.T.copy(),
        maximised=np.stack([probabilities(corner) for corner in corners]).max(axis=0),
        integrated=probabilities(np.array(mean_chance)),
    )
