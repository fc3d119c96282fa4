"""Time the simulator and the studies: python -m benchmarks.studies [--full].

--full adds the whole of `ncmviz study`, and the reticulation test's size and power.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.timing import median_seconds, print_table
from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.examples.data_sets import mosquitoes
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.studies.accuracy.run import accuracy
from ncmviz.studies.agreement import agreement
from ncmviz.studies.limits.consistency import consistency
from ncmviz.studies.limits.infinite_data import infinite_data
from ncmviz.studies.ordering import ordering
from ncmviz.studies.reticulations import reticulation_test

# The truth, the loci in a data set, and the number of data sets.


def simulator_rows() -> Iterator[tuple[str, str, str]]:
    six = scenario("IV")
    for name, network, options in (
        ("Scenario IV, common mechanism", six, {}),
        ("Scenario IV, fresh t and γ for each locus", six, {"mechanism": "uniform"}),
        ("Scenario IV, NCM prior", six, {"mechanism": "prior"}),
        ("Scenarios IV and II mixed", six, {"second": scenario("II")}),
        ("Fig. 6c (3 reticulations), NCM prior", paper_network("6c"), {"mechanism": "prior"}),
        ("Scenario IV, 3 individuals a species", six, {"individuals": 3}),
    ):
        simulate(network, loci=10, seed=0, **options)
        draw = partial(simulate, network, loci=100_000, seed=0, **options)
        target = "" if "individuals" in options else "100,000"
        yield name, target, f"{100_000 / median_seconds(draw, repeats=3):,.0f}"


def study_rows() -> Iterator[tuple[str, str, str]]:
    five = simulate(scenario("III"), loci=1000, seed=0)
    four_map, five_map = consistency(), consistency("((((A,B),C),D),E);")
    works: list[tuple[str, str, Callable[[], object]]] = [
        (
            f"Reticulation test, 5 species, 200 replicates, reticulation {count}",
            "10",
            partial(reticulation_test, five, reticulations=count),
        )
        for count in (1, 2)
    ]
    works += [
        ("The same for the mosquitoes' first", "", partial(reticulation_test, mosquitoes())),
        ("Accuracy, Scenario I, 700 data sets", "", partial(accuracy, scenario("I"))),
        ("Accuracy, Scenario III, 700 data sets", "", partial(accuracy, scenario("III"))),
        (
            "Accuracy, Scenario IV, 35 data sets",
            "",
            partial(accuracy, scenario("IV"), replicates=5),
        ),
        ("Infinite data, Scenario II", "", partial(infinite_data, scenario("II"))),
        ("Agreement, all 187,460 triples on 5 species", "", partial(agreement, species=5)),
        ("Consistency map, 4 species", "", lambda: consistency().map),
        ("The same at a new τ", "", lambda: four_map.at(0.7).map),
        ("The same for 5 species", "", lambda: five_map.at(0.7).map),
        ("Ordering of 945 gene trees", "", lambda: ordering(scenario("IV"), tau=0.7).worst_pair),
    ]
    for name, target, work in works:
        work()  # Loads the kernels and the tables.
        yield name, target, f"{median_seconds(work, repeats=1):.3g}"


def whole_study_row() -> tuple[str, str, str, str]:
    before, start = os.times(), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "ncmviz", "study", "--workers=2", f"--out={folder}"]
        no_tables = os.environ | {"NCMVIZ_CACHE": folder}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=no_tables)
    wall, after = time.perf_counter() - start, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    return "`ncmviz study --workers 2`, no cached tables", "600", f"{wall:.0f}", f"{cpu:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow rows")
    full = parser.parse_args().full
    print_table(("Simulator", "Target", "Loci a CPU second"), simulator_rows())
    print_table(("Study", "Target (s)", "CPU (s)"), study_rows())
    if full:
        print_table(("Command", "Target (s)", "Wall (s)", "CPU (s)"), [whole_study_row()])


if __name__ == "__main__":
    main()
