"""Scores that several parts of the page want, computed once."""

from collections import OrderedDict
from dataclasses import replace
from threading import Lock

from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.inference.results import Scored
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part

_KEPT = 64
_scores: OrderedDict[tuple[Network, GeneTrees, float], Scored] = OrderedDict()
_turn = Lock()


def scored(network: Network, genes: GeneTrees, tau: float, progress: Progress) -> Scored:
    """Both scores. A second caller waits for the first, and then finds the answer."""
    key = (network, genes, tau)
    with _turn:
        if key not in _scores:
            likelihood = log_likelihoods([network], genes, tau=tau, progress=part(progress, 0, 0.9))
            # τ does not move the cost.
            cost = next((old.mdc_cost for k, old in _scores.items() if k[:2] == key[:2]), None)
            if cost is None:
                cost = float(mdc_costs([network], genes, progress=part(progress, 0.9, 1))[0])
            _scores[key] = Scored(network, float(likelihood[0]), cost)
        _scores.move_to_end(key)
        if len(_scores) > _KEPT:
            _scores.popitem(last=False)
        # The one remembered may have other lengths and γ.
        return replace(_scores[key], network=network)
