"""Reading networks in extended Newick."""

import os
import re
from pathlib import Path
from typing import Protocol, runtime_checkable

from ncmviz.errors import InputError
from ncmviz.formats.newick import Node, parse_newick
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.network import Network


@runtime_checkable
class ToyTree(Protocol):
    def write(self) -> str: ...


NetworkLike = Network | str | os.PathLike[str] | ToyTree


def read_network(source: NetworkLike) -> Network:
    """A network from a file, Newick text or a toytree object."""
    if isinstance(source, Network):
        return source
    if isinstance(source, ToyTree):
        return parse_network(source.write())
    if isinstance(source, str) and "(" in source:
        return parse_network(source)
    return parse_networks(Path(source).read_text())[0]


def parse_network(text: str) -> Network:
    networks = parse_networks(text)
    if len(networks) != 1:
        raise InputError(f"Expected one network, not {len(networks)}.")
    return networks[0]


def parse_networks(text: str) -> list[Network]:
    return [_network(parse_newick(part)) for part in text.split(";") if part.strip()]


def _network(root: Node) -> Network:
    draft = Draft()
    for node in root.preorder():
        if not node.children and node.label:
            draft.names[node.tag or node] = node.label
        for child in node.children:
            noted = re.search(r"gamma=([\d.]+)", child.comments)
            gamma = float(noted[1]) if noted else child.number(2)
            draft.add(node.tag or node, child.tag or child, length=child.number(0), gamma=gamma)
    return Network.from_draft(draft)
