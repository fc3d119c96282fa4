"""The unit of work in an accuracy study: simulate, search, and measure the error."""

import math
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ncmviz.arrays import Ints
from ncmviz.coalescent.criteria import CRITERIA, check_criterion
from ncmviz.coalescent.distribution import Individuals
from ncmviz.coalescent.prior import check_prior_mean, check_tau
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.errors import check_count, check_seed
from ncmviz.inference.exhaustive.search import Optima, search_many
from ncmviz.inference.results import SearchResult
from ncmviz.inference.search import search
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.properties import distance
from ncmviz.progress import Progress, nth_part, part, silent
from ncmviz.studies.limits.data_sets import stack_counts
from ncmviz.tabular import Columns, Tabular, one_row
from ncmviz.text import counted

StudyCriterion = Literal["ncm", "mdc", "ncm-fit", "ml"]
STUDY_CRITERIA: dict[StudyCriterion, str] = {
    "ncm": "NCM",
    "mdc": "MDC",
    "ncm-fit": "NCM-fit",
    "ml": "ML",
}
"""Their labels. "ncm-fit" is NCM with the prior's mean fitted to each data set."""

PAPER_LOCI = (10, 25, 50, 100, 500, 1000, 2000)
MAX_REPLICATES = 10_000
MAX_LOCI = 100_000
_MAX_SIZES = 30
_MECHANISM_TITLES = {
    "common": "common mechanism",
    "uniform": "times and γ drawn for each locus",
    "lengths": "times drawn for each locus",
    "prior": "drawn from the NCM prior",
}
_MAX_TIED = 50
"""How many tied winners are judged for a criterion that does not rank every candidate."""
_MAX_REMEMBERED = 50_000
"""Errors of candidates, at about 150 bytes each."""


@dataclass(frozen=True, eq=False)
class Experiment(Tabular):
    """One panel of an accuracy study."""

    truth: Network
    """With `draw_truth`, that of the first replicate."""
    mechanism: Mechanism = "common"
    replicates: int = 100
    loci: tuple[int, ...] = PAPER_LOCI
    tau: float = math.inf
    individuals: Individuals = None
    seed: int = 0
    scenario: str = ""
    setting: int | None = None
    """Which of the paper's two branch-length settings this is, if either."""
    _: KW_ONLY
    prior_mean: float = 1.0
    criteria: tuple[StudyCriterion, ...] = CRITERIA
    gamma: float | None = None
    """The strength of gene flow, where the study chose it."""
    draw_truth: Callable[..., Network] | None = None
    """Given a `seed`, draws a replicate's own truth, with the species and size of `truth`."""

    def __post_init__(self) -> None:
        check_count(self.replicates, "The number of replicates", least=1, most=MAX_REPLICATES)
        check_sizes(self.loci)
        check_seed(self.seed)
        check_tau(self.tau)
        check_prior_mean(self.prior_mean)
        check_count(len(self.criteria), "The number of criteria", least=1, most=len(STUDY_CRITERIA))
        for criterion in self.criteria:
            check_criterion(criterion, STUDY_CRITERIA)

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
        truth = f"{len(self.truth.species)} species"
        if self.draw_truth:
            truth = f"Random, {truth}, {counted(len(self.truth.reticulations), 'pulse')}"
        elif self.scenario:
            truth = f"Scenario {self.scenario}"
        return f"{truth}, {times}" + ("" if self.gamma is None else f", γ = {self.gamma:g}")

    def truth_of(self, replicate: int) -> Network:
        return self.draw_truth(seed=(self.seed, replicate)) if self.draw_truth else self.truth

    def data_set(self, loci: int, replicate: int, progress: Progress = silent) -> GeneTrees:
        """One replicate's gene trees, which do not depend on what else is simulated, or where."""
        truth = self.truth_of(replicate)
        panel = zlib.crc32(f"{truth} {self.mechanism}".encode())
        return simulate(
            truth,
            loci=loci,
            seed=(self.seed, panel, loci, replicate),
            individuals=self.individuals,
            mechanism=self.mechanism,
            tau=self.tau,
            prior_mean=self.prior_mean,
            progress=progress,
        )

    def headline(self) -> str:
        return self.title

    def columns(self) -> Columns:
        return one_row(
            truth="random" if self.draw_truth else self.truth,
            mechanism=self.mechanism,
            replicates=self.replicates,
            loci=", ".join(map(str, self.loci)),
            criteria=", ".join(self.criteria),
            tau=self.tau,
            prior_mean=self.prior_mean,
            seed=self.seed,
        )


