"""Cheap ways to choose the few networks that are worth a fit."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise

from ncmviz.coalescent.criteria import CRITERIA, as_loss
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.inference.effort import search_effort
from ncmviz.inference.landscape import landscape
from ncmviz.inference.likelihood.triplets import rooted_triplets
from ncmviz.inference.sizes import has_table
from ncmviz.inference.subsamples import thinned
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.ties import leading

_MAX_UNREDUCED = 5
"""With so few individuals, whole gene trees are as cheap as their triplets."""
_MAX_COUNTED = 20_000
_TOLERANCE = 1e-7
_ALWAYS_FITTED, _SHORTLIST, _MAX_IDLE = 4, 12, 3
_TABLE_SECONDS = 0.1
_TABLE_LEADERS, _TABLE_DEPTH = 5, 100


class Screen:
    """Ranks networks by one loose climb on the gene trees' triplets."""

    def __init__(self, genes: GeneTrees, progress: Progress) -> None:
        self._genes, self._known = genes, dict[Network, tuple[float, Network]]()
        if len(genes.individuals) > _MAX_UNREDUCED:
            triplets = rooted_triplets(thinned(genes, _MAX_COUNTED), progress)
            self._genes = triplets if triplets.topologies else genes
        # A locus counts in many triplets, which inflates every gap between networks.
        self._margin = 2 * max(math.comb(len(genes.species), 3), 20) * max(genes.loci / 1000, 1)

    def __len__(self) -> int:
        return len(self._known)

    def started(self, network: Network, progress: Progress) -> Network:
        """The network with the screen's lengths and γ, from which a fit can start."""
        self._height(network, progress)
        return self._known[network][1]

    def shortlist(
        self, networks: Iterable[Network], leader: Network, progress: Progress
    ) -> list[Network]:
        """The best few, without any far behind the leader, and without many that are idle."""
        heights = {network: self._height(network, progress) for network in networks}
        ranked = sorted(heights, key=lambda network: -heights[network])
        floor = self._height(leader, progress) - self._margin
        close = sum(height > floor for height in heights.values())
        chosen = _with_few_idle(ranked[: max(close, _ALWAYS_FITTED)], _MAX_IDLE)
        return [self._known[network][1] for network in islice(chosen, _SHORTLIST)]

    def leaders(self, reticulations: int, progress: Progress) -> list[Network]:
        """The shortlist of all the networks met that have so many reticulations."""
        met = [network for network in self._known if len(network.reticulations) == reticulations]
        return met and self.shortlist(met, max(met, key=lambda n: self._known[n][0]), progress)

    def _height(self, network: Network, progress: Progress) -> float:
        if network not in self._known:
            likelihood = NetworkLikelihood(network, self._genes, progress)
            height, point = likelihood.climb(tolerance=_TOLERANCE)
            self._known[network] = height, likelihood.network_at(point)
        return self._known[network][0]


def table_leaders(
    genes: GeneTrees,
    species: Sequence[str],
    reticulations: int,
    allow: Callable[[Network], bool],
    progress: Progress,
) -> list[Network]:
    """The best networks by NCM and by MDC, for as many reticulations as tables give at once."""
    if not has_table(genes, species):
        return []
    forecasts = (
        search_effort(genes, reticulations=k, species=species) for k in range(reticulations + 1)
    )
    levels = sum(effort.seconds < _TABLE_SECONDS for effort in forecasts)
    if levels < 2:
        return []
    table = landscape(genes, reticulations=levels - 1, species=species, progress=progress)
    found: list[Network] = []
    for start, stop in pairwise(table.candidates.starts.tolist()):
        for criterion in CRITERIA:
            best = leading(as_loss(table.scores(criterion)[start:stop], criterion), _TABLE_DEPTH)
            allowed = filter(allow, (table.candidates[start + index] for index in best))
            found += islice(_with_few_idle(allowed, 1), _TABLE_LEADERS)
    return found


def _with_few_idle(networks: Iterable[Network], most: int) -> Iterator[Network]:
    """Idle reticulations come in many forms, which would crowd out the rest."""
    idle = 0
    for network in networks:
        is_idle = bool(idle_reticulations(network))
        idle += is_idle
        if not is_idle or idle <= most:
            yield network
