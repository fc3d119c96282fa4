"""Small drawings of networks and trees, for tables and buttons."""

from functools import lru_cache

from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.svg import Svg
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.phylo.trees import Tree, leaves


def thumbnail(
    network: Network,
    width: int,
    height: int,
    *,
    highlight: tuple[Edge, ...] = (),
    hollow: tuple[int, ...] = (),
) -> Svg:
    # Equal networks may differ in γ, which decides which of two edges is drawn as the arrow.
    return _drawn(network, network.key, width, height, highlight, hollow)


def turned_thumbnail(network: Network, original: Network, width: int, height: int) -> Svg:
    """With the arrows marked that point the other way in `original`."""
    turned = tuple(turned_arrows(original, network).values())
    return thumbnail(network, width, height, highlight=turned)


def small_tree(tree: Tree) -> Svg:
    return draw_tree(tree, width=104, height=4 + 11 * len(list(leaves(tree))))


@lru_cache(maxsize=512)
def _drawn(
    network: Network,
    _key: object,
    width: int,
    height: int,
    highlight: tuple[Edge, ...],
    hollow: tuple[int, ...],
) -> Svg:
    return draw_network(
        network, compact=True, width=width, height=height, highlight=highlight, hollow=hollow
    )
