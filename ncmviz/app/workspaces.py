"""From the scene on screen to a workspace, and back."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ncmviz.app.examples import EXAMPLES, example
from ncmviz.app.scene import MOST_RETICULATIONS, DataSet, Pin, Scene
from ncmviz.app.views import VIEWS
from ncmviz.formats.workspace import EXAMPLE_NAMES, Workspace
from ncmviz.phylo.trees import leaves

if TYPE_CHECKING:
    from ncmviz.app.state import State

KEPT_FIELDS = ("network", "data", "tau", "pinned", "reticulations", "view", "gene_tree")
"""The fields of the scene that a workspace holds."""


def workspace_of(scene: Scene) -> Workspace:
    """The scene as a workspace that holds its gene trees."""
    return Workspace(
        scene.network,
        scene.data.genes,
        label=scene.data.label,
        credit=scene.data.credit,
        tau=scene.tau,
        pins=tuple((pin.name, pin.network) for pin in scene.pinned),
        reticulations=scene.reticulations,
        view=scene.view,
        gene_tree=scene.gene_tree,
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
    return Scene(
        workspace.network,
        data,
        tau=workspace.tau,
        pinned=tuple(Pin(name, network) for name, network in workspace.pins),
        reticulations=min(workspace.reticulations, MOST_RETICULATIONS),
        view=workspace.view if workspace.view in VIEWS else Scene.view,
        gene_tree=tree,
    )


def show_scene(state: State, scene: Scene) -> None:
    """Put a scene on screen, as one step for undo."""
    state.update(**{name: getattr(scene, name) for name in KEPT_FIELDS})


@cache
def example_data(name: str) -> DataSet:
    """The same object each time, so that steps within one example keep their ranking."""
    return example(name).data
