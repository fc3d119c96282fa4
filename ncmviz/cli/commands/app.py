"""`ncmviz [GENES]`: serve the app on this machine and open it."""

from __future__ import annotations

import json
import os
import tempfile
from argparse import ArgumentParser, Namespace
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ncmviz.cli.gene_options import add_gene_options, read_genes, read_matching_network
from ncmviz.errors import InputError, check_count
from ncmviz.formats.gene_trees.options import ReadOptions

if TYPE_CHECKING:
    from ncmviz.formats.workspace.file import Workspace
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network

_START = "start.json"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("genes", metavar="GENES", nargs="*", help="gene trees, or a workspace, lesson or link")
    add("--network", help="the network to start from (default: a good tree)")
    add("--port", type=int, default=8866, help="the first port to try (default: %(default)s)")
    add("--no-browser", action="store_true", help="only print the address")
    add("--ip", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    add("--no-token", action="store_true", help="let in anyone who can reach the address")
    add(
        "--cull",
        metavar="SECONDS",
        type=int,
        default=120,
        help="stop a kernel this long after its page has gone (default: %(default)s)",
    )
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    check_count(arguments.port, "--port", least=1, most=65535)
    check_count(arguments.cull, "--cull", least=1, most=10**7)
    start = _starting_workspace(arguments)

    from ncmviz.cli.server.standalone import serve
    from ncmviz.formats.workspace.file import write_workspace

    # A folder of its own, so that the server can reach none of the user's files.
    with tempfile.TemporaryDirectory(prefix="ncmviz-") as name:
        folder = Path(name)
        if start:
            write_workspace(start, folder / _START)
        notebook = folder / "ncmviz.ipynb"
        notebook.write_text(_notebook(f"ncmviz.read_workspace({_START!r})" if start else ""))
        serve(
            notebook,
            ip=arguments.ip,
            port=arguments.port,
            token=not arguments.no_token,
            cull=arguments.cull,
            browser=not arguments.no_browser,
        )


def _starting_workspace(arguments: Namespace) -> Workspace | None:
    if not arguments.genes and not arguments.network:
        return None
    from ncmviz.state.workspace import starting_workspace

    def network(genes: GeneTrees | None) -> Network | None:
        return read_matching_network(arguments.network, genes) if arguments.network else None

    if len(arguments.genes) == 1 and (stored := _stored_workspace(arguments.genes[0])):
        if any(getattr(arguments, option.name) for option in fields(ReadOptions)):
            raise InputError("A workspace's gene trees are already read. Leave out those options.")
        return replace(stored, network=network(None) or stored.network)
    genes = read_genes(arguments) if arguments.genes else None
    workspace = starting_workspace(network(genes), genes)
    if len(arguments.genes) == 1 and os.path.exists(arguments.genes[0]):  # noqa: PTH110
        return replace(workspace, label=Path(arguments.genes[0]).resolve().name)
    return workspace


def _stored_workspace(source: str) -> Workspace | None:
    from ncmviz.formats.workspace.file import is_workspace_file, read_workspace
    from ncmviz.formats.workspace.link import is_link, read_link
    from ncmviz.lessons.catalog import is_lesson_name, read_lesson

    if is_link(source):
        return read_link(source)
    if is_lesson_name(source):
        return read_lesson(source)
    return read_workspace(source) if is_workspace_file(source) else None


def _notebook(arguments: str) -> str:
    source = f"import ncmviz\nncmviz.explore({arguments})"
    cell = {"cell_type": "code", "id": "app", "execution_count": None, "source": source}
    kernel = {"name": "python3", "display_name": "", "language": "python"}
    return json.dumps(
        {
            "cells": [cell | {"outputs": [], "metadata": {}}],
            "metadata": {"title": "ncmviz", "kernelspec": kernel},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    )
