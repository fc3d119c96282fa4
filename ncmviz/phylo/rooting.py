"""Moving the root of a network, and fitting a user's network to their gene trees."""

from collections.abc import Collection, Iterable
from functools import reduce

from ncmviz.errors import InputError
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import remove_species
from ncmviz.phylo.names import require_known
from ncmviz.phylo.network import Edge, Network
from ncmviz.text import listed


def looks_unrooted(network: Network) -> bool:
    return len(network.children[network.root]) > 2


def possible_outgroups(network: Network) -> dict[frozenset[str], Edge]:
    """Each set of species that can be the outgroup, smallest first, and the edge above it.

    That edge must part the set from all other species. It cannot lie below a reticulation,
    because reticulation edges keep their direction.
    """
    descendants: list[set[int]] = []
    for node, children in enumerate(network.children):
        descendants.append({node}.union(*(descendants[child] for child in children)))
    hybrid = set().union(*(descendants[node] for node in network.reticulations))
    edges: dict[frozenset[str], Edge] = {}
    for parent, child in network.edges:
        inside = descendants[child]
        if child not in hybrid and all(
            inside.issuperset(network.parents[node]) for node in inside - {child}
        ):
            cluster = network.clusters[child]
            edges[cluster] = edges[frozenset(network.species) - cluster] = (parent, child)
    return dict(sorted(edges.items(), key=lambda item: (len(item[0]), sorted(item[0]))))


def smaller_outgroups(network: Network) -> list[frozenset[str]]:
    """The possible outgroups that hold at most half of the species."""
    return [side for side in possible_outgroups(network) if 2 * len(side) <= len(network.species)]


def root_network(network: Network, outgroup: Iterable[str]) -> Network:
    """The network rooted between the outgroup and the other species.

    >>> print(root_network(Network.from_tree(("A", "B", ("C", "O"))), ["O"]))
    (((A,B),C),O);
    """
    group = frozenset(outgroup)
    require_known(sorted(group), network.species, role="in the network to root it on")
    possible = possible_outgroups(network)
    if group not in possible:
        roots = listed(["+".join(sorted(side)) for side in smaller_outgroups(network)], most=30)
        raise InputError(
            f"The network cannot be rooted on {'+'.join(sorted(group))}: the outgroup must hang "
            "from one edge that is not below a reticulation. "
            + (f"It can be rooted on {roots}." if roots else "No edge of this network will do.")
        )
    parent, child = possible[group]
    if parent == network.root and not looks_unrooted(network):
        return network
    draft = network.draft()
    link_into = {link.child: link for link in draft.links}
    cut = link_into[child]
    cut.parent, cut.length = "root", cut.length and cut.length / 2
    draft.add("root", parent, length=cut.length)
    while parent != network.root:
        link, parent = link_into[parent], network.parents[parent][0]
        link.parent, link.child = link.child, link.parent
    return Network.from_draft(draft)


def match_network(
    network: Network, genes: GeneTrees, notes: list[str], *, reroot: bool = True
) -> Network:
    """The network rooted on the outgroup of the gene trees, less the species that they dropped.

    A species that no file has stays, unless some were chosen to keep. `notes` is told each change.
    """
    report = genes.report
    outgroup = [name for name in report.outgroup if name in network.species]
    if reroot and 0 < len(outgroup) < len(network.species) and not _is_rooted_on(network, outgroup):
        is_possible = frozenset(outgroup) in possible_outgroups(network)
        network = root_network(network, outgroup if is_possible else outgroup[:1])
        notes.append(f"Rooted the network: {network.topology()}")
    extra = sorted(set(network.species).difference(genes.species))
    dropped = [name for name in extra if report.is_pruned or name in report.species_of.values()]
    if dropped and len(network.species) - len(extra) >= 2:
        network = reduce(remove_species, dropped, network)
        notes.append(f"Pruned {listed(dropped)} from the network, as from the gene trees.")
    if unsampled := [name for name in extra if name in network.species]:
        notes.append(f"No gene tree has these species: {listed(unsampled)}.")
    return network


def _is_rooted_on(network: Network, outgroup: Collection[str]) -> bool:
    """Whether one side of the root holds outgroup species alone, besides those it is a donor to."""
    own: list[set[str]] = []
    for name, children in zip(network.names, network.children, strict=True):
        below = (own[child] for child in children if child not in network.reticulations)
        own.append(({name} - {""}).union(*below))
    sides = (own[child] for child in network.children[network.root])
    return not looks_unrooted(network) and any(side and side <= {*outgroup} for side in sides)
