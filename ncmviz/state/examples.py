"""The built-in examples, each a data set with a network to start from."""

from functools import cache

from ncmviz.examples.networks import SCENARIOS, paper_network, scenario
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.state.jobs import Job
from ncmviz.state.scene import DataSet, Pin, Scene
from ncmviz.state.state import State, default_limit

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


def open_example(state: State, job: Job, name: str) -> None:
    """Show an example as it was published, in the open view. Undo brings back what was there."""

    def show(scene: Scene) -> None:
        look = {"view": state.scene.view, "view_options": state.scene.view_options}
        state.update(**scene.settings | look, data=scene.data)

    job.start(lambda _: example(name), show, label="Loading")


def example(name: str) -> Scene:
    """This loads the engine, so call it in a job."""
    data = example_data(name)
    if name == "figure_7":
        return Scene(Network.from_tree((("A", "B"), ("C", "D"))), data, reticulations=0)
    network = first_network(name) if name in SCENARIOS else starting_network(data.genes)
    parts = ("6a", "6b", "6c") if name == "mosquitoes" else ()
    pins = tuple(Pin(f"Fig. {part}", paper_network(part)) for part in parts)
    return Scene(network, data, pins=pins, reticulations=default_limit(network))


@cache
def example_data(name: str) -> DataSet:
    """The same object each time, so that what was computed for it is found again."""
    from ncmviz.coalescent.distribution import expected_gene_trees
    from ncmviz.examples import data_sets

    if name in SCENARIOS:
        credit = (
            f"The frequencies expected in {_LOCI:,} loci from Scenario {name} of Tidwell & "
            "Nakhleh (2020), with every t = 1 and γ = 0.5."
        )
        genes = expected_gene_trees(scenario(name), loci=_LOCI)
        return DataSet(genes, f"Scenario {name}", credit, truth=scenario(name))
    if name == "figure_7":
        return DataSet(data_sets.figure_7(), "Fig. 7", data_sets.FIGURE_7_CREDIT)
    if name == "yeasts":
        return DataSet(data_sets.yeasts(), "Yeasts", data_sets.YEAST_CREDIT)
    return DataSet(data_sets.mosquitoes(), "Mosquitoes, X chromosome", data_sets.MOSQUITO_CREDIT)


def first_network(name: str = "I") -> Network:
    """A scenario's topology. Neither score reads lengths, so they would only clutter the text."""
    return scenario(name).topology()


def starting_network(genes: GeneTrees, current: Network | None = None) -> Network:
    """The current network if it has the data's species, and else a good tree. Call it in a job."""
    from ncmviz.inference.start_tree import good_tree

    return current if current and current.species == genes.species else good_tree(genes)
