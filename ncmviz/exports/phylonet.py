"""A problem as a NEXUS file for PhyloNet to run."""

import numpy as np

from ncmviz.errors import check_count
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.gene_trees.taxon_maps import taxon_map_of
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import MAX_RETICULATIONS
from ncmviz.phylo.trees import newick, quote


def phylonet_nexus(network: NetworkLike, genes: GenesLike, *, reticulations: int = 1) -> str:
    """The network, each distinct gene tree with its weight, and a search under each criterion.

    The network goes without lengths and γ, which neither score reads. PhyloNet has no τ.

    Args:
        network: Where PhyloNet's searches start.
        genes: The gene trees.
        reticulations: The most that they may use.

    Returns:
        The text of a NEXUS file.

    >>> print(phylonet_nexus("((A,B),C);", "((A,C),B); ((A,C),B);"), end="")
    #NEXUS
    <BLANKLINE>
    BEGIN NETWORKS;
    Network net = ((A,B),C);
    END;
    <BLANKLINE>
    BEGIN TREES;
    Tree g1 = [&W 2] ((A,C),B);
    END;
    <BLANKLINE>
    BEGIN PHYLONET;
    InferNetwork_NCM (all) 1 -s net;
    InferNetwork_MP (all) 1 -s net;
    END;
    """
    network, genes = read_network(network), read_gene_trees(genes)
    check_count(reticulations, "The number of reticulations", least=0, most=MAX_RETICULATIONS)
    options = f"(all) {reticulations} -s net{_map_option(genes)};"
    blocks = {
        "NETWORKS": [f"Network net = {network.newick(lengths=False, gammas=False)}"],
        "TREES": [f"Tree g{n} = {tree}" for n, tree in enumerate(weighted_trees(genes), 1)],
        "PHYLONET": [f"InferNetwork_NCM {options}", f"InferNetwork_MP {options}"],
    }
    written = ("\n".join([f"BEGIN {name};", *lines, "END;\n"]) for name, lines in blocks.items())
    return "\n".join(["#NEXUS\n", *written])


def weighted_trees(genes: GeneTrees) -> list[str]:
    """Each topology in Newick behind its weight, which has no exponent for a parser to trip on."""
    return [
        f"[&W {np.format_float_positional(weight, trim='-')}] {newick(tree)}"
        for tree, weight in zip(genes.topologies, genes.weights, strict=True)
    ]


def _map_option(genes: GeneTrees) -> str:
    if all(name == species for name, species in genes.species_of.items()):
        return ""
    entries = (f"{quote(s)}:{','.join(map(quote, of))}" for s, of in taxon_map_of(genes).items())
    return f" -a <{'; '.join(entries)}>"
