"""Trees as lists of clusters, the form in which they are rooted, collapsed and pruned.

A cluster is a set of leaves held in the bits of an integer.
"""

from collections.abc import Iterable

from ncmviz.phylo.trees import Tree


class LeafBits:
    """A bit for each name, the first name having the highest.

    >>> bits = LeafBits("ABC")
    >>> bits.tree([bits.cluster("ABC"), bits.cluster("AC")])
    (('A', 'C'), 'B')
    """

    def __init__(self, names: Iterable[str]) -> None:
        ordered = sorted(names, reverse=True)
        self.bit = {name: 1 << position for position, name in enumerate(ordered)}
        # Both are indexed by a cluster's bit length, which is the place of its first leaf.
        self._leaves: list[Tree] = ["", *ordered]
        self._singles = [0, *self.bit.values()]

    def cluster(self, names: Iterable[str]) -> int:
        return sum(self.bit[name] for name in set(names))

    def tree(self, clusters: Iterable[int]) -> Tree:
        """The canonical tree with these clusters, one of which must hold all the others."""
        trees, covered = self._leaves.copy(), self._singles.copy()
        first = 0
        for cluster in sorted(clusters):  # a subset is a smaller number, so it comes earlier
            first = cluster.bit_length()
            rest = cluster ^ covered[first]
            if not rest:
                continue
            last = rest.bit_length()
            subtrees: tuple[Tree, ...] = (trees[first], trees[last])
            while rest != covered[last]:
                rest ^= covered[last]
                last = rest.bit_length()
                subtrees += (trees[last],)
            trees[first], covered[first] = subtrees, cluster
        return trees[first]


def root_sides(clusters: list[int], leaves: int) -> tuple[int, int] | None:
    """The two clusters below the root, or None if there are more."""
    side = max((c for c in clusters if c != leaves), default=leaves & -leaves)
    other = leaves ^ side
    return (side, other) if other.bit_count() == 1 or other in clusters else None


def facing_away(clusters: list[int], leaves: int, outgroup: int) -> list[int] | None:
    """For each split, the side away from a root between the outgroup and the ingroup.

    None if some split has both outgroup and ingroup on each side.
    """
    ingroup = leaves ^ outgroup
    sides = []
    for cluster in clusters:
        shared = cluster & outgroup
        if not shared or shared == cluster:
            sides.append(cluster)
        elif shared == outgroup or cluster & ingroup == ingroup:
            sides.append(leaves ^ cluster)
        else:
            return None
    return sides
