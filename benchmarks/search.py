"""Search against its targets and against PhyloNet: `python -m benchmarks.search [--full]`.

Times are on the wall clock, since searches use every core. The user's cache is left alone.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import WORKLOADS, machine_scale, print_table
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, as_loss
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.inference.exhaustive.search import search_many
from ncmviz.inference.landscape import landscape
from ncmviz.inference.results import SearchResult
from ncmviz.inference.search import search
from ncmviz.inference.start_tree import good_tree
from ncmviz.inference.threads import available_cores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import newick
from ncmviz.progress import Cancelled
from ncmviz.ties import tie_margin
from ncmviz.warm import warm_search
from tests.support.generated import random_network, random_tree
from tests.support.search_data import drawn_genes, messy_genes

Row = tuple[object, ...]

NAMES = [f"s{number:02}" for number in range(32)]
# Species and reticulations, and the targets in seconds for a first search and a later one.
SIZES = {(5, 2): (1, 0.05), (6, 2): (4, 0.3), (7, 1): (10, 1), (8, 1): (90, 10)}
SLOW_SIZES = {(6, 3): (26, 15), (7, 2): (90, 15)}
# Reticulations, and PhyloNet's recorded seconds for each criterion at a `machine_scale` of 1. Its
# NCM search of search4 was stopped unfinished, so that ratio is a lower bound. The ML times were
# 34 s and 938 s, on a machine of scale 0.57.
RECORDED: dict[str, tuple[int, dict[CriterionName, float]]] = {
    "search1": (1, {"ncm": 12, "mdc": 3.3}),
    "search3": (2, {"ncm": 165, "mdc": 16}),
    "search4": (2, {"ncm": 228, "mdc": 38}),
    "mosquito": (2, {"ncm": 642, "mdc": 43}),
    "ml5": (1, {"ml": 60}),
    "ml6": (2, {"ml": 1650}),
}
COMMANDS = {"ncm": "InferNetwork_NCM", "mdc": "InferNetwork_MP", "ml": "InferNetwork_ML"}
TOTAL = r"^Total (?:log prob|number of extra)[^:]*: (-?[\d.]+(?:E-?\d+)?)"
PROOF_HEADER = (
    "Criterion | Networks | First time, s (CPU) | New data, s (CPU) | Peak, MB | Disk, MB | Optimum"
)
SCORE_KEYS = {"ncm": "log_likelihood", "mdc": "mdc_cost", "ml": "fitted_log_likelihood"}


def timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


@contextmanager
def empty_cache() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NCMVIZ_CACHE"] = folder
        yield Path(folder)


def time_proofs(data: list[GeneTrees], reticulations: int, criterion: CriterionName) -> Row:
    """Run in a fresh process, so that no table is in memory and the peak is this search's."""
    warm_search()
    walls, cpus, found = [], [], []
    with empty_cache() as folder:
        for genes in data:
            before = time.process_time()
            seconds, result = timed(
                partial(
                    search, genes, reticulations=reticulations, criterion=criterion, exhaustive=True
                )
            )
            walls.append(seconds)
            cpus.append(time.process_time() - before)
            found.append(result)
        stored = sum(path.stat().st_size for path in folder.rglob("*.npz"))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        criterion,
        f"{found[0].candidates:,}",
        f"{walls[0]:.2f} ({cpus[0]:.2f})",
        f"{statistics.median(walls[1:]):.3f} ({statistics.median(cpus[1:]):.3f})",
        f"{peak / 1e6:.0f}",
        f"{stored / 1e6:.0f}",
        f"{found[0].score:.6f}",
    )


def proof_rows(data: list[GeneTrees], reticulations: int, full: bool) -> Iterator[Row]:
    for criterion in CRITERIA[: None if full else 1]:
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as fresh:
            yield fresh.submit(time_proofs, data, reticulations, criterion).result()


def size_rows(full: bool) -> Iterator[Row]:
    """On 1,000 loci from random networks. With six species the first data are the mosquitoes."""
    for (species, reticulations), targets in (SIZES | SLOW_SIZES if full else SIZES).items():
        data = [simulated(species, reticulations, 1000, seed) for seed in range(4)]
        if species == 6:
            data[0] = mosquitoes()
        for row in proof_rows(data, reticulations, full):
            yield species, reticulations, "{}, {}".format(*targets), *row


