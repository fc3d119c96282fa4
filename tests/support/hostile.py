"""Names that would do harm if they were ever taken for markup, a formula or code."""

import numpy as np

from ncmviz.coalescent.simulation.simulate import simulate
from ncmviz.examples.networks import scenario
from ncmviz.formats.workspace.file import Workspace
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import relabel

IMAGE = "<img src=x onerror=alert(1)>"
NAMES = {
    "A": IMAGE,
    "B": "=1+1",
    "C": "\"'></text></svg><img src=x onerror=alert(2)>&amp;",
    "D": "'''\"\"\"+__import__('os').getpid()#{0}@{x}$$\\",
}


def hostile_workspace(**settings):
    """Scenario I, with such a name for every species, locus and pin, and as label and credit."""
    draft = scenario("I").draft()
    draft.names.update({node: NAMES[name] for node, name in draft.names.items()})
    plain = simulate(scenario("I"), loci=40, seed=1)
    names = [f"{list(NAMES.values())[number % 4]} {number}" for number in range(40)]
    loci = Loci(names, plain.by_locus.locus, plain.by_locus.topology, np.ones(40))
    genes = GeneTrees.from_loci(
        [relabel(tree, NAMES) for tree in plain.topologies],
        loci,
        species_of={name: name for name in sorted(NAMES.values())},
    )
    genes.report.notes.append(IMAGE)
    tree = Network.from_tree(genes.topologies[0])
    pins = ((NAMES["C"], tree), ("=2+2", Network.from_tree(genes.topologies[1])))
    return Workspace(
        Network.from_draft(draft), genes, label=IMAGE, credit=NAMES["C"], pins=pins, **settings
    )
