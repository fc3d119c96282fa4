"""Small drawings of networks, for tables and buttons."""

from functools import lru_cache

from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.svg import Svg
from ncmviz.phylo.network import Edge, Network


def thumbnail(
    network: Network,
    width: int,
    height: int,
    *,
    highlight: tuple[Edge, ...] = (),
    hollow: tuple[int, ...] = (),
) -> Svg:
    # Equal networks may differ in γ, which decides which of two edges is drawn as the arrow.
    return _drawn(network, tuple(network.gammas.items()), width, height, highlight, hollow)


@lru_cache(maxsize=512)
def _drawn(
    network: Network,
    _gammas: object,
    width: int,
    height: int,
    highlight: tuple[Edge, ...],
    hollow: tuple[int, ...],
) -> Svg:
    return draw_network(
        network, compact=True, width=width, height=height, highlight=highlight, hollow=hollow
    )
