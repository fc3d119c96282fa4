"""The scores of single networks, which several parts of the page want, computed once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from ncmviz.coalescent.criteria import NCM, CriterionName
from ncmviz.coalescent.prior import Prior
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.state.results import ResultCache

if TYPE_CHECKING:
    from ncmviz.inference.results import Scored


def setting_for(criterion: str, prior: Prior) -> Hashable:
    """What a criterion's scores depend on, besides the network and the gene trees."""
    return prior if criterion == NCM.key else None


class ScoreCache:
    """The engine is imported on first use, so that the first paint does not wait for it."""

    def __init__(self, results: ResultCache) -> None:
        self._results = results

    def one(
        self,
        criterion: CriterionName,
        network: Network,
        genes: GeneTrees,
        prior: Prior,
        progress: Progress,
    ) -> float:
        from ncmviz.coalescent.scores import total_scores

        return self._results.fetch(
            ("score", criterion, network, genes, setting_for(criterion, prior)),
            lambda: float(total_scores([network], genes, criterion, prior, progress=progress)[0]),
            progress,
        )

    def both(self, network: Network, genes: GeneTrees, prior: Prior, progress: Progress) -> Scored:
        from ncmviz.inference.results import Scored

        cost = self.one("mdc", network, genes, prior, part(progress, 0, 0.1))
        return Scored(network, self.one("ncm", network, genes, prior, part(progress, 0.1, 1)), cost)
