"""Which lineages exist, and which pairs of them may join.

Each kind of lineage has an integer key, chosen so that the keys of any set of lineages add up
without carries. A set is then one integer, and the union of two sets is their sum. The sweep
runs on the rules of one gene tree, whose sets are its ancestral configurations (Wu 2012), or on
those of all trees on a few individuals.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Keys
from ncmviz.compiled import lean_kernel
from ncmviz.phylo.trees import Tree

MAX_LEAVES = 32
"""A gene tree's keys take two bits for each coalescence."""
MAX_COMPLETE = 7
"""The most individuals whose trees are all scored in one sweep."""


class JoinRules(NamedTuple):
    keys: Keys
    """Ascending, so the largest key that fits in a set's sum is one of its lineages."""
    groups: Keys
    """Two lineages may join when their keys belong to the same group."""
    pairs: Keys
    """The ascending sums of the pairs that may join..."""
    joined: Keys
    """...and the key that each pair becomes."""
    sizes: Keys
    """How many keys and how many pairs are in use."""


def blank_rules() -> JoinRules:
    """Room for the rules of any one gene tree."""
    room = MAX_LEAVES * MAX_LEAVES // 4
    return JoinRules(*(np.zeros(size, np.int64) for size in (room, room, room, room, 2)))


@lean_kernel
def fill_tree_rules(
    parents: NDArray[np.int8], rules: JoinRules, node_keys: Keys, named: bool
) -> None:
    """Write the rules of a gene tree, given in post-order, and the key of each of its nodes.

    The lineages below one node are exchangeable, so they are told apart only by how many of its
    children they cover. That makes fewer states, and sums over a polytomy's resolutions without
    listing them. To list histories, the two children of a node can be `named` by a bit each.
    """
    keys, groups, pairs, joined, sizes = rules
    key, key_count, pair_count = 1, 0, 0
    for node in range(len(parents)):
        degree = 0
        for child in range(node):
            degree += parents[child] == node
        if degree == 0:
            continue
        first, has_bits = key_count, named and degree == 2
        for kind in range(degree - 1 + has_bits):
            keys[key_count], groups[key_count] = key, node
            key *= 2 if has_bits else degree // (kind + 1) + 1
            key_count += 1
        seen = 0
        for child in range(node):
            if parents[child] == node:
                node_keys[child] = keys[first + seen]
                seen += has_bits
        # A negative entry stands for a node whose own key is not known yet.
        if has_bits:
            pairs[pair_count], joined[pair_count] = keys[first] + keys[first + 1], -1 - node
            pair_count += 1
            continue
        for larger in range(1, degree):
            for smaller in range(1, min(larger, degree - larger) + 1):
                covered = smaller + larger
                pairs[pair_count] = keys[first + smaller - 1] + keys[first + larger - 1]
                joined[pair_count] = -1 - node if covered == degree else keys[first + covered - 1]
                pair_count += 1
    node_keys[len(parents) - 1] = key
    keys[key_count], groups[key_count] = key, -1
    for pair in range(pair_count):
        if joined[pair] < 0:
            joined[pair] = node_keys[-1 - joined[pair]]
    sizes[0], sizes[1] = key_count + 1, pair_count


@lru_cache(maxsize=8)
def all_gene_trees(individuals: tuple[str, ...]) -> tuple[Tree, ...]:
    """Every rooted binary tree on some sorted names, in the order of the complete sweep.

    >>> all_gene_trees(("A", "B", "C"))
    (('A', ('B', 'C')), (('A', 'B'), 'C'), (('A', 'C'), 'B'))
    """
    return tuple(_trees_by_subset(individuals)[-1])


@cache
def complete_rules(individuals: int) -> tuple[JoinRules, Keys]:
    """The rules of all binary trees, and each individual's key.

    Subtrees with the same first leaf exclude each other, so they share a field of bits. The
    whole trees get the keys 1, 2, 3... in the order of `all_gene_trees`.
    """
    names = [str(number) for number in range(individuals)]
    by_subset = _trees_by_subset(names)
    key_of: dict[Tree, int] = {}
    unit = 1
    for leaf in range(individuals):
        subsets = [s for s in reversed(range(len(by_subset))) if s & -s == 1 << leaf]
        field = [tree for subset in subsets for tree in by_subset[subset]]
        key_of.update((tree, unit * number) for number, tree in enumerate(field, 1))
        unit <<= len(field).bit_length()
    joins = sorted(
        (key_of[tree[0]] + key_of[tree[1]], key)
        for tree, key in key_of.items()
        if not isinstance(tree, str)
    )
    pairs, joined = np.array(joins, np.int64).reshape(-1, 2).T.copy()
    keys = np.array(list(key_of.values()), np.int64)
    sizes = np.array([len(keys), len(pairs)], np.int64)
    rules = JoinRules(keys, np.zeros_like(keys), pairs, joined, sizes)
    return rules, np.array([key_of[name] for name in names], np.int64)


def _trees_by_subset(names: Sequence[str]) -> list[list[Tree]]:
    trees: list[list[Tree]] = [[] for _ in range(1 << len(names))]
    for subset in range(1, len(trees)):
        lowest = subset & -subset
        if subset == lowest:
            trees[subset].append(names[lowest.bit_length() - 1])
        for left in range(lowest, subset):
            if left & lowest and left & subset == left:
                trees[subset] += [(a, b) for a in trees[left] for b in trees[subset ^ left]]
    return trees
