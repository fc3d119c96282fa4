"""The files that Save and Export make of what is on screen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import ncmviz
from ncmviz.errors import InputError
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene
from ncmviz.state.state import State


@dataclass(frozen=True)
class Export:
    group: str
    title: str
    extension: str
    prepare: Callable[[State], Callable[[Progress], str]]
    """Takes what is on screen now, and gives the work for a job.

    The package's public names load on first use, so none slows the start.
    """


def _of_scene(
    write: Callable[[Scene, Progress], str],
) -> Callable[[State], Callable[[Progress], str]]:
    return lambda state: partial(write, state.scene)


def _ranking(state: State) -> Callable[[Progress], str]:
    ranking, prior = state.ranking, state.scene.prior

    def write(progress: Progress) -> str:
        if ranking is None or ranking.kind == "leaders" or ranking.prior != prior:
            raise InputError("The candidates are not ranked yet. Export them once they are.")
        return ncmviz.ranking_csv(ranking.table, progress=progress)

    return write


def _histories(scene: Scene, progress: Progress) -> str:
    from ncmviz.coalescent.histories.listing import histories_of

    genes, tree = scene.genes, scene.open_gene_tree
    found = histories_of(
        scene.network,
        tree,
        genes.species_of,
        tau=scene.tau,
        prior_mean=scene.prior_mean,
        progress=progress,
    )
    return ncmviz.histories_csv(found, progress=progress)


def _loci(scene: Scene, progress: Progress) -> str:
    return ncmviz.locus_scores_csv(
        scene.network,
        scene.genes,
        tau=scene.tau,
        prior_mean=scene.prior_mean,
        pins=scene.comparable_pins,
        progress=progress,
    )


def _phylonet(scene: Scene, progress: Progress) -> str:
    reticulations = max(scene.reticulations, len(scene.network.reticulations))
    return ncmviz.phylonet_nexus(scene.network, scene.genes, reticulations=reticulations)


def _script(scene: Scene, progress: Progress) -> str:
    return ncmviz.python_script(
        scene.network,
        scene.genes,
        tau=scene.tau,
        prior_mean=scene.prior_mean,
        pins=scene.comparable_pins,
    )


EXPORTS = {
    "ranking": Export("Tables (CSV)", "Ranking of the candidates", "csv", _ranking),
    "histories": Export(
        "Tables (CSV)", "Histories of the open gene tree", "csv", _of_scene(_histories)
    ),
    "loci": Export("Tables (CSV)", "Scores of each locus", "csv", _of_scene(_loci)),
    "network": Export(
        "The network",
        "Extended Newick with γ, for PhyloNet",
        "nwk",
        _of_scene(lambda scene, _: f"{scene.network}\n"),
    ),
    "network without gamma": Export(
        "The network",
        "Without γ, for IcyTree and Dendroscope",
        "nwk",
        _of_scene(lambda scene, _: scene.network.newick(gammas=False) + "\n"),
    ),
    "phylonet": Export("The whole problem", "NEXUS file for PhyloNet", "nex", _of_scene(_phylonet)),
    "scores": Export(
        "The whole problem", "Python script that gives these scores", "py", _of_scene(_script)
    ),
}
"""By the words that go in the file's name."""
