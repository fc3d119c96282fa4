"""The lesson format: what a teacher's file may hold, and what is said when it is wrong."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ncmviz.errors import InputError
from ncmviz.lessons.catalog import read_lesson
from ncmviz.lessons.checking import answer_key
from ncmviz.lessons.placeholders import PLACEHOLDERS
from ncmviz.lessons.script import Script
from ncmviz.lessons.settings import SETTINGS
from ncmviz.state.views import VIEWS

ROOT = Path(__file__).parents[2]
SAMPLE_PATH = ROOT / "tests" / "data" / "lesson_version_1.toml"
SAMPLE = SAMPLE_PATH.read_text(encoding="utf-8")
MANUAL = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")


@pytest.fixture
def play(tmp_path):
    def key_of(text):
        (tmp_path / "lesson.toml").write_text(text, encoding="utf-8")
        return answer_key(tmp_path / "lesson.toml")

    return key_of


def changed(old, new):
    assert old in SAMPLE
    return SAMPLE.replace(old, new, 1)


def test_the_stored_sample_of_version_1_still_plays():
    key = answer_key(SAMPLE_PATH)
    assert key[:2] == ["Worse", "(a task)"]
    assert key[2].endswith("scores −213.8")
    script = Script(SAMPLE)
    assert "<b>8</b>" in script.page(0).text
    assert script.answer(0, "Worse").explanation == "<p>It costs 9, against 8.</p>"


def test_the_view_that_tested_reticulations_still_runs_its_test():
    scene = Script(changed('"gene_trees"', '"reticulations"')).starts[0]
    assert (scene.view, scene.option("result.page")) == ("result", "how_many") and scene.inference


def test_a_file_from_notepad_opens(play):
    assert play("\ufeff" + SAMPLE.replace("\n", "\r\n"))[0] == "Worse"


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("version = 1", "version = 3", "format version 3.*Update ncmviz"),
        ('format = "ncmviz lesson"', "", "The lesson, format: .*is missing"),
        ('title = "Apes"', 'title = "Apes', "not well-formed TOML.*line 3"),
        ("question =", "questoin =", "Step 1: There is no 'questoin'.*mean 'question'"),
        ("{cost}", "{cots}", "Step 1, text: There is no 'cots'.*mean 'cost'"),
        ("{cost}", "{cost.__class__}", "Step 1, text: There is no"),
        ("{cost}", "{cost", "Step 1, text: A brace has no partner"),
        ("{cost:before}", "{cost:Mine}", "Step 1, explanation: There is no 'Mine'"),
        ("[[loci]]", "[[apes]]", "Step 1, text: There is no 'apes' in the glossary"),
        ('view = "gene_trees"', 'view = "genetrees"', "Step 1, view: .*mean 'gene_trees'"),
        ("reticulations = 0", "reticulations = true", "Step 1, reticulations: .*not true"),
        ("reticulations = 0", "tau = 0", "Step 1, tau: It must be a number above 0"),
        ("reticulations = 0", "tau = nan", "Step 1, tau: "),
        ("reticulations = 0", 'gene_tree = "(Human,Chimp);"', "Step 1, gene_tree: "),
        ("reticulations = 0", 'pins.X = "(Human,Chimp);"', "Step 1, pins.X: .*species"),
        ("reticulations = 0", 'lab.partitions = "AZ"', "Step 1, lab.partitions: "),
        ("reticulations = 0", 'data.example = "I"', "Step 1, data: Give exactly one"),
        ('"((Human,Gorilla),Chimp);"', '"((Human,Gorilla),Chimp;"', "Step 1, network: "),
        ('"((Human,Gorilla),Chimp);"', '"((Human,Gorila),Chimp);"', "network: .*mean 'Gorilla'"),
        ("[&W 7] ((", "[&W 7] (((", "Step 1, data.trees: "),
        ('"{mdc_change}"', '"Perhaps"', "Step 1, answer: .*not among the choices"),
        ('"{mdc_change}"', '"{criteria_agree}"', "Step 1, answer: It is 'yes'"),
        ('"{mdc_change}"', '"{cost}"', "Step 1, answer: .*must be numbers"),
        ('"The same"', '"better"', "Step 1, choices: .*all different"),
        ("goal.ncm_rank = 1", "choices = [1, 2]", "Step 2, choices: A step that has a task"),
        ("goal.ncm_rank = 1", "goal.ncm_rnk = 1", "Step 2, goal.ncm_rnk: "),
        ("goal.ncm_rank = 1", "goal.ncm_rank = 2", "Step 2, then: .*does not meet"),
        ("goal.ncm_rank = 1", "goal.ncm_rank.below = 4", "Step 2, task: It is already done"),
        ('then.network = "((Human,Chimp),Gorilla);"', "", "Step 2, then: .*needs a solution"),
        ('network = "(((Scer', '# "', "Step 3, network: New data needs one"),
        ("reticulations = 0", "points = 2", "Step 1, points: This field needs version = 2"),
        (
            "reticulations = 0",
            'view_options.compare.plot = "x"',
            "Step 1, view_options.compare.plot",
        ),
        ("goal.ncm_rank = 1", 'hide = ["editor", "newick"]', "Step 2, hide: .*must set network"),
        ('beat = "ncm"', 'beat = "both"', "Step 3, beat: It must be one of"),
    ],
)
def test_a_fault_names_its_step_and_field(play, old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        play(changed(old, new))


@pytest.mark.parametrize(
    ("choices", "answer", "right"),
    [
        ("[1, 8, 20]", "{cost}", "8"),
        ('["1/6", "1/3", "2/3"]', "{probability}", "1/6"),
        ('["10%", "45%", "90%"]', "{join_chance}", "45%"),
        ('{ yes = "They do", no = "They don\'t" }', "{criteria_agree}", "They do"),
        ('["Tea", "Coffee"]', "coffee", "Coffee"),
    ],
)
def test_kinds_of_answer(play, choices, answer, right):
    text = changed('["Better", "The same", "Worse"]', choices).replace("{mdc_change}", answer)
    assert play(text)[0] == right


@pytest.mark.parametrize("version", ["version = 1", "version = 2"])
def test_words_stay_text(version):
    markup = '<img src=x onerror=\\"alert(1)\\">'
    words = f"{markup} **{markup}** `{markup}` [[{markup}|{markup}]]"
    text = changed("Three apes", words).replace('"Better"', f'"{markup}"')
    script = Script(text.replace("version = 1", version))
    page = script.page(0)
    assert page.text.count("&lt;img") == 5
    assert "<img" not in page.text + page.choices[0]
    assert 'onerror="' not in page.text


@pytest.mark.parametrize("field", ["data.trees", "data.expected_from"])
def test_a_path_in_a_lesson_is_not_opened(tmp_path, field):
    path = tmp_path / "trees.nwk"
    path.write_text("((A:1,B:1):1,C:2);")
    head = SAMPLE.partition("[[step]]")[0]
    step = f"{head}[[step]]\nnetwork = '((A,B),C);'\ntext = 'Hello'\n{field} = "
    assert Script(f"{step}'{path.read_text()}'").starts[0].genes.species == ("A", "B", "C")
    with pytest.raises(InputError, match=f"Step 1, {field}"):
        Script(f"{step}'{path}'")


def test_any_value_in_any_field_is_taken_or_refused_in_words():
    values = ["1", "-1", "1e999", "9" * 400, "true", '""', '"x"', "[]", "[[1]]", "{}", "{a = 1}"]
    values += ["1979-05-27", "nan", '"{"', '"(A,B);"']
    lines = SAMPLE.partition('[[step]]\ndata.example = "yeasts"')[0].splitlines()
    keys = [*SETTINGS, "then", "goal", "choices", "answer", "beat", "task", "step", "goal.tau"]
    chance, refused = random.Random(0), 0
    for _ in range(400):
        mangled, place = list(lines), chance.randrange(len(lines))
        key = chance.choice([lines[place].partition(" = ")[0], chance.choice(keys)])
        mangled[place] = f"{key} = {chance.choice(values)}"
        try:
            Script("\n".join(mangled)).page(0)
        except InputError:
            refused += 1
    assert 200 < refused < 400


def test_oversized_and_unreadable_files_are_refused(tmp_path):
    with pytest.raises(InputError, match="at most 200,000 characters"):
        Script(SAMPLE + "#" * 200_000)
    with pytest.raises(InputError, match="not well-formed"):
        Script("a = " + "[" * 50_000)
    with pytest.raises(InputError, match="Cannot read the lesson"):
        read_lesson(tmp_path / "absent.toml")


@pytest.mark.parametrize("part", ["a", '"a"', " 'a' ", r'"\""'])
@pytest.mark.parametrize("line", ["{} = 1", "[{}]", "x = {{ {} = 1 }}"])
def test_a_key_of_thousands_of_parts_is_refused_before_parsing(monkeypatch, part, line):
    monkeypatch.delattr("tomllib.loads")
    with pytest.raises(InputError, match=r"Line 2 .* more than 32 dotted parts"):
        Script("\n" + line.format(".".join([part] * 22_000)))


def words(text, version=2):
    lesson = changed("version = 1", f"version = {version}")
    lesson = re.sub(
        r'text = """.*?"""|text = ".*?"\n',
        lambda _: f"text = '''{text}'''\n",
        lesson,
        count=1,
        flags=re.DOTALL,
    )
    return Script(lesson.replace("Human", "'*H*'") if "H" in text else lesson).page(0).text


def test_version_1_is_not_markdown():
    text = "1. a *b* _c_ [d](https://e.org) &amp; \\*\n\n# f"
    assert words(text, 1) == "<p>1. a *b* _c_ [d](https://e.org) &amp;amp; \\* # f</p>"


def test_every_term_of_version_1_is_still_explained():
    terms = (
        "NCM|NCM log L|MDC|MDC cost|τ|γ|prior|reticulation|reticulations|gene tree|"
        "gene trees|loci|history|histories|extra lineages|displayed trees|"
        "common mechanism|candidates|rank|Pareto front|locus|species tree|edge|"
        "lineage|lineages|extra lineage"
    )
    assert words("[[" + terms.replace("|", "]] [[") + "]]", 1).count("data-tip") == 26


def test_version_2_is_markdown():
    page = words("*a* [b {cost}](https://e.org) \\{c\\}\n\n- [[Loci]]\n\n|x|\n|-|\n|`{cost}`|")
    assert "<em>a</em>" in page and "{c}" in page and "<td><code>8</code></td>" in page
    assert '<a href="https://e.org" target="_blank" rel="noopener noreferrer">b 8</a>' in page
    assert '<li><span class="ncm-term"' in page
    assert "<a" not in words("[a](javascript:alert(1)) <a href='https://e.org'>")


def test_a_placeholders_value_is_not_markdown():
    assert "<em>" not in (page := words("H {network}")) and "*H*" in page


def test_pictures_are_drawn_or_held_and_never_fetched():
    assert words("![A tree](newick:((A,(B)#X1),(#X1,C))) {drawing}").count("<svg") == 2
    assert '<img src="data:image/png;base64,AAAA" alt="a"/>' in words(
        "![a](data:image/png;base64,AAAA)"
    )
    for text in ("![a](https://e.org/a.png)", "![a](a.png)", "![a][b]\n\n[b]: //e.org/a.png"):
        with pytest.raises(InputError, match="Step 1, text: A lesson fetches no picture"):
            words(text)
    with pytest.raises(InputError, match="Step 1, text: A link needs a whole address"):
        words("[a](/logout)")


@pytest.mark.parametrize(
    "goal", ['goal.network = "(Gorilla, (Human,Chimp));"', "goal.log_l = -8.214"]
)
def test_a_goal_may_be_spelt_as_a_teacher_would(play, goal):
    assert play(changed("goal.ncm_rank = 1", goal))[1] == "(a task)"


def test_the_manual_lists_every_name_and_its_example_plays(play):
    for name in (*PLACEHOLDERS, *SETTINGS, *VIEWS):
        assert re.search(rf"`{name}[`.]", MANUAL), name
    assert play(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])[0] == "Worse"


@pytest.mark.slow
def test_the_first_paint_loads_no_lesson():
    script = "import sys, ncmviz.app.explorer; print(*(m for m in sys.modules if 'lesson' in m))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert set(loaded.stdout.split()) == {
        "ncmviz.app.lesson",
        "ncmviz.app.lesson.slot",
        "ncmviz.lessons",
        "ncmviz.lessons.catalog",
    }
