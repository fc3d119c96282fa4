"""The test of a network against those with one more reticulation.

If all the displayed trees of a network resolve a quartet alike, its other two resolutions are
equally likely, whatever the lengths and γ. That stays true when every locus has its own. One more
pulse of gene flow tilts a known set of those quartets, each in a known direction.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ncmviz.arrays import Bools, Floats
from ncmviz.inference.likelihood.search import additions
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.sign_flips import SignFlips, sign_flips, z_scores


class Asymmetry:
    """The asymmetries that a null network forbids, pooled as each richer network predicts.

    >>> from ncmviz import read_gene_trees, read_network
    >>> from ncmviz.studies.gene_flow.blocks import blocks_of
    >>> genes = read_gene_trees(40 * "((A,B),C);" + 16 * "((A,C),B);")
    >>> test = Asymmetry(Quartets(genes, blocks_of(genes)), read_network("((A,B),C);"))
    >>> test.z_scores([read_network("((B,(A)#H1),(#H1,C));")]).round(6)
    array([4.])
    """

    def __init__(self, quartets: Quartets, null: Network, progress: Progress = silent) -> None:
        self.null, self._quartets, self._copies = null, quartets, quartets.blocks.copies
        self._progress = progress
        shown = quartets.displayed(null)
        self._tested = np.flatnonzero(shown.sum(axis=1) == 1)
        self._major = shown[self._tested].argmax(axis=1)
        self._minors = np.nonzero(~shown[self._tested])[1].reshape(-1, 2).T

    def differences(self, counts: Floats | Bools) -> Floats:
        """counts[..., quartet, resolution] as the differences that the null expects to be 0."""
        first, second = (counts[..., self._tested, minor] for minor in self._minors)
        return first.astype(np.float64) - second

    def worst_quartet(self) -> float:
        """The greatest |z| of any one quartet, which is far quicker to find than `outcome`."""
        return float(np.abs(z_scores(self._by_block, self._copies)).max(initial=self.inversion()))

    def inversion(self) -> float:
        """The greatest z by which the two rarer resolutions exceed the one that is displayed.

        A hybrid with γ = 0.5 looks symmetric about the one tree that it does not display.
        """
        shown, first, second = (
            self._quartets.counts[:, self._tested, at] for at in (self._major, *self._minors)
        )
        return float(z_scores((first + second) / 2 - shown, self._copies).max(initial=0))

    def z_scores(self, networks: Sequence[Network]) -> Floats:
        """How strongly the loci lean the way that each network predicts, in standard errors."""
        return z_scores(self._pooled(self._signs(networks)), self._copies)

    @cached_property
    def rivals(self) -> list[Network]:
        """The null with one more reticulation in every way, the best supported first."""
        networks, signs = self._rival_signs
        scores = z_scores(self._pooled(signs), self._copies)
        return [networks[at] for at in np.argsort(-scores.round(9), kind="stable")]

    def outcome(self, seed: int) -> SignFlips:
        """The best of all the rivals, against how good the best would look by luck."""
        pools = self._pooled(np.unique(self._rival_signs[1], axis=0))
        # Several pulses can cancel in every pool, so each difference is also tried alone.
        sums = np.hstack([pools, self._by_block, -self._by_block])
        return sign_flips(sums, self._copies, seed, progress=self._progress)

    @cached_property
    def _rival_signs(self) -> tuple[list[Network], Floats]:
        networks = list(dict.fromkeys(additions(self.null.topology())))
        return networks, self._signs(networks, self._progress)

    @cached_property
    def _by_block(self) -> Floats:
        return self.differences(self._quartets.counts)

    def _signs(self, networks: Sequence[Network], progress: Progress = silent) -> Floats:
        shown = []
        for network in networks:
            progress(0)
            shown.append(self._quartets.displayed(network))
        return self.differences(np.array(shown))

    def _pooled(self, signs: Floats) -> Floats:
        """[kind of block, network]: the sum of the differences, each weighted by its precision."""
        # The extra locus keeps a quartet that no locus contradicts from getting all the weight.
        return self._by_block @ (signs / (self._copies @ self._by_block**2 + 1)).T
