"""Whole commands, from start-up to exit, on small and large inputs."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import WORKLOADS, print_table

NCMVIZ = Path(sys.executable).with_name("ncmviz")
TRUTH = "((A:2,((B:1,C:1):1)#H1:0::0.5):1,(#H1:0,D:2):1);"
TEN = WORKLOADS / "10taxa_3ret"


def wall_seconds(*words, output=subprocess.DEVNULL, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([NCMVIZ, *words], check=True, stdout=output, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times):.2f}"


def rows(large):
    yield "`--help`", wall_seconds("--help")
    yield (
        "`score`, 4 species and 1,000 loci",
        wall_seconds("score", TRUTH, WORKLOADS / "search1/genes.nwk"),
    )
    with large.open("w") as file:
        simulate = ("simulate", TEN / "network.nwk", "--loci=100000", "--seed=1")
        yield (
            "`simulate`, 10 species and 100,000 loci",
            wall_seconds(*simulate, output=file, repeats=1),
        )
    yield (
        "`score`, those loci on 3 reticulations",
        wall_seconds("score", TEN / "network.nwk", large, repeats=1),
    )
    yield (
        "`search`, 4 species and 1 reticulation",
        wall_seconds("search", WORKLOADS / "search1/genes.nwk", "--reticulations=1"),
    )
    yield (
        "`compare`, Scenario I and Fig. 4a",
        wall_seconds("compare", TRUTH, "((A,((B,C),#H1)),(D)#H1);"),
    )
    yield "`heterotachy`, one panel", wall_seconds("heterotachy")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Command", "Wall seconds"], rows(Path(folder, "genes.nwk")))
