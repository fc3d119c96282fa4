"""Questions about networks that take Newick text too, which the `phylo` layer cannot read."""

from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo import displayed
from ncmviz.phylo import distance as nakhleh
from ncmviz.phylo import properties as classes
from ncmviz.phylo.network import Network


def displayed_trees(network: NetworkLike) -> tuple[Network, ...]:
    """The distinct trees left when each reticulation keeps one parent.

    >>> print(*displayed_trees("((A,(B)#H1),(#H1,C));"))
    ((A,B),C); (A,(B,C));
    """
    return displayed.displayed_trees(read_network(network))


def distance(first: NetworkLike, second: NetworkLike) -> float:
    """Nakhleh's distance: half the number of nested node labels that the two do not share.

    >>> distance("((A,B),C);", "((A,C),B);")
    2.0
    """
    return nakhleh.distance(read_network(first), read_network(second))


def describe(network: NetworkLike) -> str:
    """The network's class in a few words.

    >>> describe("((A,(B)#H1),(#H1,C));")
    'Level-1 tree-child network'
    """
    return classes.describe(read_network(network))


def idle_reticulations(network: NetworkLike) -> tuple[int, ...]:
    """The reticulations that add no displayed tree: they buy branch length, not gene flow.

    >>> len(idle_reticulations("(((A,(B)#H1),#H1),C);"))
    1
    """
    return displayed.idle_reticulations(read_network(network))
