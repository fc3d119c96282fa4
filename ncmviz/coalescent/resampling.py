"""How scores vary when the loci are drawn again with replacement."""

from functools import lru_cache

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Progress, silent
from ncmviz.ties import is_best

_MOST_COUNTS_KEPT = 500_000


def locus_scores(scores: Floats, genes: GeneTrees) -> Floats:
    """Turn scores[network, topology] into scores[network, locus]; the loci must be known."""
    loci = genes.by_locus
    assert loci is not None
    return np.array(
        [
            np.bincount(loci.locus, row[loci.topology] * loci.weight, len(loci.names))
            for row in scores
        ]
    )


def resampled_totals(
    scores: Floats,
    genes: GeneTrees,
    *,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> Floats:
    """totals[replicate, network] from scores[network, topology].

    Whole loci are drawn. A bare frequency table is drawn multinomially, which overstates the
    noise where it pools bootstrap trees: say so beside the result.
    """
    if genes.by_locus is None:
        draws = max(round(genes.loci), 1)
        kinds, shares = scores.T * (genes.loci / draws), genes.weights
    else:
        # Loci that score alike are one kind, so the cost does not grow with repeats.
        copies = genes.by_locus.copies
        by_copy = (locus_scores(scores, genes) / copies).T
        kinds, kind = np.unique(by_copy, axis=0, return_inverse=True)
        draws, shares = int(copies.sum()), np.bincount(kind.ravel(), copies).astype(np.float64)
    chances = shares / shares.sum()
    if replicates * len(chances) <= _MOST_COUNTS_KEPT:
        return np.einsum("rk,kn->rn", _redraws(draws, tuple(chances), replicates, seed), kinds)
    rng, totals = np.random.default_rng(seed), np.empty((replicates, len(scores)))
    for done in range(replicates):
        progress(done / replicates)
        totals[done] = rng.multinomial(draws, chances) @ kinds
    return totals


@lru_cache(maxsize=2)
def _redraws(draws: int, chances: tuple[float, ...], replicates: int, seed: int) -> Floats:
    """counts[replicate, kind]. They are kept, since each move of τ asks for the same."""
    return np.random.default_rng(seed).multinomial(draws, chances, replicates).astype(np.float64)


def win_shares(totals: Floats) -> Floats:
    """How often each network has the highest total. Tied networks share a replicate equally.

    >>> win_shares(np.array([[-1.0, -2.0], [-3.0, -3.0]]))
    array([0.75, 0.25])
    """
    wins = is_best(-totals)
    return (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0)
