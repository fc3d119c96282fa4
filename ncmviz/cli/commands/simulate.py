"""`ncmviz simulate`: gene trees from a network, one Newick tree a line."""

import argparse
import math
import secrets
import sys
from pathlib import Path

from ncmviz.cli.options import add_prior_mean_option, sample
from ncmviz.cli.progress_bar import progress_bar
from ncmviz.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("network", metavar="NETWORK", help="a file or Newick text, lengths in coalescent units")
    add("--loci", type=int, required=True, metavar="N", help="how many gene trees to draw")
    add("--seed", type=int, metavar="S", help="for the random numbers (default: a new one)")
    add(
        "--mechanism",
        choices=("common", "uniform", "lengths", "prior"),
        default="common",
        help="common (the default): all loci share the network's lengths and γ; uniform: each "
        "draws times up to twice the network's, and any γ; lengths: each draws only such "
        "times; prior: each draws from the NCM prior",
    )
    add("--tau", type=float, metavar="T", help="the prior's cut-off (default: inf)")
    add_prior_mean_option(parser)
    add("--individuals", type=sample, metavar="N|A=2,B=3", help="from each species (default: 1)")
    add("--write-map", type=Path, metavar="FILE", help="save the individuals' species, for --map")
    add("--second", metavar="NETWORK", help="draw some of the loci from this network instead")
    add("--second-share", type=float, metavar="P", help="the share of such loci (default: 0.5)")


def run(arguments: argparse.Namespace) -> None:
    from ncmviz.coalescent.simulation.simulate import simulate
    from ncmviz.formats.gene_trees.taxon_maps import taxon_map_of, write_taxon_map
    from ncmviz.formats.replace_file import replace_file
    from ncmviz.phylo.trees import newick

    if arguments.mechanism != "prior" and (arguments.tau is not None or arguments.prior_mean != 1):
        option = "--prior-mean" if arguments.tau is None else "--tau"
        raise InputError(
            f"{option} belongs to the NCM prior. Add --mechanism prior, or leave it out."
        )
    if arguments.second_share is not None and arguments.second is None:
        raise InputError("--second-share needs a second network. Give it with --second.")
    seed = secrets.randbelow(10**9) if arguments.seed is None else arguments.seed
    with progress_bar("Simulating") as progress:
        genes = simulate(
            arguments.network,
            loci=arguments.loci,
            seed=seed,
            individuals=arguments.individuals,
            mechanism=arguments.mechanism,
            tau=math.inf if arguments.tau is None else arguments.tau,
            prior_mean=arguments.prior_mean,
            second=arguments.second,
            second_share=0.5 if arguments.second_share is None else arguments.second_share,
            progress=progress,
        )
    if arguments.write_map:
        replace_file(arguments.write_map, f"{write_taxon_map(taxon_map_of(genes))}\n".encode())
    if arguments.seed is None:
        print(f"To draw these trees again, add --seed {seed}.", file=sys.stderr)
    assert genes.by_locus is not None
    lines = [newick(tree) + "\n" for tree in genes.topologies]
    sys.stdout.writelines(lines[number] for number in genes.by_locus.topology.tolist())
