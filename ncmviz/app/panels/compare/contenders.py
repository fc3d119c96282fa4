"""Which two networks "Why A beats B" compares."""

import numpy as np

from ncmviz.phylo.network import Network
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene

CURRENT = "Your network"
_NCM_BEST, _MDC_BEST, _RUNNER_UP = "NCM's best", "MDC's best", "NCM's second"
_TIES_SEARCHED = 50


def contenders(scene: Scene, ranking: CandidateRanking | None) -> dict[str, Network]:
    leaders = _leaders(ranking, scene.network) if ranking else {}
    return dict(scene.comparable_pins) | {CURRENT: scene.network} | leaders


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


def _leaders(ranking: CandidateRanking, current: Network) -> dict[str, Network]:
    """Among tied optima, one that both criteria share goes first, and then the current one."""
    table = ranking.table
    ncm, mdc = table.optima("ncm"), table.optima("mdc")
    shared = np.intersect1d(ncm, mdc)
    leaders = {}
    for name, optima in ((_NCM_BEST, ncm), (_MDC_BEST, mdc)):
        tied = [table[i].network for i in (shared if len(shared) else optima)[:_TIES_SEARCHED]]
        leaders[name] = current if current in tied else tied[0]
    if len(ncm) < min(len(table), ranking.known_ranks("ncm")):
        leaders[_RUNNER_UP] = table[table.top("ncm", len(ncm) + 1)[-1]].network
    return leaders
