"""Compiles the simulator."""

from ncmviz.coalescent.simulation.simulate import simulate


def warm() -> None:
    simulate("((A,B):1,C);", loci=1, seed=0)
