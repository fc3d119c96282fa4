"""Times the verdicts, fits, maps and look-alikes: `python -m benchmarks.direction [--full]`."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.timing import WORKLOADS, median_seconds, print_table
from ncmviz.coalescent.distribution import expected_gene_trees
from ncmviz.coalescent.fitting.fit import fit
from ncmviz.examples.data_sets import mosquitoes, yeasts
from ncmviz.examples.networks import paper_network, scenario
from ncmviz.formats.gene_trees.read import read_gene_trees
from ncmviz.formats.networks import read_network
from ncmviz.phylo.moves import reversals
from ncmviz.phylo.network import Network
from ncmviz.studies.direction.compare import compare, compare_displayed, compare_distributions
from ncmviz.studies.direction.look_alikes import look_alikes
from ncmviz.studies.direction.map import direction_map

Case = tuple[str, str, Callable[[], object]]

_TANGLED = (
    "((A,F):0.5,(((B,E):0.7)#H1:0.3::0.4,((#H1:0.2)#H2:0.5::0.7,((#H2:0.1,D):0.6,C):0.9):0.4):1.1);"
)
_YEAST = "(((((((Scer,Spar),Smik),(Skud)#H1),(Sbay,#H1)),Scas),Sklu),Calb);"


def _first_two_verdicts(truth: Network, other: Network) -> None:
    compare_displayed(truth, other)
    compare_distributions(truth, other)


def _cases(full: bool) -> Iterator[Case]:
    tangled = read_network(_TANGLED)
    pairs = {
        "Scenario II and Fig. 4b": (scenario("II"), paper_network("4b")),
        "Scenario IV and a reversal": (scenario("IV"), reversals(scenario("IV"))[0]),
        "stacked reticulations and a reversal": (tangled, reversals(tangled)[0]),
    }
    for name, (truth, other) in pairs.items():
        genes = expected_gene_trees(truth)
        yield f"Verdicts 1 and 2: {name}", "0.1", partial(_first_two_verdicts, truth, other)
        yield f"Fit of the first: {name}", "1", partial(fit, truth, genes)
        yield f"Fit of the second: {name}", "1", partial(fit, other, genes)
        yield f"40 × 40 map: {name}", "2", partial(direction_map, truth, other)
    yield "Look-alikes of Scenario II", "", partial(look_alikes, scenario("II"))
    yield "Fit: mosquitoes, Fig. 6a", "", partial(fit, paper_network("6a"), mosquitoes())
    yield "Fit: 8 yeasts, 1 reticulation", "", partial(fit, _YEAST, yeasts())
    if not full:
        return
    yield "Look-alikes of Fig. 6a", "", partial(look_alikes, paper_network("6a"))
    for counts in ({"B": 2}, {"B": 2, "E": 2}, 2):
        work = partial(compare, scenario("II"), paper_network("4b"), individuals=counts)
        yield f"All verdicts: Scenario II and Fig. 4b, individuals={counts}", "", work
    for name in ("8taxa_2ret", "10taxa_3ret"):
        genes = read_gene_trees(WORKLOADS / name / "genes.nwk")
        yield f"Fit: {name}", "", partial(fit, WORKLOADS / name / "network.nwk", genes)


def _rows(full: bool) -> Iterator[tuple[str, str, str]]:
    for name, target, work in _cases(full):
        work()  # imports, compiled kernels and lists of shapes are not what is timed
        yield name, f"{median_seconds(work, repeats=3):.3f}", target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow rows")
    print_table(("Task", "CPU seconds", "Target"), _rows(parser.parse_args().full))


if __name__ == "__main__":
    main()
