"""The two criteria, as losses to be minimised, and the order of losses that tie."""

from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.engine.sweep import LEAST_COST, PROBABILITY
from ncmviz.coalescent.factors import mdc_factors, ncm_factors
from ncmviz.errors import InputError
from ncmviz.ties import tie_margin

CriterionName = Literal["ncm", "mdc"]
CRITERIA: tuple[CriterionName, ...] = ("ncm", "mdc")

Number = TypeVar("Number", float, Floats)


def check_criterion(criterion: str) -> None:
    if criterion not in CRITERIA:
        raise InputError(f"The criterion is 'ncm' or 'mdc', not {criterion!r}.")


def as_loss(score: Number, criterion: CriterionName) -> Number:
    """A score as something to minimise, or such a loss as a score again."""
    return -score if criterion == "ncm" else score


def factors(criterion: CriterionName, lineages: int, tau: float) -> tuple[Floats, int]:
    """The factor table and the algebra that make the engine score by a criterion."""
    if criterion == "ncm":
        return ncm_factors(lineages, tau), PROBABILITY
    return mdc_factors(lineages), LEAST_COST


def tree_losses(scores: Floats, criterion: CriterionName) -> Floats:
    """The engine's probabilities or costs of single gene trees, as losses that add up."""
    if criterion == "mdc":
        return scores
    # A floor on P keeps a weight of 0 from meeting an infinite loss.
    return -np.log(np.maximum(scores, np.finfo(np.float64).tiny))


def near_least(losses: Floats) -> NDArray[np.intp]:
    """The positions of the least loss and of all that tie with it."""
    least = losses.min()
    return np.flatnonzero(losses <= least + tie_margin(least))


def tie_classes(losses: Floats) -> NDArray[np.intp]:
    """Number losses 0, 1, 2, … from the least, with one number for those that tie."""
    order = np.argsort(losses)
    ordered = losses[order]
    classes = np.empty(len(losses), np.intp)
    classes[order] = np.cumsum(np.diff(ordered, prepend=ordered[:1]) > tie_margin(ordered))
    return classes


def leading(losses: Floats, count: int) -> NDArray[np.intp]:
    """The positions of the least losses, best first. Ties keep their order."""
    near = np.arange(len(losses))
    if len(losses) > count:
        cutoff = np.partition(losses, count - 1)[count - 1]
        near = near[losses <= cutoff + tie_margin(cutoff)]
    return near[np.argsort(tie_classes(losses[near]), kind="stable")[:count]]
