"""The lessons' player, in the whole app."""

import asyncio
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import ncmviz
from ncmviz.formats.workspace.file import parse_workspace, workspace_bytes
from ncmviz.lessons.capture import step_text
from ncmviz.lessons.script import Script
from ncmviz.state.examples import example
from ncmviz.state.scene import DataSet, Pin, Scene
from ncmviz.state.workspace import WorkspaceLoader, starting_workspace
from tests.app.headless import click, on_loop
from tests.lessons.classroom import HEAD, Classroom

DATA = Path(__file__).parents[1] / "data"
SAMPLE = (DATA / "lesson_version_1.toml").read_text(encoding="utf-8")
FIRST = (
    f'{HEAD}[[step]]\ndata.example = "figure_7"\nnetwork = "((A,B),(C,D));"\nreticulations = 0\n'
)
read = ncmviz.read_network


async def playing(text):
    return await (await Classroom().open()).upload(text)


@pytest.mark.slow
@on_loop
async def test_a_wrong_move_gets_a_word_and_the_way_back():
    task = 'text = "Hi"\ntask = "Swap"\nhint = "Move *B*."\nthen.network = "((A,C),(B,D));"'
    room = await playing(FIRST + task)
    assert "Not yet" not in room.words
    await room.change(network=read("((A,D),(B,C));"))
    assert "Not yet. Move B. ↺" in room.words
    assert "Not yet" not in (await room.press("again")).words
    assert "Done." in (await room.press("solve")).words


@pytest.mark.slow
@on_loop
async def test_a_step_sets_the_views_own_settings_and_hides_controls():
    second = '[[step]]\ntext = "Two"\nhide = []\nview_options.compare.plot = "all"'
    room = await playing(f'{FIRST}hide = ["tau"]\ntext = "One"\n{second}')
    for action, value, plot in (
        ("again", "", "leaders"),
        ("next", 2, "all"),
        ("back", 1, "leaders"),
    ):
        room.state.set_option("compare.rank_by", "mdc")
        scene = (await room.press(action, value)).state.scene
        assert (scene.option("compare.rank_by"), scene.option("compare.plot")) == ("ncm", plot)
    assert (await room.reloaded()).state.scene.hidden == scene.hidden == {"tau"}
    assert not (await room.click("example", "yeasts")).state.scene.hidden
    assert (await room.press("again")).state.scene.hidden
    assert not (await room.press("close")).state.scene.hidden


@pytest.mark.slow
@on_loop
async def test_the_board_and_masked_results_change_with_the_answer():
    step = 'text = "Hi"\nhide = ["results"]\nboard = "Ask"\nthen.board = "Tell {cost}"\n'
    room = await playing(f'{FIRST}{step}question = "?"\nchoices = [3, 4]\nanswer = "{{cost}}"')
    assert (room.text("board"), room.state.scene.hidden) == ("Ask", {"results"})
    await room.press("choose", 0)
    assert (room.text("board"), room.state.scene.hidden) == ("Tell 4", set())
    assert (await room.change(view="data")).text("board") == ""


@pytest.mark.slow
@on_loop
async def test_the_sampling_task_takes_only_the_hybrid_and_survives_a_reload():
    room = await (await Classroom().open()).start("direction", 6)
    for wrong in ("A", 2), ("B", 0):
        await room.change(individuals=(wrong,))
        assert "Not yet" in room.words and "goal" not in room.words
    await room.change(individuals=(("B", 2),))
    assert "Done." in room.words and "Done." in (await room.reloaded()).words


@pytest.mark.slow
@on_loop
async def test_help_in_the_game_stays_on_record():
    room = await (await Classroom().open()).start("game")
    best = (await room.press("solve")).state.scene.network
    assert "The best, with help" in (await room.reloaded()).words
    await room.press("again")
    room.state.undo()
    assert "with help" in (await room.settle()).words
    await room.start("game")
    assert "The best in 1 edit." in (await room.change(network=best)).words


@pytest.mark.parametrize(
    ("old", "new", "report"),
    [
        ("{cost}", "{ncm_prefers}", "Step 1, text: {ncm_prefers} chooses among the pins"),
        ("goal.ncm_rank = 1", "goal.cost = 3.5", "Step 2, then: This solution does not meet"),
        ("goal.ncm_rank = 1", "goal.ncm_rank.below = 4", "Step 2, task: It is already done"),
    ],
)
@pytest.mark.slow
@on_loop
async def test_opening_a_lesson_reports_what_would_strand_a_student(old, new, report):
    room = await (await Classroom().open()).upload(SAMPLE.replace(old, new, 1), "my.toml.txt")
    assert f"This lesson would strand a student. {report}" in room.words
    assert "3/3" in (await room.press("next", 3)).words


@pytest.mark.parametrize("slow_step", [1, 2])
@pytest.mark.slow
@on_loop
async def test_cancel_stops_a_lessons_ranking(monkeypatch, slow_step):
    working = threading.Semaphore(0)
    ended = threading.Event()

    def endless(*_, progress, **__):
        working.release()
        try:
            for _ in range(3000):
                progress(0)
                time.sleep(0.01)
        finally:
            ended.set()

    monkeypatch.setattr("ncmviz.lessons.placeholders.landscape", endless)
    texts = ['text = "Hi"\n', 'text = "Hi"\n']
    texts[slow_step - 1] = 'text = "{candidates}"\n'
    room = await Classroom().open()
    opening = asyncio.create_task(room.upload(FIRST + "[[step]]\n".join(texts)))
    await asyncio.to_thread(working.acquire)
    await asyncio.sleep(0.3)
    click(room.part("top" if slow_step == 1 else "lesson"), "cancel")
    assert await asyncio.to_thread(ended.wait, 20)
    await opening
    assert (await room.click("example", "yeasts")).state.scene.data.label == "Yeasts"


