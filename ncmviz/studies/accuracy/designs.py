"""Sets of experiments: the paper's scenarios, and random dated networks."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import product
from numbers import Real
from typing import Any

from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.simulation.dated import random_dated_network
from ncmviz.coalescent.simulation.mechanisms import MECHANISMS, Mechanism, check_mechanism
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.examples.networks import SCENARIOS, scenario
from ncmviz.phylo.moves import set_parameters
from ncmviz.phylo.names import split_names
from ncmviz.phylo.network import Network
from ncmviz.studies.accuracy.experiment import PAPER_LOCI, STUDY_CRITERIA, Experiment, check_sizes

Criteria = str | Iterable[str]

PAPER_REPLICATES: dict[Mechanism, int] = dict.fromkeys(MECHANISMS, 20) | {"common": 100}
_KEEP_GAMMA: tuple[Mechanism, ...] = ("common", "lengths")


def paper_experiments(
    *,
    scenarios: str | Iterable[str] = SCENARIOS,
    settings: int | Iterable[int] = (1, 2),
    mechanisms: str | Iterable[Mechanism] | None = None,
    gammas: float | Iterable[float] | None = None,
    replicates: int | None = None,
    loci: int | Iterable[int] = PAPER_LOCI,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    criteria: Criteria = CRITERIA,
    seed: int = 0,
) -> list[Experiment]:
    """The 16 panels of Fig. 3 and 5, some of them, or the same with weaker gene flow.

    Args:
        scenarios: Any of "I", "II", "III" and "IV".
        settings: In setting 1 or 2, that is the mean of every t.
        mechanisms: As for `simulate`. By default "common" and "uniform", or with `gammas`, "common"
            and "lengths".
        gammas: The shares that each hybrid takes from its donor, in place of the paper's 0.5.
        replicates: Data sets of each size. By default 100 under a common mechanism and otherwise
            20, as in the paper.
        loci: The sizes of the data sets.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        criteria: Any of "ncm", "mdc", "ncm-fit" (NCM with its prior's mean fitted) and "ml".
        seed: For the random numbers.

    Returns:
        An `Experiment` for each combination, to give to `run_experiments`.

    >>> sum(len(panel.loci) * panel.replicates for panel in paper_experiments())
    6720
    >>> print(paper_experiments(scenarios="I", gammas=0.1)[0].truth)
    ((A:2,((B:1,C:1):1)#H1:0::0.9):1,(#H1:0::0.1,D:2):1);
    """
    if mechanisms is None:
        mechanisms = ("common", "uniform") if gammas is None else _KEEP_GAMMA
    experiments = []
    choices = map(_several, (mechanisms, scenarios, settings, gammas))
    for mechanism, name, setting, gamma in product(*choices):
        shared = shared_fields(mechanism, replicates, loci, tau, prior_mean, criteria, seed)
        check_count(setting, "The branch-length setting", least=1, most=2)
        truth = scenario(name, times=[setting] * 4)
        if gamma is not None:
            _check_gamma(gamma, mechanism)
            truth = _with_flow(truth, gamma)
        elif mechanism == "lengths":
            gamma = 0.5  # in the title, which is otherwise that of "uniform"
        experiments.append(Experiment(truth, scenario=name, setting=setting, gamma=gamma, **shared))
    return experiments


def dated_experiments(
    *,
    species: int = 6,
    pulses: int = 1,
    gammas: float | Iterable[float] = (0.1, 0.3),
    mechanisms: str | Iterable[Mechanism] = _KEEP_GAMMA,
    replicates: int | None = None,
    loci: int | Iterable[int] = 1000,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    criteria: Criteria = tuple(STUDY_CRITERIA),
    seed: int = 0,
) -> list[Experiment]:
    """Experiments in which each replicate has its own `random_dated_network`.

    The networks differ between experiments only in γ, so that their results are paired.

    Args:
        species: How many species.
        pulses: How many pulses of gene flow.
        gammas: The shares that each recipient takes from its donor.
        mechanisms: "common" if loci share their lengths, and "lengths" if each draws its own.
        replicates: How many networks; by default 30.
        loci: The sizes of the data sets.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        criteria: Any of "ncm", "mdc", "ncm-fit" (NCM with its prior's mean fitted) and "ml".
        seed: For the random numbers.

    Returns:
        An `Experiment` for each mechanism and γ, to give to `run_experiments`.

    >>> dated_experiments(species=5)[0]
    <Experiment: Random, 5 species, 1 pulse, common mechanism, γ = 0.1>
    """
    check_seed(seed)
    replicates = 30 if replicates is None else replicates
    experiments = []
    for mechanism, gamma in product(_several(mechanisms), _several(gammas)):
        shared = shared_fields(mechanism, replicates, loci, tau, prior_mean, criteria, seed)
        _check_gamma(gamma, mechanism)
        draw = partial(random_dated_network, species, pulses, gamma=gamma)
        experiments.append(Experiment(draw(seed=(seed, 0)), gamma=gamma, draw_truth=draw, **shared))
    return experiments


def shared_fields(
    mechanism: Mechanism,
    replicates: int | None,
    loci: int | Iterable[int],
    tau: float,
    prior_mean: float,
    criteria: Criteria,
    seed: int,
) -> dict[str, Any]:
    """The fields of an `Experiment` that every design reads in the same way."""
    check_mechanism(mechanism)
    sizes = _several(loci)
    check_sizes(sizes)
    return {
        "mechanism": mechanism,
        "replicates": PAPER_REPLICATES[mechanism] if replicates is None else replicates,
        "loci": tuple(sorted(sizes)),
        "tau": tau,
        "prior_mean": prior_mean,
        "criteria": tuple(_several(criteria)),
        "seed": seed,
    }


def _several(values: Any) -> list[Any]:
    """One value, a collection, or names with commas between them; each only once."""
    if isinstance(values, str):
        values = split_names(values, ())
    return list(dict.fromkeys(values)) if isinstance(values, Iterable) else [values]


def _check_gamma(gamma: float, mechanism: Mechanism) -> None:
    if not (isinstance(gamma, Real) and 0 < gamma < 1):
        raise InputError(f"γ must be a number between 0 and 1, not {gamma!r}.")
    if mechanism not in _KEEP_GAMMA:
        raise InputError(
            f"Under the mechanism {mechanism!r} each locus draws its own γ, so none can be set. "
            "Use 'common', or 'lengths' to draw only the times."
        )


def _with_flow(network: Network, gamma: float) -> Network:
    """γ goes on each reticulation's edge from the species that is last in the alphabet."""
    for node in network.reticulations:
        donor = max(network.parents[node], key=lambda parent: max(network.clusters[parent]))
        network = set_parameters(network, (donor, node), gamma=gamma)
    return network
