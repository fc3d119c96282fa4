"""The common-mechanism likelihood of one network as a function of its lengths and γ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ncmviz.coalescent.edge_laws import Floats, death_rates, edge_laws
from ncmviz.coalescent.factors import SITES, SPLIT_SITE, edge_site, parameter_factors
from ncmviz.coalescent.grammars import Keys
from ncmviz.coalescent.packing import pack_genes
from ncmviz.coalescent.sweep import PROBABILITY
from ncmviz.coalescent.trellis import Trellis
from ncmviz.coalescent.workspace import TOO_MUCH_WORK
from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress

MAX_FIT_ARCS = 8_000_000
"""The steps of all the gene trees' sweeps, which a fit keeps in memory at 24 bytes each."""

_TINY = 1e-200
_DECIMALS = 7
"""Further digits of a fitted value are the optimiser's noise."""


class Surface:
    """A point is exp(−length) of each of `edges`, and then γ of each of `arrows`.

    Probabilities are polynomials in these coordinates, so that a long edge is no plateau.
    """

    def __init__(self, network: Network, genes: GeneTrees, progress: Progress) -> None:
        self.network = network
        self.trellis, order = _record(network, genes, progress)
        self.shares = genes.weights[order] / genes.weights.sum()
        reaching = [
            sum(species in cluster for species in genes.species_of.values())
            for cluster in network.clusters
        ]
        self.edges = [edge for edge in network.edges if reaching[edge[1]] > 1]
        """Nothing can coalesce on any other edge."""
        self.arrows = [(network.parents[node][0], node) for node in network.reticulations]
        self.size = len(self.edges) + len(self.arrows)
        self._edge_sites = np.array([edge_site(network, edge) for edge in self.edges], np.intp)
        self._split_sites = SITES * np.array(network.reticulations, np.intp) + SPLIT_SITE
        self._lineages = self.trellis.shape[1] - 1
        self._rates = death_rates(self._lineages)
        nodes = len(network.children)
        self._table = parameter_factors(self._lineages, np.zeros((nodes, 2)), np.zeros(nodes))

    def loss(self, point: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood of an average locus, and its gradient."""
        survivals, gammas = point[: len(self.edges)], point[len(self.edges) :, None]
        laws = edge_laws(self._lineages, -np.log(survivals))
        counts = np.arange(self._lineages + 1)
        first, second = gammas**counts, (1 - gammas) ** counts
        self._table[self._edge_sites] = laws
        self._table[self._split_sites] = first[:, :, None] * second[:, None, :]

        factors = self._table.ravel()
        values = self.trellis.values(factors, PROBABILITY)
        probabilities = values[self.trellis.finals] + _TINY
        pulls = self.trellis.gradient(factors, values, self.shares / probabilities)

        by_length = (pulls[self._edge_sites] * (laws @ self._rates)).sum(axis=(1, 2))
        splits = pulls[self._split_sites]
        by_gamma = np.einsum("ruv,ru,rv->r", splits[:, 1:], counts[1:] * first[:, :-1], second)
        by_gamma -= np.einsum("ruv,ru,rv->r", splits[..., 1:], first, counts[1:] * second[:, :-1])
        loss = -float(self.shares @ np.log(probabilities))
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


def _record(network: Network, genes: GeneTrees, progress: Progress) -> tuple[Trellis, Keys]:
    """One trellis for all the gene trees, and the topology of each of its final states."""
    packed = pack_genes(genes)
    parts, arcs = [], 0
    if len(packed.together):
        whole = Trellis.of_all_trees(network, [genes.species_of[n] for n in genes.individuals])
        parts.append(replace(whole, finals=whole.finals[packed.columns]))
    for done, topology in enumerate(packed.singly, 1):
        part = Trellis.of_tree(network, genes.topologies[topology], genes.species_of)
        parts.append(replace(part, states=np.empty((len(part.states), 0), np.int64)))
        arcs += len(part.arcs)
        if arcs > MAX_FIT_ARCS:
            raise InputError(
                f"A fit would keep about {arcs * len(packed.singly) / done:.1e} steps in memory, "
                f"and the limit is {MAX_FIT_ARCS:.0e}. {TOO_MUCH_WORK}"
            )
        progress(done / len(packed.singly))
    return _side_by_side(parts), np.concatenate([packed.together, packed.singly])


def _side_by_side(parts: Sequence[Trellis]) -> Trellis:
    """Several trellises of one network as one, which is only good for values and gradients."""
    shape = max(part.shape for part in parts)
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