def eight_species_rows(full: bool, yeast: Path | None) -> Iterator[Row]:
    """Each is searched twice: the tables do not depend on the data, so the second is as new."""
    rng, names = random.Random(0), NAMES[:8]
    data = {
        "Random binary trees": GeneTrees.from_frequencies(
            Counter(random_tree(rng, names) for _ in range(1000))
        ),
        "Random polytomies and missing species": messy_genes(0, names, trees=1000),
    }
    if yeast:
        data["Yeast"] = read_gene_trees(yeast)
    for name, genes in data.items():
        for row in proof_rows([genes, genes], 1, full):
            yield name, len(genes.topologies), *row


def write_nexus(genes: GeneTrees, path: Path, command: str, reticulations: int) -> None:
    """One input for both programs, with each locus's bootstrap trees in a group."""
    loci = genes.by_locus
    assert loci is not None
    size = round(1 / loci.weight.min())
    order = np.argsort(loci.locus, kind="stable")
    trees = np.repeat(loci.topology[order], np.round(size * loci.weight[order]).astype(int))
    texts = list(map(newick, genes.topologies))
    groups = ", ".join(f"{{g{i}-g{i + size - 1}}}" for i in range(0, len(trees), size))
    lines = [f"Tree g{number} = {texts[tree]}" for number, tree in enumerate(trees)]
    call = f"{command} ({groups if size > 1 else 'all'}) {reticulations};"
    path.write_text(
        "\n".join(["#NEXUS", "BEGIN TREES;", *lines, "END;", "BEGIN PHYLONET;", call, "END;\n"])
    )


def output_of(words: list[str]) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def phylonet_rows(names: list[str], phylonet: str | None) -> Iterator[Row]:
    scale = machine_scale()
    for name in names:
        reticulations, recorded = RECORDED[name]
        genes = (
            mosquitoes() if name == "mosquito" else read_gene_trees(WORKLOADS / name / "genes.nwk")
        )
        for criterion, seconds in recorded.items():
            with empty_cache() as folder:
                path = folder / "input.nex"
                write_nexus(genes, path, COMMANDS[criterion], reticulations)
                program = str(Path(sys.executable).with_name("ncmviz"))
                options = [
                    "--reticulations",
                    str(reticulations),
                    "--criterion",
                    criterion,
                    "--json",
                ]
                ours = partial(output_of, [program, "search", str(path), *options])
                (first, _), (cached, printed) = timed(ours), timed(ours)
                theirs, their_score = seconds * scale, "not run"
                if phylonet:
                    theirs, log = timed(partial(output_of, [*shlex.split(phylonet), str(path)]))
                    totals = re.findall(TOTAL, log, re.M)
                    if not totals:
                        sys.exit(f"PhyloNet printed no score. It ended with:\n{log[-500:]}")
                    their_score = f"{float(totals[0]):.6f}"
            best = json.loads(printed)["best"][0]
            score = best[SCORE_KEYS[criterion]]
            ratios = (f"{time:.2f} ({theirs / time:.1f}×)" for time in (first, cached))
            yield name, criterion, f"{theirs:.1f}", *ratios, f"{score:.6f}", their_score


def simulated(species: int, reticulations: int, loci: int, seed: int = 1) -> GeneTrees:
    return simulate(
        random_network(random.Random(seed), NAMES[:species], reticulations), loci=loci, seed=seed
    )


