"""Scores and fits with several individuals a species: `python -m benchmarks.individuals`.

Times are CPU seconds on one thread. Each row runs in a fresh process, for its peak of memory.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import ncmviz
from benchmarks.timing import print_table
from ncmviz import GeneTrees, Network
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.warm import warm_search

Row = tuple[object, ...]
Case = tuple[str, Network, GeneTrees]

LOCI = 1000
SIZES = ((4, 4, 1), (4, 4, 2), (5, 3, 1), (8, 2, 1))
"""Species, individuals of each, and pulses."""


def simulated_cases(seeds: range) -> Iterator[Case]:
    truths = [("Scenario I × 4", ncmviz.scenario("I"), 4, seeds[0])]
    for species, individuals, pulses in SIZES:
        for seed in seeds:
            truth = ncmviz.random_dated_network(species, pulses, seed=seed)
            truths.append((f"{species} × {individuals}, seed {seed}", truth, individuals, seed))
    for name, truth, individuals, seed in truths:
        yield name, truth, ncmviz.simulate(truth, loci=LOCI, individuals=individuals, seed=seed)


def measure(case: Case) -> Row:
    name, network, genes = case
    warm_search()
    patterns, pauses = len(pack_genes(genes).examples), []

    def seconds(work: Callable[..., object]) -> str:
        marks = [time.process_time()]
        try:
            work(genes, progress=lambda _: marks.append(time.process_time()))
            refusal = ""
        except ncmviz.InputError:
            refusal = "refused after "
        marks.append(time.process_time())
        pauses.append(np.diff(marks).max())
        return f"{refusal}{marks[-1] - marks[0]:.2g}"

    scores = partial(mdc_costs, [network]), partial(log_likelihoods, [network])
    times = [seconds(work) for work in (*scores, partial(ncmviz.fit, network))]
    below = (
        sum(species in network.clusters[node] for species in genes.species_of.values())
        for node in network.reticulations
    )
    unit = 1 if sys.platform == "darwin" else 1024
    peak = round(unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
    return name, patterns, ", ".join(map(str, below)), *times, f"{max(pauses):.2f}", peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("networks", nargs="*", help="the networks for --genes")
    add("--genes", help="time this file in place of simulated data")
    add("--map", help="its taxon map")
    add("--sets", type=int, default=2, help="simulated data sets of each size (2)")
    add("--seed", type=int, default=100, help="the first seed (100)")
    options = parser.parse_args()
    cases = simulated_cases(range(options.seed, options.seed + options.sets))
    if options.genes:
        genes = ncmviz.read_gene_trees(options.genes, taxon_map=options.map)
        cases = ((text, ncmviz.read_network(text), genes) for text in options.networks)
    header = "Data|Patterns|Individuals below each reticulation|MDC|NCM|Fit|Wait to cancel|Peak, MB"
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        print_table(header.split("|"), pool.imap(measure, cases))


if __name__ == "__main__":
    main()
