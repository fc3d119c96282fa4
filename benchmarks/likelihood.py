"""How often a search by ML reaches the maximum: `python -m benchmarks.likelihood`.

Times are CPU seconds on one thread. Each data set has 1,000 loci from a random dated network.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.timing import WORKLOADS, median_seconds, print_table
from ncmviz.coalescent.fitting.fit import fit
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.coalescent.simulation.dated import random_dated_network
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.search import search
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network

Row = tuple[object, ...]

SIZES = [(species, pulses) for species in range(5, 9) for pulses in (1, 2)]
MARGIN = 1e-4


def data_set(species: int, pulses: int, seed: int) -> tuple[Network, GeneTrees]:
    truth = random_dated_network(species, pulses, seed=seed)
    return truth, simulate(truth, loci=1000, seed=seed)


def fit_rows() -> Iterator[Row]:
    for name in ("ml5", "ml6"):
        network = read_network(WORKLOADS / name / "network.nwk")
        genes = read_gene_trees(WORKLOADS / name / "genes.nwk")
        likelihood = NetworkLikelihood(network, genes)
        resampled = simulate(network, loci=1000, seed=0)
        counts = dict(zip(resampled.topologies, resampled.weights, strict=True))
        weights = genes.weights * 0 + [counts.get(tree, 0) for tree in genes.topologies]
        tasks = (
            partial(fit, network, genes),
            partial(NetworkLikelihood, network, genes),
            partial(likelihood.climb, likelihood.climb().point, weights=weights),
        )
        yield name, *(f"{1e3 * median_seconds(task):.2f}" for task in tasks)


def truth_rows(seeds: range) -> Iterator[Row]:
    """The seeds take the sizes in turn."""
    for place, (species, pulses) in enumerate(SIZES):
        own, missed, exact, times = seeds[place :: len(SIZES)], [], 0, []
        for seed in own:
            truth, genes = data_set(species, pulses, seed)
            started = time.process_time()
            found = search(genes, reticulations=pulses, criterion="ml", threads=1)
            times.append(time.process_time() - started)
            exact += truth in [row.network for row in found.best[: found.ties]]
            if (gap := fit(truth, genes).log_likelihood - found.score) > MARGIN:
                missed.append(f"seed {seed} by {gap:.2f}")
        if own:
            counts = len(own), len(own) - len(missed), exact
            yield species, pulses, *counts, f"{statistics.median(times):.2f}", ", ".join(missed)


def candidate_rows(seeds: range) -> Iterator[Row]:
    for seed in seeds:
        truth, genes = data_set(5, 1, seed)
        best = max(fit(network, genes).log_likelihood for network in candidates(truth.species, 1))
        found = search(genes, reticulations=1, criterion="ml", threads=1)
        yield seed, f"{best:.6f}", f"{found.score:.6f}", found.fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sets", type=int, default=100, help="data sets to compare with the truth (100)")
    add("--exhaustive-sets", type=int, default=5, help="and with all 2,910 candidates (5)")
    add("--seed", type=int, default=1000, help="the first seed (1000)")
    options = parser.parse_args()
    print_table(["Workload", "Fit, ms", "Recording, ms", "Refit to new loci, ms"], fit_rows())
    header = "Species|Pulses|Data sets|As likely as the truth|The truth is best|Median, s|Misses"
    print_table(header.split("|"), truth_rows(range(options.seed, options.seed + options.sets)))
    seeds = range(options.seed, options.seed + options.exhaustive_sets)
    print_table(["Seed", "Best of all 2,910", "Search", "Networks fitted"], candidate_rows(seeds))


if __name__ == "__main__":
    main()
