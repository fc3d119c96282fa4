import gc
import weakref

import pytest

import ncmviz
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.workspace.file import parse_workspace, workspace_bytes
from ncmviz.state import ranking
from ncmviz.state.scene import DataSet
from ncmviz.state.workspace import WorkspaceLoader, scene_of, shortened
from tests.app.headless import Screen, on_loop

TREE = ncmviz.read_network("((A,D),(B,C));")


@pytest.fixture
def searches_need_asking(monkeypatch):
    monkeypatch.setattr(ranking, "_UNASKED", 0)


@pytest.mark.slow
@on_loop
async def test_a_search_survives_a_rename_other_data_and_a_reload(searches_need_asking):
    screen = await Screen().open()
    assert "Not proved" in screen.text("sentence")
    await screen.click("search")
    screen.state.rename("A", "Z")
    await screen.click("example", "figure_7")
    screen.state.undo()
    await screen.settle()
    assert "all 243 networks" in screen.text("winners")
    leaders = {scored.network for scored in screen.state.ranking.top("ncm", 3)}

    again = await Screen().open(await screen.stored())
    await again.change(view="compare")
    assert "all 243 networks scored. Only its leaders were saved" in again.text("sentence")
    assert {scored.network for scored in again.state.ranking.top("ncm", 3)} == leaders
    assert "rank 1 of 243" in again.text("scores") and not again.state.can_undo
    await again.change(network=ncmviz.read_network("((Z,B),(C,D));"))
    assert again.text("scores").count("rank below 12 of 243") == 2
    # The proof is of one τ.
    assert "Not proved" in (await again.change(tau=1.0)).text("sentence")


@on_loop
async def test_a_search_comes_back_when_the_data_are_read_as_before(searches_need_asking):
    screen = await (await Screen(TREE, "((A,B),(C,D)); ((A,C),(B,D));").open()).click("search")
    for text, is_same in (("((A,B),(C,D));", False), ("((A,B),(C,D)); ((A,C),(B,D));", True)):
        screen.state.reread(DataSet(ncmviz.read_gene_trees(text), "Again"), TREE)
        assert (await screen.settle()).state.ranking.proved == is_same


@pytest.mark.slow
@on_loop
async def test_a_search_goes_on_through_a_rename(searches_need_asking):
    screen = await Screen().open()
    screen.state.ranker.find_best()
    screen.state.rename("A", "Z")
    await screen.settle()
    assert screen.state.ranking.proved
    assert screen.state.ranking.top("ncm", 1)[0].network == screen.state.scene.network


@pytest.mark.slow
@on_loop
async def test_the_work_from_before_a_lesson_survives_a_reload_and_is_not_shared():
    screen = await Screen().open()
    genes, options = ncmviz.read_gene_trees("((A,D),(B,C));"), ReadOptions(outgroup=["O"])
    await screen.change(data=DataSet(genes, "Mine", options=options), network=TREE, tau=0.7)
    await screen.click("lesson", "figure_7")
    await screen.click("next", 1)
    await screen.click("choose", 0)
    shared = WorkspaceLoader(screen.state).shared_workspace
    assert (shared.lesson, shared.before_lesson) == ({"name": "figure_7"}, None)

    again = await Screen().open(await screen.stored())
    saved = parse_workspace(workspace_bytes(again.explorer.workspace).decode())
    assert saved.before_lesson.label == "Mine"
    await again.click("next", 99)
    scene = (await again.click("return")).state.scene
    assert (scene.network, scene.tau, scene.data.options) == (TREE, 0.7, options)
    assert scene.genes.topologies == genes.topologies


@on_loop
async def test_leaving_a_lesson_after_a_reload_leaves_the_earlier_work_to_undo():
    genes = ncmviz.read_gene_trees("((A,D),(B,C));")
    screen = await (await Screen().open()).change(data=DataSet(genes, "Mine"), network=TREE)
    await screen.click("lesson", "figure_7")
    again = await (await Screen().open(await screen.stored())).click("close")
    assert again.state.scene.data.label != "Mine"
    again.state.undo()
    assert (again.state.scene.data.label, again.state.scene.network) == ("Mine", TREE)


@on_loop
async def test_a_renamed_example_is_still_named_rather_than_held():
    screen = await (await Screen().open()).click("example", "yeasts")
    screen.state.rename("Scer", "baker's")
    short = shortened(screen.explorer.workspace)
    opened = scene_of(ncmviz.read_link(ncmviz.share_link(short, app="http://localhost/")))
    assert short.example == "yeasts" and "baker's" in opened.genes.species
    assert opened.genes.topologies == screen.state.scene.genes.topologies


@pytest.mark.slow
@on_loop
async def test_starting_afresh_after_a_dead_kernel_can_be_undone():
    screen = await (await Screen().open()).change(network=TREE)
    again = await Screen().open(await screen.stored(), afresh=True)
    assert again.state.scene.network != TREE
    again.state.undo()
    assert again.state.scene.network == TREE and not again.state.can_undo


@pytest.mark.slow
@on_loop
async def test_what_a_notebook_read_before_the_page_loaded_stays_on_screen():
    stored = await (await (await Screen().open()).change(network=TREE)).stored()
    again = Screen()
    network, genes = again.explorer.network, again.explorer.genes
    await again.open(stored)
    assert (again.state.scene.network, again.state.scene.genes) == (network, genes)
    again.tell({"kind": "restore"})
    assert (await again.settle()).explorer.network == TREE


@on_loop
async def test_a_failure_of_the_first_data_is_told(monkeypatch):
    def fail(workspace):
        raise ncmviz.InputError("No room.")

    monkeypatch.setattr("ncmviz.app.explorer.scene_of", fail)
    screen = await Screen().open()
    assert "No room." in screen.text("top")
    assert "rank 1 of 243" in (await screen.click("example", "I")).text("scores")


@pytest.mark.slow
@on_loop
async def test_a_closed_app_is_freed():
    screen = await Screen().open()
    for view in ("tau", "histories", "data"):
        await screen.change(view=view)
    await screen.stored()
    state = weakref.ref(screen.state)
    screen.explorer.close()
    del screen
    gc.collect()
    assert state() is None


@on_loop
async def test_the_editors_switches_outlast_a_reload():
    screen = await Screen().open()
    (editor,) = screen.part("editor-place").children
    editor.to_scale = True
    (again,) = (await Screen().open(await screen.stored())).part("editor-place").children
    assert again.to_scale and not again.show_values
