"""Which of two networks wins with infinite data, over the true branch length and γ or the prior."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import check_criterion
from ncmviz.coalescent.distribution import Individuals, expected_gene_trees
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError, check_count, shown
from ncmviz.formats.networks import NetworkLike
from ncmviz.phylo.defaults import with_defaults
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.move_rules import is_reticulation_edge
from ncmviz.phylo.moves import set_parameters
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.reversals import arrows, turned_arrows
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.preference import Preference, preferences
from ncmviz.studies.limits.winner_map import Axis, TruthFamily, TruthGrid, WinnerMap, winner_map
from ncmviz.tabular import Columns, Tabular

LONGEST_EDGE = 4.0
MAX_POINTS = 60
Against = Literal["gamma", "tau", "prior_mean"]
_PRIOR_AXES = {
    "tau": ("τ", "τ, the longest edge that NCM allows", 0.05, 20.0),
    "prior_mean": ("μ", "μ, the mean of NCM's prior before the cut-off", 0.1, 20.0),
}


@dataclass(frozen=True, eq=False)
class DirectionMap(Tabular):
    """In the truth every reticulation edge has length 0 and every other edge t, as in the paper."""

    winners: WinnerMap
    grid: TruthGrid
    against: Against
    arrow: Edge | None
    """The arrow whose γ is the second axis, or None if that axis belongs to the prior."""
    prior: Prior
    individuals: Individuals

    @property
    def tau(self) -> float:
        return self.prior.tau

    def prior_at(self, y: float) -> Prior:
        return _prior_at(self.prior, self.against, y)

    def with_prior(self, prior: Prior, *, progress: Progress = silent) -> DirectionMap:
        """The same map under another prior, for a small part of the cost."""
        if _prior_at(prior, self.against, 1) == self.prior_at(1):
            return replace(self, prior=prior)
        winners = _winners(self.grid, self.winners.networks, prior, self.against, progress)
        return replace(self, winners=winners, prior=prior)

    def truth_at(self, t: float, y: float) -> Network:
        return _truth_at(self.winners.networks[0], self.arrow, t, y)

    def at(self, t: float, y: float) -> dict[str, Preference]:
        """Each criterion's lead a locus at any point, and the gene trees that tip it."""
        truth, other = self.winners.networks
        genes = expected_gene_trees(self.truth_at(t, y), individuals=self.individuals)
        prior = self.prior_at(y)
        return preferences(truth, other, genes, tau=prior.tau, prior_mean=prior.mean)

    def lead(self, t: float, y: float, criterion: str = "ncm") -> float:
        """The truth's lead a locus, as in `at`, but quick for many t at one y."""
        return float(self._leads([t], y, criterion)[0])

    def _leads(self, lengths: ArrayLike, y: float, criterion: str) -> Floats:
        check_criterion(criterion)
        if y not in self._at_shortest:
            self._at_shortest[y] = self.at(self.winners.x.values[0], y)
        # Every gene tree is possible at a finite t, so the same trees come in the same order.
        gaps = self._at_shortest[y][criterion].gaps
        return (self.grid.family.probabilities(lengths, y) * gaps).sum(axis=1).round(12)

    @cached_property
    def _at_shortest(self) -> dict[float, dict[str, Preference]]:
        return {}

    def borders(
        self, y: float, criterion: str = "ncm", *, progress: Progress = silent
    ) -> list[float]:
        """The lengths t on the map at which the winner changes, at one γ, τ or μ."""
        from scipy.optimize import brentq

        lengths = self.winners.x.values

        def lead(t: float) -> float:
            progress(t / LONGEST_EDGE)
            return self.lead(t, y, criterion)

        signs = np.sign(self._leads(lengths, y, criterion))
        changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
        return [brentq(lead, lengths[i], lengths[i + 1], xtol=1e-7) for i in changes]

    def headline(self) -> str:
        truth, other = (network.topology() for network in self.winners.networks)
        return f"{truth} against {other} over t and {self.winners.y.name}"

    def columns(self) -> Columns:
        return self.winners.columns()


