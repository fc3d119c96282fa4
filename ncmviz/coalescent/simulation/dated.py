"""Random dated networks: a species tree with pulses of gene flow between contemporaries."""

from collections.abc import Hashable, Iterable
from itertools import permutations
from numbers import Integral
from string import ascii_uppercase

import numpy as np

from ncmviz.coalescent.simulation.simulate import Seed, random_numbers
from ncmviz.errors import InputError, check_count
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.draft import Draft
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network

Range = float | tuple[float, float]
"""One value, or the least and the greatest of a uniform draw."""

_MAX_PULSES = 6
_ATTEMPTS = 500


def random_dated_network(
    species: int | Iterable[str],
    pulses: int = 1,
    *,
    gamma: Range = (0.1, 0.4),
    intervals: Range = (0.5, 1.5),
    seed: Seed = None,
) -> Network:
    """A random tree whose leaves are all of one age, with pulses of gene flow on it.

    A pulse is an edge of length 0 between two lineages that are alive at one time. Every pulse
    adds displayed trees, so none joins sisters.

    Args:
        species: Their names, or a number of them to be called A, B, C and so on.
        pulses: The number of reticulations.
        gamma: The share of its genes that a recipient takes from the donor, or a range of shares.
        intervals: The time between one speciation and the next in coalescent units, or a range.
        seed: The same seed gives the same network.

    Returns:
        A network with all its lengths and γ, ready for `simulate`.

    >>> network = random_dated_network(5, pulses=2, gamma=0.25, seed=0)
    >>> network.species, sorted(network.gammas.values())
    (('A', 'B', 'C', 'D', 'E'), [0.25, 0.25, 0.75, 0.75])
    """
    if isinstance(species, Integral):
        check_count(int(species), "The number of species", least=2, most=len(ascii_uppercase))
        species = list(ascii_uppercase[: int(species)])
    names = sorted(set(split_names(species, ())))  # type: ignore[arg-type]
    check_count(len(names), "The number of species", least=2, most=len(ascii_uppercase))
    check_count(pulses, "The number of pulses", least=0, most=_MAX_PULSES)
    shares, times = _bounds(gamma, "γ", below=1), _bounds(intervals, "An interval", below=np.inf)
    rng = random_numbers(seed)
    for _ in range(_ATTEMPTS):
        network = _draw(names, rng.uniform(*shares, pulses).tolist(), times, rng)
        if not idle_reticulations(network):
            return network
    raise InputError(
        f"{len(names)} species leave no room for {pulses} pulses that all add displayed trees. "
        "Ask for fewer pulses or more species."
    )


def _bounds(value: Range, name: str, *, below: float) -> tuple[float, float]:
    try:
        low, high = np.broadcast_to(np.asarray(value, np.float64), 2).tolist()
    except TypeError, ValueError:
        low = high = np.nan
    if not 0 < low <= high < below:
        raise InputError(
            f"{name} must be a number above 0 and below {below:g}, or a pair of them with the "
            f"smaller first, not {value!r}."
        )
    return low, high


def _draw(
    names: list[str], gammas: list[float], intervals: tuple[float, float], rng: np.random.Generator
) -> Network:
    """Go back in time from the leaves, through speciations and pulses in turn."""
    speciations = rng.uniform(*intervals, len(names) - 1).cumsum().tolist()
    # Once only two lineages are left they are sisters, and flow between them adds no tree.
    moments = rng.uniform(0, speciations[max(len(names) - 3, 0)], len(gammas)).tolist()
    events = [(age, 0.0) for age in speciations] + list(zip(moments, gammas, strict=True))
    draft = Draft(names={name: name for name in names})
    # Each lineage has its newest node, that node's age, and the γ of the edge above it.
    alive: list[tuple[Hashable, float, float | None]] = [(name, 0.0, None) for name in names]
    for age, gamma in sorted(events):
        pairs = list(permutations(range(len(alive)), 2))
        chosen = pairs[rng.integers(len(pairs))]
        donor = object()
        recipient = object() if gamma else donor
        for parent, lineage in zip((donor, recipient), chosen, strict=True):
            child, born, share = alive[lineage]
            draft.add(parent, child, length=age - born, gamma=share)
        alive[chosen[0]] = (donor, age, None)
        if gamma:
            draft.add(donor, recipient, length=0.0, gamma=gamma)
            alive[chosen[1]] = (recipient, age, 1 - gamma)
        else:
            del alive[chosen[1]]
    return Network.from_draft(draft)
