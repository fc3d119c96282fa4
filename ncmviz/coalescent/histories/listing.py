"""The histories of a gene tree in a network, best first."""

import heapq
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice
from typing import overload

from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.space import HistorySpace
from ncmviz.coalescent.prior import Prior
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.one_tree import GeneTreeLike, TaxonMapLike, read_one_gene_tree
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.resolutions import count_resolutions, resolutions
from ncmviz.phylo.trees import Tree, newick
from ncmviz.progress import Progress, silent
from ncmviz.tabular import Columns, LazyColumn, Tabular

MAX_RESOLUTIONS = 1000
MAX_KEPT_ARCS = 5_000_000
"""Over all the resolutions of a gene tree: about 300 MB while they are ranked."""
_MAX_SUMMED_EXACTLY = 120
_MAX_ROWS = 10_000


class TooManyResolutions(InputError):
    """A gene tree's polytomies stand for more trees than can be listed."""


def histories(
    network: NetworkLike,
    gene_tree: GeneTreeLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    taxon_map: TaxonMapLike | None = None,
    progress: Progress = silent,
) -> Histories:
    """The histories of one gene tree, likeliest first. Only those that are used are worked out.

    Args:
        network: Its lengths and γ are ignored.
        gene_tree: One rooted gene tree. Polytomies stand for all their resolutions.
        tau: The longest edge that the prior allows.
        prior_mean: The prior's mean before that cut-off.
        taxon_map: The species of the individuals, where their names differ.
        progress: Called with the fraction done.

    Returns:
        A lazy list, which also has the exact `count`, `probability` and `mdc_cost`.

    >>> found = histories("((A,B),C);", "((A,B),C);")
    >>> [(str(history.fraction), history.extra_lineages) for history in found]
    [('1/2', 0), ('1/6', 1)]
    >>> print(found.count, found.fraction, found.mdc_cost)
    2 2/3 0
    """
    tree, species_of = read_one_gene_tree(gene_tree, taxon_map=taxon_map)
    return histories_of(
        read_network(network), tree, species_of, tau=tau, prior_mean=prior_mean, progress=progress
    )


def histories_of(
    network: Network,
    tree: Tree,
    species_of: Mapping[str, str],
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    progress: Progress = silent,
) -> Histories:
    """`histories` for one of the topologies of a `GeneTrees`."""
    prior = Prior(tau, prior_mean)
    total = count_resolutions(tree)
    remedy = "Its probability still sums over them all; to see histories, resolve it further."
    if total > MAX_RESOLUTIONS:
        raise TooManyResolutions(
            f"Histories are listed for at most {MAX_RESOLUTIONS:,} resolutions of a gene tree's "
            f"polytomies, and this one has {total:,}. {remedy}"
        )
    spaces, arcs = [], 0
    for done, resolved in enumerate(resolutions(tree), 1):
        spaces.append(HistorySpace.of(network, resolved, species_of, progress))
        arcs += len(spaces[-1].graph.arcs)
        if total > 1 and arcs * total > MAX_KEPT_ARCS * done:
            raise TooManyResolutions(
                f"The histories of this gene tree's {total:,} resolutions would take about "
                f"{arcs * total // done:,} steps, and the limit is {MAX_KEPT_ARCS:,}. {remedy}"
            )
        progress(done / total)
    return Histories(tree, spaces, prior)


class Histories(Tabular):
    """A lazy list of histories: iterate over it, index it or slice it. The totals are exact."""

    def __init__(self, gene_tree: Tree, spaces: Sequence[HistorySpace], prior: Prior) -> None:
        self.network = spaces[0].network
        self.species_of = spaces[0].species_of
        self.gene_tree = gene_tree
        self.prior, self.tau, self.prior_mean = prior, prior.tau, prior.mean
        self._spaces = spaces
        self._listed: list[History] = []
        ranked = (space.best_first(prior) for space in spaces)
        self._unlisted = heapq.merge(*ranked, key=lambda history: -history.probability)

    @cached_property
    def count(self) -> int:
        """How many histories there are, which may be more than `len` can return."""
        return sum(space.count for space in self._spaces)

    @cached_property
    def probability(self) -> float:
        """The sum over the histories: P(gene tree), as NCM scores it."""
        return math.fsum(space.probability(self.prior) for space in self._spaces)

    @cached_property
    def fraction(self) -> Fraction | None:
        """The exact probability, under the default prior and for up to 120 histories."""
        if not self.prior.is_default or self.count > _MAX_SUMMED_EXACTLY:
            return None
        return sum(filter(None, (history.fraction for history in self)), Fraction(0))

    @cached_property
    def mdc_cost(self) -> int:
        """The fewest extra lineages of any history."""
        return min(space.mdc_cost for space in self._spaces)

    @cached_property
    def mdc_optimal(self) -> Histories:
        """Those with the fewest extra lineages, however far down the ranking they are."""
        spaces = [space.optimal for space in self._spaces if space.mdc_cost == self.mdc_cost]
        return Histories(self.gene_tree, spaces, self.prior)

    @cached_property
    def by_resolution(self) -> tuple[Histories, ...]:
        """The histories of each binary tree that resolves the polytomies, likeliest tree first."""
        parts = (Histories(space.tree, [space], self.prior) for space in self._spaces)
        return tuple(sorted(parts, key=lambda part: -part.probability))

    def at(self, tau: float, prior_mean: float | None = None) -> Histories:
        """The same histories ranked under another prior, which is quicker than starting again."""
        prior = Prior(tau, self.prior_mean if prior_mean is None else prior_mean)
        return self if prior == self.prior else Histories(self.gene_tree, self._spaces, prior)

    def remaining(self, listed: int) -> float:
        """The probability of all but the best few histories."""
        if listed >= self.count:
            return 0.0
        return max(self.probability - math.fsum(h.probability for h in self[:listed]), 0.0)

    @overload
    def __getitem__(self, index: int) -> History: ...
    @overload
    def __getitem__(self, index: slice) -> list[History]: ...
    def __getitem__(self, index: int | slice) -> History | list[History]:
        ranks = range(self.count)[index]
        if isinstance(ranks, range):
            return [self[rank] for rank in ranks]
        self._listed += islice(self._unlisted, max(ranks + 1 - len(self._listed), 0))
        return self._listed[ranks]

    def __iter__(self) -> Iterator[History]:
        return map(self.__getitem__, range(self.count))

    def __len__(self) -> int:
        return self.count

    def headline(self) -> str:
        return (
            f"{self.count:,} of {newick(self.gene_tree)} with probability "
            f"{self.probability:.6g}, MDC cost {self.mdc_cost}"
        )

    def columns(self, top: int = _MAX_ROWS) -> Columns:
        """A row for each of the `top` likeliest, since there can be billions."""
        count = min(self.count, top)

        def column(cell: Callable[[History], object]) -> LazyColumn:
            return LazyColumn(count, lambda: map(cell, islice(self, count)))

        def leaving(edge: Edge, history: History) -> str:
            return " ".join(newick(tree)[:-1] for tree in history.passages[edge].leaving)

        network = self.network
        edges = sorted(network.edges, key=lambda edge: (len(network.clusters[edge[1]]), edge[1]))
        return {
            "rank": range(1, count + 1),
            "gene_tree": column(lambda history: newick(history.gene_tree)),
            "probability": column(lambda history: history.probability),
            "share": column(lambda h: h.probability and h.probability / self.probability),
            "extra_lineages": column(lambda history: history.extra_lineages),
            **{f"leaving {edge_name(network, e)}": column(partial(leaving, e)) for e in edges},
        }
