"""Time what "Watch the coalescent" computes: a new model, one locus drawn, and a thousand loci.

Run as `python -m benchmarks.coalescent`.
"""

from benchmarks.timing import WORKLOADS, median_seconds, print_table
from ncmviz.coalescent.simulation.locus_model import LocusModel
from ncmviz.examples.networks import scenario
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.populations.draw import draw_locus
from ncmviz.figures.populations.geometry import place_populations
from ncmviz.figures.populations.histogram import MAX_ROWS
from ncmviz.figures.populations.lineages import trace_lineages
from ncmviz.formats.networks import read_network
from ncmviz.phylo.network import Network


def row(network: Network, individuals: int) -> list[object]:
    model = LocusModel(network, dict.fromkeys(network.species, individuals), "prior")
    layout, sampled, prior = lay_out(network), model.species_of.values(), model.prior

    def draw() -> None:
        locus = model.genealogy(0)
        tubes = place_populations(
            locus.network, layout, sampled, prior=prior, width=450, height=330
        )
        draw_locus(locus, tubes, trace_lineages(locus, tubes), prior)

    works = (lambda: model.likely_trees(MAX_ROWS), draw, lambda: model.counts(1000, 0))
    times = [f"{1000 * median_seconds(work, repeats=5):.0f} ms" for work in works]
    return [len(network.species), len(network.reticulations), len(sampled), *times]


if __name__ == "__main__":
    large = read_network(WORKLOADS / "10taxa_3ret" / "network.nwk")
    print_table(
        ["Species", "Reticulations", "Individuals", "Exact bars", "One locus", "1,000 loci"],
        [row(scenario("I"), 1), row(scenario("IV"), 1), row(large, 1), row(large, 2)],
    )
