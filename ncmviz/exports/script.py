"""A Python script that works out the scores again."""

import math
from collections.abc import Iterable

from ncmviz.coalescent.prior import Prior
from ncmviz.exports.phylonet import weighted_trees
from ncmviz.exports.pins import read_pins
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.gene_trees.taxon_maps import taxon_map_of
from ncmviz.formats.networks import NetworkLike, read_network

# The user's names enter only through repr, so they can be nothing but string literals.
_SCRIPT = '''\
"""Score networks against gene trees with ncmviz."""

import ncmviz

TAU = {tau}
PRIOR_MEAN = {prior_mean!r}
NETWORKS = [
{networks}
]
TAXON_MAP = {taxon_map!r}


def main():
    genes = ncmviz.read_gene_trees("\\n".join(GENE_TREES), taxon_map=TAXON_MAP, rooted=True)
    print("NCM log L", "MDC cost", "network", sep="\\t")
    for name, newick in NETWORKS:
        log_likelihood = ncmviz.log_likelihood(newick, genes, tau=TAU, prior_mean=PRIOR_MEAN)
        cost = ncmviz.mdc_cost(newick, genes)
        print(f"{{log_likelihood:.6f}}", f"{{cost:.6f}}", name, sep="\\t")


# Each distinct gene tree, behind the number of loci that have it.
GENE_TREES = [
{trees}
]

if __name__ == "__main__":
    main()
'''


def python_script(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    pins: Iterable[tuple[str, NetworkLike]] = (),
) -> str:
    """A script that needs no other file, and prints both scores of the network and of each pin.

    Args:
        network: The network.
        genes: The gene trees.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        pins: Other networks, as pairs of a name and a network.

    Returns:
        The script's text.

    >>> exec(python_script("((A,B),C);", "((A,C),B);"), {"__name__": "__main__"})
    ... # doctest: +NORMALIZE_WHITESPACE
    NCM log L   MDC cost    network
    -1.791759   1.000000    current
    """
    genes, prior = read_gene_trees(genes), Prior(tau, prior_mean)
    named = [("current", read_network(network)), *read_pins(pins)]
    return _SCRIPT.format(
        tau='float("inf")' if math.isinf(prior.tau) else repr(float(prior.tau)),
        prior_mean=float(prior.mean),
        networks="\n".join(f"    {(name, str(one))!r}," for name, one in named),
        taxon_map=taxon_map_of(genes),
        trees="\n".join(f"    {tree!r}," for tree in weighted_trees(genes)),
    )
