"""The unit of work in an accuracy study: simulate, search, and measure the error."""

import math
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ncmviz.arrays import Ints
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.distribution import Individuals
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.inference.exhaustive.search import Optima, search_many
from ncmviz.phylo.distance import distance
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.studies.limits.data_sets import stack_counts

PAPER_LOCI = (10, 25, 50, 100, 500, 1000, 2000)
_MECHANISM_TITLES = {
    "common": "common mechanism",
    "uniform": "times drawn for each locus",
    "prior": "drawn from the NCM prior",
}


@dataclass(frozen=True, eq=False)
class Experiment:
    """One panel of an accuracy study."""

    truth: Network
    mechanism: Mechanism = "common"
    replicates: int = 100
    loci: tuple[int, ...] = PAPER_LOCI
    tau: float = math.inf
    individuals: Individuals = None
    seed: int = 0
    scenario: str = ""
    setting: int | None = None
    """Which of the paper's two branch-length settings this is, if either."""

    @property
    def title(self) -> str:
        """
        >>> Experiment(Network.from_tree(("A", "B")), "uniform", scenario="I", setting=2).title
        'Scenario I, each t from U(0, 4)'
        """
        if self.setting is None or self.mechanism == "prior":
            times = _MECHANISM_TITLES[self.mechanism]
        elif self.mechanism == "common":
            times = f"every t = {self.setting}"
        else:
            times = f"each t from U(0, {2 * self.setting})"
        species = f"{len(self.truth.species)} species"
        return f"{f'Scenario {self.scenario}' if self.scenario else species}, {times}"

    def data_set(self, loci: int, replicate: int, progress: Progress = silent) -> GeneTrees:
        """One replicate's gene trees, which do not depend on what else is simulated, or where."""
        panel = zlib.crc32(f"{self.truth} {self.mechanism}".encode())
        return simulate(
            self.truth,
            loci=loci,
            seed=(self.seed, panel, loci, replicate),
            individuals=self.individuals,
            mechanism=self.mechanism,
            tau=self.tau,
            progress=progress,
        )


class Trial(NamedTuple):
    """What one criterion made of one data set. Tied optima count equally."""

    distance: float
    correct: float
    """The truth's share of the optima."""
    optima: Ints
    """Their indices among the candidates."""


Replicate = dict[tuple[CriterionName, int], Trial]
"""A trial for each criterion and number of loci."""


def run_replicates(
    experiment: Experiment,
    numbers: Iterable[int],
    threads: int | None = 1,
    progress: Progress = silent,
) -> dict[int, Replicate]:
    replicates: dict[int, Replicate] = {number: {} for number in numbers}
    cells = [(loci, number) for number in replicates for loci in experiment.loci]
    idle = part(progress, 0, 0)
    genes, counts = stack_counts([experiment.data_set(*cell, idle) for cell in cells])
    for stage, criterion in enumerate(CRITERIA):
        found = search_many(
            genes,
            counts,
            reticulations=len(experiment.truth.reticulations),
            criterion=criterion,
            tau=experiment.tau,
            species=experiment.truth.species,
            threads=threads,
            progress=nth_part(progress, stage, 2),
        )
        idle = part(progress, (stage + 1) / 2, (stage + 1) / 2)
        for (loci, number), optima in zip(cells, found, strict=True):
            replicates[number][criterion, loci] = judge(experiment.truth, optima, idle)
    return replicates


def judge(truth: Network, optima: Optima, progress: Progress = silent) -> Trial:
    errors = np.empty((len(optima.indices), 2))
    for row, index in enumerate(optima.indices.tolist()):
        if not row % 100:
            progress(row / len(errors))
        errors[row] = _error(truth, index)
    mean_distance, correct = errors.mean(axis=0).tolist()
    return Trial(mean_distance, correct, optima.indices)


@lru_cache(maxsize=200_000)
def _error(truth: Network, index: int) -> tuple[float, bool]:
    """A candidate's distance to the truth, and whether it is the truth. Few loci tie thousands."""
    found = candidates(truth.species, len(truth.reticulations))[index]
    return distance(found, truth), found == truth