def check_sizes(sizes: Sequence[int]) -> None:
    check_count(len(sizes), "The count of sample sizes", least=1, most=_MAX_SIZES)
    for loci in sizes:
        check_count(loci, "The number of loci", least=1, most=MAX_LOCI)


class Trial(NamedTuple):
    """What one criterion made of one data set. Tied optima count equally."""

    distance: float
    correct: float
    """The truth's share of the optima."""
    optima: Ints
    """Their indices among `networks`, or if there are none, among all candidates."""
    networks: tuple[Network, ...] = ()


Replicate = dict[tuple[StudyCriterion, int], Trial]
"""A trial for each criterion and number of loci."""


def run_replicates(
    experiment: Experiment,
    numbers: Iterable[int],
    threads: int | None = 1,
    progress: Progress = silent,
) -> dict[int, Replicate]:
    truths = {number: experiment.truth_of(number) for number in numbers}
    replicates: dict[int, Replicate] = {number: {} for number in truths}
    cells = [(loci, number) for number in truths for loci in experiment.loci]
    data_sets = [experiment.data_set(*cell, part(progress, 0, 0)) for cell in cells]
    pooled, counts = stack_counts(data_sets)
    options: dict[str, Any] = {
        "reticulations": len(experiment.truth.reticulations),
        "species": experiment.truth.species,
        "tau": experiment.tau,
        "prior_mean": experiment.prior_mean,
        "threads": threads,
    }
    for done, criterion in enumerate(experiment.criteria):
        stage = nth_part(progress, done, len(experiment.criteria))
        if criterion in ("ncm", "mdc"):
            found = search_many(pooled, counts, criterion=criterion, progress=stage, **options)
            for (loci, number), optima in zip(cells, found, strict=True):
                trial = judge(truths[number], optima, part(stage, 1, 1))
                replicates[number][criterion, loci] = trial
            continue
        chosen: dict[str, Any] = options | (
            {"criterion": "ml"} if criterion == "ml" else {"prior_mean": "fit"}
        )
        for place, ((loci, number), genes) in enumerate(zip(cells, data_sets, strict=True)):
            step = nth_part(stage, place, len(cells))
            result = search(genes, top=_MAX_TIED, progress=step, **chosen)
            replicates[number][criterion, loci] = _judge_search(truths[number], result)
    return replicates


def judge(truth: Network, optima: Optima, progress: Progress = silent) -> Trial:
    known, errors = _known_errors(truth), np.empty((len(optima.indices), 2))
    for row, index in enumerate(optima.indices.tolist()):
        if not row % 100:
            progress(row / len(errors))
        errors[row] = error = known.get(index) or _error(truth, optima.candidates[index])
        if len(known) < _MAX_REMEMBERED:
            known[index] = error
    mean_distance, correct = errors.mean(axis=0).tolist()
    return Trial(mean_distance, correct, optima.indices)


def _judge_search(truth: Network, result: SearchResult) -> Trial:
    winners = tuple(scored.network.topology() for scored in result.best[: result.ties])
    mean_distance, correct = np.mean([_error(truth, found) for found in winners], axis=0).tolist()
    return Trial(mean_distance, correct, np.arange(len(winners)), winners)


def _error(truth: Network, found: Network) -> tuple[float, bool]:
    return distance(found, truth), found == truth


@lru_cache(maxsize=1)
def _known_errors(truth: Network) -> dict[int, tuple[float, bool]]:
    """By candidate, for the latest truth. With few loci the same thousands tie again and again."""
    return {}
