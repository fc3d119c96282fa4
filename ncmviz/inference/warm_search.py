"""Compiles the search kernels."""

from ncmviz.inference.exhaustive.candidates import list_shapes
from ncmviz.inference.landscape import landscape
from ncmviz.progress import silent


def warm() -> None:
    list_shapes(3, 1, silent)
    scores = landscape("((A,B),C); (A,B,C);", reticulations=0)
    scores.rank("ncm", scores.log_likelihoods[scores.pareto_front[0]])
    scores.density()
