"""How near each criterion comes to the true network, as in Fig. 3 and 5 of Tidwell & Nakhleh."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing
from functools import partial

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.coalescent.distribution import Individuals, sample_individuals
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.prior import check_tau
from ncmviz.coalescent.simulation.mechanisms import Mechanism, check_mechanism
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.examples.networks import SCENARIOS, scenario
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.effort import search_effort
from ncmviz.inference.exhaustive.batch_scorer import has_table
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.accuracy.experiment import (
    PAPER_LOCI,
    Experiment,
    Replicate,
    Trial,
    judge,
    run_replicates,
)
from ncmviz.studies.accuracy.results import Accuracy
from ncmviz.studies.limits.infinite_data import infinite_data

PAPER_REPLICATES: dict[Mechanism, int] = {"common": 100, "uniform": 20, "prior": 20}
MAX_REPLICATES = 10_000
MAX_LOCI = 100_000
_MAX_SIZES = 30
_SECONDS_PER_JOB = 0.3
_MAX_PER_JOB = 10

OnInterimAccuracy = Callable[[Accuracy], None]
"""Called with an experiment's results so far, whenever more of its replicates finish."""

_Job = tuple[int, range]
_Finished = Generator[tuple[int, dict[int, Replicate]], None, None]


def accuracy(
    truth: NetworkLike,
    *,
    mechanism: Mechanism = "common",
    replicates: int | None = None,
    loci: int | Iterable[int] = PAPER_LOCI,
    tau: float = math.inf,
    individuals: Individuals = None,
    seed: int = 0,
    executor: Executor | None = None,
    report: OnInterimAccuracy | None = None,
    progress: Progress = silent,
) -> Accuracy:
    """Simulate from a network, search exhaustively by both criteria, and measure their errors.

    The searches are told the true number of reticulations. By default there are as many
    replicates as in the paper: 100 under a common mechanism, and otherwise 20.

    >>> result = accuracy("(((A,B):0.1,C):0.1,D);", loci=[10, 10_000], replicates=5)
    >>> print(result.mean("mdc")[-1], result.wrong_networks("mdc", 10_000)[0].network)
    2.0 ((A,B),(C,D));
    """
    check_mechanism(mechanism)
    count = PAPER_REPLICATES[mechanism] if replicates is None else replicates
    sizes = _sizes(loci)
    experiment = Experiment(read_network(truth), mechanism, count, sizes, tau, individuals, seed)
    return run_experiments([experiment], executor=executor, report=report, progress=progress)[0]


def paper_experiments(
    *,
    scenarios: Iterable[str] = SCENARIOS,
    settings: Iterable[int] = (1, 2),
    mechanisms: Iterable[Mechanism] = ("common", "uniform"),
    replicates: int | None = None,
    loci: int | Iterable[int] = PAPER_LOCI,
    tau: float = math.inf,
    seed: int = 0,
) -> list[Experiment]:
    """The 16 panels of Fig. 3 and 5, or some of them. In setting s, the mean of every t is s.

    >>> sum(len(panel.loci) * panel.replicates for panel in paper_experiments())
    6720
    """
    scenarios, settings, sizes = list(scenarios), list(settings), _sizes(loci)
    experiments = []
    for mechanism in mechanisms:
        check_mechanism(mechanism)
        count = PAPER_REPLICATES[mechanism] if replicates is None else replicates
        for name in scenarios:
            for setting in settings:
                check_count(setting, "The branch-length setting", least=1, most=2)
                truth = scenario(name, times=[setting] * 4)
                experiments.append(
                    Experiment(truth, mechanism, count, sizes, tau, None, seed, name, setting)
                )
    return experiments


def _sizes(loci: int | Iterable[int]) -> tuple[int, ...]:
    return tuple(sorted(set(loci))) if isinstance(loci, Iterable) else (loci,)


