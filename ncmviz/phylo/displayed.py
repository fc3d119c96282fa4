"""The trees that a network displays: one parent is chosen at each reticulation."""

from functools import lru_cache
from itertools import product

from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, join, newick


def displayed_trees(network: Network) -> tuple[Network, ...]:
    """The distinct displayed topologies, without lengths, in the order of their Newick text.

    >>> from ncmviz.formats.networks import parse_network
    >>> print(*displayed_trees(parse_network("((A,(B)#H1),(#H1,C));")))
    ((A,B),C); (A,(B,C));
    """
    trees = set(trees_by_choice(network).values())
    return tuple(Network.from_tree(tree) for tree in sorted(trees, key=newick))


def count_displayed_trees(network: Network) -> int:
    """How many distinct trees a network displays, without the cost of building each."""
    return len(set(_numbered_trees(network).values()))


def are_nested(first: Network, second: Network) -> bool:
    """Whether one has more reticulations, and displays every tree that the other does."""
    if len(first.reticulations) == len(second.reticulations):
        return False
    simpler, richer = sorted((first, second), key=lambda network: len(network.reticulations))
    return set(trees_by_choice(simpler).values()) <= set(trees_by_choice(richer).values())


def idle_reticulations(network: Network) -> tuple[int, ...]:
    """The reticulations that add no displayed tree, and so cannot be told from a longer branch.

    Each can lose one of its edges, all at once, and the displayed trees stay the same. So of two
    reticulations that only repeat each other, one is idle.

    >>> from ncmviz.formats.networks import parse_network
    >>> len(idle_reticulations(parse_network("(((A,(B)#H1),#H1),C);")))
    1
    """
    if not network.reticulations:
        return ()
    choices, count = _numbered_trees(network), count_displayed_trees(network)
    idle = []
    for position, node in enumerate(network.reticulations):
        for parent in network.parents[node]:
            kept = {choice: tree for choice, tree in choices.items() if choice[position] == parent}
            if len(set(kept.values())) == count:
                idle.append(node)
                choices = kept
                break
    return tuple(idle)


@lru_cache(maxsize=1)
def _numbered_trees(network: Network) -> dict[tuple[int, ...], int]:
    """For each choice of parents, a number that only equal trees share."""
    numbers: dict[Tree, int] = {}
    trees = trees_by_choice(network)
    return {choice: numbers.setdefault(tree, len(numbers)) for choice, tree in trees.items()}


def trees_by_choice(network: Network) -> dict[tuple[int, ...], Tree]:
    """The tree for each choice of parents, which are listed in the order of the reticulations."""
    # A subtree with no reticulation in it is the same under every choice, so it is built once.
    fixed: dict[int, Tree] = {}
    varying = []
    for node, below in enumerate(network.children):
        if len(network.parents[node]) < 2 and all(child in fixed for child in below):
            fixed[node] = network.names[node] or join(fixed[child] for child in below)
        else:
            varying.append(node)

    trees = {}
    for choice in product(*(network.parents[node] for node in network.reticulations)):
        chosen = dict(zip(network.reticulations, choice, strict=True))
        subtrees = dict(fixed)
        for node in varying:
            kept = [
                subtrees[child]
                for child in network.children[node]
                if child in subtrees and chosen.get(child, node) == node
            ]
            if kept:
                subtrees[node] = join(kept)
        trees[choice] = subtrees[network.root]
    return trees
