"""`ncmviz [GENES]`: serve the app on this machine and open it."""

import json
import pickle
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ncmviz.cli.gene_options import add_gene_options, read_genes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("genes", metavar="GENES", nargs="?", help="gene trees to start with")
    parser.add_argument("--port", type=int, default=8866, help="the first port to try")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from voila.app import Voila

    # A folder of its own, so that the server can reach none of the user's files.
    with tempfile.TemporaryDirectory(prefix="ncmviz-") as name:
        folder = Path(name)
        call = "ncmviz.explore()"
        if arguments.genes:
            (folder / "genes").write_bytes(pickle.dumps(read_genes(arguments)))
            call = "import pickle\nncmviz.explore(genes=pickle.load(open('genes', 'rb')))"
        cell = {"cell_type": "code", "id": "app", "metadata": {}, "execution_count": None}
        notebook = {
            "cells": [cell | {"outputs": [], "source": f"import ncmviz\n{call}"}],
            "metadata": {
                "title": "ncmviz",
                "kernelspec": {"name": "python3", "display_name": "", "language": "python"},
            },
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        (folder / "ncmviz.ipynb").write_text(json.dumps(notebook))
        Voila.launch_instance(
            [
                str(folder / "ncmviz.ipynb"),
                "--token",
                "--template=ncmviz",
                "--Voila.ip=127.0.0.1",
                f"--port={arguments.port}",
                f"--Voila.open_browser={not arguments.no_browser}",
                "--MappingKernelManager.cull_idle_timeout=120",
                "--MappingKernelManager.cull_interval=30",
            ]
        )
