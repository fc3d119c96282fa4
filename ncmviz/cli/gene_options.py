"""The options shared by every command that reads gene trees."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ncmviz.phylo.gene_trees import GeneTrees


def add_gene_options(parser: ArgumentParser) -> None:
    """Add the reading options. The caller adds the positional argument `genes`."""
    group = parser.add_argument_group("reading gene trees")
    group.add_argument("--map", metavar="FILE", help="which individuals each species has")
    group.add_argument("--keep", metavar="A,B,C", help="prune the trees to these species")


def read_genes(arguments: Namespace) -> "GeneTrees":
    from ncmviz.formats.gene_trees import read_gene_trees

    keep = arguments.keep and arguments.keep.split(",")
    return read_gene_trees(arguments.genes, taxon_map=arguments.map, keep=keep)
