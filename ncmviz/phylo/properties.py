"""The classes that the literature sorts networks into, and the distance between two."""

from collections import Counter
from collections.abc import Hashable

from ncmviz.phylo.canonical import Children, NestedLabel, nested_labels
from ncmviz.phylo.network import Edge, Network, check_same_species


def describe(network: Network) -> str:
    """The network's class in a few words.

    >>> from ncmviz.formats.networks import parse_network
    >>> describe(parse_network("((A,(B)#H1),(#H1,C));"))
    'Level-1 tree-child network'
    >>> describe(parse_network("(A,B,C);"))
    'Tree with a polytomy'
    """
    polytomies = sum(len(below) > 2 for below in network.children)
    notes = ["a polytomy" if polytomies == 1 else "polytomies"] if polytomies else []
    if not network.reticulations:
        kind = "Tree" if polytomies else "Binary tree"
    elif is_tree_child(network):
        kind = f"Level-{level(network)} tree-child network"
    elif is_stack_free(network):
        kind = f"Level-{level(network)} stack-free network"
    else:
        kind = f"Level-{level(network)} network"
        notes.insert(0, "stacked reticulations")
    return f"{kind} with {' and '.join(notes)}" if notes else kind


def level(network: Network) -> int:
    """The most reticulations in one blob: a part that stays connected when any node is cut."""

    def path_to_root(node: int) -> set[Edge]:
        edges = set()
        while network.parents[node]:
            edges.add((network.parents[node][0], node))
            node = network.parents[node][0]
        return edges

    # Each reticulation closes one cycle in the tree of first parents. Cycles that share an
    # edge are in the same blob.
    blobs: list[tuple[set[Edge], int]] = []
    for node in network.reticulations:
        cycle = path_to_root(node) ^ path_to_root(network.parents[node][1])
        touching = [blob for blob in blobs if blob[0] & cycle]
        blobs = [blob for blob in blobs if not blob[0] & cycle]
        merged = cycle.union(*(edges for edges, _ in touching))
        blobs.append((merged, 1 + sum(count for _, count in touching)))
    return max((count for _, count in blobs), default=0)


def is_tree_child(network: Network) -> bool:
    """Whether every inner node has a child that is not a reticulation."""
    return not any(below and set(below) <= set(network.reticulations) for below in network.children)


def is_stack_free(network: Network) -> bool:
    """Whether no reticulation is the parent of another."""
    reticulations = network.reticulations
    return not any(network.children[node][0] in reticulations for node in reticulations)


def distance(first: Network, second: Network) -> float:
    """Nakhleh's (2010) distance: half the nodes that have no equivalent in the other network.

    Two leaves are equivalent if they are the same species, and two other nodes if their children
    are. It is not normalised. Different networks can be at distance 0, but not tree-child ones.

    >>> distance(Network.from_tree((("A", "B"), "C")), Network.from_tree(("A", ("B", "C"))))
    2.0
    """
    check_same_species(first, second, purpose="A distance")
    ours, theirs = _label_counts(first), _label_counts(second)
    return ((ours - theirs).total() + (theirs - ours).total()) / 2


def _label_counts(network: Network) -> Counter[NestedLabel]:
    children: Children = dict(enumerate(network.children))
    names: dict[Hashable, str] = dict(enumerate(network.names))
    return Counter(nested_labels(children, network.root, names).values())
