"""Random steps among networks."""

import random
from collections.abc import Callable, Sequence

from ncmviz.phylo.moves import legal_moves
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, join


def random_step(
    rng: random.Random, network: Network, limit: int, accept: Callable[[Network], bool]
) -> Network:
    """An acceptable neighbour with at most `limit` reticulations, or else the network itself."""
    moves = legal_moves(network, max_reticulations=limit)
    rng.shuffle(moves)
    moved = (move() for move in moves)
    return next((other for other in moved if other != network and accept(other)), network)


def random_network(rng: random.Random, species: Sequence[str], reticulations: int) -> Network:
    forest: list[Tree] = list(species)
    while len(forest) > 1:
        rng.shuffle(forest)
        forest.append(join([forest.pop(), forest.pop()]))
    return with_reticulations(rng, Network.from_tree(forest[0]), reticulations, lambda _: True)


def with_reticulations(
    rng: random.Random, network: Network, count: int, accept: Callable[[Network], bool]
) -> Network:
    """A network with acceptable reticulations added at random, until it has `count` if it can."""

    def has_more(other: Network) -> bool:
        return len(other.reticulations) > len(network.reticulations) and accept(other)

    for _ in range(len(network.reticulations), count):
        network = random_step(rng, network, count, has_more)
    return network
