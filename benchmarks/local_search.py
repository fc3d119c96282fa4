"""Local search: `python -m benchmarks.local_search [--full] [--heliconius FOLDER]`.

It measures how often the proved optimum is found on hard data, how good the forecasts are, and
the searches of a file with several individuals a species.
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from ncmviz.coalescent.criteria import ALL_CRITERIA, CRITERIA, CriterionName
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.inference.exhaustive.search import search_many
from ncmviz.inference.results import SearchResult
from ncmviz.inference.search import search
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.progress import Cancelled
from ncmviz.ties import tie_margin
from ncmviz.warm import warm_search
from tests.support.generated import random_network

Row = tuple[object, ...]

FIRST_SEED = 1000
"""The search was tuned on the data of seeds below 100."""
# Species, reticulations, loci, and individuals a species.
SIZES = ((5, 1, 500, 1), (7, 2, 100, 1), (9, 1, 1000, 1), (4, 1, 200, 3))
LARGE_SIZES = ((6, 3, 300, 1), (10, 3, 200, 1), (5, 2, 200, 2), (12, 4, 200, 1))


def simulated(
    seed: int, species: int, reticulations: int, loci: int, individuals: int = 1, length: float = 0
) -> GeneTrees:
    """From a random network, whose edges all have `length` if that is given."""
    names = "ABCDEFGHIJKL"[:species]
    truth = random_network(random.Random(seed), names, reticulations)
    if length:
        lengths = dict.fromkeys(truth.edges, length)
        truth = truth.with_parameters(lengths=lengths, gammas=truth.gammas)
    return simulate(truth, loci=loci, seed=seed, individuals=dict.fromkeys(names, individuals))


def proved_scores(data: list[GeneTrees], criterion: CriterionName) -> list[float]:
    pooled = GeneTrees.from_frequencies({tree: 1.0 for genes in data for tree in genes.topologies})
    column = {tree: at for at, tree in enumerate(pooled.topologies)}
    counts = np.zeros((len(data), len(column)))
    for row, genes in zip(counts, data, strict=True):
        row[[column[tree] for tree in genes.topologies]] = genes.weights
    return [o.score for o in search_many(pooled, counts, reticulations=2, criterion=criterion)]


def climbs_to_reach(genes: GeneTrees, criterion: CriterionName, optimum: float) -> int | None:
    """After how many climbs a default search has the optimum, if ever. It is stopped there."""

    def stop_at_optimum(found: SearchResult) -> None:
        if abs(found.score - optimum) <= tie_margin(optimum):
            raise Cancelled(found.climbs)

    run = partial(search, genes, reticulations=2, criterion=criterion, exhaustive=False, top=1)
    try:
        stop_at_optimum(run(report=stop_at_optimum))
    except Cancelled as stop:
        return int(stop.args[0])
    return None


def recovery_rows(sets: int) -> Iterator[Row]:
    data = [simulated(FIRST_SEED + number, 7, 2, 30, length=0.2) for number in range(sets)]
    for criterion in CRITERIA:
        pairs = zip(data, proved_scores(data, criterion), strict=True)
        climbs = [climbs_to_reach(genes, criterion, optimum) for genes, optimum in pairs]
        found = [count for count in climbs if count is not None]
        yield criterion, f"{len(found)} of {sets}", statistics.median(found), max(found)


def forecast_rows(sizes: tuple[tuple[int, int, int, int], ...]) -> Iterator[Row]:
    for size in sizes:
        genes = simulated(FIRST_SEED, *size)
        for criterion in ALL_CRITERIA:
            forecasts, start = list[float](), time.process_time()
            run = partial(search, genes, reticulations=size[1], exhaustive=False, threads=1)
            run(criterion=criterion, forecast=forecasts.append)
            seconds = time.process_time() - start
            figures = forecasts[0], seconds, forecasts[0] / seconds
            yield *size, criterion, *(f"{figure:.2f}" for figure in figures)


def heliconius_rows(folder: Path, seeds: int) -> Iterator[Row]:
    read = partial(read_gene_trees, folder / "heliconius.tre", taxon_map=folder / "species.map")
    for collapsing, genes in (("default", read()), ("off", read(collapse_length=0))):
        for criterion in CRITERIA:
            runs = []
            for seed in range(seeds):
                wall, cpu = time.perf_counter(), time.process_time()
                found = search(genes, reticulations=1, criterion=criterion, seed=seed)
                runs.append((found, time.perf_counter() - wall, time.process_time() - cpu))
            results, walls, cpus = zip(*runs, strict=True)
            scores = [f"{found.score:.2f}" for found in results]
            ends = ", ".join(f"{s} ({scores.count(s)} of {seeds})" for s in sorted(set(scores)))
            yield collapsing, criterion, ends, f"{max(walls):.1f}", f"{max(cpus):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--full", action="store_true", help="100 data sets, 20 seeds and the large sizes")
    add("--heliconius", type=Path, metavar="FOLDER", help="with heliconius.tre and species.map")
    add("--only", choices=("recovery", "forecast", "heliconius"), help="print one table")
    options = parser.parse_args()
    tables = {
        "recovery": (
            "Criterion | Optimum found | Climbs before that, median | Most",
            recovery_rows(100 if options.full else 8),
        ),
        "forecast": (
            "Species | Reticulations | Loci | Individuals | Criterion | Forecast, s | CPU, s | "
            "Ratio",
            forecast_rows(SIZES + LARGE_SIZES * options.full),
        ),
    }
    if options.heliconius:
        tables["heliconius"] = (
            "Collapsing | Criterion | Scores | Slowest, wall s | Slowest, CPU s",
            heliconius_rows(options.heliconius, 20 if options.full else 2),
        )
    elif options.only == "heliconius":
        parser.error("give the butterflies' folder with --heliconius")
    warm_search()
    for name, (header, rows) in tables.items():
        if options.only in (None, name):
            print_table(header.split(" | "), rows)


if __name__ == "__main__":
    main()
