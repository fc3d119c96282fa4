"""The outcome of an accuracy experiment, whole or in part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.errors import InputError
from ncmviz.inference.exhaustive.candidates import candidates
from ncmviz.phylo.displayed import displayed_trees
from ncmviz.phylo.network import Network
from ncmviz.phylo.properties import distance
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.studies.accuracy.experiment import (
    STUDY_CRITERIA,
    Experiment,
    Replicate,
    StudyCriterion,
    Trial,
)
from ncmviz.tabular import Columns, Tabular, one_row
from ncmviz.text import counted

_MAX_DIAGNOSED = 100


@dataclass(frozen=True)
class WrongNetwork(Tabular):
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

    def headline(self) -> str:
        return f"{self.network} in {self.share:.1%}, {self.fault}"

    def columns(self) -> Columns:
        return one_row(**vars(self))

    def __str__(self) -> str:
        return self.headline()


@dataclass(frozen=True, eq=False)
class Accuracy(Tabular):
    experiment: Experiment
    replicates: Mapping[int, Replicate]
    """Those that have finished, by number."""
    limit: Mapping[StudyCriterion, Trial]
    """The exact outcome with infinitely many loci, for the criteria where that is known."""

    def trials(self, criterion: StudyCriterion, loci: float) -> list[Trial]:
        """One for each replicate, or just the limit if `loci` is infinite."""
        if criterion not in (run := self.experiment.criteria):
            raise InputError(f"The criterion is one of {', '.join(run)}, not {criterion!r}.")
        if loci == np.inf and criterion in self.limit:
            return [self.limit[criterion]]
        if loci not in self.experiment.loci:
            raise InputError(f"The numbers of loci were {self.experiment.loci}, not {loci!r}.")
        return [self.replicates[number][criterion, int(loci)] for number in sorted(self.replicates)]

    def mean(self, criterion: StudyCriterion) -> Floats:
        """The mean distance to the truth at each number of loci."""
        return self._values(criterion, "distance").mean(axis=1)

    def standard_error(self, criterion: StudyCriterion) -> Floats:
        distances = self._values(criterion, "distance")
        return distances.std(axis=1) / np.sqrt(max(len(self.replicates) - 1, 1))

    def correct(self, criterion: StudyCriterion) -> Floats:
        """The share of data sets that gave the truth, at each number of loci. Ties are divided."""
        return self._values(criterion, "correct").mean(axis=1)

    def found(self, criterion: StudyCriterion) -> Floats:
        """The share in which the truth was optimal, alone or tied, at each number of loci."""
        return (self._values(criterion, "correct") > 0).mean(axis=1)

    def _values(self, criterion: StudyCriterion, field: str) -> Floats:
        trials = (self.trials(criterion, loci) for loci in self.experiment.loci)
        return np.array([[getattr(trial, field) for trial in row] for row in trials])

    def limit_verdict(self, criterion: StudyCriterion) -> str:
        """What a criterion in `limit` does with infinite data, in words to follow its name."""
        (trial,) = self.trials(criterion, np.inf)
        if not trial.correct:
            return "is misled"
        if not (others := len(trial.optima) - 1):
            return "finds the truth"
        tied = self.wrong_networks(criterion, np.inf, top=min(others, _MAX_DIAGNOSED))
        all_reversals = sum(bool(wrong.reversals) for wrong in tied) == others
        kind = "reversal" if all_reversals else "other network"
        return f"ties the truth with {counted(others, kind)}"

    def wrong_networks(
        self, criterion: StudyCriterion, loci: float, *, top: int = 10
    ) -> list[WrongNetwork]:
        """The commonest wrong answers at one point of the plot.

        Where each replicate has its own truth, so has each wrong answer, and none is pooled.
        """
        trials = self.trials(criterion, loci)
        space, pooled = self._pooled(trials)
        sizes = np.array([len(trial.optima) for trial in trials])
        replicates = np.repeat(sorted(self.replicates)[: len(trials)] or 0, sizes)
        keys = pooled + len(space) * replicates if self.experiment.draw_truth else pooled
        _, first, where = np.unique(keys, return_index=True, return_inverse=True)
        shares = np.bincount(where, np.repeat(1 / sizes, sizes)) / len(trials)
        wrong: list[WrongNetwork] = []
        for place in np.argsort(-shares.round(12), kind="stable"):
            if len(wrong) >= top:
                break
            found, replicate = space[pooled[first[place]]], int(replicates[first[place]])
            if found != (truth := self.experiment.truth_of(replicate)):
                diagnosis = _diagnosis(truth, found)
                wrong.append(WrongNetwork(found, float(shares[place]), replicate, *diagnosis))
        return wrong

    def first_optimum(self, trial: Trial) -> Network:
        return (trial.networks or self._candidates())[trial.optima[0]]

    def _pooled(self, trials: Sequence[Trial]) -> tuple[Sequence[Network], Ints]:
        """Distinct networks, and the place among them of each optimum of each trial."""
        if not trials[0].networks:
            return self._candidates(), np.concatenate([trial.optima for trial in trials])
        places: dict[Network, int] = {}
        pooled = [places.setdefault(n, len(places)) for trial in trials for n in trial.networks]
        return list(places), np.array(pooled)

    def _candidates(self) -> Sequence[Network]:
        truth = self.experiment.truth
        return candidates(truth.species, len(truth.reticulations))

    def headline(self) -> str:
        return f"{self.experiment.title}, {counted(len(self.replicates), 'replicate')}"

    def columns(self) -> Columns:
        """A row for each criterion and number of loci."""
        criteria, loci = self.experiment.criteria, self.experiment.loci
        measures = {
            "mean_distance": self.mean,
            "standard_error": self.standard_error,
            "correct": self.correct,
            "found": self.found,
        }
        return {
            "criterion": np.repeat(criteria, len(loci)),
            "loci": loci * len(criteria),
            **{name: np.ravel([of(c) for c in criteria]) for name, of in measures.items()},
        }

    def __str__(self) -> str:
        experiment, most = self.experiment, self.experiment.loci[-1]
        width = max(len("loci"), *map(len, experiment.criteria))
        sizes = [*experiment.loci, *[np.inf] * bool(self.limit)]
        lines = [
            f"{experiment.title}: mean distance in {counted(len(self.replicates), 'replicate')}",
            f"{'loci':{width}}" + "".join(f"{loci:7}" for loci in sizes),
        ]
        errors = []
        for criterion in experiment.criteria:
            name, means = STUDY_CRITERIA[criterion], self.mean(criterion).tolist()
            if criterion in self.limit:
                means.append(self.limit[criterion].distance)
            lines.append(f"{name:{width}}" + "".join(f"{mean:7.2f}" for mean in means))
            if not experiment.draw_truth:
                for wrong in self.wrong_networks(criterion, most, top=1):
                    errors.append(f"{name}'s commonest error at {most} loci: {wrong}")
        return "\n".join(lines + errors)


@lru_cache(maxsize=256)
def _diagnosis(truth: Network, found: Network) -> tuple[float, int, bool]:
    same_trees = displayed_trees(found) == displayed_trees(truth)
    return distance(found, truth), len(turned_arrows(truth, found)), same_trees
