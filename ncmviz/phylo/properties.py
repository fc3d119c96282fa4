"""The classes that the literature sorts networks into."""

from ncmviz.phylo.network import Edge, Network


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
