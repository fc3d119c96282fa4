"""Which of two networks each criterion prefers on some gene trees, why, and how firmly."""

import math

from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import score_both
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.displayed import are_nested
from ncmviz.progress import Progress, silent
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.lead import Lead


class Preference(Lead):
    """A `Lead` in the words of the Direction tab. Positive numbers favour the first network."""

    @property
    def lead(self) -> float:
        return self.total

    @property
    def support(self) -> float:
        return self.wins


def preferences(
    first: NetworkLike,
    second: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> dict[str, Preference]:
    """How "ncm" and "mdc" judge two networks.

    Args:
        first: One network.
        second: Another, on the same species.
        genes: The gene trees.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        A `Preference` for "ncm" and one for "mdc", with the first network's `lead` and its
        `support` when the loci are resampled.

    >>> mdc = preferences("((A,B),C);", "(A,(B,C));", "((A,B),C); ((A,B),C);")["mdc"]
    >>> mdc.lead, mdc.support
    (2.0, 1.0)
    """
    pair, genes = read_pair(first, second), read_gene_trees(genes)
    scores = score_both(pair, genes, Prior(tau, prior_mean), progress=progress)
    nested = are_nested(*pair)
    return {name: Preference.of(scores, name, genes, nested) for name in CRITERIA}
