"""Questions about networks that take Newick text too, which the `phylo` layer cannot read."""

from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo import displayed, properties
from ncmviz.phylo.network import Network


def displayed_trees(network: NetworkLike) -> tuple[Network, ...]:
    """The distinct trees left when each reticulation keeps one parent.

    Args:
        network: The network.

    Returns:
        The trees, without lengths, in the order of their Newick text.

    >>> print(*displayed_trees("((A,(B)#H1),(#H1,C));"))
    ((A,B),C); (A,(B,C));
    """
    return displayed.displayed_trees(read_network(network))


def distance(first: NetworkLike, second: NetworkLike) -> float:
    """Nakhleh's distance: half the number of nested node labels that the two do not share.

    Args:
        first: One network.
        second: Another, on the same species.

    Returns:
        0 or more, not normalised. Networks that are not tree-child can differ at distance 0.

    >>> distance("((A,B),C);", "((A,C),B);")
    2.0
    """
    return properties.distance(read_network(first), read_network(second))


def describe(network: NetworkLike) -> str:
    """The network's class in a few words.

    Args:
        network: The network.

    Returns:
        Its level, whether it is tree-child or stack-free, and whether it has polytomies.

    >>> describe("((A,(B)#H1),(#H1,C));")
    'Level-1 tree-child network'
    """
    return properties.describe(read_network(network))


def idle_reticulations(network: NetworkLike) -> tuple[int, ...]:
    """The reticulations that add no displayed tree, and so cannot be told from a longer branch.

    Args:
        network: The network.

    Returns:
        Their node numbers, as in `network.reticulations`.

    >>> len(idle_reticulations("(((A,(B)#H1),#H1),C);"))
    1
    """
    return displayed.idle_reticulations(read_network(network))
