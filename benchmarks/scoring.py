"""Scoring beside PhyloNet's recorded times, scaled to this machine, and beside phynetpy."""

import dataclasses
import math
import multiprocessing
import random
import re
import time
import warnings

import ncmviz
from benchmarks.timing import WORKLOADS, machine_scale, median_seconds, print_table
from ncmviz.coalescent.engine.packing import pack_genes
from ncmviz.coalescent.factors import ncm_factors
from ncmviz.coalescent.scores import common_log_likelihood, log_likelihoods, mdc_costs
from ncmviz.formats.networks import parse_networks
from ncmviz.phylo.trees import newick
from tests.support.generated import random_network

# CPU seconds of PhyloNet 153d202, warm and with parsing excluded: its ancestral-configuration
# algorithm, which is its fastest for a probability, and its MDC.
PHYLONET = {
    "scenario2": (0.040, 0.025),
    "scenario3": (0.013, 0.0042),
    "scenario4": (0.16, 0.050),
    "all_6taxon_trees": (2.1, 0.82),
    "8taxa_2ret": (0.16, 0.014),
    "10taxa_3ret": (1.5, 0.015),
    "4species_3alleles": (0.33, 0.0025),
    "16taxa_tree": (0.49, 0.0054),
}
PHYNETPY_SECONDS = 20


def our_seconds(networks, genes):
    """NCM and MDC with nothing remembered, and the packing that follows parsing."""

    def ncm():
        ncm_factors.cache_clear()
        log_likelihoods(networks, genes)

    ncm(), mdc_costs(networks, genes)
    packing = median_seconds(lambda: pack_genes(dataclasses.replace(genes)))
    return median_seconds(ncm), median_seconds(lambda: mdc_costs(networks, genes)), packing


def recorded_rows(scale):
    for name, (fastest, mdc) in PHYLONET.items():
        folder = WORKLOADS / name
        networks = parse_networks((folder / "network.nwk").read_text())
        taxon_map = folder / "taxa.map" if (folder / "taxa.map").exists() else None
        genes = ncmviz.read_gene_trees(folder / "genes.nwk", taxon_map=taxon_map)
        our_ncm, our_mdc, packing = our_seconds(networks, genes)
        yield (
            f"`{name}`",
            *(
                milliseconds(our_ncm),
                milliseconds(fastest * scale),
                f"{fastest * scale / our_ncm:.0f}×",
            ),
            phynetpy_cell(networks, genes),
            *(milliseconds(our_mdc), milliseconds(mdc * scale), f"{mdc * scale / our_mdc:.0f}×"),
            milliseconds(packing),
        )


def phynetpy_cell(networks, genes):
    """Its common-mechanism likelihood, in a process of its own so that it can be stopped."""
    with multiprocessing.Pool(1) as pool:
        pending = pool.apply_async(phynetpy_seconds, (networks, genes))
        try:
            seconds, theirs = pending.get(PHYNETPY_SECONDS)
        except multiprocessing.TimeoutError:
            return f"stopped after {PHYNETPY_SECONDS} s"
    agrees = math.isclose(theirs, common_log_likelihood(networks[-1], genes), rel_tol=1e-6)
    return milliseconds(seconds) + " (other value)" * (not agrees)


def phynetpy_seconds(networks, genes):
    from phynetpy import Network, data, infer

    warnings.simplefilter("ignore")  # about the lengths of gene trees, which it does not use
    # It misreads γ in its usual place.
    texts = [re.sub(r"::([\d.]+)", r"[&gamma=\1]", str(network)) for network in networks]
    theirs = [Network.from_newick(text, "coalescent_2n") for text in texts]
    mapping = {s: [i for i in genes.individuals if genes.species_of[i] == s] for s in genes.species}
    counts = zip(genes.topologies, genes.weights, strict=True)
    trees = data.GeneTrees.from_newick(
        [newick(tree) for tree, count in counts for _ in range(int(count))], mapping
    )
    start = time.process_time()
    scores = [infer.score(network, trees) for network in theirs]
    return time.process_time() - start, scores[-1]


def generated_rows():
    for species, individuals, reticulations, loci in (
        (5, 1, 4, 1000), (7, 1, 2, 5000), (12, 1, 4, 1000), (6, 2, 2, 1000), (24, 1, 1, 200),
    ):  # fmt: skip
        names = [f"S{number}" for number in range(species)]
        network = random_network(random.Random(species), names, reticulations)
        genes = ncmviz.simulate(network, loci=loci, individuals=individuals, seed=1)
        times = map(milliseconds, our_seconds([network], genes))
        yield species, individuals, reticulations, len(genes.topologies), *times


def milliseconds(seconds):
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


if __name__ == "__main__":
    scale = machine_scale()
    print(f"CPU milliseconds. PhyloNet's recorded times are multiplied by {scale:.2f}.\n")
    header = "Workload|NCM|PhyloNet, fastest|Ratio|phynetpy|MDC|PhyloNet|Ratio|Packing"
    print_table(header.split("|"), recorded_rows(scale))
    header = "Species|Individuals of each|Reticulations|Topologies|NCM|MDC|Packing"
    print_table(header.split("|"), generated_rows())
