"""How near each criterion comes to the true network, as in Fig. 3 and 5 of Tidwell & Nakhleh."""

import math
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from functools import partial
from itertools import pairwise
from queue import Empty, SimpleQueue

from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.coalescent.distribution import Individuals, sample_individuals
from ncmviz.coalescent.engine.join_rules import MAX_COMPLETE
from ncmviz.coalescent.simulation.mechanisms import Mechanism
from ncmviz.errors import InputError
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.inference.effort import search_effort
from ncmviz.inference.sizes import has_table
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.accuracy.designs import Criteria, shared_fields
from ncmviz.studies.accuracy.experiment import (
    PAPER_LOCI,
    Experiment,
    Replicate,
    StudyCriterion,
    Trial,
    judge,
    run_replicates,
)
from ncmviz.studies.accuracy.results import Accuracy
from ncmviz.studies.limits.infinite_data import infinite_data

_SECONDS_PER_JOB = 0.3
_SECONDS_PER_FITTED_SEARCH = 0.5
_FIRST_JOB, _MAX_PER_JOB = 3, 10

OnInterimAccuracy = Callable[[Accuracy], None]
"""Called with an experiment's results so far, whenever more of its replicates finish."""

_Job = tuple[int, range]
_Finished = Generator[tuple[int, dict[int, Replicate]]]


def accuracy(
    truth: NetworkLike,
    *,
    mechanism: Mechanism = "common",
    replicates: int | None = None,
    loci: int | Iterable[int] = PAPER_LOCI,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    individuals: Individuals = None,
    criteria: Criteria = CRITERIA,
    seed: int = 0,
    executor: Executor | None = None,
    report: OnInterimAccuracy | None = None,
    progress: Progress = silent,
) -> Accuracy:
    """Simulate from a network, search each data set, and measure each criterion's error.

    The searches are told the true number of reticulations.

    Args:
        truth: The network, with its lengths and γ.
        mechanism: How loci get their lengths and γ, as for `simulate`.
        replicates: Data sets of each size. By default 100 under a common mechanism and otherwise
            20, as in the paper.
        loci: The sizes of the data sets.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        individuals: A number for all species, or for some by name.
        criteria: Any of "ncm", "mdc", "ncm-fit" (NCM with its prior's mean fitted) and "ml".
        seed: For the random numbers.
        executor: Where to do the work; by default here.
        report: Called with an experiment's results so far.

    Returns:
        `Accuracy`, with each criterion's `mean` distance, share `correct` and `wrong_networks`.

    >>> result = accuracy("(((A,B):0.1,C):0.1,D);", loci=[10, 10_000], replicates=5)
    >>> print(result.mean("mdc")[-1], result.wrong_networks("mdc", 10_000)[0].network)
    2.0 ((A,B),(C,D));
    """
    shared = shared_fields(mechanism, replicates, loci, tau, prior_mean, criteria, seed)
    experiment = Experiment(read_network(truth), individuals=individuals, **shared)
    return run_experiments([experiment], executor=executor, report=report, progress=progress)[0]


def run_experiments(
    experiments: Iterable[Experiment],
    *,
    executor: Executor | None = None,
    report: OnInterimAccuracy | None = None,
    progress: Progress = silent,
) -> list[Accuracy]:
    """Run experiments here, or on any `concurrent.futures` executor. The results are the same.

    Args:
        experiments: From `paper_experiments` or `dated_experiments`.
        executor: Where to do the work; by default here.
        report: Called with an experiment's results so far.

    Returns:
        An `Accuracy` for each experiment.

    >>> from ncmviz.studies.accuracy.designs import paper_experiments
    >>> run_experiments(paper_experiments(scenarios="I", settings=1, replicates=2))[0]
    <Accuracy: Scenario I, every t = 1, 2 replicates>
    """
    idle, experiments = part(progress, 0, 0), list(experiments)
    if not all(isinstance(experiment, Experiment) for experiment in experiments):
        raise InputError("Make the experiments with paper_experiments or dated_experiments.")
    seconds = [_seconds_a_replicate(experiment, idle) for experiment in experiments]
    total = sum(each * e.replicates for each, e in zip(seconds, experiments, strict=True))
    # This also fills the cache of tables, which workers on this machine then share.
    limits = [_limit(experiment, idle) for experiment in experiments]
    jobs: list[_Job] = []
    for panel, experiment in enumerate(experiments):
        # Without a table the time goes on scoring topologies, which a job's data sets share.
        size = _MAX_PER_JOB
        if _has_table(experiment) or _one_by_one(experiment):
            size = min(math.ceil(_SECONDS_PER_JOB / seconds[panel]), size)
        # A short first job gives something to show at once.
        starts = [0, *range(min(_FIRST_JOB, size), experiment.replicates, size)]
        jobs += [(panel, range(*span)) for span in pairwise([*starts, experiment.replicates])]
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
    pending: dict[Future, int] = {}
    # `futures.wait` locks every future, and a Ctrl-C that lands there deadlocks the executor.
    finished: SimpleQueue[Future] = SimpleQueue()
    try:
        for panel, numbers in jobs:
            future = executor.submit(run_replicates, experiments[panel], numbers)
            pending[future] = panel
            future.add_done_callback(finished.put)
        while pending:
            heartbeat()
            try:
                future = finished.get(timeout=0.1)
            except Empty:
                continue
            yield pending.pop(future), future.result()
    finally:
        for future in pending:
            future.cancel()


def _seconds_a_replicate(experiment: Experiment, progress: Progress) -> float:
    """A rough forecast. It refuses an experiment that cannot be run, before any is started."""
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
        seconds += _one_by_one(experiment) * (_SECONDS_PER_FITTED_SEARCH + effort.ranking_seconds)
    return seconds


def _one_by_one(experiment: Experiment) -> int:
    """How many of its criteria search each data set by itself."""
    return len(set(experiment.criteria) - set(CRITERIA))


def _has_table(experiment: Experiment) -> bool:
    return has_table(experiment.data_set(1, 0), experiment.truth.species)


def _limit(experiment: Experiment, progress: Progress) -> dict[StudyCriterion, Trial]:
    truth, individuals = experiment.truth, experiment.individuals
    most = MAX_COMPLETE if _has_table(experiment) else MAX_COMPLETE - 1
    is_known = experiment.mechanism in ("common", "prior") and not experiment.draw_truth
    if not is_known or len(sample_individuals(truth, individuals)) > most:
        return {}
    limit = infinite_data(
        truth,
        tau=experiment.tau,
        prior_mean=experiment.prior_mean,
        mechanism=experiment.mechanism,
        individuals=individuals,
        progress=progress,
    )
    return {
        name: judge(truth, optima, progress)
        for name, optima in limit.optima.items()
        if name in experiment.criteria
    }
