"""`python -m ncmviz.warm` compiles the bytecode and the kernels, so that no user waits for them."""

import compileall
from pathlib import Path

import numpy as np

import ncmviz
from ncmviz.coalescent.criteria import PROBABILITY
from ncmviz.coalescent.engine.hypergraph import HistoryGraph
from ncmviz.coalescent.factors import ncm_factors
from ncmviz.coalescent.fitting.likelihood import NetworkLikelihood
from ncmviz.inference.exhaustive.candidates import list_shapes
from ncmviz.progress import silent


def _scores() -> None:
    network = ncmviz.read_network("((A,B):1,C);")
    ncmviz.log_likelihood(network, "((A,B),C); (A,B);")
    ncmviz.log_likelihood("((A,B),(C,D));", "(A,B); (A,C); (A,D); (B,C);")
    ncmviz.fit(network, "((A,B),C); (A,B);")
    NetworkLikelihood(network, ncmviz.read_gene_trees("(A,B);")).probabilities(np.ones(1))
    ncmviz.common_log_likelihood(network, "((A,B),C);")
    graph = HistoryGraph.of_tree(network, ("A", "B"), {"A": "A", "B": "B"})
    factors = graph.factors(ncm_factors(2, 1.0))
    graph.gradient(factors, graph.values(factors, PROBABILITY), np.ones(1))


def _simulation() -> None:
    ncmviz.simulate("((A,B):1,C);", loci=1, seed=0)


def _heterotachy() -> None:
    # Every model and the mixture share these signatures.
    ncmviz.infinite_sites("AC+BD", 0.1)


def _search() -> None:
    list_shapes(3, 1, silent)
    scores = ncmviz.landscape("((A,B),C); (A,B,C);", reticulations=0)
    scores.rank("ncm", scores.log_likelihoods[scores.pareto_front[0]])
    scores.density()


def _studies() -> None:
    ncmviz.ordering("((A,B),C);").headline()


def warm_search() -> None:
    """Compile or load just the kernels that a search runs."""
    _scores()
    _search()


def warm() -> None:
    compileall.compile_dir(Path(__file__).parent, quiet=1)
    for exercise in (_scores, _simulation, _heterotachy, _search, _studies):
        print(f"Compiling the kernels for {exercise.__name__.lstrip('_')}", flush=True)
        exercise()


if __name__ == "__main__":
    warm()
