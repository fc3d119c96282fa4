"""Homework, from the student's name to the teacher's table."""

import csv
from pathlib import Path

import pytest

import ncmviz
from ncmviz.cli.main import main
from ncmviz.errors import InputError
from ncmviz.lessons.answers import answer_file
from ncmviz.lessons.matching import is_near
from ncmviz.lessons.script import Script
from tests.app.headless import on_loop
from tests.lessons.classroom import HEAD, Classroom

PATH = Path(__file__).parents[1] / "data" / "lesson_version_2.toml"
SAMPLE = PATH.read_text(encoding="utf-8")
TRUTH = "((Human,Chimp),Gorilla);"


def discordant(student):
    """Counted from the loci, without the lesson's placeholders."""
    genes = Script(SAMPLE, student=student).starts[0].genes
    shown = ncmviz.read_gene_trees("((Human,Gorilla),Chimp);").topologies[0]
    return int(500 - genes.weights[genes.topologies.index(shown)])


def test_the_name_seeds_the_data():
    assert len({discordant(name) for name in ("a", "b", "c", "d", "e")}) > 2
    assert discordant("Zoë  Li") == discordant(" zoe\u0308 LI")
    assert ncmviz.answer_key(PATH, student="a") == [
        str(discordant("a")), "((Chimp,Human),Gorilla);", "They do", "(free text)",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("value", "right", "wrong"),
    [
        (1 / 6, "1/6|0.17|.167|0,167|16.7 %|17%|1.67e-1", "0.2|0.16|1/5|0|16.7"),
        (-1971.547, "−1,971.5|-1971.55|-1972|-1 971,5", "1971.5|-1970|-2000"),
        (5 / 46656, "5/46656|1.072×10⁻⁴", "0|0.0001"),
        (120, "120|120.0|+120", "119|121|100"),
    ],
)
def test_a_number_is_right_in_every_digit_written(value, right, wrong):
    assert all(is_near(text, value) for text in right.split("|"))
    assert not any(is_near(text, value) for text in wrong.split("|"))


@pytest.mark.parametrize("text", ["", "ten", "1/0", "1e999", "nan", "1,2,3", "9" * 5000])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(InputError, match="is not a number"):
        is_near(text, 1)


def test_any_network_that_ties_for_best_is_right():
    step = '[[step]]\ndata.example = "figure_7"\nnetwork = "((A,B),(C,D));"\nreticulations = 0\n'
    step += 'text = "Hi"\nquestion = "?"\ntakes = "network"\nanswer = "{network:NCM best}"'
    replies = ["(D,(A,(B,C)));", "(((C,A),B),D);", "((A,B),(C,D));", "((A,B),C);"]
    assert [Script(HEAD + step).is_right(0, r) for r in replies] == [True, True, False, False]


@pytest.mark.slow
@on_loop
async def test_first_answers_outlast_a_reload_and_are_graded(tmp_path):
    room = await (await Classroom().open()).upload(SAMPLE)
    assert "Enter your name" in (await room.press("name", " ")).words
    await room.press("name", "A Student")
    assert "is not a number" in (await room.press("reply", "many")).words
    assert "Not quite" in (await room.press("reply", 1)).words
    await room.press("again")
    assert "Right." in (await room.press("reply", discordant("A Student"))).words
    await room.press("next", 2)
    await room.change(network=ncmviz.read_network(TRUTH))
    assert "Right." in (await room.press("reply")).words

    room = await room.reloaded()
    assert "Right." in room.words and "Other data" not in room.words
    await room.press("next", 4)
    await room.press("reply", "<b>Chance</b>,\n“mostly”")
    assert "<b>Chance" not in room.card.html
    assert "not downloaded" in (await room.press("close")).words
    await room.press("close", "anyway")
    await room.upload(SAMPLE)
    await room.press("name", "a student")
    assert "3 of 10 points, with 4 more" in (await room.press("next", 5)).words
    assert "Not answered: step 3." in room.words

    room.card.send = lambda file: (tmp_path / file["name"]).write_text(file["text"], "utf-8")
    await room.press("download")
    (row,) = ncmviz.grade(PATH, tmp_path).to_pandas().to_dict("records")
    assert (row["student"], row["points"], row["to mark"], row["out of"]) == ("a student", 3, 4, 10)
    assert (row["step 1 answer"], row["step 4 answer"]) == ("1", "<b>Chance</b>,\n“mostly”")
    assert not (await room.press("close")).words


def test_the_command_marks_each_file_or_says_why_not(tmp_path, capsys):
    folder, table = tmp_path / "in", tmp_path / "marks.csv"
    (folder / "deep").mkdir(parents=True)

    def hand_in(name, student, answers, lesson=SAMPLE, encoding="utf-8"):
        text = answer_file(Script(lesson, student=student), answers)[1]
        (folder / name).write_text(text, encoding)

    right = {1: str(discordant("Zoë")), 2: TRUTH, 3: "yes"}
    assert discordant("Zoë") != discordant("=1+1")
    hand_in("deep/own.json", "Zoë", right, encoding="utf-8-sig")
    hand_in("copied.json", "=1+1", right | {4: '=HYPERLINK("x")'})
    hand_in("twice.json", "zoë", {1: "lots", 2: "((", 3: "perhaps"})
    hand_in("edited.json", "b", {3: "yes"}, SAMPLE.replace("Two scores", "Both scores"))
    hand_in("other.json", "c", right, SAMPLE.replace("Apes at home", "Yeasts"))
    hand_in("loci.json", "d", right, SAMPLE.replace("loci = 500", "loci = 400"))
    (folder / "essay.docx").write_bytes(b"PK\3\4\xff")
    (folder / ".DS_Store").write_bytes(b"\0")
    assert main(["grade", str(PATH), str(folder), "-o", str(table)]) == 0
    assert "marked 4 of 7 files" in capsys.readouterr().err
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"].partition(".")[0]: row for row in csv.DictReader(file)}
    assert {name: row["points"] for name, row in rows.items()} == {
        "deep/own": "6", "copied": "4", "twice": "0", "edited": "1",
        "other": "", "loci": "", "essay": "",
    }  # fmt: skip
    assert rows["copied"]["student"] == "'=1+1"
    assert rows["copied"]["step 4 answer"] == '\'=HYPERLINK("x")'
    notes = {
        "deep/own": "2 files have this name", "twice": "Step 1: 'lots' is not a number",
        "edited": "differs", "other": "another lesson", "loci": "other simulated loci",
        "essay": "not a file from Download answers",
    }  # fmt: skip
    assert all(words in rows[name]["notes"] for name, words in notes.items())
    assert main(["grade", str(PATH), str(table)]) == 2
    assert "is not a folder" in capsys.readouterr().err
