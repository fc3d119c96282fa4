"""The built-in examples, each a data set with a network to start from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ncmviz.examples.networks import SCENARIOS, paper_network, scenario
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.state.scene import DataSet, Pin

if TYPE_CHECKING:
    from ncmviz.state.jobs import Job
    from ncmviz.state.state import State

EXAMPLES = {
    "I": "Scenario I: a hybrid clade",
    "II": "Scenario II: two separate hybrids",
    "III": "Scenario III: nested hybrids",
    "IV": "Scenario IV: linked hybrids",
    "figure_7": "Fig. 7: the criteria disagree",
    "mosquitoes": "Mosquitoes, X chromosome (real data)",
    "yeasts": "Yeasts (real data)",
}
_LOCI = 1000


@dataclass(frozen=True)
class Example:
    data: DataSet
    network: Network
    pins: tuple[Pin, ...] = ()
    reticulations: int | None = None


def open_example(state: State, job: Job, name: str) -> None:
    def show(made: Example) -> None:
        state.load(made.data, made.network, pins=made.pins, reticulations=made.reticulations)

    job.start(lambda _: example(name), show, label="Loading")


def example(name: str) -> Example:
    """Build an example. This loads the engine, so call it in a job."""
    from ncmviz.coalescent.distribution import expected_gene_trees
    from ncmviz.examples import data_sets

    if name in SCENARIOS:
        genes = expected_gene_trees(scenario(name), loci=_LOCI)
        credit = (
            f"The frequencies expected in {_LOCI:,} loci from Scenario {name} of Tidwell & "
            "Nakhleh (2020), with every t = 1 and γ = 0.5."
        )
        return Example(DataSet(genes, f"Scenario {name}", credit), first_network(name))
    if name == "figure_7":
        data = DataSet(data_sets.figure_7(), "Fig. 7", data_sets.FIGURE_7_CREDIT)
        return Example(data, Network.from_tree((("A", "B"), ("C", "D"))), reticulations=0)
    pins: tuple[Pin, ...] = ()
    if name == "mosquitoes":
        data = DataSet(
            data_sets.mosquitoes(), "Mosquitoes, X chromosome", data_sets.MOSQUITO_CREDIT
        )
        pins = tuple(Pin(f"Fig. {part}", paper_network(part)) for part in ("6a", "6b", "6c"))
    else:
        data = DataSet(data_sets.yeasts(), "Yeasts", data_sets.YEAST_CREDIT)
    return Example(data, starting_network(data.genes), pins)


def first_network(name: str = "I") -> Network:
    """A scenario's topology. Neither score reads lengths, so they would only clutter the text."""
    return scenario(name).with_parameters(lengths={}, gammas={})


def starting_network(genes: GeneTrees, current: Network | None = None) -> Network:
    """The current network if it has the data's species, and else a good tree. Call it in a job."""
    from ncmviz.inference.start_tree import good_tree

    return current if current and current.species == genes.species else good_tree(genes)
