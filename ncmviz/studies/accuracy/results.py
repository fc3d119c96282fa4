"""The outcome of an accuracy experiment, whole or in part."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, check_criterion
from ncmviz.errors import InputError
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.distance import distance
from ncmviz.phylo.network import Network
from ncmviz.phylo.read_report import counted
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.studies.accuracy.experiment import Experiment, Replicate, Trial


@dataclass(frozen=True)
class WrongNetwork:
    network: Network
    share: float
    """Of the data sets. One with several optima is divided among them."""
    replicate: int
    """The first in which it won."""
    distance: float
    reversals: int
    """How many of the truth's arrows it has turned round, if that is all that is wrong; else 0."""
    same_displayed_trees: bool

    @property
    def fault(self) -> str:
        if self.reversals:
            return f"a mere reversal of {counted(self.reversals, 'arrow')}"
        return f"no reversal, and {'the same' if self.same_displayed_trees else 'other'} trees"

    def __str__(self) -> str:
        return f"{self.network} in {self.share:.1%}, {self.fault}"


@dataclass(frozen=True, eq=False, repr=False)
class Accuracy:
    experiment: Experiment
    replicates: Mapping[int, Replicate]
    """Those that have finished, by number."""
    limit: Mapping[CriterionName, Trial]
    """The exact outcome with infinitely many loci; empty where that is not known."""

    def trials(self, criterion: CriterionName, loci: float) -> list[Trial]:
        """One for each replicate, or just the limit if `loci` is infinite."""
        check_criterion(criterion)
        if loci == np.inf and self.limit:
            return [self.limit[criterion]]
        if loci not in self.experiment.loci:
            raise InputError(f"The numbers of loci were {self.experiment.loci}, not {loci:g}.")
        return [self.replicates[number][criterion, int(loci)] for number in sorted(self.replicates)]

    def mean(self, criterion: CriterionName) -> Floats:
        """The mean distance to the truth at each number of loci."""
        return self._values(criterion, "distance").mean(axis=1)

    def standard_error(self, criterion: CriterionName) -> Floats:
        distances = self._values(criterion, "distance")
        return distances.std(axis=1) / np.sqrt(max(len(self.replicates) - 1, 1))

    def correct(self, criterion: CriterionName) -> Floats:
        """The share of data sets that gave the truth, at each number of loci."""
        return self._values(criterion, "correct").mean(axis=1)

    def _values(self, criterion: CriterionName, field: str) -> Floats:
        trials = (self.trials(criterion, loci) for loci in self.experiment.loci)
        return np.array([[getattr(trial, field) for trial in row] for row in trials])

    def wrong_networks(
        self, criterion: CriterionName, loci: float, *, top: int = 10
    ) -> list[WrongNetwork]:
        """The commonest wrong answers at one point of the plot."""
        truth, trials = self.experiment.truth, self.trials(criterion, loci)
        pooled = np.concatenate([trial.optima for trial in trials])
        indices, first, where = np.unique(pooled, return_index=True, return_inverse=True)
        sizes = np.array([len(trial.optima) for trial in trials])
        shares = np.bincount(where, np.repeat(1 / sizes, sizes)) / len(trials)
        replicates = np.repeat(sorted(self.replicates)[: len(trials)], sizes)[first]
        space = candidates(truth.species, len(truth.reticulations))
        wrong: list[WrongNetwork] = []
        for place in np.argsort(-shares.round(12), kind="stable")[: top + 1]:
            if len(wrong) < top and (found := space[indices[place]]) != truth:
                share, replicate = float(shares[place]), int(replicates[place])
                wrong.append(WrongNetwork(found, share, replicate, *_diagnosis(truth, found)))
        return wrong

    def __repr__(self) -> str:
        sizes = [*self.experiment.loci, *[np.inf] * bool(self.limit)]
        replicates = counted(len(self.replicates), "replicate")
        lines = [
            f"{self.experiment.title}: mean distance in {replicates}",
            "loci" + "".join(f"{loci:7}" for loci in sizes),
        ]
        errors = []
        for criterion in CRITERIA:
            name, most = criterion.upper(), self.experiment.loci[-1]
            means = (np.mean([t.distance for t in self.trials(criterion, n)]) for n in sizes)
            lines.append(f"{name:4}" + "".join(f"{mean:7.2f}" for mean in means))
            for wrong in self.wrong_networks(criterion, most, top=1):
                errors.append(f"{name}'s commonest error at {most} loci: {wrong}")
        return "\n".join(lines + errors)


@lru_cache(maxsize=1024)
def _diagnosis(truth: Network, found: Network) -> tuple[float, int, bool]:
    same_trees = displayed_trees(found) == displayed_trees(truth)
    return distance(found, truth), len(turned_arrows(truth, found)), same_trees


def accuracy_csv(results: Accuracy | Iterable[Accuracy]) -> str:
    """A row for each data set and criterion. `network` is the first of its tied optima."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    panel, cell = ("scenario", "setting", "mechanism"), ("loci", "replicate", "criterion")
    writer.writerow([*panel, *cell, "distance", "correct", "ties", "network"])
    for result in [results] if isinstance(results, Accuracy) else results:
        names = [getattr(result.experiment, field) for field in panel]
        truth = result.experiment.truth
        space = candidates(truth.species, len(truth.reticulations))
        for number, replicate in sorted(result.replicates.items()):
            for (criterion, loci), trial in replicate.items():
                first = space[trial.optima[0]]
                outcome = f"{trial.distance:.10g}", f"{trial.correct:.10g}", len(trial.optima)
                writer.writerow([*names, loci, number + 1, criterion, *outcome, first])
    return text.getvalue()
