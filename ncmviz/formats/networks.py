"""Reading networks: extended Newick, NEXUS, and SNaQ's output."""

import math
import os
import re
from collections.abc import Iterable, Sequence

from ncmviz.errors import InputError
from ncmviz.formats.limits import UPLOADED
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.syntax.newick import NewickError, Node, parse_newick
from ncmviz.formats.syntax.roles import network_numbers
from ncmviz.formats.syntax.scanning import scan
from ncmviz.formats.syntax.toytrees import ToyTree, toytree_newick
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.draft import Draft, Link
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import root_network

NetworkLike = Network | str | os.PathLike[str] | ToyTree

MAX_NETWORKS = 10_000
_NOTED_GAMMA = re.compile(r"[&,]\s*gamma\s*=\s*([-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?)", re.I)
_ROUNDING = 0.011
"""How far from 1 two γ may sum, because programs print them rounded."""


def read_network(source: NetworkLike, *, outgroup: str | Iterable[str] | None = None) -> Network:
    """A network from a file, extended Newick text or a toytree object.

    Of several networks it takes the first, which in SNaQ's files is the best. `outgroup` moves
    the root; the outgroup stays in the network.

    >>> print(read_network("(A,(B)#H1,((C,#H1),O));", outgroup="O"))
    (((A,(B)#H1),(#H1,C)),O);
    """
    if isinstance(source, Network):
        network = source
    else:
        file = _scanned(_gathered(source))
        network = network_at(file, _network_numbers(file)[0])
    if outgroup is None:
        return network
    return root_network(network, split_names(outgroup, network.species))


def read_networks(source: NetworkLike) -> list[Network]:
    """All the networks of a file or text, in its order."""
    return [source] if isinstance(source, Network) else _all_networks(_gathered(source))


def parse_network(text: str) -> Network:
    """The one network in a text. This never opens a file, so it is safe for a browser's input.

    >>> print(parse_network("((A,B#H1[&gamma=0.9]),(#H1,C))"))
    ((A,(B)#H1:::0.9),(#H1:::0.1,C));
    """
    file = _scanned(_typed(text))
    first, *others = _network_numbers(file)
    if others:
        raise InputError(f"One network is needed, and the text has {len(others) + 1:,}. Keep one.")
    return network_at(file, first)


def parse_networks(text: str) -> list[Network]:
    """All the networks in a text, of which there must be one at least. This never opens a file."""
    return _all_networks(_typed(text))


def network_at(file: TreeFile, number: int) -> Network:
    with file.located(number):
        root = parse_newick(file.newick(number))
        return _network(root, file.translations.get(file.blocks[number], {}))


def _typed(text: str) -> Files:
    files = Files(UPLOADED)
    files.add_text(text)
    return files


def _gathered(source: str | os.PathLike[str] | ToyTree) -> Files:
    if isinstance(source, ToyTree):
        return _typed(toytree_newick(source))
    if isinstance(source, str) and not is_path(source, marks="(;"):
        return _typed(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A network is a path, Newick text or a toytree object, not {type(source).__name__}."
        )
    files = Files(UPLOADED)
    files.add_path(source)
    return files


def _scanned(files: Files) -> TreeFile:
    if files.not_text:
        raise not_text_error(files.not_text[0])
    if len(files.texts) != 1:
        raise InputError(f"A network is read from one file, not {len(files.texts)}. Name the file.")
    return scan(files.texts[0], files.limits)


def _network_numbers(file: TreeFile) -> Sequence[int]:
    if not file:
        raise InputError(
            f"{file.name or 'The text'} holds no network. Write one in extended Newick, "
            "such as ((A,(B)#H1),(#H1,C));"
        )
    return network_numbers(file) or range(len(file))


def _all_networks(files: Files) -> list[Network]:
    file = _scanned(files)
    numbers = _network_numbers(file)
    if len(numbers) > MAX_NETWORKS:
        raise InputError(
            f"At most {MAX_NETWORKS:,} networks can be read at once, not {len(numbers):,}."
        )
    return [network_at(file, number) for number in numbers]


def _network(root: Node, translation: dict[str, str]) -> Network:
    draft = Draft()
    uses: dict[str, list[Node]] = {}
    links: dict[Node, Link] = {}
    for node in root.preorder():
        if node.tag:
            uses.setdefault(node.tag, []).append(node)
        elif not node.children:
            draft.names[node] = translation.get(node.label, node.label)
        for child in node.children:
            length = child.number(0)
            length = None if length is None or math.isnan(length) else length
            links[child] = draft.add(node.tag or node, child.tag or child, length=length)
    for tag, nodes in uses.items():
        if name := _hybrid_leaf(tag, nodes):
            draft.names[tag] = translation.get(name, name)
        for node, gamma in zip(nodes, _gammas(tag, nodes), strict=True):
            links[node].gamma = gamma
    return Network.from_draft(draft)


def _hybrid_leaf(tag: str, nodes: list[Node]) -> str | None:
    """Check the uses of a tag, and return the species if it marks a leaf, as in B#H1."""
    offset = nodes[-1].offset
    if len(nodes) != 2:
        times = "once" if len(nodes) == 1 else f"{len(nodes)} times"
        raise NewickError(
            f"{tag} is used {times}; a reticulation is written exactly twice, once below each "
            f"parent, as in ((A,(B){tag}),({tag},C));",
            offset,
        )
    if any(inner.tag == tag for node in nodes for inner in node.preorder() if inner is not node):
        raise NewickError(f"{tag} lies below itself, and a network can have no cycle.", offset)
    if all(node.children for node in nodes):
        raise NewickError(f"Only one of the two uses of {tag} may list its children.", offset)
    if any(node.children for node in nodes):
        return None
    names = {node.label for node in nodes} - {""}
    if len(names) != 1:
        raise NewickError(f"{tag} needs one species or subtree below it, as in (B){tag}.", offset)
    return names.pop()


def _gammas(tag: str, nodes: list[Node]) -> list[float | None]:
    gammas = []
    for node in nodes:
        noted = _NOTED_GAMMA.search(node.comments)
        gamma = float(noted[1]) if noted else node.number(2)
        if gamma is not None and not 0 <= gamma <= 1:
            raise NewickError(f"The γ of {tag} must lie in 0–1, not {gamma:g}.", node.offset)
        gammas.append(gamma)
    first, second = gammas
    if first is None or second is None or math.isclose(first + second, 1):
        return gammas
    if abs(first + second - 1) > _ROUNDING:
        raise NewickError(
            f"The two γ of {tag} must sum to 1, not {first:g} + {second:g}. Give just one of them.",
            nodes[1].offset,
        )
    return [first / (first + second), None]
