"""Is NCM consistent? Where each criterion picks the wrong species tree with infinite data."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from ncmviz.coalescent.criteria import CRITERIA, check_criterion
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError, check_count
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.defaults import with_defaults
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Edge, Network
from ncmviz.progress import Progress, silent
from ncmviz.studies.limits.winner_map import Axis, TruthFamily, TruthGrid, WinnerMap, winner_map
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import listed
from ncmviz.ties import near_least

CATERPILLAR = "(((A,B),C),D);"
JUDGES = (*CRITERIA, "commonest")
"""Three ways to pick a species tree. The last takes the commonest gene tree."""
SHORTEST, LONGEST = 0.002, 3.0
_DIAGONAL_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Consistency(Tabular):
    trees: tuple[Network, ...]
    """The true tree, with the lengths of its other edges, and then every other binary tree."""
    edges: tuple[Edge, Edge]
    """The edges whose lengths are x and y."""
    tau: float
    _grid: TruthGrid
    _diagonal: TruthGrid
    prior_mean: float = 1.0

    def at(self, tau: float, prior_mean: float | None = None) -> Consistency:
        """The same map under another prior, for a small part of the cost."""
        prior = Prior(tau, self.prior_mean if prior_mean is None else prior_mean)
        return replace(self, tau=prior.tau, prior_mean=prior.mean)

    def truth_at(self, x: float, y: float) -> Network:
        return _stretched(self.trees[0], self.edges, x, y)

    @cached_property
    def map(self) -> WinnerMap:
        """The scores of all trees under each of `JUDGES`."""
        return self._judged(self._grid)

    @cached_property
    def borders(self) -> dict[str, float | None]:
        """Along x = y, the length below which each judge is wrong; None if it is never wrong."""
        line, borders = self._judged(self._diagonal), {}
        for judge in JUDGES:
            lead = line.lead(judge)[0]
            wrong = np.flatnonzero(lead < 0)
            around = slice(wrong[-1], wrong[-1] + 2) if len(wrong) else None
            borders[judge] = around and float(np.interp(0, lead[around], line.x.values[around]))
        return borders

    def winners(self, judge: str, x: float, y: float) -> list[Network]:
        """The trees that tie for first at the grid's nearest point."""
        check_criterion(judge, JUDGES)
        row, column = (
            np.abs(np.log(axis.values / value)).argmin()
            for axis, value in ((self.map.y, y), (self.map.x, x))
        )
        return [self.trees[index] for index in near_least(-self.map.scores[judge][row, column])]

    def _judged(self, grid: TruthGrid) -> WinnerMap:
        found = winner_map(grid, self.trees, [Prior(self.tau, self.prior_mean)])
        column = {tree: i for i, tree in enumerate(_all_trees(self.trees[0].species))}
        commonest = grid.probabilities[..., [column[tree] for tree in self.trees]]
        return replace(found, scores={**found.scores, "commonest": commonest})

    def __str__(self) -> str:
        names = {"ncm": "NCM", "mdc": "MDC", "commonest": "The commonest gene tree"}
        return "\n".join(
            f"{names[judge]} is " + (f"wrong below x = y = {x:.4f}" if x else "right along x = y")
            for judge, x in self.borders.items()
        )

    def headline(self) -> str:
        return f"{self.trees[0].topology()} against {len(self.trees) - 1} other trees"

    def columns(self) -> Columns:
        return self.map.columns()


def consistency(
    tree: NetworkLike = CATERPILLAR,
    *,
    clades: tuple[Iterable[str], Iterable[str]] | None = None,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    points: int = 60,
    progress: Progress = silent,
) -> Consistency:
    """Vary two inner edges of a species tree, and find the best of all trees at each point.

    Args:
        tree: A binary tree on 4 or 5 species. Its other edges keep their lengths, or get 1.
        clades: The species below the edges x and y; by default the two largest clades.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        points: How many lie along each axis.

    Returns:
        `Consistency`, with the `map` of scores and the `borders` below which each judge is wrong.

    >>> print(consistency("(((A,B),C),D);"))
    NCM is wrong below x = y = 0.0677
    MDC is wrong below x = y = 0.2215
    The commonest gene tree is wrong below x = y = 0.1569
    """
    tree = read_network(tree)
    if not can_map(tree):
        raise InputError(f"A consistency map needs a binary tree on 4 or 5 species, not {tree}")
    check_count(points, "The number of points along each axis", least=2, most=200)
    prior = Prior(tau, prior_mean)
    tree, edges = with_defaults(tree, tree.species), _chosen_edges(tree, clades)
    x, y = (
        Axis(name, f"{name}: the edge above {listed(sorted(tree.clusters[edge[1]]))}", values, True)
        for values in [np.geomspace(SHORTEST, LONGEST, points)]
        for name, edge in zip("xy", edges, strict=True)
    )
    family = TruthFamily(partial(_stretched, tree, edges))
    grid = TruthGrid(x, y, family, family.over(x.values, y.values, progress))
    lengths = np.geomspace(SHORTEST / 20, LONGEST, _DIAGONAL_POINTS)
    along = family.probabilities(lengths, lengths)[None]
    diagonal = TruthGrid(replace(x, values=lengths), replace(y, values=np.ones(1)), family, along)
    rivals = (rival for rival in _all_trees(tree.species) if rival != tree)
    return Consistency((tree, *rivals), edges, prior.tau, grid, diagonal, prior.mean)


def can_map(tree: Network) -> bool:
    species = len(tree.species)
    return species in (4, 5) and not tree.reticulations and len(tree.edges) == 2 * species - 2


@lru_cache(maxsize=4)
def _all_trees(species: tuple[str, ...]) -> tuple[Network, ...]:
    return tuple(map(Network.from_tree, all_gene_trees(species)))


def _stretched(tree: Network, edges: tuple[Edge, Edge], x: float, y: float) -> Network:
    return tree.with_parameters(lengths={**tree.lengths, edges[0]: x, edges[1]: y}, gammas={})


def _clade(names: Iterable[str], tree: Network) -> frozenset[str]:
    """From "A,B", a list of names, or "AB" if there is no species of that name."""
    clade = frozenset(split_names(names, tree.species))
    return clade if clade <= set(tree.species) else frozenset(names)


def _chosen_edges(
    tree: Network, clades: tuple[Iterable[str], Iterable[str]] | None
) -> tuple[Edge, Edge]:
    inner = {tree.clusters[edge[1]]: edge for edge in tree.edges if tree.children[edge[1]]}
    ordered = sorted(inner, key=lambda clade: (-len(clade), sorted(clade)))
    wanted = ordered[:2]
    if clades is not None:
        wanted = list(dict.fromkeys(_clade(names, tree) for names in clades))
    if len(wanted) != 2 or not inner.keys() >= set(wanted):
        known = "; ".join(", ".join(sorted(clade)) for clade in ordered)
        raise InputError(f"Choose two different clades from {known}; not {clades!r}.")
    return inner[wanted[0]], inner[wanted[1]]
