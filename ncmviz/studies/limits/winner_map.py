"""Which network each criterion picks with infinite data, over a grid of true parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import MDC, NCM, PROBABILITY
from ncmviz.coalescent.distribution import Individuals, listable_sample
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


class TruthFamily:
    """One topology whose lengths and γ are linear in x and y, as `truth_at(x, y)` sets them."""

    def __init__(
        self, truth_at: Callable[[float, float], Network], individuals: Individuals = None
    ) -> None:
        corners = truth_at(0, 0), truth_at(1, 0), truth_at(0, 1)
        self.species_of = listable_sample(corners[0], individuals)
        sampled = list(self.species_of.values())
        self._graph = HistoryGraph.of_all_trees(corners[0], sampled)
        # A row for each node: the lengths of the edges to its two parents, and γ.
        origin, right, up = (np.column_stack(parameters(each, sampled)) for each in corners)
        self._origin, self._by_x, self._by_y = origin, right - origin, up - origin

    def probabilities(self, xs: ArrayLike, ys: ArrayLike) -> Floats:
        """[point, tree], for `all_gene_trees`. One x or y may serve all the points."""
        x, y = np.reshape(xs, (-1, 1, 1)), np.reshape(ys, (-1, 1, 1))
        points = self._origin + x * self._by_x + y * self._by_y
        nodes, graph = points.reshape(-1, 3), self._graph
        tables = parameter_factors(len(self.species_of), nodes[:, :2], nodes[:, 2])
        by_point = tables.reshape(len(points), -1)
        return np.array([graph.values(table, PROBABILITY)[graph.finals] for table in by_point])

    def over(self, xs: Floats, ys: Floats, progress: Progress = silent) -> Floats:
        """[y, x, tree]"""
        rows: list[Floats] = []
        for y in ys:
            progress(len(rows) / len(ys))
            rows.append(self.probabilities(xs, y))
        return np.array(rows)


@dataclass(frozen=True, eq=False)
class TruthGrid:
    """The true gene-tree distribution at each point. It does not depend on τ or on the rivals."""

    x: Axis
    y: Axis
    family: TruthFamily
    probabilities: Floats
    """[y, x, tree], for the trees of `all_gene_trees`. A single row serves every y."""
    blend: Floats | None = None
    """[y, row]. If given, each y has this mixture of a few rows in place of its own."""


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


def winner_map(
    grid: TruthGrid,
    networks: Sequence[Network],
    priors: Sequence[Prior] = (DEFAULT_PRIOR,),
    progress: Progress = silent,
) -> WinnerMap:
    """Score the true topology, which comes first, and its rivals. One prior may serve all rows."""
    sampled = list(grid.family.species_of.values())
    laws = [NCM.factors(len(sampled), prior) for prior in priors]
    logs, costs = [], []
    for done, network in enumerate(networks):
        progress(done / len(networks))
        graph = HistoryGraph.of_all_trees(network, sampled)
        logs.append([graph.scores(law, NCM.algebra) for law in laws])
        costs.append(graph.scores(MDC.factors(len(sampled)), MDC.algebra))
    by_tree: dict[str, Floats] = {
        criterion.key: criterion.sign * criterion.tree_scores(np.moveaxis(np.array(values), 0, -1))
        for criterion, values in ((NCM, logs), (MDC, costs))
    }
    shape = (len(grid.y.values), len(grid.x.values), len(networks))

    def expected(each: Floats) -> Floats:
        # Not `@`: BLAS would wake its threads for each of these many small products.
        rows = np.einsum("...xg,...gn->...xn", grid.probabilities, each)
        if grid.blend is None:
            return np.broadcast_to(rows, shape)
        return np.asarray(np.einsum("yk,kxn->yxn", grid.blend, rows))

    scores = {name: expected(each) for name, each in by_tree.items()}
    return WinnerMap(grid.x, grid.y, tuple(networks), scores)
