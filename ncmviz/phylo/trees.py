"""Rooted tree topologies as nested tuples."""

import re
from collections.abc import Iterable, Iterator, Mapping

Tree = str | tuple["Tree", ...]
"""A leaf's name, or two or more subtrees in the order of their first leaves."""

_PLAIN_NAME = re.compile(r"[^\s()\[\]{}<>,:;'\"#=]+")


def join(subtrees: Iterable[Tree]) -> Tree:
    """The tree above some subtrees, in canonical order. One subtree stands for itself.

    >>> join([("B", "C"), "A"])
    ('A', ('B', 'C'))
    """
    ordered = tuple(sorted(subtrees, key=first_leaf))
    return ordered[0] if len(ordered) == 1 else ordered


def first_leaf(tree: Tree) -> str:
    while not isinstance(tree, str):
        tree = tree[0]
    return tree


def leaves(tree: Tree) -> Iterator[str]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        else:
            pending += node[::-1]


def post_order(tree: Tree) -> Iterator[Tree]:
    """Every subtree, after those that it holds.

    >>> list(post_order(("A", ("B", "C"))))
    ['A', 'B', 'C', ('B', 'C'), ('A', ('B', 'C'))]
    """
    if not isinstance(tree, str):
        for subtree in tree:
            yield from post_order(subtree)
    yield tree


def is_binary(tree: Tree) -> bool:
    return isinstance(tree, str) or (len(tree) == 2 and is_binary(tree[0]) and is_binary(tree[1]))


def relabel(tree: Tree, names: Mapping[str, str]) -> Tree | None:
    """The tree with its leaves renamed, and pruned of those that `names` omits.

    >>> relabel((("A", "B"), ("C", "D")), {"A": "Z", "B": "B", "C": "C"})
    (('B', 'Z'), 'C')
    """
    if isinstance(tree, str):
        return names.get(tree)
    kept = []
    for subtree in tree:  # a comprehension would double the depth of the recursion
        if new := relabel(subtree, names):
            kept.append(new)
    return join(kept) if kept else None


def quote(name: str) -> str:
    """A name as Newick writes it."""
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def newick(tree: Tree) -> str:
    """
    >>> print(newick((("A", "O'Hara"), "C")))
    ((A,'O''Hara'),C);
    """

    def write(node: Tree) -> str:
        if isinstance(node, str):
            return quote(node)
        text = ""
        for subtree in node:  # a loop keeps to one level of recursion for each of the tree
            text += "," + write(subtree)
        return f"({text[1:]})"

    return write(tree) + ";"
