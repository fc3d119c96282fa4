"""Reading a single gene tree, for whatever explains or draws just one."""

from collections.abc import Mapping

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.gene_trees.read import TaxonMapLike as TaxonMapLike
from ncmviz.phylo.trees import Tree, newick

GeneTreeLike = GenesLike | Tree


def read_one_gene_tree(
    source: GeneTreeLike, *, taxon_map: TaxonMapLike | None = None
) -> tuple[Tree, Mapping[str, str]]:
    """A topology and the species of its individuals. A polytomy at the root is taken as one.

    >>> read_one_gene_tree("(b,(a2,a1));", taxon_map={"A": ["a1", "a2"], "B": ["b"]})[0]
    (('a1', 'a2'), 'b')
    """
    text = newick(source) if isinstance(source, tuple) else source
    genes = read_gene_trees(text, taxon_map=taxon_map, rooted=True, similar_names="separate")
    if len(genes.topologies) != 1:
        raise InputError(
            f"Expected one gene tree, not {len(genes.topologies)} different ones. "
            "Pick one, such as `genes.topologies[0]`."
        )
    return genes.topologies[0], genes.species_of
