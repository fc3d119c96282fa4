"""`ncmviz study`: the simulation study of Tidwell & Nakhleh, Fig. 3 and 5."""

from __future__ import annotations

import argparse
import math
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ncmviz.cli.progress_bar import progress_bar
from ncmviz.errors import InputError, check_count

if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Executor

    from ncmviz.studies.accuracy.experiment import Experiment
    from ncmviz.studies.accuracy.results import Accuracy

_MAX_WORKERS = 256
_PAGE = """{% block contents %}
<p style="margin: 12px; font: 14px system-ui, sans-serif"><b>{{ title }}.</b> The mean of Nakhleh's
distance from the exhaustive optimum to the true network, averaged over tied optima. Bands span two
standard errors either way, and the marks at ∞ are exact. Point at a mark for its commonest error.
</p>{{ super() }}{% endblock %}"""


def whole_numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Options left out stay None, so that the library's defaults are the only ones.
    add = parser.add_argument_group("what to simulate (by default, all of the paper)").add_argument
    add("--scenarios", type=words, metavar="I,II", help="of I, II, III and IV")
    add("--settings", type=whole_numbers, metavar="1,2", help="the mean of every t")
    add("--mechanisms", type=words, metavar="M,M", help="of common, uniform and prior")
    add("--loci", type=whole_numbers, metavar="N,N", help="the sizes of the data sets")
    add("--replicates", type=int, metavar="N", help="data sets of each size (100 common, else 20)")
    add("--tau", type=float, default=math.inf, metavar="T", help="NCM's cut-off (inf)")
    add("--seed", type=int, default=0, metavar="S", help="for the random numbers (0)")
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
    from ncmviz.studies.accuracy.run import check_experiment, paper_experiments, run_experiments

    names = ("scenarios", "settings", "mechanisms", "loci", "replicates", "tau", "seed")
    given = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    experiments = paper_experiments(**given)
    for experiment in experiments:
        check_experiment(experiment)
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
            _write(results, arguments.out)
            print("\n\n".join(map(repr, results)))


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

    from ncmviz.figures.plots.accuracy import accuracy_plot
    from ncmviz.studies.accuracy.results import accuracy_csv

    table, page = folder / "accuracy.csv", folder / "accuracy.html"
    html = file_html(accuracy_plot(results), "inline", "Accuracy of NCM and MDC", template=_PAGE)
    try:
        table.write_text(accuracy_csv(results), encoding="utf-8")
        page.write_text(html, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}.") from error
    data_sets = sum(len(result.replicates) * len(result.experiment.loci) for result in results)
    print(f"Wrote {table} and {page}, from {data_sets:,} data sets.", file=sys.stderr)
