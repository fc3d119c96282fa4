"""`ncmviz score`: both scores of one network."""

import json
import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ncmviz.cli.gene_options import add_gene_options, read_genes
from ncmviz.cli.options import add_tau_option
from ncmviz.cli.progress_bar import progress_bar
from ncmviz.progress import part

if TYPE_CHECKING:
    from ncmviz.phylo.network import Network


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a file, or extended Newick text")
    add("genes", metavar="GENES", nargs="+", help="files, folders or archives of gene trees")
    add_tau_option(parser)
    add(
        "--network-outgroup",
        metavar="O1,O2",
        help="root the network on these (default: --outgroup, if its root has three ways)",
    )
    add("--json", action="store_true", help="write JSON")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.coalescent.edge_laws import check_tau
    from ncmviz.coalescent.scores import log_likelihoods, mdc_costs

    check_tau(arguments.tau)
    network = _network(arguments)
    genes = read_genes(arguments)
    if unsampled := [name for name in network.species if name not in genes.species]:
        print(f"No gene tree has these species: {', '.join(unsampled)}.", file=sys.stderr)
    with progress_bar("Scoring") as progress:
        tau = arguments.tau
        likelihood = log_likelihoods([network], genes, tau=tau, progress=part(progress, 0, 0.5))[0]
        cost = mdc_costs([network], genes, progress=part(progress, 0.5, 1))[0]
    if arguments.json:
        print(json.dumps({"log_likelihood": likelihood, "mdc_cost": cost, "loci": genes.loci}))
    else:
        print(f"NCM log-likelihood  {likelihood:.12g}")
        print(f"MDC cost            {cost:.12g}")
        print(f"Loci                {genes.loci:.12g}")


def _network(arguments: Namespace) -> "Network":
    from ncmviz.formats.networks import read_network, read_networks
    from ncmviz.phylo.names import split_names
    from ncmviz.phylo.rooting import looks_unrooted

    network, *others = read_networks(arguments.network)
    if others:
        print(f"Using the first of {len(others) + 1} networks.", file=sys.stderr)
    outgroup = arguments.network_outgroup
    if outgroup is None and looks_unrooted(network):
        named = split_names(arguments.outgroup or (), network.species)
        outgroup = [name for name in named if name in network.species]
        if not outgroup:
            print(
                "The network's root has more than two ways, and is scored as a polytomy. If that "
                "root is arbitrary, as SNaQ's is, give --network-outgroup.",
                file=sys.stderr,
            )
    if outgroup:
        network = read_network(network, outgroup=outgroup)
        print(f"Rooted the network: {network.newick(lengths=False, gammas=False)}", file=sys.stderr)
    return network
