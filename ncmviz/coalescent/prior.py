"""NCM's prior on the length of every edge. Importing this loads no compiled code."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from ncmviz.errors import InputError, shown

PriorMean = float | Literal["fit"]
"""The prior's mean, or "fit" for the one that maximises the likelihood."""

MIN_PRIOR_MEAN, MAX_PRIOR_MEAN = 1e-3, 1e3


@dataclass(frozen=True)
class Prior:
    """An exponential law in coalescent units, cut off at τ. `mean` is that before the cut."""

    tau: float = math.inf
    mean: float = 1.0

    def __post_init__(self) -> None:
        check_tau(self.tau)
        check_prior_mean(self.mean)

    @property
    def is_default(self) -> bool:
        """Whether it is the paper's Exp(1), under which probabilities are simple fractions."""
        return self.tau == math.inf and self.mean == 1

    def __str__(self) -> str:
        mean = "" if self.mean == 1 else f", prior mean {self.mean:g}"
        return f"τ = {self.tau:g}{mean}".replace("inf", "∞")


def check_tau(tau: float) -> None:
    if not (isinstance(tau, Real) and tau > 0):
        raise InputError(f"τ must be above 0 (inf for no cut-off), not {shown(tau)}.")


def check_prior_mean(mean: float) -> None:
    if isinstance(mean, str) and mean == "fit":
        raise InputError("Only scores and searches can fit the prior's mean. Give a number here.")
    if not (isinstance(mean, Real) and MIN_PRIOR_MEAN <= mean <= MAX_PRIOR_MEAN):
        raise InputError(
            f"The prior's mean must be a number from {MIN_PRIOR_MEAN:g} to {MAX_PRIOR_MEAN:g}, "
            f"not {shown(mean)}."
        )


DEFAULT_PRIOR = Prior()
