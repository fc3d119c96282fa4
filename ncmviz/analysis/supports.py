"""How often the replicates' winners have each clade and each arrow."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from ncmviz.analysis.arrows import Arrow, Clade, arrows, major_clades, with_parents_exchanged
from ncmviz.analysis.bootstrap import Winners
from ncmviz.analysis.records import Alternative, CladeSupport, GeneFlow
from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.phylo.network import Edge, Network

_LEAST_GAMMA = 1e-3
"""An arrow that carries less is no gene flow."""
_MAX_ALTERNATIVES = 3


def clade_supports(network: Network, winners: Winners) -> list[CladeSupport]:
    shares, rows = tally(winners, major_clades), []
    for clade, node in major_clades(network).items():
        rival = next((other for other in shares if _conflict(clade, other)), None)
        rows.append(
            CladeSupport(
                clade=sorted(clade),
                support=shares.get(clade, 0.0) if winners else None,
                alternative=None if rival is None else sorted(rival),
                alternative_support=None if rival is None else shares[rival],
                node=node,
            )
        )
    return rows


def gene_flows(
    fit: Fit, intervals: Mapping[Edge, tuple[float, float]], winners: Winners
) -> list[GeneFlow]:
    """The reticulations, that with the greatest γ first."""
    flows = [_gene_flow(fit, edge, interval, winners) for edge, interval in intervals.items()]
    return sorted(flows, key=lambda flow: -flow.gamma)


def tally[Item](
    winners: Winners, features: Callable[[Network], Iterable[Item]]
) -> dict[Item, float]:
    """The share of replicates that have each feature, the commonest first."""
    shares = defaultdict[Item, float](float)
    for network, share in winners:
        for feature in dict.fromkeys(features(network)):
            shares[feature] += share
    rounded = ((feature, round(share, 9)) for feature, share in shares.items())
    return dict(sorted(rounded, key=lambda item: -item[1]))


def _gene_flow(fit: Fit, edge: Edge, interval: tuple[float, float], winners: Winners) -> GeneFlow:
    network, own = fit.network, arrows(fit.network)
    arrow = own[edge]

    def support(matches: Callable[[Arrow], bool]) -> float | None:
        shares = tally(winners, lambda winner: map(matches, _read_like(winner, network)))
        return shares.get(True, 0.0) if winners else None

    def in_its_place(winner: Network) -> list[Arrow]:
        read = _read_like(winner, network)
        return [] if arrow in read else [other for other in read if other not in own.values()]

    others = list(tally(winners, in_its_place).items())[:_MAX_ALTERNATIVES]
    return GeneFlow(
        donor=sorted(arrow.donor),
        recipient=sorted(arrow.recipient),
        gamma=network.gammas[edge],
        gamma_interval=interval,
        gamma_identified=edge not in fit.unidentified_gammas,
        support=support(lambda other: {*other[:2]} == {*arrow[:2]}),
        direction_support=support(lambda other: other[:2] == arrow[:2]),
        donor_support=support(lambda other: other.donor == arrow.donor),
        recipient_support=support(lambda other: other.recipient == arrow.recipient),
        unsampled_donor=arrow.unsampled_donor,
        alternatives=tuple(
            Alternative(sorted(other.donor), sorted(other.recipient), other.unsampled_donor, share)
            for other, share in others
        ),
        edge=edge,
    )


def _read_like(winner: Network, result: Network) -> list[Arrow]:
    """A winner's arrows. One whose γ has merely passed 0.5 keeps the donor that the result has."""
    known = arrows(result).values()
    pairs = zip(arrows(winner).items(), with_parents_exchanged(winner), strict=True)
    return [
        exchanged if exchanged in known and arrow not in known else arrow
        for (edge, arrow), exchanged in pairs
        if winner.gammas[edge] > _LEAST_GAMMA
    ]


def _conflict(first: Clade, second: Clade) -> bool:
    return bool(first & second and first - second and second - first)
