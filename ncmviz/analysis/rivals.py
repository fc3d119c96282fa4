"""The networks that fit about as well as the result's."""

from collections.abc import Sequence
from itertools import islice

from ncmviz.analysis.arrows import arrows
from ncmviz.analysis.bootstrap import SAME_HEIGHT, Winners
from ncmviz.analysis.records import Rival
from ncmviz.analysis.supports import tally
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.contenders import Contenders

INDISTINGUISHABLE = 2.0
"""In log-likelihood."""
_MAX_RIVALS, _MAX_LOOK_ALIKES = 8, 3


def first_among_ties(ranked: Sequence[Network], contenders: Contenders) -> Network:
    """Of equally likely networks, that which needs fewest unsampled donors."""
    floor = contenders.height(ranked[0]) - SAME_HEIGHT
    tied = (network for network in ranked if contenders.height(network) >= floor)
    return min(tied, key=lambda n: sum(arrow.unsampled_donor for arrow in arrows(n).values()))


def as_good(
    network: Network,
    ranked: Sequence[Network],
    contenders: Contenders,
    loci_differ: bool,
    progress: Progress,
) -> list[Network]:
    """Those close in likelihood, and if loci differ those that are close once that is allowed.

    Only lengths tell apart networks that display the same trees, so a wrong model of lengths can
    favour the wrong one by far.
    """
    others = [other for other in ranked if other != network]
    floor = contenders.height(network) - INDISTINGUISHABLE
    close = [other for other in others if contenders.height(other) > floor][:_MAX_RIVALS]
    if loci_differ and network.reticulations:
        trees = displayed_trees(network)
        alike = (n for n in others if n not in close and displayed_trees(n) == trees)
        floor = contenders.two_class_height(network, progress) - INDISTINGUISHABLE
        close += [
            other
            for other in islice(alike, _MAX_LOOK_ALIKES)
            if contenders.two_class_height(other, progress) > floor
        ]
    return close


def rival_rows(
    network: Network, others: Sequence[Network], contenders: Contenders, winners: Winners
) -> list[Rival]:
    shares = tally(winners, lambda winner: [winner])
    return [
        Rival(
            network=other,
            behind=max(contenders.height(network) - contenders.height(other), 0.0),
            support=shares.get(other, 0.0) if winners else None,
            gene_flow="; ".join(map(str, arrows(other).values())),
        )
        for other in others
    ]
