"""Which network each criterion picks with infinite data, over a grid of true parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import MDC, NCM, PROBABILITY, Criterion
from ncmviz.coalescent.distribution import Individuals, all_scores, listable_sample
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.factors import parameter_factors, parameters
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent
from ncmviz.tabular import Columns
from ncmviz.ties import tie_margin


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    """A symbol, such as "t"."""
    label: str
    values: Floats
    log: bool = False


@dataclass(frozen=True, eq=False)
class TruthGrid:
    """The true gene-tree distribution at each point. It does not depend on τ or on the rivals."""

    x: Axis
    y: Axis
    species_of: Mapping[str, str]
    probabilities: Floats
    """[y, x, tree], for the trees of `all_gene_trees`. A single row serves every y."""


@dataclass(frozen=True, eq=False)
class WinnerMap:
    x: Axis
    y: Axis
    networks: tuple[Network, ...]
    """The true topology, and then its rivals."""
    scores: Mapping[str, Floats]
    """[y, x, network] a locus, higher being better: log L for "ncm", minus the cost for "mdc"."""

    def lead(self, criterion: str) -> Floats:
        """[y, x]: the truth's score less its best rival's. It is exactly 0 where they tie."""
        scores = self.scores[criterion]
        lead = scores[..., 0] - scores[..., 1:].max(axis=-1)
        return np.where(np.abs(lead) <= tie_margin(scores[..., 0]), 0.0, lead)

    def columns(self) -> Columns:
        """A row for each point, with the truth's lead under each criterion."""
        x, y = np.meshgrid(self.x.values, self.y.values)
        leads = {f"{name}_lead": self.lead(name).ravel() for name in self.scores}
        return {self.x.name: x.ravel(), self.y.name: y.ravel(), **leads}


def truth_grid(
    truth_at: Callable[[float, float], Network],
    x: Axis,
    y: Axis,
    *,
    individuals: Individuals = None,
    progress: Progress = silent,
) -> TruthGrid:
    """`truth_at(x, y)` gives one topology its true lengths and γ at each point."""
    topology = truth_at(x.values[0], y.values[0])
    species_of = listable_sample(topology, individuals)
    sampled = list(species_of.values())
    graph = HistoryGraph.of_all_trees(topology, sampled)
    probabilities = np.empty((len(y.values) * len(x.values), len(graph.finals)))
    for point, (up, across) in enumerate(product(y.values, x.values)):
        progress(point / len(probabilities))
        table = parameter_factors(len(sampled), *parameters(truth_at(across, up), sampled))
        probabilities[point] = graph.values(table.ravel(), PROBABILITY)[graph.finals]
    return TruthGrid(x, y, species_of, probabilities.reshape(len(y.values), len(x.values), -1))


def winner_map(
    grid: TruthGrid,
    networks: Sequence[Network],
    priors: Sequence[Prior] = (DEFAULT_PRIOR,),
    progress: Progress = silent,
) -> WinnerMap:
    """Score the true topology, which comes first, and its rivals. One prior may serve all rows."""
    lineages = len(grid.species_of)

    def of_each(criterion: Criterion, row: int = 0) -> Floats:
        progress(row / len(priors))
        table = criterion.factors(lineages, priors[row])
        values = [all_scores(n, grid.species_of, table, criterion.algebra) for n in networks]
        return criterion.sign * criterion.tree_scores(np.transpose(values))

    costs = of_each(MDC)
    by_tree = {"ncm": np.array([of_each(NCM, row) for row in range(len(priors))]), "mdc": costs}
    shape = (len(grid.y.values), len(grid.x.values), len(networks))
    # Not `@`: BLAS would wake its threads for each of these many small products.
    scores = {
        name: np.broadcast_to(np.einsum("...xg,...gn->...xn", grid.probabilities, each), shape)
        for name, each in by_tree.items()
    }
    return WinnerMap(grid.x, grid.y, tuple(networks), scores)
