"""`ncmviz search`: the best networks for some gene trees."""

import json
import math
import sys
from argparse import ArgumentParser, Namespace
from collections import deque
from typing import TYPE_CHECKING, Any

from ncmviz.cli.gene_options import add_gene_options, read_genes, read_matching_network
from ncmviz.cli.options import add_prior_mean_option, add_tau_option
from ncmviz.cli.progress_bar import progress_bar

if TYPE_CHECKING:
    from ncmviz.inference.results import Scored, SearchResult


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("genes", metavar="GENES", nargs="+", help="files, folders or archives of gene trees")
    add("--reticulations", metavar="K", type=int, required=True, help="allow at most this many")
    add(
        "--criterion",
        choices=("ncm", "mdc", "ml"),
        default="ncm",
        help="ml fits lengths and γ that all loci share (default: ncm)",
    )
    add_tau_option(parser)
    add_prior_mean_option(parser, can_fit=True)
    add("--top", metavar="N", type=int, default=10, help="list this many networks (10)")
    add("--threads", metavar="N", type=int, help="default: one for each available core")
    add("--json", action="store_true", help="print JSON instead of a table")
    method = parser.add_mutually_exclusive_group()
    for flag, value, text in (
        ("--exhaustive", True, "score every candidate, even if that takes up to an hour"),
        ("--local", False, "climb, even where every candidate could be scored"),
    ):
        method.add_argument(flag, dest="exhaustive", action="store_const", const=value, help=text)
    add = parser.add_argument_group("local search").add_argument
    add("--start", metavar="NETWORK", help="climb from this network (a file or Newick text)")
    add("--backbone", metavar="TREE", help="allow only networks that display this tree")
    add("--hybrids", metavar="A,B", help="allow only these species below a reticulation")
    add(
        "--restarts",
        metavar="N",
        type=int,
        help="further climbs (default: 4 to 60, more if they are quick; 2 by ML)",
    )
    add("--seed", metavar="S", type=int, default=0, help="default: 0")
    add_gene_options(parser)


def run(arguments: Namespace) -> None:
    from ncmviz.inference.search import search

    genes = read_genes(arguments)
    start, backbone = (
        None if source is None else read_matching_network(source, genes)
        for source in (arguments.start, arguments.backbone)
    )
    latest: deque[SearchResult] = deque(maxlen=1)
    try:
        with progress_bar("Searching") as progress:
            result = search(
                genes,
                reticulations=arguments.reticulations,
                criterion=arguments.criterion,
                tau=arguments.tau,
                prior_mean=arguments.prior_mean,
                top=arguments.top,
                exhaustive=arguments.exhaustive,
                start=start,
                backbone=backbone,
                hybrids=arguments.hybrids,
                restarts=arguments.restarts,
                seed=arguments.seed,
                threads=arguments.threads,
                progress=progress,
                report=latest.append,
                forecast=_announce,
            )
    except KeyboardInterrupt:
        ending = "; this is the best so far." if latest else " before any network was scored."
        print(f"Stopped{ending}", file=sys.stderr)
        if latest:
            _show(latest[0], as_json=arguments.json)
        raise
    _show(result, as_json=arguments.json)


def _announce(seconds: float) -> None:
    from ncmviz.inference.prices import LONG_SECONDS, rough_time

    if seconds >= LONG_SECONDS:
        print(
            f"This search will take {rough_time(seconds)} on one core. Ctrl-C stops it, and "
            "shows the best so far.",
            file=sys.stderr,
        )


def _show(result: SearchResult, *, as_json: bool) -> None:
    from ncmviz.phylo.displayed import idle_reticulations

    if as_json:
        summary: dict[str, Any] = {
            "criterion": result.criterion,
            "prior_mean": result.prior_mean,
            "exhaustive": result.exhaustive,
            "candidates": result.candidates,
            "ties": result.ties,
            "best": list(map(_record, result.best)),
            "by_reticulations": list(map(_record, result.by_reticulations)),
        }
        if result.criterion == "ml":
            summary |= {
                "fitted": result.fitted,
                "too_slow": result.too_slow,
                "subsample": result.subsample or None,
            }
        elif not result.exhaustive:
            summary |= {"climbs": result.climbs, "climbs_agreeing": result.climbs_agreeing}
        print(json.dumps(summary))
    else:
        print(result)
    if idle_reticulations(result.network):
        meaning = (
            "Only several individuals a species can tell such gene flow from branch length."
            if result.criterion == "ml"
            else "It cannot be told from a longer branch here, and is no evidence of gene flow."
        )
        print(
            f"A reticulation of the best network adds no displayed tree. {meaning}", file=sys.stderr
        )


def _record(scored: Scored) -> dict[str, Any]:
    from ncmviz.tabular import rows

    columns = scored.columns()
    cells = (
        None if isinstance(cell, float) and math.isnan(cell) else cell
        for cell in next(rows(columns))
    )
    return dict(zip(columns, cells, strict=True))
