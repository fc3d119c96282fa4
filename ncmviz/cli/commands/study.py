"""`ncmviz study`: the simulation study of Tidwell & Nakhleh, Fig. 3 and 5, and beyond."""

from __future__ import annotations

import argparse
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ncmviz.cli.options import add_prior_mean_option, add_tau_option
from ncmviz.cli.progress_bar import progress_bar
from ncmviz.cli.study_options import given, numbers, whole_numbers
from ncmviz.errors import InputError, check_count

if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Executor

    from ncmviz.studies.accuracy.experiment import Experiment
    from ncmviz.studies.accuracy.results import Accuracy

_MAX_WORKERS = 256
_PAGE = """{% block contents %}
<p style="margin: 12px; font: 14px system-ui, sans-serif"><b>{{ title }}.</b> The mean of Nakhleh's
distance from the best network found to the true network, averaged over tied optima. Bands span two
standard errors either way, and the marks at ∞ are exact. Point at a mark for its commonest error.
</p>{{ super() }}{% endblock %}"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the true networks (by default, the paper's)").add_argument
    add("--scenarios", metavar="I,II", help="of I, II, III and IV")
    add("--settings", type=whole_numbers, metavar="1,2", help="the mean of every t")
    add("--random", type=int, metavar="SPECIES", help="a random dated network for each replicate")
    add("--pulses", type=int, metavar="K", help="of gene flow in a random network (1)")
    add("--gammas", type=numbers, metavar="G,G", help="gene flow's shares (0.5; random: 0.1,0.3)")
    add = parser.add_argument_group("the data sets").add_argument
    add("--mechanisms", metavar="M,M", help="of common, uniform, lengths and prior")
    add("--loci", type=whole_numbers, metavar="N,N", help="their sizes (10 to 2000; random: 1000)")
    add("--replicates", type=int, metavar="N", help="of each size (100 common, or 20; random: 30)")
    add("--seed", type=int, default=0, metavar="S", help="for the random numbers (0)")
    parser.add_argument(
        "--criteria", metavar="C,C", help="of ncm, mdc, ncm-fit and ml (ncm,mdc; random: all)"
    )
    add_tau_option(parser)
    add_prior_mean_option(parser)
    add = parser.add_argument
    add("--workers", type=int, metavar="N", help="processes to use (one for each core)")
    add(
        "--out",
        type=Path,
        default=Path("ncmviz-study"),
        metavar="FOLDER",
        help="where to write accuracy.csv and accuracy.html (%(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    from ncmviz.inference.threads import available_cores
    from ncmviz.studies.accuracy.run import run_experiments

    experiments = _experiments(arguments)
    workers = available_cores() if arguments.workers is None else arguments.workers
    check_count(workers, "The number of workers", least=1, most=_MAX_WORKERS)
    _prepare_folder(arguments.out)
    latest: dict[Experiment, Accuracy] = {}

    def note(result: Accuracy) -> None:
        latest[result.experiment] = result

    try:
        with _processes(workers) as executor, progress_bar("Studying") as progress:
            run_experiments(experiments, executor=executor, report=note, progress=progress)
    except KeyboardInterrupt:
        print("Stopped early: only the replicates that finished are reported.", file=sys.stderr)
        raise
    finally:
        if results := [latest[experiment] for experiment in experiments if experiment in latest]:
            try:
                _write(results, arguments.out)
            finally:
                print(*results, _summary(results), sep="\n\n")


def _experiments(arguments: argparse.Namespace) -> list[Experiment]:
    from ncmviz.studies.accuracy.designs import dated_experiments, paper_experiments

    shared = given(arguments, "gammas", "mechanisms", "loci", "replicates", "criteria")
    shared |= given(arguments, "tau", "prior_mean", "seed")
    paper, pulses = given(arguments, "scenarios", "settings"), given(arguments, "pulses")
    if arguments.random is None:
        if pulses:
            raise InputError("--pulses belongs to random networks. Add --random, or leave it out.")
        return paper_experiments(**shared, **paper)
    if paper:
        raise InputError(f"--random replaces the paper's networks. Leave out --{min(paper)}.")
    return dated_experiments(species=arguments.random, **shared, **pulses)


def _summary(results: Sequence[Accuracy]) -> str:
    from ncmviz.studies.accuracy.experiment import STUDY_CRITERIA

    first = results[0].experiment
    width = max(len(result.experiment.title) for result in results)
    labels = [STUDY_CRITERIA[name] for name in first.criteria] + ["of"]
    lines = [
        f"Data sets of {first.loci[-1]:,} loci in which the truth is optimal, alone or tied:",
        " " * width + "".join(f"{label:>9}" for label in labels),
    ]
    for result in results:
        count = len(result.replicates)
        cells = [round(result.found(name)[-1] * count) for name in first.criteria] + [count]
        lines.append(f"{result.experiment.title:{width}}" + "".join(f"{n:9}" for n in cells))
    return "\n".join(lines)


def _processes(workers: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Ctrl-C reaches the workers too; they finish their short jobs, and the parent stops the rest.
    return ProcessPoolExecutor(
        workers, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)
    )


def _prepare_folder(folder: Path) -> None:
    """Find out now, and not minutes later, whether the results can be written."""
    from tempfile import TemporaryFile

    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Change --out.") from error


def _write(results: Sequence[Accuracy], folder: Path) -> None:
    from bokeh.embed import file_html

    from ncmviz.exports.tables import accuracy_csv
    from ncmviz.figures.plots.accuracy import accuracy_plot
    from ncmviz.formats.replace_file import replace_file

    table, page = folder / "accuracy.csv", folder / "accuracy.html"
    replace_file(table, accuracy_csv(results).encode())
    html = file_html(accuracy_plot(results), "inline", "Accuracy of the criteria", template=_PAGE)
    replace_file(page, html.encode())
    data_sets = sum(len(result.replicates) * len(result.experiment.loci) for result in results)
    print(f"Wrote {table} and {page}, from {data_sets:,} data sets.", file=sys.stderr)
