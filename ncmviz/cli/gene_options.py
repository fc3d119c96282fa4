"""The options shared by every command that reads gene trees."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING

from ncmviz.cli.progress_bar import progress_bar
from ncmviz.formats.gene_trees.options import ANSWERS, ReadOptions

if TYPE_CHECKING:
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network


def add_gene_options(parser: ArgumentParser) -> None:
    """Add the reading options. The caller adds the positional argument `genes`."""
    add = parser.add_argument_group("reading gene trees").add_argument
    add(
        "--map",
        dest="taxon_map",
        metavar="MAP",
        help="each tip's species: a file (A:a1,a2 or two columns), a rule ('{species}_*'), or auto",
    )
    add("--outgroup", metavar="O1,O2", help="root each tree on these, then drop them")
    add("--rank-outgroup", action="store_true", help="root on the first of them that a tree has")
    add("--keep-outgroup", action="store_true", help="keep them as species, as possible donors")
    add("--rooted", action="store_const", const=True, help="take the roots as they are written")
    add("--keep", metavar="A,B,C", help="prune the trees to these species or individuals")
    add("--collapse", metavar="S", type=float, help="remove the edges with support below S")
    add("--support", metavar="N", type=int, help="which value of 95.2/100 counts (default: last)")
    add(
        "--collapse-length",
        metavar="L",
        type=length,
        help="remove the inner edges no longer than L, or 'off' (default: 1e-5 in estimated trees)",
    )
    add("--burn-in", metavar="F", type=float, help="the share of a sample to drop (default: 0.25)")
    add("--kind", help="the kind of file to use among several, such as '*.ufboot'")
    add("--column", help="the column of trees to use, in a table that has several")
    for name, meaning in {
        "locus_per": "what one locus is (default: as the files say)",
        "paralogs": "what to do with a tree that has several tips of one name or species",
        "similar_names": "what to do with a leaf that looks like another species",
        "numbers": "what the numbers before the trees are",
    }.items():
        add("--" + name.replace("_", "-"), choices=list(ANSWERS[name]), help=meaning)


def length(text: str) -> float:
    return 0.0 if text == "off" else float(text)


def read_genes(arguments: Namespace) -> GeneTrees:
    """Read `arguments.genes`, one source or a list, and print its summary to stderr."""
    from ncmviz.formats.gene_trees.read import read_gene_trees

    options = {field.name: getattr(arguments, field.name) for field in fields(ReadOptions)}
    with progress_bar("Reading") as progress:
        genes = read_gene_trees(arguments.genes, progress=progress, **options)
    print(genes.summary(), file=sys.stderr)
    return genes


def read_matching_network(
    source: str, genes: GeneTrees | None, *, outgroup: str | None = None
) -> Network:
    """Read a user's network, rooted and pruned as the gene trees were, and say so on stderr."""
    from ncmviz.formats.networks import read_noted_network

    noted = read_noted_network(source, outgroup=outgroup, genes=genes)
    for note in noted.notes:
        print(note, file=sys.stderr)
    return noted.network
