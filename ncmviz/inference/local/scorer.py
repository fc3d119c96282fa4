"""The losses of the networks that a local search meets, each worked out once.

Where scoring is slow, a neighbour is first tried on growing samples of the gene trees, and is
left unfinished once it is clearly worse than the network that it would replace.
NCM is slow on a reticulation above many lineages, so it scores one only if MDC finds it a gain.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.scores import scores_by_topology
from ncmviz.inference.subsamples import subset
from ncmviz.inference.threads import available_cores, in_order
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.ties import tie_margin

_SAMPLE_SIZES = (16, 48, 192)
_STANDARD_ERRORS = 2.0
_LEAST_SAMPLED_INDIVIDUALS = 7
_EXPENSIVE_LINEAGES = 8


def sample_sizes(genes: GeneTrees) -> list[int]:
    """The samples worth trying first. There are none where one sweep scores all gene trees."""
    if len(pack_genes(genes).together) or len(genes.individuals) < _LEAST_SAMPLED_INDIVIDUALS:
        return []
    return [size for size in _SAMPLE_SIZES if 3 * size <= len(genes.topologies)]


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
        *,
        seed: int,
        threads: int | None,
    ) -> None:
        self.known: dict[Network, float] = {}
        """The loss of each network that has been scored in full."""
        self.is_expensive = partial(is_expensive, genes=genes, criterion=criterion)
        self._criterion, self._prior = criterion, prior
        self._by_cost = (
            self if criterion == "mdc" else Scorer(genes, "mdc", prior, seed=seed, threads=threads)
        )
        self._sampled: dict[Network, Floats] = {}
        self._sizes = sample_sizes(genes)
        self._threads = (threads or available_cores()) if self._sizes else 1
        # Priority sampling: each prefix of this order estimates a weighted sum without bias.
        priorities = genes.weights / (1 - np.random.default_rng(seed).random(len(genes.weights)))
        order = np.argsort(-priorities)
        self._weights, self._priorities = genes.weights[order], priorities[order]
        bounds = pairwise([0, *self._sizes, len(order)])
        self._stages = [subset(genes, order[start:stop]) for start, stop in bounds]

    def score(self, networks: Sequence[Network], rival: Network | None, progress: Progress) -> None:
        """Add networks to `known`, but for any that are clearly worse than a known rival."""
        running = [network for network in networks if network not in self.known]
        if rival is not None and (slow := list(filter(self.is_expensive, running))):
            running = [network for network in running if network not in slow]
            running += self._by_cost.best_gain(slow, rival, progress)
        for size, stage in zip(self._sizes, self._stages, strict=False):
            due = [network for network in running if len(self._sampled.get(network, ())) < size]
            for network, losses in zip(due, self._losses(due, stage, progress), strict=True):
                self._sampled[network] = np.append(self._sampled.get(network, ()), losses)
            if rival is not None:
                running = [other for other in running if not self._is_worse(other, rival, size)]
        rest = self._losses(running, self._stages[-1], progress)
        for network, losses in zip(running, rest, strict=True):
            terms = np.append(self._sampled.get(network, ()), losses) * self._weights
            self.known[network] = float(terms.sum())

    def best_gain(
        self, networks: Sequence[Network], rival: Network, progress: Progress
    ) -> list[Network]:
        """The best of some networks if it beats the rival, and otherwise none."""
        self.score([rival], None, progress)
        self.score(networks, rival, progress)
        best = min([rival, *networks], key=lambda network: self.known.get(network, np.inf))
        return (
            [best] if self.known[best] < self.known[rival] - tie_margin(self.known[rival]) else []
        )

    def _is_worse(self, network: Network, rival: Network, size: int) -> bool:
        excess = self._sampled[network][:size] - self._sampled[rival][:size]
        own = self._weights[:size]
        raised = np.maximum(own, self._priorities[size])
        variance = (raised * (raised - own)) @ excess**2
        return bool(raised @ excess > _STANDARD_ERRORS * np.sqrt(variance))

    def _losses(self, networks: Sequence[Network], genes: GeneTrees, progress: Progress) -> Floats:
        def score(some: Sequence[Network], check: Progress) -> Floats:
            scores = scores_by_topology(some, genes, self._criterion, self._prior, progress=check)
            return as_loss(scores, self._criterion)

        if self._threads == 1 or len(networks) < 2:
            return score(networks, progress)
        size = -(-len(networks) // self._threads)
        jobs = [partial(score, networks[i : i + size]) for i in range(0, len(networks), size)]
        return np.concatenate(list(in_order(jobs, threads=self._threads, progress=progress)))
