"""The best network in each replicate, when blocks of loci are drawn again.

Every contender is first scored on a replicate with the lengths and γ that it has on the real
data. Those that come close are refitted, and the best of them wins.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.coalescent.scores import common_probabilities
from ncmviz.inference.threads import available_cores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.blocks import Blocks
from ncmviz.studies.gene_flow.contenders import Contenders

Winners = list[tuple[Network, float]]
"""Fitted networks, each with the share of all the replicates that it stands for."""

SAME_HEIGHT = 0.01
"""Log-likelihoods that differ by less are tied."""

_REFITTED_WITHIN = 8.0
"""Refitting gains each network some log-likelihood, but seldom so much more than another."""
_MAX_REFITTED = 20
_MAX_EXPLORED = 6
_REPLICATES_PER_JOB = 25
_TOLERANCE = 1e-9
_POLL_SECONDS = 0.1


class Replicates(NamedTuple):
    winners: Winners
    contenders: int


def bootstrap(
    contenders: Contenders,
    admitted: Callable[[], list[Network]],
    blocks: Blocks,
    *,
    replicates: int,
    seed: int,
    executor: Executor | None,
    progress: Progress,
) -> Replicates:
    """`admitted` lists the fitted networks that may win, of which `contenders` gains more."""
    if not replicates:
        return Replicates([], 0)
    genes = contenders.fitter.genes
    pool, rough = _widened_pool(contenders, admitted, blocks, replicates, seed, progress)
    floors = np.maximum(
        rough.max(axis=1) - _REFITTED_WITHIN,
        np.sort(rough, axis=1)[:, -min(_MAX_REFITTED, len(pool))],
    )
    batches = []
    for network, is_close in zip(pool, (rough >= floors[:, None]).T, strict=True):
        numbers = np.flatnonzero(is_close).tolist()
        starts = range(0, len(numbers), _REPLICATES_PER_JOB)
        batches += [(network, numbers[at : at + _REPLICATES_PER_JOB]) for at in starts]
    bare = GeneTrees(genes.topologies, genes.weights, dict(genes.species_of))
    jobs = [partial(_refit, network, bare, blocks, seed, numbers) for network, numbers in batches]
    fits: list[list[tuple[float, Network]]] = [[] for _ in range(replicates)]
    results = _results(jobs, executor, lambda done: progress(0.4 + 0.6 * done))
    for (_, numbers), ends in zip(batches, results, strict=True):
        for number, end in zip(numbers, ends, strict=True):
            fits[number].append(end)
    winners: Winners = []
    for ends in fits:
        floor = max(height for height, _ in ends) - SAME_HEIGHT
        tied = [network for height, network in ends if height >= floor]
        winners += [(network, 1 / len(tied) / replicates) for network in tied]
    return Replicates(winners, len(pool))


def _widened_pool(
    contenders: Contenders,
    admitted: Callable[[], list[Network]],
    blocks: Blocks,
    replicates: int,
    seed: int,
    progress: Progress,
) -> tuple[list[Network], Floats]:
    """Add the neighbours of the commonest leaders, and give the totals[replicate, network]."""
    genes, totals, explored = contenders.fitter.genes, dict[object, Floats](), set[Network]()

    def waiting(_: float) -> None:
        progress(0.4 * len(explored) / _MAX_EXPLORED)

    while True:
        pool = admitted()
        if new := [network for network in pool if network.key not in totals]:
            logs = np.array([_log_probabilities(network, genes, waiting) for network in new])
            drawn = np.array([logs @ blocks.redrawn(seed, number) for number in range(replicates)])
            totals.update(zip((network.key for network in new), drawn.T, strict=True))
        rough = np.transpose([totals[network.key] for network in pool])
        wins = np.bincount(rough.argmax(axis=1), minlength=len(pool))
        order = np.argsort(-wins, kind="stable")[: np.count_nonzero(wins)]
        leader = next((pool[at] for at in order if pool[at] not in explored), None)
        if leader is None or len(explored) == _MAX_EXPLORED:
            return pool, rough
        explored.add(leader)
        contenders.add_neighbours(leader, waiting)


def _log_probabilities(network: Network, genes: GeneTrees, progress: Progress) -> Floats:
    chances = common_probabilities(network, genes, progress=progress)
    return np.log(chances.clip(np.finfo(np.float64).tiny))


def _refit(
    network: Network, genes: GeneTrees, blocks: Blocks, seed: int, numbers: Iterable[int]
) -> list[tuple[float, Network]]:
    likelihood = NetworkLikelihood(network, genes)
    start = likelihood.point_of(network)
    peaks = (
        likelihood.climb(start, weights=blocks.redrawn(seed, number), tolerance=_TOLERANCE)
        for number in numbers
    )
    return [(height, likelihood.network_at(point)) for height, point in peaks]


def _results[Result](
    jobs: Sequence[Callable[[], Result]], executor: Executor | None, progress: Progress
) -> Iterator[Result]:
    if executor is None:
        with ThreadPoolExecutor(available_cores()) as threads:
            yield from _results(jobs, threads, progress)
        return
    futures = [executor.submit(job) for job in jobs]
    try:
        for done, future in enumerate(futures):
            progress(done / len(futures))
            while not wait([future], timeout=_POLL_SECONDS).done:
                progress(done / len(futures))
            yield future.result()
    finally:
        for future in futures:
            future.cancel()
