"""The options shared by every command that reads gene trees."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ncmviz.cli.progress_bar import progress_bar

if TYPE_CHECKING:
    from ncmviz.phylo.gene_trees import GeneTrees


def add_gene_options(parser: ArgumentParser) -> None:
    """Add the reading options. The caller adds the positional argument `genes`."""
    add = parser.add_argument_group("reading gene trees").add_argument
    add("--map", metavar="FILE", help="the species of each individual: A:a1,a2 or two columns")
    add("--outgroup", metavar="O1,O2", help="root each tree on these, then drop them")
    add("--keep", metavar="A,B,C", help="prune the trees to these species or individuals")
    add("--collapse", metavar="S", type=float, help="remove the edges with support below S")
    add("--support", metavar="N", type=int, help="which value of 95.2/100 counts (default: last)")
    add("--rooted", action="store_const", const=True, help="take the roots as they are written")
    add("--locus-per", choices=("tree", "file"), help="what one locus is (default: by file name)")
    add(
        "--burn-in",
        metavar="F",
        type=float,
        default=0.25,
        help="the fraction of a posterior sample to drop (default: %(default)s)",
    )
    add("--kind", help="the kind of file to use among several, such as '*.ufboot'")


def read_genes(arguments: Namespace) -> "GeneTrees":
    """Read `arguments.genes`, one source or a list, and print its summary to stderr."""
    from ncmviz.formats.gene_trees.read import read_gene_trees

    with progress_bar("Reading") as progress:
        genes = read_gene_trees(
            arguments.genes,
            taxon_map=arguments.map,
            outgroup=arguments.outgroup,
            keep=arguments.keep,
            collapse=arguments.collapse,
            support=arguments.support,
            rooted=arguments.rooted,
            locus_per=arguments.locus_per,
            burn_in=arguments.burn_in,
            kind=arguments.kind,
            progress=progress,
        )
    print(genes.summary(), file=sys.stderr)
    return genes