def run_experiments(
    experiments: Sequence[Experiment],
    *,
    executor: Executor | None = None,
    report: OnInterimAccuracy | None = None,
    progress: Progress = silent,
) -> list[Accuracy]:
    """Run experiments here, or on any `concurrent.futures` executor. The results are the same."""
    idle = part(progress, 0, 0)
    seconds = [_seconds_a_replicate(experiment, idle) for experiment in experiments]
    total = sum(each * e.replicates for each, e in zip(seconds, experiments, strict=True))
    # This also fills the cache of tables, which workers on this machine then share.
    limits = [_limit(experiment, idle) for experiment in experiments]
    jobs: list[_Job] = []
    for panel, experiment in enumerate(experiments):
        # Without a table the time goes on scoring topologies, which a job's data sets share.
        size = (
            math.ceil(_SECONDS_PER_JOB / seconds[panel]) if _has_table(experiment) else _MAX_PER_JOB
        )
        size = min(size, _MAX_PER_JOB)
        numbers = range(experiment.replicates)
        jobs += [(panel, numbers[start : start + size]) for start in numbers[::size]]
    results = [Accuracy(e, {}, limit) for e, limit in zip(experiments, limits, strict=True)]
    done = 0.0

    def advance(job: _Job, fraction: float) -> None:
        progress((done + fraction * seconds[job[0]] * len(job[1])) / total)

    if executor is None:
        finished = _run_here(experiments, jobs, advance)
    else:
        finished = _run_on(executor, experiments, jobs, lambda: progress(done / total))
    with closing(finished):
        for panel, new in finished:
            so_far = {**results[panel].replicates, **new}
            results[panel] = Accuracy(experiments[panel], so_far, limits[panel])
            done += seconds[panel] * len(new)
            if report:
                report(results[panel])
    return results


def _run_here(
    experiments: Sequence[Experiment], jobs: list[_Job], advance: Callable[[_Job, float], None]
) -> _Finished:
    for job in jobs:
        panel, numbers = job
        yield panel, run_replicates(experiments[panel], numbers, None, partial(advance, job))


def _run_on(
    executor: Executor,
    experiments: Sequence[Experiment],
    jobs: list[_Job],
    heartbeat: Callable[[], None],
) -> _Finished:
    pending = {}
    try:
        for panel, numbers in jobs:
            pending[executor.submit(run_replicates, experiments[panel], numbers)] = panel
        while pending:
            heartbeat()
            for future in wait(pending, timeout=0.1, return_when=FIRST_COMPLETED).done:
                yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


def check_experiment(experiment: Experiment) -> None:
    check_count(experiment.replicates, "The number of replicates", least=1, most=MAX_REPLICATES)
    check_seed(experiment.seed)
    check_count(len(experiment.loci), "The count of sample sizes", least=1, most=_MAX_SIZES)
    for loci in experiment.loci:
        check_count(loci, "The number of loci", least=1, most=MAX_LOCI)
    check_tau(experiment.tau)


def _seconds_a_replicate(experiment: Experiment, progress: Progress) -> float:
    """A rough forecast. It refuses an experiment that cannot be run, before any is started."""
    check_experiment(experiment)
    truth, seconds = experiment.truth, 0.0
    for loci in experiment.loci:
        effort = search_effort(
            experiment.data_set(loci, 0, progress),
            reticulations=len(truth.reticulations),
            species=truth.species,
        )
        if not effort.affordable:
            raise InputError(
                f"An accuracy study searches all candidates, and {len(truth.species)} species with "
                f"{len(truth.reticulations)} reticulations have some {effort.candidates:.0e}. Use "
                "fewer species, individuals or reticulations."
            )
        seconds += 2 * effort.ranking_seconds + 1e-3 + 1e-6 * loci
    return seconds


def _has_table(experiment: Experiment) -> bool:
    return has_table(experiment.data_set(1, 0), experiment.truth.species)


def _limit(experiment: Experiment, progress: Progress) -> dict[CriterionName, Trial]:
    truth, individuals = experiment.truth, experiment.individuals
    most = MAX_COMPLETE if _has_table(experiment) else MAX_COMPLETE - 1
    if experiment.mechanism == "uniform" or len(sample_individuals(truth, individuals)) > most:
        return {}
    limit = infinite_data(
        truth,
        tau=experiment.tau,
        mechanism=experiment.mechanism,
        individuals=individuals,
        progress=progress,
    )
    return {name: judge(truth, optima, progress) for name, optima in limit.optima.items()}
