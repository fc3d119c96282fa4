"""How many reticulations: the best network with each number is tested until one passes.

When loci differ in their lengths, the likeliest network may spend a reticulation on that. So a
network counts only if it accounts for the asymmetry that called for the reticulation.
"""

from dataclasses import dataclass, replace
from functools import partial

from ncmviz.coalescent.engine.limits import TOO_MUCH_WORK
from ncmviz.errors import InputError
from ncmviz.inference.likelihood.fitter import CLOSE
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.asymmetry import Asymmetry
from ncmviz.studies.gene_flow.contenders import Contenders
from ncmviz.studies.gene_flow.quartets import Quartets
from ncmviz.studies.gene_flow.sign_flips import SignFlips

LEVEL = 0.025
"""The largest p-value at which a reticulation is called real."""

_MAX_NULLS, _FITTED_RIVALS = 4, 8
_LEAST_Z, _INVERTED_Z, _GLARING_Z = 2.0, 3.0, 4.0


@dataclass(frozen=True, eq=False)
class ReticulationStep:
    """One number of reticulations."""

    reticulations: int
    test: Asymmetry | None = None
    """Of the best network with one fewer."""
    outcome: SignFlips | None = None
    """Of that test, or of the same for a runner-up if that has the greater p-value."""
    worst_quartet: float | None = None
    """If given, a network that leaves a quartet with so great a |z| does not count."""

    @property
    def accepted(self) -> bool:
        return self.outcome is None or self.outcome.p_value <= LEVEL


class Steps:
    """`progress` is only given the chance to cancel."""

    def __init__(
        self, quartets: Quartets, contenders: Contenders, seed: int, progress: Progress
    ) -> None:
        self._quartets, self._contenders = quartets, contenders
        self._seed, self._progress = seed, progress
        self.taken = [ReticulationStep(0)]
        """With 0, 1, 2, … reticulations."""

    def test_next(self) -> ReticulationStep:
        """Test the last step's best network. This needs no fit of any with more reticulations."""
        self._settle(self.taken[-1])
        step = self._after(self.taken[-1])
        if step.accepted and (stricter := self._stricter(self.taken[-1])):
            self._settle(stricter)
            if not (retried := self._after(stricter)).accepted:
                self.taken[-1], step = stricter, retried
        self.taken.append(step)
        return step

    def admitted(self, step: ReticulationStep) -> list[Network]:
        """The best fitted network that counts, and then all that are less likely."""
        ranked = self._contenders.ranked(step.reticulations)
        counting = (at for at, network in enumerate(ranked) if self._counts(network, step))
        return ranked[next(counting, 0) :]

    def _counts(self, network: Network, step: ReticulationStep) -> bool:
        if step.worst_quartet is not None and self._worst(network) >= step.worst_quartet:
            return False
        if not (step.test and step.accepted):
            return True
        strongest, own = step.test.z_scores([step.test.rivals[0], network])
        return own >= max(_LEAST_Z, strongest / 2) and not idle_reticulations(network)

    def _after(self, last: ReticulationStep) -> ReticulationStep:
        nulls, height = self.admitted(last)[:_MAX_NULLS], self._contenders.height
        # A runner-up may be the truth, so each must be rejected too.
        close = [null for null in nulls if height(null) > height(nulls[0]) - CLOSE]
        best, *others = (Asymmetry(self._quartets, null, self._progress) for null in close)
        tests = [best, *(test for test in others if test.inversion() < _INVERTED_Z)]
        outcomes = (test.outcome(self._seed) for test in tests)
        return ReticulationStep(
            last.reticulations + 1, best, max(outcomes, key=lambda o: o.p_value)
        )

    def _settle(self, step: ReticulationStep) -> None:
        """Climb among the networks admitted, which the search by likelihood may have passed by."""
        if step.test:
            self._contenders.add(step.test.rivals[:_FITTED_RIVALS], self._progress)
        if not self._contenders.ranked(step.reticulations):
            raise InputError(
                f"The networks that these data need are too slow to fit. {TOO_MUCH_WORK}"
            )
        self._contenders.climb(partial(self.admitted, step), self._progress)

    def _stricter(self, step: ReticulationStep) -> ReticulationStep | None:
        """For a more symmetric network that is likelier than the best once loci may differ."""
        best = self.admitted(step)[0]
        stricter = replace(step, worst_quartet=min(_GLARING_Z, self._worst(best)))
        height = partial(self._contenders.two_class_height, progress=self._progress)
        other = self.admitted(stricter)[0]
        is_better = self._counts(other, stricter) and height(other) > height(best)
        return stricter if is_better else None

    def _worst(self, network: Network) -> float:
        return Asymmetry(self._quartets, network).worst_quartet()
