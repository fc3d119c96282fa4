"""Seeded random networks and gene trees."""

import random

from ncmviz.errors import InputError
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import join


def random_tree(rng: random.Random, names, *, polytomies=0.0):
    forest = list(names)
    while len(forest) > 1:
        rng.shuffle(forest)
        size = 2
        while size < len(forest) and rng.random() < polytomies:
            size += 1
        forest = [join(forest[:size]), *forest[size:]]
    return forest[0]


def random_network(rng: random.Random, species, reticulations, *, polytomies=0.0):
    """A network with lengths and γ; stacked reticulations and three-cycles occur."""
    network = Network.from_tree(random_tree(rng, species, polytomies=polytomies))
    while len(network.reticulations) < reticulations:
        draft = network.draft()
        draft.add("stem", network.root)
        for middle, link in zip(("tail", "head"), rng.sample(draft.links, 2), strict=True):
            draft.add(link.parent, middle)
            link.parent = middle
        draft.add("tail", "head")
        try:
            network = Network.from_draft(draft)
        except InputError:
            continue
    gammas = {}
    for node in network.reticulations:
        gamma = rng.uniform(0.1, 0.9)
        first, second = network.parents[node]
        gammas |= {(first, node): gamma, (second, node): 1 - gamma}
    lengths = {edge: rng.uniform(0.1, 2) for edge in network.edges}
    return network.with_parameters(lengths=lengths, gammas=gammas)
