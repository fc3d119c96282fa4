"""The losses of the networks that a local search meets, each worked out once.

Where scoring is slow, neighbours race on growing samples of the gene trees, and most are left
unfinished. NCM is slowest on a reticulation above many lineages, so such a network enters a race
only if MDC finds it a gain.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import scores_by_topology
from ncmviz.inference.subsamples import subset
from ncmviz.inference.threads import available_cores, in_order
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.ties import tie_margin

_CLEARLY_WORSE, _CLEARLY_BETTER = 2.0, 3.0
"""In standard errors."""
_EXPENSIVE_LINEAGES = 8


def is_expensive(network: Network, genes: GeneTrees, criterion: CriterionName) -> bool:
    """Whether so many lineages can reach a reticulation that NCM is slow to sum their routes."""
    if criterion == "mdc" or len(genes.species_of) < _EXPENSIVE_LINEAGES:
        return False
    sampled = Counter(genes.species_of.values())
    below = (network.clusters[node] for node in network.reticulations)
    return any(sum(sampled[name] for name in names) >= _EXPENSIVE_LINEAGES for names in below)


class Scorer:
    def __init__(
        self,
        genes: GeneTrees,
        criterion: CriterionName,
        prior: Prior,
        sample_sizes: Sequence[int],
        *,
        seed: int,
        threads: int | None,
    ) -> None:
        self.known: dict[Network, float] = {}
        """The loss of each network that has been scored in full."""
        self.is_expensive = partial(is_expensive, genes=genes, criterion=criterion)
        self._criterion, self._prior, self._sizes = criterion, prior, sample_sizes
        self._by_cost = (
            self
            if criterion == "mdc"
            else Scorer(genes, "mdc", prior, sample_sizes, seed=seed, threads=1)
        )
        self._sampled: dict[Network, Floats] = {}
        """The losses of the first topologies, for as many samples as a network has run."""
        self._threads = (threads or available_cores()) if sample_sizes else 1
        # Priority sampling: each prefix of this order estimates a weighted sum without bias.
        priorities = genes.weights / (1 - np.random.default_rng(seed).random(len(genes.weights)))
        order = np.argsort(-priorities)
        self._weights, self._priorities = genes.weights[order], priorities[order]
        bounds = pairwise([0, *sample_sizes, len(order)])
        self._stages = [subset(genes, order[start:stop]) for start, stop in bounds]

    def score(self, networks: Sequence[Network], progress: Progress) -> None:
        """Add networks to `known`."""
        due = [network for network in networks if network not in self.known]
        for stage in range(len(self._sizes)):
            self._sample(due, stage, progress)
        for network, losses in zip(due, self._losses(due, self._stages[-1], progress), strict=True):
            if self._sizes:
                losses = np.append(self._sampled[network], losses)
            self.known[network] = float((losses * self._weights).sum())

    def best_gain(
        self, networks: Sequence[Network], rival: Network, progress: Progress
    ) -> list[Network]:
        """The best of some networks if it beats the rival, and otherwise none."""
        running = list(networks)
        if slow := [n for n in running if n not in self.known and self.is_expensive(n)]:
            running = [network for network in running if network not in slow]
            running += self._by_cost.best_gain(slow, rival, progress)
        for stage, size in enumerate(self._sizes):
            self._sample([rival, *running], stage, progress)
            gaps = {network: self._gap(network, rival, size) for network in running}
            running = [n for n, (gap, error) in gaps.items() if gap <= _CLEARLY_WORSE * error]
            if not running:
                return []
            leader = min(running, key=gaps.__getitem__)
            if gaps[leader][0] < -_CLEARLY_BETTER * gaps[leader][1]:
                return [leader]
        self.score([rival, *running], progress)
        best, bar = min([rival, *running], key=self.known.__getitem__), self.known[rival]
        return [best] if self.known[best] < bar - tie_margin(bar) else []

    def finish_runners_up(self, leader: Network, count: int, progress: Progress) -> None:
        """Score in full the few networks that samples put nearest to the leader."""
        running = list(self._sampled)
        for stage, size in enumerate(self._sizes):
            self._sample(running, stage, progress)
            running.sort(key=lambda network: self._gap(network, leader, size))
            del running[count * 2 ** (len(self._sizes) - stage - 1) :]
        self.score(running, progress)

    def _sample(self, networks: Sequence[Network], stage: int, progress: Progress) -> None:
        due = [n for n in networks if len(self._sampled.get(n, ())) < self._sizes[stage]]
        for network, losses in zip(
            due, self._losses(due, self._stages[stage], progress), strict=True
        ):
            self._sampled[network] = np.append(self._sampled.get(network, ()), losses)

    def _gap(self, network: Network, rival: Network, size: int) -> tuple[float, float]:
        """By how much a sample puts a network's loss above the rival's, and the standard error."""
        excess = self._sampled[network][:size] - self._sampled[rival][:size]
        own = self._weights[:size]
        raised = np.maximum(own, self._priorities[size])
        return float(raised @ excess), float((raised * (raised - own)) @ excess**2) ** 0.5

    def _losses(self, networks: Sequence[Network], genes: GeneTrees, progress: Progress) -> Floats:
        def score(some: Sequence[Network], check: Progress) -> Floats:
            scores = scores_by_topology(some, genes, self._criterion, self._prior, progress=check)
            return as_loss(scores, self._criterion)

        if self._threads == 1 or len(networks) < 2:
            return score(networks, progress)
        size = -(-len(networks) // self._threads)
        jobs = [partial(score, networks[i : i + size]) for i in range(0, len(networks), size)]
        return np.concatenate(list(in_order(jobs, threads=self._threads, progress=progress)))
