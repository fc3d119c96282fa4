"""The log-likelihoods of the leading networks as τ moves, and where the winner changes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.scores import log_likelihoods
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_networks
from ncmviz.formats.syntax.toytrees import ToyTree
from ncmviz.inference.effort import search_effort
from ncmviz.inference.landscape import Landscape, landscape
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import counted
from ncmviz.ties import is_best, tie_margin

TAUS = np.append(np.geomspace(0.01, 10, 37), math.inf)
FEW_PROBES = np.append(TAUS[:-2:6], math.inf)
"""Where all candidates are ranked when that is too slow to do at each of `TAUS`."""

NetworksLike = NetworkLike | Iterable[NetworkLike]

_QUICK_SECONDS = 0.02
_AS_GOOD_AS_INFINITE = 64.0
_LEADERS, _MAX_TIED = 5, 8


class Crossing(NamedTuple):
    """A τ at which the winner changes, and the curves that win just below and above it."""

    tau: float
    below: int
    above: int


@dataclass(frozen=True, eq=False)
class TauCurves(Tabular):
    genes: GeneTrees
    networks: tuple[tuple[Network, ...], ...]
    """Those of each curve, which tie at every τ. Winners come first, from τ = ∞ downwards."""
    taus: Floats
    """Ascending from 0.01 to ∞, with the crossings among them."""
    log_likelihoods: Floats
    """[curve, τ]"""
    crossings: tuple[Crossing, ...]
    """From τ = ∞ downwards."""
    candidates: int = 0
    """How many networks were ranked at each crossing and at the probes; 0 for a given list."""
    probes: int = 0
    prior_mean: float = 1.0

    def winner(self, tau: float) -> int:
        """The best curve at a τ."""
        passed = [crossing.below for crossing in self.crossings if tau < crossing.tau]
        return passed[-1] if passed else 0

    def __str__(self) -> str:
        rows = [f"τ = ∞: {self.networks[0][0]}"]
        rows += [f"below τ = {c.tau:.4f}: {self.networks[c.below][0]}" for c in self.crossings]
        return "\n".join(rows)

    def headline(self) -> str:
        changes = counted(len(self.crossings), "change")
        return f"{counted(len(self.networks), 'curve')}, with {changes} of winner"

    def columns(self) -> Columns:
        """A row for each τ of each curve, which is named by the first of its tied networks."""
        return {
            "network": [tied[0] for tied in self.networks for _ in self.taus],
            "ties": np.repeat([len(tied) for tied in self.networks], len(self.taus)),
            "tau": np.tile(self.taus, len(self.networks)),
            "ncm_log_likelihood": self.log_likelihoods.ravel(),
        }


def tau_curves(
    genes: GenesLike,
    *,
    reticulations: int | None = None,
    networks: NetworksLike = (),
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> TauCurves:
    """Follow the leaders among all networks with at most some `reticulations`, or given `networks`.

    Args:
        genes: The gene trees.
        reticulations: Rank all networks with at most so many, and follow their leaders.
        networks: Follow these too: a list, or a text or file of any number.
        prior_mean: The prior's mean before that cut-off.

    Returns:
        `TauCurves`, with `log_likelihoods` by curve and τ, and the `crossings` of the winners.

    >>> from ncmviz.coalescent.distribution import expected_gene_trees
    >>> from ncmviz.examples.networks import scenario
    >>> curves = tau_curves(expected_gene_trees(scenario("I")), reticulations=1)
    >>> [round(crossing.tau, 4) for crossing in curves.crossings]
    [1.1668, 0.3089]
    """
    genes, given = read_gene_trees(genes), _read_all(networks)
    if reticulations is None:
        if not given:
            raise InputError("Give the `networks` to follow, or the most `reticulations` to try.")
        return _trace(given, genes, prior_mean, progress)
    board = landscape(
        genes, reticulations=reticulations, prior_mean=prior_mean, progress=part(progress, 0, 0.1)
    )
    return leading_curves(board, genes, given, progress=part(progress, 0.1, 1))


def _read_all(sources: NetworksLike) -> list[Network]:
    """Every network in one source or several."""
    several = (
        sources
        if isinstance(sources, Iterable) and not isinstance(sources, str | ToyTree)
        else [sources]
    )
    return [network for source in several for network in read_networks(source)]


def leading_curves(
    board: Landscape, genes: GeneTrees, given: Sequence[Network], *, progress: Progress = silent
) -> TauCurves:
    """`tau_curves` for a landscape of all candidates that is already at hand, at any τ."""
    last = board[len(board) - 1].network
    effort = search_effort(genes, reticulations=len(last.reticulations), species=last.species)
    probes = TAUS if effort.seconds < _QUICK_SECONDS else FEW_PROBES

    def best_at(tau: float, stage: Progress) -> list[Network]:
        scores = board if tau == board.tau else board.at(tau, progress=stage)
        best = scores.optima("ncm")[:_MAX_TIED]
        if tau == math.inf:
            best = np.append(best, scores.top("ncm", _LEADERS))
        return [scores[index].network for index in best]

    found: dict[Network, None] = {}
    for done, tau in enumerate(probes[::-1].tolist()):
        stage = part(progress, 0.7 * done / len(probes), 0.7 * (done + 1) / len(probes))
        found |= dict.fromkeys(best_at(tau, stage))
    # A network that wins only briefly is likeliest to show itself where two others cross.
    while True:
        curves = _trace([*found, *given], genes, board.prior_mean, part(progress, 0.7, 0.8))
        at_crossings = (best_at(c.tau, part(progress, 0.8, 1)) for c in curves.crossings)
        new = [network for best in at_crossings for network in best if network not in found]
        if not new:
            return replace(curves, candidates=len(board), probes=len(probes))
        found |= dict.fromkeys(new)


def scores_over(
    networks: Sequence[Network],
    genes: GeneTrees,
    taus: Floats,
    progress: Progress = silent,
    *,
    prior_mean: float = 1.0,
) -> Floats:
    """log L[network, τ]"""
    stages = (nth_part(progress, i, len(taus)) for i in range(len(taus)))
    columns = [
        log_likelihoods(networks, genes, tau=tau, prior_mean=prior_mean, progress=stage)
        for tau, stage in zip(taus.tolist(), stages, strict=True)
    ]
    return np.reshape(columns, (len(taus), len(networks))).T


def _trace(
    networks: Iterable[Network], genes: GeneTrees, mean: float, progress: Progress
) -> TauCurves:
    distinct = sorted(dict.fromkeys(networks), key=lambda network: len(network.reticulations))
    scores = scores_over(distinct, genes, TAUS, part(progress, 0, 0.85), prior_mean=mean)
    tied: dict[int, list[Network]] = {}
    for network, row in zip(distinct, scores, strict=True):
        first = (abs(scores - row) <= tie_margin(row)).all(axis=1).argmax()
        tied.setdefault(int(first), []).append(network)
    groups, scores = list(tied.values()), scores[list(tied)]
    leaders = [group[0] for group in groups]

    winners = [int(scores[:, 0].argmax())]
    for column in scores.T[1:]:
        # Curves that only touch do not change the winner.
        holds = is_best(-column)[winners[-1]]
        winners.append(winners[-1] if holds else int(column.argmax()))
    changes = [
        crossing
        for span, (below, above) in zip(pairwise(TAUS), pairwise(winners), strict=True)
        for crossing in _crossings(
            leaders, genes, mean, span, below, above, part(progress, 0.9, 0.9)
        )
    ][::-1]

    by_score = np.argsort(-scores[:, -1], stable=True).tolist()
    order = list(dict.fromkeys([winners[-1], *(change.below for change in changes), *by_score]))
    added = np.array([change.tau for change in changes])
    scores = np.hstack(
        [scores, scores_over(leaders, genes, added, part(progress, 0.9, 1), prior_mean=mean)]
    )
    taus, columns = np.unique(np.append(TAUS, added), return_index=True)
    return TauCurves(
        genes,
        networks=tuple(tuple(groups[curve]) for curve in order),
        taus=taus,
        log_likelihoods=scores[order][:, columns],
        crossings=tuple(Crossing(tau, order.index(b), order.index(a)) for tau, b, a in changes),
        prior_mean=mean,
    )


def _crossings(
    networks: Sequence[Network],
    genes: GeneTrees,
    mean: float,
    span: tuple[float, float],
    below: int,
    above: int,
    progress: Progress,
) -> list[Crossing]:
    """The changes between two τ whose winners are known, ascending. Others may win in between."""
    if below == above:
        return []
    from scipy.optimize import brentq

    score = partial(log_likelihoods, genes=genes, prior_mean=mean, progress=progress)

    def lead(tau: float) -> float:
        return float(np.subtract(*score([networks[above], networks[below]], tau=tau)))

    low, high = span[0], min(span[1], _AS_GOOD_AS_INFINITE * max(mean, 1))
    tau = float(low if lead(low) >= 0 else brentq(lead, low, high, xtol=1e-12))
    scores = score(networks, tau=tau)
    if is_best(-scores)[above] or scores.argmax() == below:
        return [Crossing(tau, below, above)]
    between = int(scores.argmax())
    return [
        *_crossings(networks, genes, mean, (low, tau), below, between, progress),
        *_crossings(networks, genes, mean, (tau, high), between, above, progress),
    ]
