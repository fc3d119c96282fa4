"""The networks that stand for each criterion, and the two that "Why one wins" compares."""

import numpy as np

from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.inference.results import Scored
from ncmviz.phylo.network import Network
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene

CURRENT = "Your network"
_NCM_BEST, _MDC_BEST, _RUNNER_UP = "NCM's best", "MDC's best", "NCM's second"
_TRUTH = "The true network"
_TIES_SEARCHED = 50


def contenders(scene: Scene, ranking: CandidateRanking | None) -> dict[str, Network]:
    leaders = _leaders(ranking, scene.network) if ranking else {}
    truth = {_TRUTH: scene.truth} if scene.truth else {}
    return dict(scene.comparable_pins) | {CURRENT: scene.network} | leaders | truth


def title_of(name: str, ranking: CandidateRanking | None) -> str:
    """A leader is the best only if all candidates were scored."""
    is_leader = name in (_NCM_BEST, _MDC_BEST, _RUNNER_UP)
    return f"{name} found" if is_leader and not (ranking and ranking.proved) else name


def pair_of(
    networks: dict[str, Network], scene: Scene, wanted: tuple[str, str] | None
) -> tuple[str, str] | None:
    """The user's choice; or the current network and a pin; or the criteria's two optima."""
    if wanted and networks.keys() >= set(wanted):
        return wanted
    pairs = [
        *((CURRENT, pin.name) for pin in reversed(scene.comparable_pins)),
        (_NCM_BEST, _MDC_BEST),
        (CURRENT, _NCM_BEST),
        (CURRENT, _RUNNER_UP),
    ]
    known = (pair for pair in pairs if networks.keys() >= set(pair))
    return next(((a, b) for a, b in known if networks[a] != networks[b]), None)


def shown_optima(
    ranking: CandidateRanking, current: Network
) -> dict[CriterionName, tuple[Scored, int]]:
    """Each criterion's winner, and how many tie for that.

    Among tied optima, one that both criteria share goes first, and then the current one.
    """
    table, winners = ranking.table, {}
    optima = {name: table.optima(name) for name in CRITERIA}
    shared = np.intersect1d(optima["ncm"], optima["mdc"])
    for name, own in optima.items():
        tied = [table[i] for i in (shared if len(shared) else own)[:_TIES_SEARCHED]]
        winners[name] = next((s for s in tied if s.network == current), tied[0]), len(own)
    return winners


def _leaders(ranking: CandidateRanking, current: Network) -> dict[str, Network]:
    (ncm, ties), (mdc, _) = shown_optima(ranking, current).values()
    leaders = {_NCM_BEST: ncm.network, _MDC_BEST: mdc.network}
    if ties < min(len(ranking.table), ranking.known_ranks("ncm")):
        leaders[_RUNNER_UP] = ranking.top("ncm", ties + 1)[-1].network
    return {name: current if network == current else network for name, network in leaders.items()}
