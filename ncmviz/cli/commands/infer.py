"""`ncmviz infer`: is there gene flow, between whom, and how sure is that?"""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ncmviz.cli.gene_options import add_gene_options, read_genes
from ncmviz.cli.progress_bar import progress_bar
from ncmviz.text import listed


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
    add("--out", metavar="DIR", help="also write a report, the figure and tables in this folder")
    add("--json", action="store_true", help="print JSON instead of words")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.analysis.infer import infer
    from ncmviz.report.files import check_folder, write_report

    if arguments.out is not None:
        check_folder(arguments.out)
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
    # The report must not depend on a reader of the words, nor the words on the disk.
    try:
        if arguments.out is not None:
            page = write_report(result, arguments.out, label=_label(arguments.genes))
            print(f"The report is {page}", file=sys.stderr)
    finally:
        print(json.dumps(result.to_dict()) if arguments.json else result)


def _label(sources: list[str]) -> str:
    """The files' names, without the folders of this machine."""
    return listed([Path(source).name for source in sources if os.path.lexists(source)], most=3)
