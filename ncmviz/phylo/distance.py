"""How different two networks are."""

from collections import Counter
from collections.abc import Hashable

from ncmviz.phylo.canonical import Children, NestedLabel, nested_labels
from ncmviz.phylo.network import Network, check_same_species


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
