"""Work that was stored in format version 2 opens whole. The samples never change."""

from pathlib import Path

import pytest

import ncmviz
from ncmviz.state.workspace import scene_of

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("kind", ["file", "link"])
def test_version_2_opens_whole(kind):
    if kind == "file":
        work = ncmviz.read_workspace(DATA / "workspace_v2.json")
    else:
        work = ncmviz.read_link((DATA / "link_v2.txt").read_text().strip())
    scene, (search,) = scene_of(work), work.searches
    assert (scene.tau, scene.prior_mean, scene.view) == (2, 4, "winners")
    assert scene.option("compare.rank_by") == "ml" and scene.inference == (1, 0, 7, None)
    assert ncmviz.mdc_cost(scene.network, scene.genes) == 1 and scene.genes.loci == 3
    assert scene.unrenamed.genes.species == ("A", "B", "C") and scene.genes.species[-1] == "Z"
    assert str(work.truth) == "((A,B):1,Z);" and work.reading.outgroup == "O"
    assert (search.criterion, search.candidates, search.proved) == ("mdc", 24, True)
    assert (work.lesson["name"], work.before_lesson.example) == ("tau", "figure_7")
