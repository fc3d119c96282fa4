"""How many reticulations: each is tested against the best network with one fewer."""

from collections.abc import Iterator
from dataclasses import dataclass

from ncmviz.inference.likelihood.fitter import CLOSE
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.studies.gene_flow.asymmetry import Asymmetry
from ncmviz.studies.gene_flow.contenders import Contenders
from ncmviz.studies.gene_flow.triplets import Triplets

LEVEL = 0.025
"""The largest p-value at which a reticulation is called real."""

_MAX_NULLS, _FITTED_RIVALS = 4, 4
_LEAST_Z = 2.0


@dataclass(frozen=True, eq=False)
class Step:
    """One number of reticulations."""

    reticulations: int
    accepted: bool
    test: Asymmetry | None = None
    """Of the best network with one fewer, if that was accepted."""
    p_value: float | None = None
    z: float | None = None

    def admitted(self, contenders: Contenders) -> list[Network]:
        """The fitted networks with so many reticulations, best first.

        The likeliest may spend a reticulation on lengths that differ among loci. Then only those
        count that account for the asymmetry.
        """
        ranked = contenders.ranked(self.reticulations)
        if not (self.accepted and self.test and self.z):
            return ranked
        scores, bar = self.test.z_scores(ranked), max(_LEAST_Z, self.z / 2)
        real = [
            n for n, z in zip(ranked, scores, strict=True) if z >= bar and not idle_reticulations(n)
        ]
        return real if real and real[0] != ranked[0] else ranked


def steps(
    triplets: Triplets, contenders: Contenders, most: int, seed: int, progress: Progress
) -> Iterator[Step]:
    """The steps with 0, 1, 2, … reticulations. Testing stops at the first that is not accepted."""
    step = Step(0, accepted=True)
    yield step
    for level in range(1, most + 1):
        if step.accepted:
            step = next_step(step, triplets, contenders, seed, progress)
        else:
            step = Step(level, accepted=False)
        if not contenders.ranked(level):
            return
        yield step


def next_step(
    last: Step, triplets: Triplets, contenders: Contenders, seed: int, progress: Progress
) -> Step:
    nulls = last.admitted(contenders)[:_MAX_NULLS]
    test = Asymmetry(triplets, nulls[0])
    p_value, z = test.p_value(seed), float(test.z_scores(test.rivals[:1])[0])
    # The runners-up may be the truth, so each of them must be rejected too.
    for null in nulls[1:]:
        progress(0)
        if contenders.height(null) > contenders.height(nulls[0]) - CLOSE:
            p_value = max(p_value, Asymmetry(triplets, null).p_value(seed))
    if p_value <= LEVEL:
        contenders.add(test.rivals[:_FITTED_RIVALS], progress)
    step = Step(last.reticulations + 1, p_value <= LEVEL, test, p_value, z)
    if step.accepted:
        contenders.climb(lambda: step.admitted(contenders), progress)
    return step
