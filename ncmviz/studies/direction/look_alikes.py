"""The candidates that display exactly the same trees as a network.

A tree is fingerprinted by a sum of random 64-bit numbers, one for each of its clusters. Numbers
that depend only on a cluster's size first rule out nearly every shape, before any is labelled.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from ncmviz.arrays import Nodes
from ncmviz.coalescent.engine.plan import network_arrays
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.exhaustive.candidates import candidates, labellings
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part, silent

Clusters = NDArray[np.uint8]
Prints = NDArray[np.uint64]

_BATCH = 5000


def look_alikes(network: NetworkLike, *, progress: Progress = silent) -> list[Network]:
    """The other candidates, with no more reticulations, whose displayed trees are the same.

    Args:
        network: The network.

    Returns:
        The networks, those with fewest reticulations first.

    >>> print(*look_alikes("((A,(B)#H1),(#H1,C));"), sep="\\n")
    ((A)#H1,((#H1,B),C));
    ((A,(B,(C)#H1)),#H1);
    """
    network = read_network(network)
    species = network.species
    listing = candidates(species, len(network.reticulations), progress=part(progress, 0, 0.8))
    subsets = np.arange(1 << len(species))
    by_cluster = np.random.default_rng(0).integers(2**64, size=len(subsets), dtype=np.uint64)
    by_cluster[0] = 0
    by_size = by_cluster[np.bitwise_count(subsets)]
    members = subsets >> np.arange(len(species))[:, None] & 1
    # [labelling, cluster of a shape's leaves] → the number of the cluster of species that it is
    by_labelling = by_cluster[(1 << labellings(len(species)).argsort(axis=1)) @ members]

    own = _clusters(*network_arrays([network], species))[0]
    own_sizes, own_trees = np.unique(_prints(by_size[own])), _prints(by_cluster[own])
    found = []
    for level, first in zip(listing.levels, listing.starts, strict=False):
        for start in range(0, len(level), _BATCH):
            progress(0.8 + 0.2 * (first + level.starts[start]) / len(listing))
            batch = slice(start, start + _BATCH)
            clusters = _clusters(level.parents[batch], level.leaves[batch])
            for shape in np.flatnonzero(_same_sets(_prints(by_size[clusters]), own_sizes)):
                offset = first + level.starts[start + shape]
                progress(0.8 + 0.2 * offset / len(listing))
                same = _same_sets(_prints(by_labelling[:, clusters[shape]]), own_trees)
                places = level.places[level.symmetry[start + shape]][same]
                found += [listing[offset + place] for place in places[places >= 0]]
    return [other for other in found if other != network]


def _clusters(parents: Nodes, leaves: Nodes) -> Clusters:
    """[network, choice of parents, node]: the leaves below, as bits, where that tree forks."""
    rows, hybrid = np.arange(len(parents)), parents[..., 1] >= 0
    order = hybrid.cumsum(axis=1) - 1
    choices = list(product((0, 1), repeat=int(hybrid[0].sum())))
    forks = np.zeros((len(parents), len(choices), parents.shape[1]), np.uint8)
    for number, choice in enumerate(choices):
        slots = hybrid * np.array([*choice, 0])[order]
        below = np.zeros(parents.shape[:2], np.uint8)
        below[rows[:, None], leaves] = 1 << np.arange(leaves.shape[1])
        branches = np.zeros_like(below)
        for node in range(parents.shape[1] - 1):
            parent = parents[rows, node, slots[:, node]]
            below[rows, parent] |= below[:, node]
            branches[rows, parent] += below[:, node] > 0
        forks[:, number] = below * (branches > 1)
    return forks


def _prints(numbers: Prints) -> Prints:
    """Of trees, from the numbers of their clusters along the last axis."""
    return numbers.sum(axis=-1, dtype=np.uint64)


def _same_sets(rows: Prints, wanted: Prints) -> NDArray[np.bool_]:
    """Which rows hold just the wanted values, repeats aside."""
    matches = rows[:, :, None] == wanted
    return np.logical_and(matches.any(axis=1).all(axis=1), matches.any(axis=2).all(axis=1))
