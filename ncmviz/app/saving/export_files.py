"""The files that Save and Export make of what is on screen."""

from collections.abc import Callable
from dataclasses import dataclass

import ncmviz
from ncmviz.errors import InputError
from ncmviz.progress import Progress
from ncmviz.state.scene import Scene


@dataclass(frozen=True)
class Export:
    group: str
    title: str
    extension: str
    write: Callable[[Scene, Progress], str]
    """Runs in a job. The package's public names load on first use, so none slows the start."""


def _pins(scene: Scene) -> list[tuple[str, ncmviz.Network]]:
    return [(pin.name, pin.network) for pin in scene.comparable_pins]


def _ranking(scene: Scene, progress: Progress) -> str:
    ranking = scene.ranking
    if ranking is None or ranking.kind == "leaders" or ranking.board.tau != scene.tau:
        raise InputError("The candidates are not ranked yet. Export them once they are.")
    return ncmviz.ranking_csv(ranking.board, progress=progress)


def _histories(scene: Scene, progress: Progress) -> str:
    from ncmviz.coalescent.histories.listing import histories_of

    genes, tree = scene.genes, scene.open_gene_tree
    found = histories_of(scene.network, tree, genes.species_of, tau=scene.tau, progress=progress)
    return ncmviz.histories_csv(found, progress=progress)


def _loci(scene: Scene, progress: Progress) -> str:
    return ncmviz.locus_scores_csv(
        scene.network, scene.genes, tau=scene.tau, pins=_pins(scene), progress=progress
    )


def _phylonet(scene: Scene, progress: Progress) -> str:
    reticulations = max(scene.reticulations, len(scene.network.reticulations))
    return ncmviz.phylonet_nexus(scene.network, scene.genes, reticulations=reticulations)


def _script(scene: Scene, progress: Progress) -> str:
    return ncmviz.python_script(scene.network, scene.genes, tau=scene.tau, pins=_pins(scene))


EXPORTS = {
    "ranking": Export("Tables (CSV)", "Ranking of the candidates", "csv", _ranking),
    "histories": Export("Tables (CSV)", "Histories of the open gene tree", "csv", _histories),
    "loci": Export("Tables (CSV)", "Scores of each locus", "csv", _loci),
    "network": Export(
        "The network",
        "Extended Newick with γ, for PhyloNet",
        "nwk",
        lambda scene, _: f"{scene.network}\n",
    ),
    "network without gamma": Export(
        "The network",
        "Without γ, for IcyTree and Dendroscope",
        "nwk",
        lambda scene, _: scene.network.newick(gammas=False) + "\n",
    ),
    "phylonet": Export("The whole problem", "NEXUS file for PhyloNet", "nex", _phylonet),
    "scores": Export("The whole problem", "Python script that gives these scores", "py", _script),
}
"""By the words that go in the file's name."""
