"""From the scene on screen to a workspace, and back."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.networks import read_network
from ncmviz.formats.workspace.file import EXAMPLE_NAMES, Workspace
from ncmviz.phylo.trees import leaves
from ncmviz.state.examples import EXAMPLES, example, first_network, starting_network
from ncmviz.state.scene import MAX_RETICULATIONS, DataSet, Pin, Scene
from ncmviz.state.views import VIEWS

if TYPE_CHECKING:
    from ncmviz.formats.gene_trees.read import GenesLike
    from ncmviz.formats.networks import NetworkLike
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network
    from ncmviz.state.state import State

KEPT_FIELDS = (
    "network",
    "data",
    "tau",
    "pins",
    "reticulations",
    "view",
    "gene_tree",
    "second",
    "individuals",
)
"""The fields of the scene that a workspace holds."""


def starting_workspace(network: NetworkLike | None, genes: GenesLike | None) -> Workspace:
    """Scenario I stands in for missing gene trees, and a good tree for a missing network."""
    if genes is None:
        network = first_network() if network is None else read_network(network)
        workspace = Workspace(network, example="I")
    else:
        from ncmviz.formats.gene_trees.read import read_gene_trees

        genes = read_gene_trees(genes)
        network = _good_start(genes) if network is None else read_network(network)
        workspace = Workspace(network, genes)
    return replace(workspace, reticulations=max(len(network.reticulations), 1))


def _good_start(genes: GeneTrees) -> Network:
    from ncmviz.coalescent.engine.join_rules import MAX_LEAVES

    if len(genes.individuals) > MAX_LEAVES:
        most = max(len(list(leaves(tree))) for tree in genes.topologies)
        if most > MAX_LEAVES:
            raise InputError(
                f"A gene tree may have at most {MAX_LEAVES} leaves to be scored, and one has "
                f"{most}. Choose some species with --keep (keep= in Python), or open the file "
                "from inside the app, which lists them."
            )
    return starting_network(genes)


def workspace_of(scene: Scene) -> Workspace:
    """The scene as a workspace that holds its gene trees."""
    return Workspace(
        scene.network,
        scene.data.genes,
        label=scene.data.label,
        credit=scene.data.credit,
        tau=scene.tau,
        pins=tuple((pin.name, pin.network) for pin in scene.pins),
        reticulations=scene.reticulations,
        view=scene.view,
        gene_tree=scene.gene_tree,
        second=scene.second,
        individuals=scene.individuals,
    )


def shortened(workspace: Workspace) -> Workspace:
    """The workspace with built-in data named rather than held. Call it in a job."""
    genes = workspace.genes
    for name in EXAMPLE_NAMES:
        # The title spares building every example; the trees decide.
        if genes and workspace.label and EXAMPLES[name].startswith(workspace.label):
            built_in = example_data(name)
            if (
                (workspace.label, workspace.credit) == (built_in.label, built_in.credit)
                and genes.topologies == built_in.genes.topologies
                and genes.species_of == built_in.genes.species_of
                and np.allclose(genes.weights, built_in.genes.weights, rtol=1e-12, atol=0)
            ):
                return replace(workspace, genes=None, example=name)
    return workspace


def scene_of(workspace: Workspace) -> Scene:
    """What a workspace shows. A view or a gene tree that is not to be had falls back.

    An example's data is built here, so call it in a job.
    """
    if workspace.genes is None:
        data = example_data(workspace.example)
    else:
        data = DataSet(workspace.genes, workspace.label, workspace.credit)
    species_of, tree = data.genes.species_of, workspace.gene_tree
    if tree and not {species_of.get(leaf) for leaf in leaves(tree)} <= {*workspace.network.species}:
        tree = None
    return replace(scene_without_data(workspace), data=data, gene_tree=tree)


def scene_without_data(workspace: Workspace) -> Scene:
    """As much of a workspace as the first paint can show."""
    return Scene(
        workspace.network,
        tau=workspace.tau,
        pins=tuple(Pin(name, network) for name, network in workspace.pins),
        reticulations=min(workspace.reticulations, MAX_RETICULATIONS),
        view=workspace.view if workspace.view in VIEWS else Scene.view,
        second=workspace.second,
        individuals=workspace.individuals,
    )


def show_scene(state: State, scene: Scene) -> None:
    """Put a scene on screen, as one step for undo."""
    state.update(**{name: getattr(scene, name) for name in KEPT_FIELDS})


@cache
def example_data(name: str) -> DataSet:
    """The same object each time, so that steps within one example keep their ranking."""
    return example(name).data
