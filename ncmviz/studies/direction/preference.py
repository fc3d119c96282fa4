"""Which of two networks each criterion prefers on some gene trees, why, and how firmly."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.resampling import resampled_totals, win_shares
from ncmviz.coalescent.scores import extra_lineages, ncm_probabilities
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.direction.compare import read_pair
from ncmviz.ties import tie_margin

REPLICATES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Preference:
    """One criterion's view. Positive numbers favour the first network."""

    genes: GeneTrees
    scores: Floats
    """[network, topology], higher being better: log P, or minus the extra lineages."""

    @property
    def pulls(self) -> Floats:
        """What each topology adds to the lead."""
        return (self.scores[0] - self.scores[1]) * self.genes.weights

    @property
    def lead(self) -> float:
        """The gain in log L, or the extra lineages saved. It is exactly 0 for a tie."""
        lead = float(self.pulls.sum())
        return lead if abs(lead) > tie_margin(self.scores[0] @ self.genes.weights) else 0.0

    def tipping(self, count: int = 3) -> list[int]:
        """The topologies that pull hardest to the second network, and then to the first."""
        pulls = self.pulls.round(12)
        return [
            int(topology)
            for towards in (-pulls, pulls)
            for topology in np.argsort(-towards, kind="stable")[:count]
            if towards[topology] > 0
        ]

    @cached_property
    def support(self) -> float:
        """How often the first network wins when the loci are resampled; a tie counts one half."""
        totals = resampled_totals(self.scores, self.genes, replicates=REPLICATES)
        return float(win_shares(totals)[0])

    def __repr__(self) -> str:
        return f"<Preference: the first network leads by {self.lead:.6g}>"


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
    probabilities = ncm_probabilities(pair, genes, tau=tau, progress=part(progress, 0, 0.5))
    costs = extra_lineages(pair, genes, progress=part(progress, 0.5, 1))
    return {"ncm": Preference(genes, np.log(probabilities)), "mdc": Preference(genes, -costs)}
