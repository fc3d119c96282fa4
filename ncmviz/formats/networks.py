"""Reading networks: extended Newick, NEXUS, and the output of SNaQ, PhyloNet, BPP and BEAST."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ncmviz.errors import InputError
from ncmviz.formats.extended_newick import build_network
from ncmviz.formats.gene_trees.loci import BURN_IN
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.limits import UPLOADED
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.syntax.foreign import foreign_format
from ncmviz.formats.syntax.newick import parse_newick
from ncmviz.formats.syntax.roles import is_chain, is_program_output, network_numbers
from ncmviz.formats.syntax.scanning import scan
from ncmviz.formats.syntax.toytrees import ToyTree, toytree_newick
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network
from ncmviz.phylo.read_report import LeftOut
from ncmviz.phylo.rooting import looks_unrooted, match_network, root_network
from ncmviz.progress import Progress, silent

NetworkLike = Network | str | os.PathLike[str] | ToyTree

MAX_NETWORKS = 10_000


@dataclass(frozen=True)
class NotedNetwork:
    network: Network
    notes: tuple[str, ...] = ()
    """What was interpreted, changed or left out in reading it, as sentences."""
    name: str = ""
    """What its file calls it."""


def read_network(
    source: NetworkLike,
    *,
    outgroup: str | Iterable[str] | None = None,
    genes: GenesLike | None = None,
) -> Network:
    """Read a species tree or network. `network_summary` tells what was chosen for you.

    Args:
        source: A file, extended Newick text or a toytree object. Of several networks it takes the
            first, which in SNaQ's and PhyloNet's output is the best, or a chain's commonest.
        outgroup: The species to move the root to. They stay in the network.
        genes: Gene trees to match: the network is rooted and pruned as they were.

    Returns:
        The network, with the lengths and γ that it was written with.

    >>> print(read_network("(A,(B)#H1,((C,#H1),O));", outgroup="O"))
    (((A,(B)#H1),(#H1,C)),O);
    """
    if isinstance(source, Network) and outgroup is None and genes is None:
        return source
    return read_noted_network(source, outgroup=outgroup, genes=genes).network


def network_summary(
    source: NetworkLike,
    *,
    outgroup: str | Iterable[str] | None = None,
    genes: GenesLike | None = None,
) -> str:
    """What `read_network` makes of a source.

    Args:
        source: As for `read_network`.
        outgroup: As for `read_network`.
        genes: As for `read_network`.

    Returns:
        The topology, and then a line for each thing that was interpreted, changed or left out.

    >>> print(network_summary("((A,(B)H[&phi=0.7]),(H,C));"))
    ((A,(B)#H1),(#H1,C));
    Read as reticulations, being both leaf and inner node: H.
    """
    noted = read_noted_network(source, outgroup=outgroup, genes=genes)
    return "\n".join([str(noted.network.topology()), *noted.notes])


def read_noted_network(
    source: NetworkLike,
    *,
    outgroup: str | Iterable[str] | None = None,
    genes: GenesLike | None = None,
) -> NotedNetwork:
    """`read_network`, with its notes."""
    if isinstance(source, Network):
        network, notes = source, []
    else:
        file = _scanned(_gathered(source))
        first, count = next(networks_in(file)), len(_network_numbers(file))
        network, notes = first.network, list(first.notes)
        if count > 1 and not is_chain(file):
            notes.append(f"Used the first of {count:,} networks.")
    if outgroup is not None:
        network = root_network(network, split_names(outgroup, network.species))
        notes.append(f"Rooted the network: {network.topology()}")
    if genes is not None:
        network = match_network(network, read_gene_trees(genes), notes, reroot=outgroup is None)
    if looks_unrooted(network):
        notes.append(
            "The network's root has more than two ways, and is scored as a polytomy. If that root "
            "is arbitrary, as SNaQ's is, root it on an outgroup."
        )
    return NotedNetwork(network, tuple(notes))


def read_networks(source: NetworkLike) -> list[Network]:
    """Read all the networks of a source.

    Args:
        source: A file, extended Newick text or a toytree object.

    Returns:
        The networks in the file's order. For a chain, its topologies with the commonest first.

    >>> len(read_networks("((A,B),C); ((A,(B)#H1),(#H1,C));"))
    2
    """
    return [source] if isinstance(source, Network) else _all_networks(_gathered(source))


def parse_network(text: str) -> Network:
    """The one network in a text. This never opens a file, so it is safe for a browser's input.

    >>> print(parse_network("((A,B#H1[&gamma=0.9]),(#H1,C))"))
    ((A,(B)#H1:::0.9),(#H1:::0.1,C));
    """
    return parse_noted_network(text).network


def parse_noted_network(text: str) -> NotedNetwork:
    """`parse_network`, with its notes."""
    file = _scanned(_typed(text))
    if (count := len(_network_numbers(file))) > 1:
        raise InputError(f"One network is needed, and the text has {count:,}. Keep one.")
    return next(networks_in(file))


def parse_networks(text: str) -> list[Network]:
    """All the networks in a text, of which there must be one at least. This never opens a file."""
    return _all_networks(_typed(text))


def networks_in(file: TreeFile, progress: Progress = silent) -> Iterator[NotedNetwork]:
    """A file's networks in its order or, if they are draws from a chain, the commonest first."""
    numbers = _network_numbers(file)
    if is_chain(file):
        yield from _commonest(file, numbers, progress)
        return
    unread = () if is_program_output(file) else tuple(map(repr, file.prose))
    for number in numbers:
        notes = [str(LeftOut(len(unread), "line", "not a network", unread))] if unread else []
        network = _network_at(file, number, notes)
        yield NotedNetwork(network, tuple(notes), file.names[number] or f"network {number + 1}")


def _commonest(
    file: TreeFile, numbers: Sequence[int], progress: Progress
) -> Iterator[NotedNetwork]:
    draws = numbers[int(BURN_IN * len(numbers)) :: len(numbers) // MAX_NETWORKS + 1]
    counts: Counter[Network] = Counter()
    for done, number in enumerate(draws):
        progress(done / len(draws))
        counts[_network_at(file, number, [], dissolve_parallel=True).topology()] += 1
    for network, count in counts.most_common():
        note = (
            f"This topology is in {count:,} of {len(draws):,} draws, after a burn-in of "
            f"{BURN_IN:.0%} and with parallel edges merged."
        )
        yield NotedNetwork(network, (note,), f"{count / len(draws):.0%} of the draws")


def _network_at(
    file: TreeFile, number: int, notes: list[str], *, dissolve_parallel: bool = False
) -> Network:
    translation = file.translations.get(file.blocks[number], {})
    with file.located(number):
        root = parse_newick(file.newick(number))
        return build_network(root, translation, notes, dissolve_parallel=dissolve_parallel)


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
        if what := foreign_format(file.text):
            raise InputError(f"{file.name or 'The text'} {what}")
        raise InputError(
            f"{file.name or 'The text'} holds no network. Write one in extended Newick, "
            "such as ((A,(B)#H1),(#H1,C));"
        )
    return network_numbers(file) or range(len(file))


def _all_networks(files: Files) -> list[Network]:
    file = _scanned(files)
    numbers = _network_numbers(file)
    if len(numbers) > MAX_NETWORKS and not is_chain(file):
        raise InputError(
            f"At most {MAX_NETWORKS:,} networks can be read at once, not {len(numbers):,}."
        )
    return [noted.network for noted in networks_in(file)]
