"""`ncmviz score`: both scores of one network."""

import json
from argparse import ArgumentParser, Namespace

from ncmviz.cli.gene_options import add_gene_options, read_genes, read_matching_network
from ncmviz.cli.options import add_prior_mean_option, add_tau_option
from ncmviz.cli.progress_bar import progress_bar
from ncmviz.progress import part

_TITLES = {
    "log_likelihood": "NCM log-likelihood",
    "mdc_cost": "MDC cost",
    "loci": "Loci",
    "prior_mean": "Fitted prior mean",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a file, or extended Newick text")
    add("genes", metavar="GENES", nargs="+", help="files, folders or archives of gene trees")
    add_tau_option(parser)
    add_prior_mean_option(parser, can_fit=True)
    add(
        "--network-outgroup",
        metavar="O1,O2",
        help="root the network on these (default: on --outgroup, as the gene trees are)",
    )
    add("--json", action="store_true", help="write JSON")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.coalescent.prior import check_tau
    from ncmviz.coalescent.scores import fit_prior_mean, log_likelihoods, mdc_costs

    tau, mean = arguments.tau, arguments.prior_mean
    check_tau(tau)
    genes = read_genes(arguments)
    network = read_matching_network(arguments.network, genes, outgroup=arguments.network_outgroup)
    with progress_bar("Scoring") as progress:
        fitted = {}
        if mean == "fit":
            mean = fit_prior_mean(network, genes, tau=tau, progress=part(progress, 0, 0.5))
            fitted = {"prior_mean": mean}
        half = part(progress, 0.5 * len(fitted), 0.75)
        likelihood = log_likelihoods([network], genes, tau=tau, prior_mean=mean, progress=half)[0]
        cost = mdc_costs([network], genes, progress=part(progress, 0.75, 1))[0]
    scores = {"log_likelihood": likelihood, "mdc_cost": cost, "loci": genes.loci, **fitted}
    if arguments.json:
        print(json.dumps(scores))
    else:
        for key, value in scores.items():
            print(f"{_TITLES[key]:20}{value:.12g}")
