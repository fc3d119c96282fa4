"""Compiled work spread over the cores that this process may really use."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Event

from ncmviz.progress import Cancelled, Progress, part

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_MAX_THREADS = 16


@cache
def available_cores() -> int:
    """The cores to hand, which in a container such as Binder's are far fewer than it shows."""
    limit = _MAX_THREADS
    if os.access(_CPU_QUOTA, os.R_OK):
        quota, period = _CPU_QUOTA.read_text().split()
        if quota != "max":
            limit = min(limit, math.ceil(int(quota) / int(period)))
    return min(os.process_cpu_count() or 1, limit)


def in_order[Result](
    jobs: Sequence[Callable[[Progress], Result]], *, threads: int, progress: Progress
) -> Iterator[Result]:
    """The results of some jobs in turn, with few held at once.

    `progress` is called on the caller's thread, also while it waits. The callback that a job
    is given stops it once its result is unwanted. With 0 threads the caller does the work.
    """
    if not threads:
        for done, job in enumerate(jobs):
            progress(done / len(jobs))
            yield job(part(progress, done / len(jobs), done / len(jobs)))
        return
    finished = Event()

    def stop_if_finished(fraction: float) -> None:
        if finished.is_set():
            raise Cancelled

    pool = ThreadPoolExecutor(threads)
    submitted = (pool.submit(job, stop_if_finished) for job in jobs)
    try:
        pending = deque(islice(submitted, threads + 1))
        for done in range(len(jobs)):
            pending.extend(islice(submitted, 1))
            progress(done / len(jobs))
            while not wait([pending[0]], timeout=0.05).done:
                progress(done / len(jobs))
            yield pending.popleft().result()
    finally:
        finished.set()
        pool.shutdown(wait=False, cancel_futures=True)
