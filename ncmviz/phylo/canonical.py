"""One numbering of the nodes for each leaf-labelled topology."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import groupby, permutations, product
from typing import Any

Children = Mapping[Hashable, Sequence[Hashable]]
NestedLabel = tuple[Any, ...]


def postorder(children: Children, root: Hashable) -> dict[Hashable, int]:
    """Number the nodes depth first, each after all its children."""
    numbers: dict[Hashable, int] = {}

    def visit(node: Hashable) -> None:
        for child in children[node]:
            if child not in numbers:
                visit(child)
        numbers[node] = len(numbers)

    visit(root)
    return numbers


def nested_labels(
    children: Children, root: Hashable, names: Mapping[Hashable, str]
) -> dict[Hashable, NestedLabel]:
    """Each node's first species, followed by the sorted labels of its children."""
    labels: dict[Hashable, NestedLabel] = {}
    for node in postorder(children, root):
        below = sorted(labels[child] for child in children[node])
        labels[node] = (below[0][0], *below) if below else (names[node],)
    return labels


def canonical_numbers(
    children: Children, root: Hashable, names: Mapping[Hashable, str]
) -> dict[Hashable, int]:
    """A post-order numbering that isomorphic networks share.

    Children are visited in the order of their nested labels. Siblings can tie only above
    shared reticulations; then every order is tried and the least encoding wins.
    """
    labels = nested_labels(children, root, names)
    ordered = {node: sorted(children[node], key=labels.__getitem__) for node in labels}
    tied = [
        node
        for node, below in ordered.items()
        if any(labels[below[i - 1]] == labels[below[i]] for i in range(1, len(below)))
    ]
    if not tied:
        return postorder(ordered, root)

    def orders(node: Hashable) -> Iterator[list[Hashable]]:
        runs = [permutations(run) for _, run in groupby(ordered[node], labels.__getitem__)]
        return ([child for run in choice for child in run] for choice in product(*runs))

    def encoding(numbers: dict[Hashable, int]) -> list[tuple[list[int], str]]:
        return [(sorted(numbers[c] for c in children[n]), labels[n][0]) for n in numbers]

    numberings = (
        postorder(ordered | dict(zip(tied, choice, strict=True)), root)
        for choice in product(*map(orders, tied))
    )
    return min(numberings, key=encoding)
