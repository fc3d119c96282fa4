"""The four figures of Spencer, Susko & Roger (2005), Mol. Biol. Evol. 22:1161–1164."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from ncmviz.errors import InputError
from ncmviz.heterotachy.accuracy import (
    INNER_LENGTHS,
    REPLICATES,
    SITES,
    HeterotachyAccuracy,
    heterotachy_accuracy,
)
from ncmviz.heterotachy.design import MODELS, PARTITIONS, HeterotachyDesign
from ncmviz.heterotachy.methods import METHODS, STANDARD_METHODS
from ncmviz.progress import Progress, nth_part, silent


class PaperFigure(NamedTuple):
    subject: str
    designs: tuple[HeterotachyDesign, ...]
    sites: int = SITES
    methods: tuple[str, ...] = STANDARD_METHODS


FIGURES = {
    1: PaperFigure(
        "15 pairs",
        tuple(HeterotachyDesign(pair) for pair in combinations(PARTITIONS, 2)),
    ),
    2: PaperFigure(
        "K2P + Γ",
        tuple(HeterotachyDesign(pair, model="k2p+g") for pair in ("AC+BD", "BC+BD")),
    ),
    3: PaperFigure(
        "all six",
        tuple(HeterotachyDesign("all", model=model) for model in MODELS),
        sites=12_000,
    ),
    4: PaperFigure("mixture", (HeterotachyDesign("AC+BD"),), methods=tuple(METHODS)),
}


def heterotachy_figure(
    number: int,
    *,
    inner: float | Sequence[float] = INNER_LENGTHS,
    replicates: int = REPLICATES,
    seed: int = 0,
    progress: Progress = silent,
) -> list[HeterotachyAccuracy]:
    """Rerun the paper's Fig. 1, 2, 3 or 4.

    Args:
        number: Which figure.
        inner: The lengths r of the inner edge.
        replicates: How many data sets are drawn at each r.
        seed: For the random numbers.

    Returns:
        A `HeterotachyAccuracy` for each panel.

    >>> [panel.design.name for panel in heterotachy_figure(2, replicates=2)]
    ['AC+BD', 'BC+BD']
    """
    if number not in list(FIGURES):
        raise InputError(f"The paper has figures 1, 2, 3 and 4, not {number!r}.")
    _, designs, sites, methods = FIGURES[number]
    return [
        heterotachy_accuracy(
            design,
            inner=inner,
            sites=sites,
            replicates=replicates,
            methods=methods,
            seed=seed,
            progress=nth_part(progress, index, len(designs)),
        )
        for index, design in enumerate(designs)
    ]
