"""One history of a gene tree in a network, and the factors of its probability."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ncmviz.coalescent.factors import beta_term, ncm_factors
from ncmviz.coalescent.prior import Prior
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree, leaves, newick
from ncmviz.tabular import Columns, Tabular

_CERTAIN = Fraction(1)


class Passage(NamedTuple):
    """The lineages at the two ends of an edge, back in time. Each is a subtree of the gene tree."""

    entering: tuple[Tree, ...]
    leaving: tuple[Tree, ...]


class EdgeFactor(NamedTuple):
    """u lineages become v with chance `p`, and w of the d orders of joining fit the gene tree."""

    edge: Edge
    u: int
    v: int
    p: float | Fraction
    """A fraction under the default prior."""
    w: int
    d: int
    extra_lineages: int

    @property
    def value(self) -> float | Fraction:
        return self.p if self.w == self.d else self.p * Fraction(self.w, self.d)


class SplitFactor(NamedTuple):
    """At a reticulation, a lineages take the first of `network.parents` and b the second."""

    node: int
    a: int
    b: int

    @property
    def value(self) -> Fraction:
        return beta_term(self.a, self.b)


@dataclass(frozen=True, repr=False)
class History(Tabular):
    """Where each coalescence happens, and the route of each lineage. `==` ignores the prior."""

    network: Network
    gene_tree: Tree
    """Always binary: for a gene tree with polytomies, the resolution that this history has."""
    passages: Mapping[Edge, Passage] = field(hash=False)
    """For every edge from the leaves upwards, and last for `(-1, root)`, above the root."""
    species_of: Mapping[str, str] = field(compare=False)
    prior: Prior = field(compare=False)
    probability: float = field(compare=False)

    @cached_property
    def extra_by_edge(self) -> dict[Edge, int]:
        """How many lineages more than one leave each edge."""
        return {edge: max(len(ends.leaving) - 1, 0) for edge, ends in self.passages.items()}

    @property
    def extra_lineages(self) -> int:
        """What MDC would charge for this history."""
        return sum(self.extra_by_edge.values())

    @cached_property
    def factors(self) -> tuple[EdgeFactor | SplitFactor, ...]:
        """From the leaves to the root. Their values multiply to the probability."""
        factors: list[EdgeFactor | SplitFactor] = []
        for node, parents in enumerate(self.network.parents):
            above = [self._edge_factor((parent, node)) for parent in parents or (-1,)]
            if len(above) == 2:
                factors.append(SplitFactor(node, above[0].u, above[1].u))
            factors += above
        return tuple(factors)

    @property
    def fraction(self) -> Fraction | None:
        """The exact probability under the default prior, and None under any other."""
        if not self.prior.is_default:
            return None
        above, below = zip(*(f.value.as_integer_ratio() for f in self.factors), strict=True)
        return Fraction(math.prod(above), math.prod(below))

    def _edge_factor(self, edge: Edge) -> EdgeFactor:
        entering, leaving = self.passages[edge]
        u, v = len(entering), len(leaving)
        if u < 2:
            return EdgeFactor(edge, u, v, _CERTAIN, 1, 1, 0)
        orders = math.prod(math.comb(k, 2) for k in range(v + 1, u + 1))
        p: float | Fraction
        if edge[0] < 0:
            p = _CERTAIN
        elif self.prior.is_default:
            # The edge ends at rate 1, in a race with coalescence at rate k choose 2.
            p = Fraction(orders, math.prod(math.comb(k, 2) + 1 for k in range(v, u + 1)))
        else:
            lineages = len(list(leaves(self.gene_tree)))
            p = float(ncm_factors(lineages, self.prior.tau, self.prior.mean)[0, u, v])
        # Each join must come last among those below it (the hook length formula for forests).
        hooks = [hook for lineage in leaving for hook in _joins_below(lineage, entering)]
        fitting = math.factorial(u - v) // math.prod(hooks)
        return EdgeFactor(edge, u, v, p, fitting, orders, self.extra_by_edge[edge])

    def headline(self) -> str:
        return (
            f"{newick(self.gene_tree)} with probability {self.probability:.6g}, "
            f"extra lineages {self.extra_lineages}"
        )

    def columns(self) -> Columns:
        """A row for each edge. With the reticulations' own, the factors give the probability."""
        factors = [factor for factor in self.factors if isinstance(factor, EdgeFactor)]
        return {
            "edge": [edge_name(self.network, factor.edge) for factor in factors],
            "entering": [factor.u for factor in factors],
            "leaving": [factor.v for factor in factors],
            "factor": [float(factor.value) for factor in factors],
            "extra_lineages": [factor.extra_lineages for factor in factors],
        }


def _joins_below(lineage: Tree, entering: tuple[Tree, ...]) -> list[int]:
    """For each join that makes a lineage on an edge, how many joins it stands on, with itself."""
    if lineage in entering:
        return []
    below = [hook for child in lineage for hook in _joins_below(child, entering)]
    return [*below, len(below) + 1]
