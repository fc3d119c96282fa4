"""`ncmviz heterotachy`: likelihood against parsimony on four-taxon sequences."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ncmviz.cli.progress_bar import progress_bar
from ncmviz.cli.study_options import given, numbers
from ncmviz.errors import InputError

if TYPE_CHECKING:
    from ncmviz.heterotachy.accuracy import HeterotachyAccuracy
    from ncmviz.heterotachy.design import HeterotachyDesign

_DESIGN = ("partitions", "long", "short", "proportions", "model")
_SET_BY_FIGURE = (*_DESIGN, "sites", "methods")
_SIMULATION = ("inner", "sites", "replicates", "methods", "seed")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how the sites evolve on the true tree, AB|CD").add_argument
    add("--partitions", metavar="AC+BD", help="each named by its two long edges, or all (AC+BD)")
    add("--long", type=float, metavar="L", help="length of the long edges (0.75)")
    add("--short", type=float, metavar="S", help="length of the short edges (0.05)")
    add("--proportions", type=numbers, metavar="P,Q", help="relative sizes of partitions (equal)")
    add("--model", choices=("jc", "k2p+g"), help="Jukes-Cantor, or K2P with gamma rates (jc)")
    add = parser.add_argument_group("the simulation").add_argument
    add("--inner", type=numbers, metavar="R,R", help="inner lengths (ten, from 0.01 to 0.4)")
    add("--sites", type=int, metavar="N", help="sites in a data set (10000)")
    add("--replicates", type=int, metavar="N", help="data sets at each inner length (200)")
    add("--methods", metavar="M,M", help="of parsimony,likelihood,mixture,known (the first two)")
    add("--seed", type=int, metavar="S", help="for the random numbers (0)")
    add = parser.add_argument_group("what to report").add_argument
    add("--figure", type=int, choices=(1, 2, 3, 4), help="a figure of Spencer, Susko & Roger")
    add("--thresholds", action="store_true", help="only the exact infinite-sites thresholds")
    add("--json", action="store_true", help="write JSON")
    add("--plot", type=Path, metavar="FILE.html", help="also save the plot as a standalone page")


def run(arguments: argparse.Namespace) -> None:
    from ncmviz.heterotachy.accuracy import FIGURES, heterotachy_accuracy, heterotachy_figure
    from ncmviz.heterotachy.design import HeterotachyDesign

    if arguments.figure and (clash := given(arguments, *_SET_BY_FIGURE)):
        raise InputError(f"--figure sets --{next(iter(clash))} itself. Leave out one of the two.")
    if arguments.thresholds and (clash := given(arguments, *_SIMULATION, "plot")):
        raise InputError(f"--thresholds simulates nothing. Leave out --{next(iter(clash))}.")
    if arguments.plot and not arguments.plot.parent.is_dir():
        raise InputError(f"There is no folder {arguments.plot.parent} for the plot. Make it first.")
    design = HeterotachyDesign(**given(arguments, *_DESIGN))
    if arguments.thresholds:
        designs = FIGURES[arguments.figure].designs if arguments.figure else (design,)
        _report_thresholds(designs, arguments)
        return
    with progress_bar("Simulating") as progress:
        options: dict[str, Any] = given(arguments, *_SIMULATION) | {"progress": progress}
        if arguments.figure:
            results = heterotachy_figure(arguments.figure, **options)
        else:
            results = [heterotachy_accuracy(design, **options)]
    if arguments.json:
        print(json.dumps({"panels": [_record(result) for result in results]}))
    else:
        print("\n\n".join(map(str, results)))
    if arguments.plot:
        _save_plot(results, arguments.plot)


def _report_thresholds(designs: Sequence[HeterotachyDesign], arguments: argparse.Namespace) -> None:
    from ncmviz.heterotachy.infinite_sites import (
        count_verdicts,
        describe_threshold,
        heterotachy_thresholds,
    )

    found = {design: heterotachy_thresholds(design) for design in designs}
    if arguments.json and arguments.figure:
        panels = [vars(design) | {"thresholds": found[design]._asdict()} for design in designs]
        print(json.dumps({"panels": panels}))
    elif arguments.json:
        print(json.dumps(found[designs[0]]._asdict()))
    else:
        print("With infinitely many sites, the true tree wins at:", file=sys.stderr)
        width = max(len("partitions"), *(len(design.name) for design in designs))
        print(f"{'partitions':{width}}  {'model':5}  {'parsimony':12}  {'likelihood':12}  verdict")
        for design, pair in found.items():
            cells = "  ".join(f"{describe_threshold(value):12}" for value in pair)
            print(f"{design.name:{width}}  {design.model:5}  {cells}  {pair.verdict}")
        if len(designs) > 2:
            print(f"In all: {count_verdicts(found.values())}.", file=sys.stderr)


def _record(result: HeterotachyAccuracy) -> dict[str, Any]:
    return vars(result.design) | {
        "sites": result.sites,
        "replicates": result.replicates,
        "inner": result.inner.tolist(),
        "correct": {method: values.tolist() for method, values in result.correct.items()},
        "bands": {
            method: [edge.tolist() for edge in result.band(method)] for method in result.correct
        },
        "thresholds": result.thresholds._asdict(),
    }


def _save_plot(results: list[HeterotachyAccuracy], path: Path) -> None:
    from bokeh.embed import file_html

    from ncmviz.figures.plots.heterotachy import heterotachy_plot
    from ncmviz.formats.replace_file import replace_file

    page = file_html(heterotachy_plot(results, height=560), "inline", "Heterotachy")
    replace_file(path, page.encode())
