"""Opening a score: the best histories, their drawing, and the views over all gene trees."""

import random
import statistics
from functools import partial

from benchmarks.timing import WORKLOADS, median_seconds, print_table
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.listing import histories_of
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.figures.drawings.cards import gene_tree_cards
from ncmviz.figures.tubes.table import explain_history
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.studies.contributions import gene_tree_pulls
from ncmviz.studies.tau_curves import tau_curves
from ncmviz.studies.topologies import topology_scores
from tests.support.generated import random_network


def workload(name):
    folder = WORKLOADS / name
    taxon_map = folder / "taxa.map" if (folder / "taxa.map").exists() else None
    genes = read_gene_trees(folder / "genes.nwk", taxon_map=taxon_map)
    return f"`{name}`", read_network(folder / "network.nwk"), genes


def simulated(species, reticulations, individuals, loci):
    network = random_network(random.Random(1), "ABCDEFGHIJKLMNOP"[:species], reticulations)
    genes = simulate(network, loci=loci, seed=1, individuals=individuals)
    return f"{species} species × {individuals}, {reticulations} reticulations", network, genes


def milliseconds(work, repeats=3):
    return 1000 * median_seconds(work, repeats=repeats)


def history_row(name, network, genes):
    def best(tree):
        found = histories_of(network, tree, genes.species_of)
        return found.count, found[:50], found.remaining(50), found.mdc_optimal[0]

    results = [best(tree) for tree in genes.topologies]
    listing = [milliseconds(partial(best, tree)) for tree in genes.topologies]
    drawing = [milliseconds(partial(explain_history, result[1][0]), 1) for result in results]
    most = max(result[0] for result in results)
    times = statistics.median(listing), max(listing), statistics.median(drawing)
    return name, f"{most:,}", *(f"{time:.0f}" for time in times)


def overview_row(name, network, genes):
    rival = random_network(random.Random(2), network.species, 1)
    works = (
        lambda: gene_tree_cards(topology_scores(network, genes)),
        lambda: expected_extra_lineages(network, genes),
        lambda: gene_tree_pulls(network, rival, genes),
    )
    return name, f"{len(genes.topologies):,}", *(f"{milliseconds(work):.0f}" for work in works)


if __name__ == "__main__":
    cases = [
        *map(workload, ("10taxa_3ret", "4species_3alleles", "16taxa_tree")),
        simulated(4, 3, 3, loci=30),
        simulated(16, 4, 1, loci=30),
    ]
    print_table(
        ["Data", "Most histories", "Top 50, median (ms)", "Top 50, slowest (ms)", "Drawing (ms)"],
        (history_row(*case) for case in cases),
    )
    overviews = [
        ("First screen", scenario("I"), expected_gene_trees(scenario("I"), loci=1000)),
        ("Mosquitoes", paper_network("6a"), mosquitoes()),
        simulated(9, 2, 1, loci=10_000),
    ]
    print_table(
        ["Data", "Topologies", "A page of cards (ms)", "Edge colours (ms)", "Pulls (ms)"],
        (overview_row(*case) for case in overviews),
    )
    print_table(
        ["Data", "τ curves over all networks with at most 1 reticulation (ms)"],
        (
            (name, f"{milliseconds(partial(tau_curves, genes, reticulations=1)):.0f}")
            for name, _, genes in overviews[:2]
        ),
    )
