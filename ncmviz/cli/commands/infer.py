"""`ncmviz infer`: is there gene flow, between whom, and how sure is that?"""

import json
from argparse import ArgumentParser, Namespace

from ncmviz.cli.gene_options import add_gene_options, read_genes
from ncmviz.cli.progress_bar import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("genes", metavar="GENES", nargs="+", help="files, folders or archives of gene trees")
    add("--reticulations", metavar="K", type=int, default=2, help="try up to this many (2)")
    add("--bootstrap", metavar="N", type=int, default=100, help="replicates, or 0 for none (100)")
    add("--seed", metavar="S", type=int, default=0, help="default: 0")
    add(
        "--block",
        metavar="N",
        type=int,
        help="take N neighbouring loci together (default: 1, or about 100 blocks of windows)",
    )
    add("--json", action="store_true", help="print JSON instead of words")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.analysis.infer import infer

    genes = read_genes(arguments)
    with progress_bar("Inferring") as progress:
        result = infer(
            genes,
            reticulations=arguments.reticulations,
            bootstrap=arguments.bootstrap,
            seed=arguments.seed,
            block=arguments.block,
            progress=progress,
        )
    print(json.dumps(result.to_dict()) if arguments.json else result)
