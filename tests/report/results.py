"""Inferences to show: a small real one, and made-up ones of any size."""

import random
from dataclasses import replace
from functools import cache

import ncmviz
from ncmviz.analysis.arrows import minor_edges
from ncmviz.analysis.records import CladeSupport, ResultTable
from ncmviz.analysis.supports import clade_supports, gene_flows
from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.phylo.move_rules import add_refusals, all_edges
from ncmviz.phylo.moves import add_reticulation
from ncmviz.phylo.network import Network

PULSE = "(((A,(B)#H1:::0.7):2,(#H1,C):2):1,D);"


@cache
def one_pulse():
    genes = ncmviz.simulate(PULSE, loci=300, seed=1)
    return ncmviz.infer(genes, reticulations=1, bootstrap=10)


def random_fit(seed, *, species, reticulations):
    """With long names, and with lengths that are 0, unidentified or infinite."""
    rng = random.Random(seed)
    trees = [f"Heliconius_melpomene_{letter}osina" for letter in "abcdefghijkl"[:species]]
    while len(trees) > 1:
        rng.shuffle(trees)
        trees[:2] = [tuple(trees[:2])]
    network = Network.from_tree(trees[0])
    while len(network.reticulations) < reticulations:
        source, target = rng.sample(all_edges(network), 2)
        if target not in add_refusals(network, source):
            network = add_reticulation(network, source=source, target=target)
    gammas = {}
    for node in network.reticulations:
        first, second = ((parent, node) for parent in network.parents[node])
        gammas[first] = rng.uniform(0.05, 0.95)
        gammas[second] = 1 - gammas[first]
    lengths = {edge: rng.expovariate(1) * (rng.random() > 0.2) for edge in network.edges}
    open_edges = [edge for edge in network.edges if network.names[edge[1]] or rng.random() < 0.2]
    endless = [edge for edge in open_edges if not network.names[edge[1]] and rng.random() < 0.5]
    network = network.with_parameters(lengths=lengths, gammas=gammas)
    return Fit(network, -1.0, frozenset(open_edges), frozenset(), frozenset(endless))


def result_for(fit):
    network, winners = fit.network, [(fit.network, 0.87)]
    intervals = dict.fromkeys(minor_edges(network), (0.11, 0.35))
    return replace(
        one_pulse(),
        fit=fit,
        gene_flow=gene_flows(fit, intervals, winners),
        clades=ResultTable("", CladeSupport, clade_supports(network, winners)),
    )
