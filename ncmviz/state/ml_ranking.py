"""The ranking by ML, which covers only the networks that were worth a fit."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ncmviz.phylo.network import Network
from ncmviz.state.fits import Fitted
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.state import State

_SAME_FIT = 0.005
"""Climbs end only near their peaks, so closer fits count as tied."""


@dataclass(frozen=True)
class MlRanking:
    fits: Mapping[Network, Fitted]
    """All that are known of those that were asked for."""
    ranks: Mapping[Network, int]
    """The fitted candidates, best first. Among ties, fewer reticulations come first."""
    searched: int
    """How many networks a search by ML fitted; 0 if there was none."""
    is_pending: bool
    """Whether it is too early to name a winner."""

    @property
    def optima(self) -> list[Network]:
        return [network for network, rank in self.ranks.items() if rank == 1]


def rank_by_ml(
    state: State, ranking: CandidateRanking, leaders: Iterable[Network], others: Iterable[Network]
) -> MlRanking:
    """What is known now. The rest is started on, and announced as "fits".

    The leaders, what a search found and the user's own candidates are ranked. `others` are only
    fitted, so that the truth cannot win just by being known.
    """
    scene, search = state.scene, state.fits.search
    found = search.networks if search else ()
    own = [scene.network, *(pin.network for pin in scene.comparable_pins)]
    if ranking.kind == "few":
        # Even a score is slow on these data, so a fit waits until the user has searched.
        own, others = [], ()
        leaders = leaders if state.ranker.searches.about(scene) else ()
    contest = dict.fromkeys([*found[:1], *leaders, *found, *filter(scene.admits, own)])
    wanted = [*contest, *own, *others]
    fits = {network: fit for network in wanted if (fit := state.fits.of(network))}
    state.fits.want(wanted)
    heights = {
        network: fits[network].log_likelihood
        for network in contest
        if network in fits and not math.isnan(fits[network].log_likelihood)
    }
    ranks = {
        network: 1 + sum(other > height + _SAME_FIT for other in heights.values())
        for network, height in heights.items()
    }
    if found and found[0] in fits and found[0] not in heights:
        ranks = {found[0]: 1}  # Too large to fit on all the data, so the search's word stands.
    order = sorted(ranks, key=lambda n: (ranks[n], len(n.reticulations), str(n.topology())))
    awaits_search = search is None and state.fits.searching.running
    return MlRanking(
        fits,
        {network.topology(): ranks[network] for network in order},
        search.candidates if search else 0,
        is_pending=awaits_search or any(network not in fits for network in (found[:1] or contest)),
    )
