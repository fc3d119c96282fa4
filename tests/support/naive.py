"""The model written down as plainly as possible: list every history and multiply its factors."""

import itertools
import math
from fractions import Fraction

from ncmviz.phylo.trees import join


def resolutions(tree):
    if isinstance(tree, str):
        return {tree}
    resolved = set()
    for parts in itertools.product(*map(resolutions, tree)):
        resolved |= binary_trees(parts)
    return resolved


def binary_trees(parts):
    if len(parts) == 1:
        return {parts[0]}
    trees = set()
    for pair in itertools.combinations(parts, 2):
        trees |= binary_trees([join(pair), *(part for part in parts if part not in pair)])
    return trees


def subtrees(tree):
    return {tree}.union(*([] if isinstance(tree, str) else map(subtrees, tree)))


def coalescences(lineages, allowed):
    """Each set that the lineages can become, with its share w/d of the join orders."""
    shares = {lineages: Fraction(1)}
    for pair in itertools.combinations(lineages, 2):
        if join(pair) in allowed:
            after = lineages - set(pair) | {join(pair)}
            for end, share in coalescences(after, allowed).items():
                shares[end] = shares.get(end, 0) + share / math.comb(len(lineages), 2)
    return shares


def ncm_edge(u, v):
    """p_uv at τ = ∞: each join beats the end of the edge, until one does not."""
    wins = math.prod(Fraction(math.comb(k, 2), math.comb(k, 2) + 1) for k in range(v + 1, u + 1))
    return wins * Fraction(1, math.comb(v, 2) + 1)


def histories(network, tree, species_of):
    """The NCM probability at τ = ∞ and the extra lineages of each history of a binary tree."""
    allowed = subtrees(tree)

    def climb(node, waiting, probability, extra):
        lineages = waiting[node]
        parents = network.parents[node]
        if not parents:
            yield probability * coalescences(lineages, allowed)[frozenset([tree])], extra
            return
        for route in itertools.product(parents, repeat=len(lineages)):
            sides = [
                frozenset(x for x, chosen in zip(lineages, route, strict=True) if chosen == parent)
                for parent in parents
            ]
            beta = 1
            if len(sides) == 2:
                a, b = map(len, sides)
                factorial = math.factorial
                beta = Fraction(6 * factorial(a + 1) * factorial(b + 1), factorial(a + b + 3))
            for ends in itertools.product(*(coalescences(s, allowed).items() for s in sides)):
                after, factor, cost = list(waiting), beta, 0
                for parent, side, (end, share) in zip(parents, sides, ends, strict=True):
                    after[parent] |= end
                    factor *= share * ncm_edge(len(side), len(end))
                    cost += max(len(end) - 1, 0)
                yield from climb(node + 1, after, probability * factor, extra + cost)

    sampled = [
        frozenset(x for x in allowed if isinstance(x, str) and species_of[x] == name)
        for name in network.names
    ]
    return list(climb(0, sampled, Fraction(1), 0))
