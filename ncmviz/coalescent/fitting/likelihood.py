"""The common-mechanism likelihood of one network as a function of its lengths and γ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ncmviz.arrays import Floats, Keys
from ncmviz.coalescent.criteria import PROBABILITY
from ncmviz.coalescent.edge_laws import death_rates, edge_laws
from ncmviz.coalescent.engine.buffers import TOO_MUCH_WORK
from ncmviz.coalescent.engine.gene_graphs import gene_graphs
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.factors import SPLIT_STAGE, STAGES, edge_stage, parameter_factors
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, silent

MAX_FIT_ARCS = 20_000_000
"""The steps of all the gene trees' sweeps, which a fit keeps in memory at 24 bytes each."""

_ARCS_PER_BUNDLE = 500_000
_TINY = 1e-200
_DECIMALS = 6
"""Further digits of a fitted value are the optimiser's noise."""


class NetworkLikelihood:
    """A point is exp(−length) of each of `edges`, and then γ of each of `arrows`.

    Probabilities are polynomials in these coordinates, so that a long edge is no plateau.
    """

    def __init__(self, network: Network, genes: GeneTrees, progress: Progress) -> None:
        self.network = network
        self._lineages = pack_genes(genes).most_leaves
        self._bundles = [
            (graph, genes.weights[topologies] / genes.weights.sum())
            for graph, topologies in _record(network, genes, progress)
        ]
        reaching = [
            sum(species in cluster for species in genes.species_of.values())
            for cluster in network.clusters
        ]
        self.edges = [edge for edge in network.edges if reaching[edge[1]] > 1]
        """Nothing can coalesce on any other edge."""
        self.arrows = [(network.parents[node][0], node) for node in network.reticulations]
        self.size = len(self.edges) + len(self.arrows)
        self._edge_stages = np.array([edge_stage(network, edge) for edge in self.edges], np.intp)
        self._split_stages = STAGES * np.array(network.reticulations, np.intp) + SPLIT_STAGE
        self._rates = death_rates(self._lineages)
        nodes = len(network.children)
        self._table = parameter_factors(self._lineages, np.zeros((nodes, 2)), np.zeros(nodes))

    def loss(self, point: Floats, progress: Progress = silent) -> tuple[float, Floats]:
        """Minus the log-likelihood of an average locus, and its gradient."""
        survivals, gammas = point[: len(self.edges)], point[len(self.edges) :, None]
        laws = edge_laws(self._lineages, -np.log(survivals))
        counts = np.arange(self._lineages + 1)
        first, second = gammas**counts, (1 - gammas) ** counts
        self._table[self._edge_stages] = laws
        self._table[self._split_stages] = first[:, :, None] * second[:, None, :]

        factors, loss, adjoints = self._table.ravel(), 0.0, np.zeros_like(self._table)
        for done, (graph, shares) in enumerate(self._bundles):
            progress(done / len(self._bundles))
            values = graph.values(factors, PROBABILITY)
            probabilities = values[graph.finals] + _TINY
            loss -= float((shares * np.log(probabilities)).sum())
            adjoints += graph.gradient(factors, values, shares / probabilities)

        by_length = (adjoints[self._edge_stages] * (laws @ self._rates)).sum(axis=(1, 2))
        splits = adjoints[self._split_stages]
        by_gamma = np.einsum("ruv,ru,rv->r", splits[:, 1:], counts[1:] * first[:, :-1], second)
        by_gamma -= np.einsum("ruv,ru,rv->r", splits[..., 1:], first, counts[1:] * second[:, :-1])
        return loss, np.concatenate([by_length / survivals, -by_gamma])

    def parameters(self, point: Floats) -> Floats:
        """The lengths, and then the γ, at a point."""
        return np.concatenate([np.abs(np.log(point[: len(self.edges)])), point[len(self.edges) :]])

    def network_at(self, point: Floats) -> Network:
        values = self.parameters(point).round(_DECIMALS).tolist()
        gammas: dict[Edge, float] = {}
        for (first, node), gamma in zip(self.arrows, values[len(self.edges) :], strict=True):
            gammas |= {(first, node): gamma, (self.network.parents[node][1], node): 1 - gamma}
        lengths = dict(zip(self.edges, values, strict=False))
        return self.network.with_parameters(lengths=lengths, gammas=gammas)


def _record(
    network: Network, genes: GeneTrees, progress: Progress
) -> Iterator[tuple[HistoryGraph, Keys]]:
    """Graphs of many gene trees each, with the topology of each final state."""
    parts, covered = [], []
    arcs, bundled, done, total = 0, 0, 0, len(genes.topologies)
    for graph, topologies in gene_graphs(network, genes, progress):
        parts.append(graph)
        covered.append(topologies)
        arcs, done = arcs + len(graph.arcs), done + len(topologies)
        if arcs > MAX_FIT_ARCS:
            raise InputError(
                f"A fit would keep about {arcs * total / done:.1e} steps in memory, and the limit "
                f"is {MAX_FIT_ARCS:.0e}. {TOO_MUCH_WORK}"
            )
        if arcs - bundled > _ARCS_PER_BUNDLE or done == total:
            yield _side_by_side(parts, pack_genes(genes).most_leaves), np.concatenate(covered)
            parts, covered, bundled = [], [], arcs


def _side_by_side(parts: Sequence[HistoryGraph], lineages: int) -> HistoryGraph:
    """Several graphs of one network as one, which is only good for values and gradients."""
    shape = (parts[0].shape[0], lineages + 1, lineages + 1)
    finals, offset = [], 0
    for part in parts:
        for end in ("target", "left", "right"):
            part.arcs[end] += offset * (part.arcs[end] > 0)  # state 0 is the neutral one of all
        if part.shape != shape:
            entries = np.unravel_index(part.arcs["factor"], part.shape)
            part.arcs["factor"] = np.ravel_multi_index(entries, shape)
        finals.append(part.finals + offset)
        offset += len(part.states) - 1
    return replace(
        parts[0],
        arcs=np.concatenate([part.arcs for part in parts]),
        states=np.empty((offset + 1, 0), np.int64),
        finals=np.concatenate(finals),
        shape=shape,
    )
