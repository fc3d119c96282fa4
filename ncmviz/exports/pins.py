"""The named networks that an export scores beside the main one."""

from collections.abc import Iterable, Mapping

from ncmviz.errors import InputError
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.network import Network


def read_pins(pins: Iterable[tuple[str, NetworkLike]]) -> list[tuple[str, Network]]:
    pairs = pins.items() if isinstance(pins, Mapping) else pins
    try:
        named = [(str(name), source) for name, source in pairs]
    except TypeError, ValueError:
        raise InputError('Pins are pairs of a name and a network: [("old", network)].') from None
    return [(name, read_network(source)) for name, source in named]
