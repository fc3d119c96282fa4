"""`ncmviz fit`: the lengths and γ of a network that make some gene trees likeliest."""

import json
import sys
from argparse import ArgumentParser, Namespace

from ncmviz.cli.gene_options import add_gene_options, read_genes, read_matching_network
from ncmviz.cli.progress_bar import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a file or Newick text; its own numbers are ignored")
    add("genes", metavar="GENES", nargs="+", help="files, folders or archives of gene trees")
    add("--json", action="store_true", help="print JSON, with a record for each edge")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.coalescent.fitting.fit import fit
    from ncmviz.tabular import rows

    genes = read_genes(arguments)
    network = read_matching_network(arguments.network, genes)
    with progress_bar("Fitting") as progress:
        best = fit(network, genes, progress=progress)
    columns = best.columns()
    edges = [dict(zip(columns, row, strict=True)) for row in rows(columns)]
    if arguments.json:
        summary = {
            "fitted_log_likelihood": best.log_likelihood,
            "network": str(best.network),
            "identified": str(best.identified),
            "loci": genes.loci,
            "edges": edges,
        }
        print(json.dumps(summary))
        return
    print(
        f"Fitted log-likelihood  {best.log_likelihood:z.6f}\nFitted network         {best.network}"
    )
    if best.identified.key != best.network.key:
        print(f"Identified             {best.identified}")
        print("The data do not determine the numbers that the last line omits.", file=sys.stderr)
