"""Which of two networks wins with infinite data, over the true branch length and γ or τ."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from ncmviz.coalescent.criteria import check_criterion
from ncmviz.coalescent.distribution import Individuals, expected_gene_trees
from ncmviz.coalescent.edge_laws import check_tau
from ncmviz.errors import InputError, check_count
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.moves import set_parameters
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.reversals import arrows, turned_arrows
from ncmviz.progress import Progress, silent
from ncmviz.studies.direction.compare import read_pair, with_defaults
from ncmviz.studies.direction.preference import Preference, preferences
from ncmviz.studies.limits.winner_map import Axis, TruthGrid, WinnerMap, truth_grid, winner_map

LONGEST_EDGE = 4.0
MAX_POINTS = 60
_TAUS = (0.05, 20.0)


@dataclass(frozen=True, eq=False)
class DirectionMap:
    """In the truth every reticulation edge has length 0 and every other edge t, as in the paper."""

    winners: WinnerMap
    grid: TruthGrid
    arrow: Edge | None
    """The arrow whose γ is the second axis, or None if that axis is τ."""
    tau: float
    individuals: Individuals

    def with_tau(self, tau: float) -> "DirectionMap":
        """The same map at another τ, at almost no cost. One drawn against τ does not change."""
        if self.arrow is None:
            return self
        return replace(self, winners=winner_map(self.grid, self.winners.networks, tau=tau), tau=tau)

    def truth_at(self, t: float, y: float) -> Network:
        return _truth_at(self.winners.networks[0], self.arrow, t, y)

    def at(self, t: float, y: float) -> dict[str, Preference]:
        """Each criterion's lead a locus at any point, and the gene trees that tip it."""
        truth, other = self.winners.networks
        genes = expected_gene_trees(self.truth_at(t, y), individuals=self.individuals)
        return preferences(truth, other, genes, tau=self.tau if self.arrow else y)

    def borders(
        self, y: float, criterion: str = "ncm", *, progress: Progress = silent
    ) -> list[float]:
        """The lengths t on the map at which the winner changes, at one γ or τ."""
        from scipy.optimize import brentq

        check_criterion(criterion)
        lengths = self.winners.x.values
        # Every gene tree is possible at a finite t, so the same trees come in the same order.
        gaps = self.at(lengths[0], y)[criterion].gaps

        def lead(t: float) -> float:
            progress(t / LONGEST_EDGE)
            genes = expected_gene_trees(self.truth_at(t, y), individuals=self.individuals)
            return round(float(gaps @ genes.weights), 12)

        signs = np.sign([lead(t) for t in lengths])
        changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
        return [brentq(lead, lengths[i], lengths[i + 1], xtol=1e-7) for i in changes]


def direction_map(
    truth: NetworkLike,
    other: NetworkLike,
    *,
    against: Literal["gamma", "tau"] = "gamma",
    arrow: Edge | None = None,
    tau: float = math.inf,
    individuals: Individuals = None,
    points: int = 40,
    progress: Progress = silent,
) -> DirectionMap:
    """Where each criterion prefers `other` to the truth, on a grid of `points` by `points`.

    The γ that varies is `arrow`'s: by default the one that `other` reverses, or else the first.

    >>> from ncmviz.examples.networks import paper_network, scenario
    >>> zones = direction_map(scenario("I"), paper_network("4a"), points=10)
    >>> round(zones.borders(0.5)[-1], 4)
    1.9469
    """
    truth, other = read_pair(truth, other)
    check_tau(tau)
    check_count(points, "The number of points along each axis", least=2, most=MAX_POINTS)
    lengths = np.linspace(0, LONGEST_EDGE, points)
    lengths[0] = 0.02  # at 0 itself the truth has no direction to find
    x = Axis("t", "True length t of every tree edge (coalescent units)", lengths)
    if against == "tau":
        y = Axis("τ", "τ, the longest edge that NCM allows", np.geomspace(*_TAUS, points), log=True)
        arrow, rows = None, replace(y, values=y.values[:1])
    elif against == "gamma":
        arrow = _chosen_arrow(truth, other, arrow)
        label = f"True γ of {edge_name(truth, arrow, 'label')}"
        y = rows = Axis("γ", label, np.linspace(0.01, 0.99, points))
    else:
        raise InputError(f"The map is drawn against 'gamma' or 'tau', not {against!r}.")
    truth_at = partial(_truth_at, truth, arrow)
    grid = replace(truth_grid(truth_at, x, rows, individuals=individuals, progress=progress), y=y)
    winners = winner_map(grid, [truth, other], tau=tau if arrow else y.values)
    return DirectionMap(winners, grid, arrow, tau, individuals)


def _chosen_arrow(truth: Network, other: Network, arrow: Edge | None) -> Edge:
    if not truth.reticulations:
        raise InputError("The truth is a tree, which has no γ: draw the map against τ.")
    if arrow is None:
        return [*turned_arrows(truth, other), *arrows(truth)][0]
    if arrow not in arrows(truth):
        raise InputError(f"The truth's reticulation edges are {arrows(truth)}, not {arrow}.")
    return arrow


def _truth_at(network: Network, arrow: Edge | None, t: float, y: float) -> Network:
    if not 0 <= t < math.inf:
        raise InputError(f"The length t is a finite number, 0 or more, not {t:g}.")
    lengths = {e: 0.0 if is_reticulation_edge(network, e) else float(t) for e in network.edges}
    varied = set_parameters(network, arrow, gamma=float(y)) if arrow else network
    return with_defaults(network.with_parameters(lengths=lengths, gammas=varied.gammas), ())