def other_rows(full: bool, yeast: Path | None) -> Iterator[Row]:
    for species, reticulations in ((5, 1), (4, 2)):
        scores = landscape(simulated(species, reticulations, 1000), reticulations=reticulations)
        times = [
            timed(lambda t=t, s=scores: s.at(t).pareto_front)[0] for t in np.linspace(0.2, 3, 9)
        ]
        yield (
            f"New τ: {species} species, {reticulations} reticulations",
            f"{np.median(times):.4f}",
            0.03,
        )
    for species, sets in ((5, 200), (6, 700 if full else 21)):
        exact = expected_gene_trees(random_network(random.Random(1), NAMES[:species], 2))
        loci = np.resize([10, 25, 50, 100, 500, 1000, 2000], sets)
        counts = np.random.default_rng(1).multinomial(loci, exact.weights / exact.weights.sum())
        search_many(exact, counts[:1], reticulations=2)
        seconds, _ = timed(partial(search_many, exact, counts, reticulations=2))
        yield f"{sets} data sets: {species} species, 2 reticulations", f"{seconds:.2f}", ""
    seconds, _ = timed(partial(good_tree, simulated(32, 0, 5000)))
    yield "Starting tree: 32 species, 5,000 loci", f"{seconds:.2f}", 1
    if yeast:
        seconds, _ = timed(partial(search, yeast, reticulations=2))
        yield "Local: the 8-species yeast file, 2 reticulations", f"{seconds:.1f}", 10
    for species, reticulations in ((8, 2), (10, 3), (12, 4))[: None if full else 1]:
        genes = simulated(species, reticulations, 100)
        seconds, _ = timed(partial(search, genes, reticulations=reticulations))
        yield (
            f"Local: {species} species, {reticulations} reticulations, 100 loci",
            f"{seconds:.1f}",
            "",
        )


def finds_optimum(genes: GeneTrees, criterion: CriterionName) -> bool:
    """Whether a default local search reaches the proved optimum. It is stopped once it has."""
    run = partial(search, genes, reticulations=2, criterion=criterion, top=1)
    best = as_loss(run().score, criterion)

    def stop_at_optimum(found: SearchResult) -> None:
        if as_loss(found.score, criterion) <= best + tie_margin(best):
            raise Cancelled

    try:
        stop_at_optimum(run(exhaustive=False, report=stop_at_optimum))
    except Cancelled:
        return True
    return False


def recovery_rows(sets: int) -> Iterator[Row]:
    """Data come from random networks, with 25 to 2,000 loci."""
    data = [drawn_genes(1000 + i, NAMES[:6], 2, (25, 100, 500, 2000)[i % 4]) for i in range(sets)]
    for criterion in CRITERIA:
        yield 6, 2, criterion, f"{sum(finds_optimum(g, criterion) for g in data)} of {sets}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--full", action="store_true", help="add the slow rows (about a quarter of an hour)")
    add("--phylonet", metavar="COMMAND", help="time this, such as 'java -jar PhyloNet.jar'")
    add("--workloads", nargs="+", choices=RECORDED, help="compare with PhyloNet on these")
    add("--yeast", type=Path, metavar="FILE", help="Rokas's 106 gene trees on 8 species")
    add(
        "--only",
        choices=("sizes", "eight", "phylonet", "other", "recovery"),
        help="print one table",
    )
    options = parser.parse_args()
    names = options.workloads or (
        list(RECORDED) if options.full else ["search3", "mosquito", "ml5", "ml6"]
    )
    theirs = "PhyloNet, s" if options.phylonet else "PhyloNet, s (recorded, scaled)"
    tables = {
        "sizes": (
            f"Species | Reticulations | Targets, s | {PROOF_HEADER}",
            size_rows(options.full),
        ),
        "eight": (
            f"8 species, 1 reticulation | Topologies | {PROOF_HEADER}",
            eight_species_rows(options.full, options.yeast),
        ),
        "phylonet": (
            f"Workload | Criterion | {theirs} | First run, s | Cached, s | Our score | Its score",
            phylonet_rows(names, options.phylonet),
        ),
        "other": ("Task | Seconds | Target", other_rows(options.full, options.yeast)),
        "recovery": (
            "Species | Reticulations | Criterion | Optimum found locally",
            recovery_rows(100 if options.full else 4),
        ),
    }
    print(f"Wall-clock times on {available_cores()} cores.\n")
    for name, (header, rows) in tables.items():
        if options.only in (None, name):
            with empty_cache():
                warm_search()
                print_table(header.split(" | "), rows)


if __name__ == "__main__":
    main()