def direction_map(
    truth: NetworkLike,
    other: NetworkLike,
    *,
    against: Against = "gamma",
    arrow: Edge | None = None,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    individuals: Individuals = None,
    points: int = 40,
    progress: Progress = silent,
) -> DirectionMap:
    """Where each criterion prefers `other` to the truth, on a grid of `points` by `points`.

    Args:
        truth: The true network. Its lengths are replaced by t, the first axis.
        other: Another network on the same species.
        against: The second axis: the true "gamma", or NCM's "tau" or "prior_mean".
        arrow: The edge whose γ varies: by default the one that `other` reverses, or the first.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        individuals: A number for all species, or for some by name.
        points: How many lie along each axis.

    Returns:
        A `DirectionMap`. Its `borders` and `at` give exact values between the points.

    >>> from ncmviz.examples.networks import paper_network, scenario
    >>> zones = direction_map(scenario("I"), paper_network("4a"), points=10)
    >>> round(zones.borders(0.5)[-1], 4)
    1.9469
    """
    truth, other = read_pair(truth, other)
    prior = Prior(tau, prior_mean)
    check_count(points, "The number of points along each axis", least=2, most=MAX_POINTS)
    lengths = np.linspace(0, LONGEST_EDGE, points)
    lengths[0] = 0.02  # at 0 itself the truth has no direction to find
    x = Axis("t", "True edge length t (coalescent units)", lengths)
    if against in _PRIOR_AXES:
        name, label, low, high = _PRIOR_AXES[against]
        y = Axis(name, label, np.geomspace(low, high, points), log=True)
        arrow = None
    elif against == "gamma":
        arrow = _chosen_arrow(truth, other, arrow)
        label = f"True γ of {edge_name(truth, arrow, 'label')}"
        y = Axis("γ", label, np.linspace(0.01, 0.99, points))
    else:
        raise InputError(
            f"The map is drawn against 'gamma', 'tau' or 'prior_mean', not {against!r}."
        )
    family, stage = (
        TruthFamily(partial(_truth_at, truth, arrow), individuals),
        part(progress, 0, 0.5),
    )
    if arrow:
        grid = _over_gammas(x, y, family, stage)
    else:
        grid = TruthGrid(x, y, family, family.over(lengths, y.values[:1], stage))
    winners = _winners(grid, (truth, other), prior, against, part(progress, 0.5, 1))
    return DirectionMap(winners, grid, against, arrow, prior, individuals)


def _over_gammas(x: Axis, y: Axis, family: TruthFamily, progress: Progress) -> TruthGrid:
    """With n lineages a probability is a polynomial of degree n in γ, so n + 1 rows give all."""
    known = np.linspace(0, 1, len(family.species_of) + 1)
    blend = np.vander(y.values, len(known)) @ np.linalg.inv(np.vander(known))
    return TruthGrid(x, y, family, family.over(x.values, known, progress), blend)


def _prior_at(prior: Prior, against: Against, y: float) -> Prior:
    if against == "gamma":
        return prior
    return Prior(y, prior.mean) if against == "tau" else Prior(prior.tau, y)


def _winners(
    grid: TruthGrid, pair: Sequence[Network], prior: Prior, against: Against, progress: Progress
) -> WinnerMap:
    priors = dict.fromkeys(_prior_at(prior, against, y) for y in grid.y.values.tolist())
    return winner_map(grid, pair, list(priors), progress)


def _chosen_arrow(truth: Network, other: Network, arrow: Edge | None) -> Edge:
    if not truth.reticulations:
        raise InputError(
            "The truth is a tree, which has no γ: draw the map against τ or the prior's mean."
        )
    if arrow is None:
        return [*turned_arrows(truth, other), *arrows(truth)][0]
    if arrow not in arrows(truth):
        raise InputError(f"The truth's reticulation edges are {arrows(truth)}, not {arrow}.")
    return arrow


def _truth_at(network: Network, arrow: Edge | None, t: float, y: float) -> Network:
    if not (isinstance(t, Real) and 0 <= t < math.inf):
        raise InputError(f"The length t is a finite number, 0 or more, not {shown(t)}.")
    lengths = {e: 0.0 if is_reticulation_edge(network, e) else float(t) for e in network.edges}
    varied = set_parameters(network, arrow, gamma=float(y)) if arrow else network
    return with_defaults(network.with_parameters(lengths=lengths, gammas=varied.gammas), ())
