"""From the scene on screen to a workspace, and back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ncmviz.errors import InputError
from ncmviz.formats.networks import read_network
from ncmviz.formats.workspace.file import EXAMPLE_NAMES, MAX_RENAMES, Workspace
from ncmviz.formats.workspace.settings import SETTING_FIELDS
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Progress, silent
from ncmviz.state.examples import EXAMPLES, example_data, first_network, starting_network
from ncmviz.state.scene import MAX_RETICULATIONS, DataSet, Scene
from ncmviz.state.state import State
from ncmviz.state.views import VIEWS, current_view

if TYPE_CHECKING:
    from ncmviz.formats.gene_trees.read import GenesLike
    from ncmviz.formats.networks import NetworkLike
    from ncmviz.phylo.gene_trees import GeneTrees
    from ncmviz.phylo.network import Network

KEPT_FIELDS = (*SETTING_FIELDS, "data")
"""The fields of the scene that a workspace holds."""


class WorkspaceLoader:
    """Takes the work off the screen as a workspace, and puts one there."""

    def __init__(self, state: State) -> None:
        self.state = state

    @property
    def workspace(self) -> Workspace:
        state, lessons = self.state, self.state.lessons
        return replace(
            workspace_of(state.scene),
            searches=state.ranker.searches.of(state.scene.data),
            lesson=lessons.stored if lessons else None,
            before_lesson=lessons.before if lessons else None,
        )

    @property
    def shared_workspace(self) -> Workspace:
        """What Share hands out: what is on screen, or else the open lesson from its start."""
        state, lesson = self.state, self.state.lessons and self.state.lessons.stored
        if lesson:
            source = {key: value for key, value in lesson.items() if key in ("name", "text")}
            return replace(starting_workspace(None, None), lesson=source)
        return replace(workspace_of(state.scene), searches=state.ranker.searches.about(state.scene))

    def watch(self, callback: Callable[[], None]) -> None:
        """Call back whenever `workspace` changes."""
        self.state.watch([*KEPT_FIELDS, "searches", "lesson"], lambda _: callback())

    def prepare(self, workspace: Workspace, progress: Progress = silent) -> Callable[[], None]:
        """In a job, do all that may be slow or refused. The result shows it, as one undo step."""
        state, lessons = self.state, self.state.lessons
        if workspace.lesson and lessons:
            return lessons.prepare(workspace, progress)
        scene = scene_of(workspace)

        def show() -> None:
            if lessons:
                lessons.close()
            state.ranker.searches.add(scene.data, workspace.searches)
            state.update(**scene.settings, data=scene.data)
            state.announce("searches")

        return show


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
    return replace(workspace, view="winners", reticulations=max(len(network.reticulations), 1))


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
    data = scene.data
    return Workspace(
        **scene.settings,
        genes=data.genes,
        label=data.label,
        credit=data.credit,
        truth=data.truth,
        reading=data.options,
        renames=data.renames if len(data.renames) <= MAX_RENAMES else (),
    )


def shortened(workspace: Workspace) -> Workspace:
    """The workspace with built-in data named rather than held. Call it in a job."""
    if before := workspace.before_lesson:
        workspace = replace(workspace, before_lesson=shortened(before))
    genes = workspace.genes
    for name in EXAMPLE_NAMES:
        # The title spares building every example; the trees decide.
        if (
            genes
            and not workspace.reading
            and workspace.label
            and EXAMPLES[name].startswith(workspace.label)
        ):
            try:
                built_in = example_data(name).after(workspace.renames)
            except InputError:  # Other species, under the example's label.
                continue
            is_named = (workspace.label, workspace.credit) == (built_in.label, built_in.credit)
            if is_named and built_in.scores_like(DataSet(genes, "")):
                return replace(workspace, genes=None, truth=None, example=name)
    return workspace


def scene_of(workspace: Workspace) -> Scene:
    """What a workspace shows. A view or a gene tree that is not to be had falls back.

    An example's data is built here, so call it in a job.
    """
    if workspace.genes is None:
        data = example_data(workspace.example).after(workspace.renames)
    else:
        data = DataSet(
            workspace.genes,
            workspace.label,
            workspace.credit,
            truth=workspace.truth,
            options=workspace.reading,
        )
        if renames := workspace.renames:
            # Results are computed in the first names, which also order the networks that tie.
            first = data.after(tuple((new, old) for old, new in reversed(renames)))
            first = replace(first, renames=(), unrenamed=None)
            data = replace(data, renames=renames, unrenamed=first)
    species_of, tree = data.genes.species_of, workspace.gene_tree
    if tree and not {species_of.get(leaf) for leaf in leaves(tree)} <= {*workspace.network.species}:
        tree = None
    return replace(scene_without_data(workspace), data=data, gene_tree=tree)


def scene_without_data(workspace: Workspace) -> Scene:
    """As much of a workspace as the first paint can show."""
    return replace(
        Scene(**workspace.settings),
        gene_tree=None,
        reticulations=min(workspace.reticulations, MAX_RETICULATIONS),
        view=view if (view := current_view(workspace.view)) in VIEWS else Scene.view,
    )
