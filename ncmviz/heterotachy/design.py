"""How the sites evolve: partitions of the tree AB|CD, their edge lengths and the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np

from ncmviz.errors import InputError
from ncmviz.heterotachy.patterns import (
    JC_TRANSITIONS,
    TAXA,
    Floats,
    PatternClasses,
    pattern_classes,
)

PARTITIONS = ("AB", "AC", "AD", "BC", "BD", "CD")
"""The six ways to choose two long terminal edges, named by the long pair."""
MODELS = {"jc": "Jukes–Cantor", "k2p+g": "K2P + Γ"}
LONGEST_EDGE = 3.0
"""Little signal is left on a longer edge, and rounding would start to decide between trees."""

TS_TV_RATIO = 2.0
GAMMA_SHAPE = 1.0


@dataclass(frozen=True, init=False)
class HeterotachyDesign:
    """Partitions of sites that share the tree AB|CD but not its edge lengths.

    A partition has two `long` and two `short` terminal edges, in substitutions a site, and is
    named by its long pair.

    Args:
        partitions: Text like "AC+BD", a list, or "all".
        long: The length of a long edge.
        short: The length of a short edge.
        proportions: The partitions' relative numbers of sites; equal by default.
        model: "jc", or "k2p+g" for twice as many transitions as transversions and gamma rates
            of shape 1.

    >>> design = HeterotachyDesign("AC+BD", proportions=[3, 1])
    >>> design.name, design.proportions
    ('AC+BD', (0.75, 0.25))
    """

    partitions: tuple[str, ...]
    long: float
    short: float
    proportions: tuple[float, ...]
    model: str

    def __init__(
        self,
        partitions: str | Sequence[str] = "AC+BD",
        *,
        long: float = 0.75,
        short: float = 0.05,
        proportions: Sequence[float] | None = None,
        model: str = "jc",
    ) -> None:
        names = _read_partitions(partitions)
        long, short = check_length("The long length", long), check_length("The short length", short)
        if short > long:
            raise InputError(
                f"The short length ({short:g}) must not exceed the long one ({long:g}). "
                "Swap them, or shorten the short edges."
            )
        if model not in MODELS:
            raise InputError(f"The model must be {' or '.join(MODELS)}, not {model!r}.")
        shares = _read_proportions(proportions, len(names))
        vars(self).update(partitions=names, long=long, short=short, proportions=shares, model=model)

    @property
    def name(self) -> str:
        return "all" if self.partitions == PARTITIONS else "+".join(self.partitions)

    @property
    def gamma(self) -> bool:
        return self.model == "k2p+g"

    @property
    def classes(self) -> PatternClasses:
        return pattern_classes(k2p=self.gamma)

    def lengths(self, inner: float) -> Floats:
        """Edge lengths by partition, in the order A, B, C, D, inner."""
        inner = check_length("The inner length r", inner)
        return np.array(
            [
                [*(self.long if taxon in pair else self.short for taxon in TAXA), inner]
                for pair in self.partitions
            ]
        )

    def probabilities(self, lengths: Floats) -> Floats:
        """The exact probability of each pattern class on AB|CD, for each row of `lengths`."""
        if self.gamma:
            exponents = self.classes.exponents(lengths, TS_TV_RATIO / (1 + TS_TV_RATIO))
            # The mean of exp(−rate × exponent) over the continuous gamma.
            return self.classes.probabilities((1 + exponents / GAMMA_SHAPE) ** -GAMMA_SHAPE)
        return self.classes.probabilities(np.exp(-self.classes.exponents(lengths, JC_TRANSITIONS)))

    def frequencies(self, inner: float) -> Floats:
        """The expected share of all sites, by partition and pattern class."""
        return np.array(self.proportions)[:, None] * self.probabilities(self.lengths(inner))


DesignLike = HeterotachyDesign | str | Sequence[str]


def as_design(design: DesignLike) -> HeterotachyDesign:
    """Partitions alone stand for the paper's lengths, equal proportions and Jukes–Cantor."""
    return design if isinstance(design, HeterotachyDesign) else HeterotachyDesign(design)


def check_length(what: str, length: float) -> float:
    if not isinstance(length, Real) or not 0 <= length <= LONGEST_EDGE:
        raise InputError(
            f"{what} must be from 0 to {LONGEST_EDGE:g} substitutions a site, not {length}."
        )
    return float(length)


def _read_partitions(partitions: str | Sequence[str]) -> tuple[str, ...]:
    if isinstance(partitions, str):
        partitions = PARTITIONS if partitions.lower() == "all" else partitions.split("+")
    names = tuple("".join(sorted(str(name).strip().upper())) for name in partitions)
    if not names:
        raise InputError("Choose at least one partition, as in AC+BD.")
    for given, name in zip(partitions, names, strict=True):
        if name not in PARTITIONS:
            raise InputError(
                f"A partition is named by its two long edges ({', '.join(PARTITIONS)}), "
                f"not {given!r}. Join several with +, as in AC+BD, or write all."
            )
        if names.count(name) > 1:
            raise InputError(f"Partition {name} is named twice. Raise its proportion instead.")
    return names


def _read_proportions(proportions: Sequence[float] | None, count: int) -> tuple[float, ...]:
    shares = [1.0] * count if proportions is None else list(proportions)
    if len(shares) != count:
        raise InputError(f"Give one proportion for each partition: {count}, not {len(shares)}.")
    for share in shares:
        if not isinstance(share, Real) or not 0 < share < 1e300:
            raise InputError(
                f"A proportion must be a positive number, not {share}. "
                "Leave out a partition that has no sites."
            )
    return tuple(float(share / sum(shares)) for share in shares)
