"""The test of a network against those with one more reticulation.

If all the displayed trees of a network resolve a triplet alike, its other two resolutions are
equally likely, whatever the lengths and γ. That stays true when every locus has its own. One more
pulse of gene flow tilts a known set of those triplets, each in a known direction.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ncmviz.arrays import Bools, Floats, Ints
from ncmviz.inference.likelihood.search import additions
from ncmviz.phylo.network import Network
from ncmviz.studies.gene_flow.triplets import Triplets
from ncmviz.ties import tie_margin

DRAWS = 3999
_BATCH = 250
_SHRINKAGE = 0.1


class Asymmetry:
    """The asymmetries that a null network forbids, pooled as each richer network predicts.

    >>> from ncmviz import read_gene_trees, read_network
    >>> from ncmviz.studies.gene_flow.blocks import blocks_of
    >>> genes = read_gene_trees(40 * "((A,B),C);" + 16 * "((A,C),B);")
    >>> test = Asymmetry(Triplets(genes, blocks_of(genes)), read_network("((A,B),C);"))
    >>> test.z_scores([read_network("((B,(A)#H1),(#H1,C));")]).round(6)
    array([4.])
    """

    def __init__(self, triplets: Triplets, null: Network) -> None:
        self.null, self._triplets = null, triplets
        shown = triplets.displayed(null)
        self._tested = np.flatnonzero(shown.sum(axis=1) == 1)
        self._minors = np.nonzero(~shown[self._tested])[1].reshape(-1, 2).T
        self.differences = self._difference(triplets.counts)
        """[kind of block, tested triplet], which the null expects to be 0."""
        moments = self.differences.T * triplets.blocks.copies @ self.differences
        # The extra locus keeps a triplet that no locus contradicts from getting all the weight.
        self._moments = moments + np.diag(_SHRINKAGE * moments.diagonal() + 1)

    def z_scores(self, networks: Sequence[Network]) -> Floats:
        """How strongly the loci lean the way that each network predicts, in standard errors."""
        return z_scores(self._contrasts(networks), self._triplets.blocks.copies)

    @cached_property
    def rivals(self) -> list[Network]:
        """The null with one more reticulation in every way, the best supported first."""
        networks = list(dict.fromkeys(additions(self.null.topology())))
        return [networks[at] for at in np.argsort(-self.z_scores(networks).round(9), kind="stable")]

    def p_value(self, seed: int) -> float:
        """The chance that the best of all the rivals would look as good if the null were true."""
        contrasts, copies = (
            self._contrasts(self.rivals, distinct=True),
            self._triplets.blocks.copies,
        )
        return float(corrected_p_values(contrasts, copies, seed).min())

    def _difference(self, values: Floats | Bools) -> Floats:
        first, second = (values[..., self._tested, minor] for minor in self._minors)
        return first.astype(np.float64) - second

    def _contrasts(self, networks: Sequence[Network], *, distinct: bool = False) -> Floats:
        """[kind of block, network]: the generalised least-squares sum of the differences."""
        signs = self._difference(np.array([self._triplets.displayed(n) for n in networks]))
        if distinct:
            signs = np.unique(signs, axis=0)
        return self.differences @ np.linalg.solve(self._moments, signs.T)


def z_scores(values: Floats, copies: Ints, least_variance: Floats | float = 0.0) -> Floats:
    """Each column's sum over the blocks, in units of its spread if its expectation is 0."""
    return copies @ _standardised(values, copies, least_variance)


def corrected_p_values(
    values: Floats,
    copies: Ints,
    seed: int,
    least_variance: Floats | float = 0.0,
    *,
    two_sided: bool = False,
) -> Floats:
    """For each column, the chance that the greatest of all `z_scores` is as great as its own.

    The signs of whole blocks are flipped at random, which keeps the columns' dependence.
    """
    values, rng = _standardised(values, copies, least_variance), np.random.default_rng(seed)
    size, repeated, peaks = np.abs if two_sided else np.positive, np.flatnonzero(copies > 1), []
    for start in range(0, DRAWS, _BATCH):
        draws = min(_BATCH, DRAWS - start)
        heads = rng.integers(2, size=(draws, len(copies)), dtype=np.int8).astype(np.float64)
        heads[:, repeated] = rng.binomial(copies[repeated], 0.5, (draws, len(repeated)))
        peaks.append(size((2 * heads - copies) @ values).max(axis=1))
    observed = size(copies @ values)
    bars = observed - tie_margin(1 + abs(observed))
    return (1 + DRAWS - np.searchsorted(np.sort(np.concatenate(peaks)), bars)) / (1 + DRAWS)


def _standardised(values: Floats, copies: Ints, least_variance: Floats | float) -> Floats:
    spread = np.sqrt(np.maximum(copies @ values**2, least_variance))
    return np.divide(values, spread, out=np.zeros_like(values), where=spread > 1e-12)
