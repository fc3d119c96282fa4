"""What the benchmarks share: the workloads, a stopwatch and a table printer."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

WORKLOADS = Path(__file__).parent / "workloads"
_RECORDED_CALIBRATION = 0.67


def machine_scale() -> float:
    """This machine's time over that of the one on which PhyloNet's times were recorded."""
    loop = median_seconds(lambda: sum(i * i for i in range(10**7)), repeats=3)
    return loop / _RECORDED_CALIBRATION


def median_seconds(work: Callable[[], object], *, repeats: int = 9) -> float:
    """The median CPU time of some runs, summed over all threads."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
