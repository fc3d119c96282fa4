"""Which of two networks each criterion prefers on some gene trees, why, and how firmly."""

import math

from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.displayed import are_nested
from ncmviz.progress import Progress, silent
from ncmviz.studies.contributions import pair_scores
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.lead import REPLICATES as REPLICATES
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
    progress: Progress = silent,
) -> dict[str, Preference]:
    """How "ncm" and "mdc" judge two networks.

    >>> mdc = preferences("((A,B),C);", "(A,(B,C));", "((A,B),C); ((A,B),C);")["mdc"]
    >>> mdc.lead, mdc.support
    (2.0, 1.0)
    """
    pair, genes = read_pair(first, second), read_gene_trees(genes)
    scores, nested = pair_scores(pair, genes, tau, progress), are_nested(*pair)
    return {criterion: Preference(genes, each, nested) for criterion, each in scores.items()}