@pytest.mark.slow
@on_loop
async def test_undo_brings_back_the_work_from_any_step():
    mine = read("(((A,D),B),C);")
    room = await (await Classroom().open()).change(network=mine, tau=0.7, pins=(Pin("Mine", mine),))
    own = room.state.scene
    await room.start("gene_trees")
    for step in range(2, 6):
        await room.press("next", step)
    while room.state.scene.data is not own.data:
        room.state.undo()
    await room.settle()
    assert not room.state.scene.changes_from(own) - {"view"}
    assert "Other data is open" in room.words


@pytest.mark.slow
@on_loop
async def test_the_work_from_before_survives_reloads_and_further_lessons():
    mine = read("(((A,D),B),C);")
    room = await (await Classroom().open()).change(network=mine, tau=0.7)
    room = await (await room.click("lesson", "counting")).reloaded()
    room = await (await room.start("figure_7", 99)).reloaded()
    scene = (await room.press("return")).state.scene
    assert (scene.network, scene.tau, scene.data.label) == (mine, 0.7, "Scenario I")
    assert not scene.hidden and not room.words


@pytest.mark.slow
@on_loop
async def test_back_keeps_an_answer_and_the_end_scores_the_first():
    room = await playing(SAMPLE)
    await room.press("choose", 0)
    await room.press("next", 2)
    assert "Not quite" in (await room.press("back", 1)).words
    await room.press("again")
    assert "Right." in (await room.press("choose", 2)).words
    saved = workspace_bytes(room.explorer.workspace).decode()
    again = await Classroom(parse_workspace(saved)).open()
    assert again.card.html == room.card.html
    assert "earned 0 of 1 point." in (await again.press("next", 4)).words


@on_loop
async def test_a_workspace_of_version_1_keeps_its_place():
    room = await Classroom(ncmviz.read_workspace(DATA / "lesson_workspace_version_1.json")).open()
    assert "Done." not in room.words
    assert "Done." in (await room.change(network=read("((A,B),C);"))).words

    stored = {"text": SAMPLE, "step": 1, "choice": 3}
    room = await Classroom(replace(starting_workspace(None, None), lesson=stored)).open()
    assert "Right. It costs 9" in room.words


@pytest.mark.parametrize(
    "stored",
    [{"name": "../tau"}, {"name": "tau", "step": 0}, {"text": 3}, {"name": "tau", "answers": [1]}],
)
def test_a_bad_place_in_a_lesson_is_refused(stored):
    with pytest.raises(ncmviz.InputError, match=r"In the workspace, lesson\."):
        WorkspaceLoader(Classroom().state).prepare(
            replace(starting_workspace(None, None), lesson=stored)
        )


def own_scene():
    trees = "[&W 2.5] ((a1,a2),('O''Hara \"\"\" \\',c)); ((a1,c),a2,'O''Hara \"\"\" \\'); (a1,c);"
    taxon_map = {"A": ["a1", "a2"], "B": ['O\'Hara """ \\'], "C": ["c"]}
    genes = ncmviz.read_gene_trees(trees, taxon_map=taxon_map, rooted=True)
    network, other = read("((A:1,B:1):0.5,C:2);"), read("((A,C),B);")
    return Scene(
        network, DataSet(genes, 'My "τ"'), tau=0.7, prior_mean=2.0, reticulations=0, view="pulls",
        pins=(Pin('A "pin".', other),), second=other, individuals=(("B", 2),),
        gene_tree=genes.topologies[1], view_options={"compare.plot": "all"},
    )  # fmt: skip


@pytest.mark.parametrize("make", [own_scene, lambda: example("mosquitoes")])
@pytest.mark.slow
def test_a_copied_step_gives_the_same_screen(make):
    scene = make()
    copy = Script(f'{FIRST}tau = 3\ntext = "Hi"\n{step_text(scene)}').starts[1]
    assert copy.settings == scene.settings and copy.network.key == scene.network.key
    first, second = (s.data.genes for s in (copy, scene))
    assert dict(zip(first.topologies, first.weights, strict=True)) == pytest.approx(
        dict(zip(second.topologies, second.weights, strict=True))
    )
    assert (first.species_of, copy.data.label) == (second.species_of, scene.data.label)


@on_loop
async def test_the_menu_offers_the_step_and_gives_the_lesson_back():
    room = await (await playing(SAMPLE)).click("lesson", "copy_step")
    assert "[[step]] data.trees" in room.words
    assert "1/3" in (await room.press("close")).words


@pytest.mark.slow
@on_loop
async def test_a_step_notices_a_change_in_the_lab_and_sets_it_again():
    room = await (await Classroom().open()).start("heterotachy", 2)
    assert "You have changed" not in room.words
    await room.click("partition", "CD")
    room = await room.reloaded()
    assert "You have changed" in room.words and "✓ CD" in room.text("partitions")
    await room.press("again")
    assert "You have changed" not in room.words and "✓ CD" not in room.text("partitions")


@pytest.mark.slow
@on_loop
async def test_a_new_step_shows_no_change_of_score():
    room = await (await Classroom().open()).start("gene_trees", 5)
    await room.press("choose", 2)
    assert "worse" not in (await room.press("next", 6)).text("scores")
    assert "better" in (await room.press("solve")).text("scores")
