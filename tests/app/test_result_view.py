import io
import zipfile

import pytest

import ncmviz
from ncmviz.app.panels.result import panel as module
from ncmviz.formats.workspace.file import Workspace
from ncmviz.formats.workspace.settings import InferOptions
from ncmviz.report.sections import SECTIONS
from ncmviz.state.examples import example
from ncmviz.state.workspace import scene_without_data
from tests.app.headless import Screen, on_loop
from tests.app.view_driver import View

QUICK = InferOptions(reticulations=1, bootstrap=5)
FOUND = "There is gene flow"


@pytest.fixture
def runs(monkeypatch):
    """The options of each inference that was started."""
    started = []

    def infer(genes, *, progress, **options):
        started.append(InferOptions(**options))
        return ncmviz.infer(genes, progress=progress, **options)

    monkeypatch.setattr(module, "infer", infer)
    return started


def load(view, name):
    made = example(name)
    view.state.load(made.data, made.network)
    return view


@on_loop
async def test_one_button_gives_every_page_the_editor_and_the_files(runs):
    view = await View("result")
    await view.edit("((A,B),(C,D));")
    assert not runs and "1,000 loci of 4 species" in view.text
    assert "seed must be a whole number" in view.do("set:seed", "-1").text
    await view.do("set:reticulations", 1).do("set:bootstrap", 0).do("set:seed", 3).do("infer")
    assert FOUND in view.text
    await view.do("edit", view.values("edit")[0])
    assert view.state.scene.network == example("I").network and view.state.scene.network.gammas
    assert "coalescent unit" in view.do("result.to_scale", True).markup
    assert len({view.do("turn", page).text for page in SECTIONS}) == len(SECTIONS)
    assert "seed = 3" in view.text and runs == [InferOptions(1, 0, 3)]

    sent = []
    view.panel._download.send = lambda _, buffers: sent.extend(buffers)
    await view.do("download", "report.html")
    await view.do("download", "report.zip")
    assert zipfile.ZipFile(io.BytesIO(sent[1])).read("report.html") == sent[0]
    assert "−1,961.67" in (await view.do("turn", "fit")).sentence
    assert FOUND in view.do("turn", "answer").text


@on_loop
async def test_a_result_is_found_again_and_never_stands_for_other_data(runs):
    view = await View("result", inference=QUICK)
    assert FOUND not in load(view, "II").text and not view.values("download")
    view.state.undo()
    assert FOUND in view.text
    view.state.rename("B", "<Z>")
    assert "(<Z>, C)" in view.text and "<Z>" not in view.markup
    assert FOUND not in view.edit("((A,C),D);").text
    view.state.undo()
    view.state.undo()
    assert "(B, C)" in view.text and runs == [QUICK]


@on_loop
async def test_a_run_goes_on_while_hidden_and_through_a_rename(runs):
    view = await View("result")
    panel = view.update(inference=QUICK).panel
    view.update(view="data").state.rename("B", "Z")
    assert panel.job.running and view._views._elsewhere.children
    await view
    assert "(C, Z)" in view.update(view="result").text and runs == [QUICK]


@pytest.mark.slow
@on_loop
async def test_a_run_that_ends_after_its_data_have_gone_is_not_shown():
    view = await View("result")
    await load(view.update(inference=QUICK).update(view="data"), "II")
    assert FOUND not in view.update(view="result").text
    view.state.undo()
    assert FOUND in view.text


@on_loop
async def test_cancel_brings_back_the_last_result_and_does_not_start_again():
    view = await View("result")
    await view.do("infer").cancel()
    assert view.state.scene.inference is None and "Is there gene flow" in view.text
    await view.update(inference=QUICK)
    await view.do("set:seed", 1).do("infer").cancel()
    assert view.state.scene.inference == QUICK and FOUND in view.text


@pytest.mark.slow
@on_loop
async def test_a_block_length_from_a_workspace_stays_in_sight_and_can_be_cleared(runs):
    view = await View("result", inference=QUICK._replace(block=10))
    assert "Loci in a block" in load(view, "I").text
    await view.do("set:block", "").do("infer")
    assert runs[-1] == QUICK and "Loci in a block" not in view.text


@on_loop
async def test_two_species_are_refused_and_their_own_fit_stays_within_reach():
    view = await View("result")
    assert "takes 3 to 12 species" in view.edit("(A,B);").text
    assert "identify no number" in (await view.do("turn", "fit")).text


@pytest.mark.slow
@on_loop
async def test_a_reload_computes_the_same_result():
    first = await Screen().open()
    await first.change(view="result", inference=QUICK._replace(seed=5))
    second = await Screen().open(await first.stored())
    assert FOUND in second.text("view-result") == first.text("view-result")


def test_the_stored_name_of_the_old_test_opens_the_result():
    workspace = Workspace("((A,B),C);", example="I", view="reticulations")
    assert scene_without_data(workspace).view == "result"
