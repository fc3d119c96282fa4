"""Compiles the scoring kernels."""

import numpy as np

from ncmviz.coalescent.engine.hypergraph import Trellis
from ncmviz.coalescent.engine.sweep import PROBABILITY
from ncmviz.coalescent.factors import ncm_factors
from ncmviz.coalescent.scores import common_log_likelihood, log_likelihood
from ncmviz.formats.networks import parse_network


def warm() -> None:
    network = parse_network("((A,B):1,C);")
    log_likelihood(network, "((A,B),C); (A,B);")
    common_log_likelihood(network, "((A,B),C);")
    trellis = Trellis.of_tree(network, ("A", "B"), {"A": "A", "B": "B"})
    factors = trellis.factors(ncm_factors(2, 1.0))
    trellis.gradient(factors, trellis.values(factors, PROBABILITY), np.ones(1))
