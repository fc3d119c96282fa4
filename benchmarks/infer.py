"""How often `infer` is right, and how long it takes: `python -m benchmarks.infer PART…`.

Every simulated data set has 1,000 loci from a random dated network of six species.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import ncmviz
from benchmarks.iqtree import estimated_gene_trees
from benchmarks.timing import print_table
from ncmviz import GeneTrees, Inference, Network
from ncmviz.analysis.arrows import arrows
from ncmviz.analysis.intervals import gamma_interval
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.progress import silent
from ncmviz.studies.gene_flow.blocks import blocks_of
from ncmviz.studies.gene_flow.contenders import Contenders
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.steps import LEVEL, Steps

Row = tuple[object, ...]
Case = tuple[Network, Inference]

LOCI = 1000
LENGTHS = ("common", "uniform", "lengths", "prior", "two classes", "estimated")


def simulated(truth: Network, lengths: str, seed: int) -> GeneTrees:
    """In two classes, 60% of loci have 3 times the truth's lengths and the others 0.15 times."""
    if lengths == "estimated":
        with tempfile.TemporaryDirectory() as folder:
            return estimated_gene_trees(truth, Path(folder), loci=LOCI, sites=200, seed=seed)
    if lengths != "two classes":
        return ncmviz.simulate(truth, loci=LOCI, seed=seed, mechanism=lengths)
    long, short = (
        truth.with_parameters(
            lengths={edge: scale * length for edge, length in truth.lengths.items()},
            gammas=truth.gammas,
        )
        for scale in (3, 0.15)
    )
    return ncmviz.simulate(long, loci=LOCI, seed=seed, second=short, second_share=0.4)


def truth_of(gamma: float, seed: int) -> Network:
    return ncmviz.random_dated_network(6, int(gamma > 0), gamma=gamma or 0.5, seed=seed)


def cases(lengths: str, gamma: float, seeds: Iterable[int]) -> Iterator[Case]:
    """A tree is tested with a limit of 0, which runs the same test and spares the search."""
    for seed in seeds:
        truth = truth_of(gamma, seed)
        genes = simulated(truth, lengths, seed)
        yield truth, ncmviz.infer(genes, reticulations=len(truth.reticulations), bootstrap=0)


def is_claimed(lengths: str, gamma: float, seed: int) -> bool:
    """Only the first test of `infer`, which is several times quicker than all of it."""
    genes = simulated(truth_of(gamma, seed), lengths, seed)
    quartets, contenders = Quartets(genes, blocks_of(genes)), Contenders(genes, 0, 0, silent)
    return Steps(quartets, contenders, 0, silent).test_next().accepted


def claim_row(lengths: str, gamma: float, seeds: range) -> Row:
    return lengths, gamma, len(seeds), sum(is_claimed(lengths, gamma, seed) for seed in seeds)


def coverage_row(lengths: str, gamma: float, seeds: range) -> Row:
    """Of the interval on the true network, whether or not `infer` would have found that."""
    covered = 0
    for seed in seeds:
        truth = truth_of(gamma, seed)
        genes, (edge,) = simulated(truth, lengths, seed), arrows(truth)
        likelihood, fitted = NetworkLikelihood(truth, genes), ncmviz.fit(truth, genes).network
        low, high = gamma_interval(likelihood, fitted, edge, blocks_of(genes), silent)
        covered += low <= gamma <= high
    return lengths, gamma, len(seeds), covered


def tree_row(lengths: str, seeds: range) -> Row:
    results = [result for _, result in cases(lengths, 0, seeds)]
    claims = sum(result.p_value_of_more <= LEVEL for result in results)
    misfits = sum(result.triplet_fit.p_value <= 0.05 for result in results)
    return lengths, len(seeds), claims, sum(result.loci_differ for result in results), misfits


def pulse_row(lengths: str, gamma: float, seeds: range) -> Row:
    found = [case for case in cases(lengths, gamma, seeds) if case[1].gene_flow]
    right = [
        result.gene_flow[0].gamma_interval
        for truth, result in found
        if [*arrows(result.network).values()] == [*arrows(truth).values()]
    ]
    listed = sum(
        truth in (result.network, *(rival.network for rival in result.indistinguishable))
        for truth, result in found
    )
    covered = sum(low <= gamma <= high for low, high in right)
    more = sum(result.p_value_of_more <= LEVEL for _, result in found)
    return lengths, gamma, len(seeds), len(found), len(right), listed, covered, more


def time_row(name: str, work: Callable[[], Inference]) -> Row:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    times = (f"{time.perf_counter() - wall:.1f}", f"{time.process_time() - cpu:.1f}")
    return name, *times, "; ".join(result.loci.arrows)


def time_rows(options: argparse.Namespace) -> Iterator[Row]:
    ncmviz.infer(ncmviz.yeasts())  # Loads the kernels.
    for species, pulses in ((5, 1), (6, 2)):
        truth = ncmviz.random_dated_network(species, pulses, seed=options.seed)
        work = partial(ncmviz.infer, simulated(truth, "common", options.seed))
        yield time_row(f"{species} species, {pulses} in truth", work)
    yield time_row("Mosquitoes", partial(ncmviz.infer, ncmviz.mosquitoes()))


def file_rows(options: argparse.Namespace) -> Iterator[Row]:
    genes = ncmviz.read_gene_trees(options.genes, taxon_map=options.map)
    for seed in range(options.seed, options.seed + options.sets):
        yield time_row(f"Seed {seed}", partial(ncmviz.infer, genes, seed=seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="+", choices=("claims", "coverage", "trees", "pulses", "times", "file"))
    add("--sets", type=int, default=200, help="data sets a row, or seeds for a file (200)")
    add("--seed", type=int, default=10_000, help="the first seed (10000)")
    add("--lengths", nargs="+", choices=LENGTHS, default=["common"], help="estimated is IQ-TREE's")
    add("--gammas", nargs="+", type=float, default=(0.1, 0.3), help="0 is a tree (0.1 0.3)")
    add("--genes", help="the file to time")
    add("--map", help="its taxon map")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.sets)
    for name, row, counts in (
        ("claims", claim_row, "Gene flow claimed"),
        ("coverage", coverage_row, "γ covered"),
        ("pulses", pulse_row, "Found|Right arrow|Truth listed|γ covered|More claimed"),
    ):
        if name in options.parts:
            rows = (row(kind, gamma, seeds) for kind in options.lengths for gamma in options.gammas)
            print_table(f"Lengths|γ|Data sets|{counts}".split("|"), rows)
    if "trees" in options.parts:
        header = "Lengths|Data sets|Gene flow claimed|Loci differ|Triplets misfit"
        print_table(header.split("|"), (tree_row(kind, seeds) for kind in options.lengths))
    for name, timed in (("times", time_rows), ("file", file_rows)):
        if name in options.parts:
            print_table(["Data", "Wall, s", "CPU, s", "Gene flow"], timed(options))


if __name__ == "__main__":
    main()
