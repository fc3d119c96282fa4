"""The three criteria that judge a network. Importing this loads no compiled code."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.errors import InputError

CriterionName = Literal["ncm", "mdc", "ml"]

PROBABILITY, LEAST_COST, COUNT = range(3)
"""The engine's algebras: sum of products, minimum of sums, and number of histories."""

CERTAIN = 1e-13
"""A log-probability so near 0 is made exactly 0, or rounding would break its ties."""


@dataclass(frozen=True)
class Criterion:
    """What tells the criteria apart.

    >>> criterion_named("ncm").label, MDC.score_name, NCM.loss(-2.5), MDC.loss(3.0)
    ('NCM', 'cost', 2.5, 3.0)
    """

    key: CriterionName
    label: str
    score_name: str
    sign: int
    """1 if a higher score is better, and −1 if a lower one is."""
    algebra: int

    def loss[Number: (float, Floats)](self, score: Number) -> Number:
        """A score as something to minimise, or such a loss as a score again."""
        return -score if self.sign > 0 else score

    def factors(self, lineages: int, prior: Prior = DEFAULT_PRIOR) -> Floats:
        """The factor table that serves every network. ML has none, as it fits each its own."""
        from ncmviz.coalescent.factors import mdc_factors, ncm_factors

        check_criterion(self.key)
        return (
            ncm_factors(lineages, prior.tau, prior.mean) if self is NCM else mdc_factors(lineages)
        )

    def tree_scores(self, values: Floats) -> Floats:
        """The engine's probabilities or costs of single gene trees, as scores that add up."""
        if self.algebra == LEAST_COST:
            return values
        # A floor on P keeps a weight of 0 from meeting an infinite score.
        logs = np.log(np.maximum(values, np.finfo(np.float64).tiny))
        logs[logs > -CERTAIN] = 0
        return logs


NCM = Criterion("ncm", "NCM", "log-likelihood", 1, PROBABILITY)
MDC = Criterion("mdc", "MDC", "cost", -1, LEAST_COST)
ML = Criterion("ml", "ML", "fitted log-likelihood", 1, PROBABILITY)

_BY_NAME = {criterion.key: criterion for criterion in (NCM, MDC, ML)}
ALL_CRITERIA = tuple(_BY_NAME)
CRITERIA: tuple[CriterionName, ...] = ("ncm", "mdc")
"""Those that need no fit, so that every candidate can be scored."""


def check_criterion(criterion: str, among: Collection[str] = CRITERIA) -> None:
    if not isinstance(criterion, str) or criterion not in among:
        *others, last = map(repr, among)
        raise InputError(f"The criterion is {', '.join(others)} or {last}, not {criterion!r}.")


def criterion_named(name: CriterionName | Criterion) -> Criterion:
    if isinstance(name, Criterion):
        return name
    check_criterion(name, ALL_CRITERIA)
    return _BY_NAME[name]


def as_loss[Number: (float, Floats)](score: Number, criterion: CriterionName) -> Number:
    """`Criterion.loss`, for a criterion's name."""
    return criterion_named(criterion).loss(score)
