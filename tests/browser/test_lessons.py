"""Every lesson played in Chromium, doing each task as its words say."""

from pathlib import Path

from playwright.sync_api import expect

import ncmviz
from ncmviz.lessons.catalog import LESSONS
from ncmviz.lessons.checking import answer_key
from tests.browser.drivers.editor import EditorDriver

SAMPLE = Path(__file__).parents[1] / "data" / "lesson_version_1.toml"

_OVERFLOW = """() => {
    const over = (element) => element.scrollHeight - element.clientHeight;
    const body = document.querySelector('.ncm-lesson-body');
    const title = document.querySelector('.ncm-lesson h2');
    const bottom = document.querySelector('.ncm-left').getBoundingClientRect().bottom;
    const board = document.querySelector('.ncm-board');
    return {card: over(body), board: over(board) + board.scrollWidth - board.clientWidth,
            title: title.scrollWidth - title.clientWidth,
            page: Math.max(Math.floor(bottom - innerHeight), 0)};
}"""


class Student:
    def __init__(self, app):
        self.app, self.page, self.editor = app, app.page, EditorDriver(app)
        self.card = app.page.locator(".ncm-lesson")

    def start(self, name):
        self.page.click(".ncm-header summary:has-text('Lessons')")
        self.page.click(f'.ncm-header [data-action="lesson"][data-value="{name}"]')
        self.app.settle()

    def press(self, name):
        self.click(self.card.get_by_role("button", name=name, exact=True))

    def click(self, button):
        # From the keyboard, since a quick second click in one place counts as a double click.
        button.press("Enter")
        self.app.settle()

    def type(self, answer):
        self.card.locator("form :is(input, textarea)").fill(answer)
        self.click(self.card.locator("form button"))

    def go_on(self):
        self.click(self.card.locator('header [data-action="next"]'))

    def drag(self, start, end):
        self.editor.drag(start, end)
        self.app.settle()

    def move(self, species, onto):
        self.drag(self.editor.species(species), self.editor.edge(f"Edge to {onto}"))

    def look(self, where):
        """The words and the left column fit, and no panel complains."""
        self.app.settle()
        expect(self.page.locator(".ncm-is-sliding")).to_have_count(0)
        assert not any((overflow := self.page.evaluate(_OVERFLOW)).values()), (where, overflow)
        assert self.page.locator(".ncm-problem:visible").all_inner_texts() == [], where
        assert not self.card.locator(".ncm-term:focus").count(), where  # Its tip hides the words.

    def play(self, name):
        self.look(f"{name}-0")
        self.press("Start")
        for number, answer in enumerate(answer_key(name), 1):
            self.look(f"{name}-{number}-a")
            if answer != "(reading)":
                expect(self.card.get_by_role("alert")).to_have_count(0)
                if answer == "(a task)":
                    TASKS[name, number](self)
                elif self.card.locator("form").count():
                    self.type(answer)
                else:
                    self.press("Show me" if name == "game" else answer)
                self.app.settle()
                expect(self.card.get_by_role("alert")).to_contain_text(
                    "✓" if answer == "(a task)" or name == "game" else "Right."
                )
                self.look(f"{name}-{number}-b")
            self.go_on()
        self.look(f"{name}-end")
        expect(self.card).to_contain_text("That is the end.")


def _reverse(student):
    student.editor.click("Arrow from the lineage of D into B, C")
    student.editor.button("Reverse").click()


def _lower_tau(student):
    box = student.page.locator(".ncm-tau-track input").first.bounding_box()
    y = box["y"] + box["height"] / 2
    student.drag((box["x"] + box["width"] - 8, y), (box["x"] + box["width"] * 0.58, y))


def _load_row(label):
    def load(student):
        rows = student.page.locator(".ncm-leader").filter(
            has=student.page.get_by_text(label, exact=True)
        )
        for row in range(rows.count()):
            if not student.card.get_by_role("alert").count():
                rows.nth(row).locator('[data-action="load"]').click()
                student.app.settle()

    return load


TASKS = {
    ("mechanism", 1): lambda s: s.page.get_by_text("New lengths at each locus").last.click(),
    ("gene_trees", 6): lambda s: s.move("B", onto="A"),
    ("counting", 3): lambda s: s.page.select_option('select[data-action="tree"]', index=0),
    ("counting", 5): lambda s: s.move("C", onto="D"),
    ("figure_7", 4): _load_row("1"),
    ("tau", 5): _lower_tau,
    ("direction", 1): _reverse,
    ("direction", 6): lambda s: s.page.select_option('[data-action="individuals:B"]', "2"),
    ("reticulations", 1): lambda s: s.drag(s.editor.edge("Edge to C"), s.editor.edge("Edge to B")),
    ("mosquitoes", 5): _load_row("1"),
}


def test_every_lesson_plays_through_and_gives_the_work_back(app):
    student, own = Student(app), "(((A,D),B),C);"
    app.type_network(own).type_tau(0.7)
    student.start("game")
    student.press("Start")
    student.editor.button("Undo").click()
    app.settle()
    assert (app.newick, app.page.input_value(".ncm-tau > input")) == (own, "0.7")
    expect(student.card).to_contain_text("Other data is open")
    student.start("gene_trees")

    for place, (name, title) in enumerate(list(LESSONS.items())[:-1]):
        if place:
            student.press(title)
        student.play(name)
    student.press("Back to what I had open")
    assert (app.newick, app.page.input_value(".ncm-tau > input")) == (own, "0.7")
    expect(student.card).to_be_hidden()


def test_the_game_and_a_teachers_file(app, tmp_path):
    student, page = Student(app), app.page
    student.start("game")
    student.press("Start")
    student.drag(student.editor.edge("Edge to Scer"), student.editor.edge("Edge to Sbay"))
    expect(student.card).to_contain_text("This round allows no reticulation")
    student.press("Start this step again")
    start = float(student.card.locator(".ncm-game-score").inner_text())
    student.move("Spar", onto="Scer")
    assert float(student.card.locator(".ncm-game-score").inner_text()) < start
    expect(student.card).to_contain_text("1 edit")
    student.press("Hint")
    expect(student.card.get_by_role("alert")).to_contain_text("The best in 2 edits, with help.")

    def open_file(text):
        path = tmp_path / "mine.toml"
        path.write_text(text, encoding="utf-8")
        page.locator(".ncm-header input[type=file]").first.set_input_files(path)

    sample = SAMPLE.read_text(encoding="utf-8")
    open_file(sample.replace("{cost}", "{cots}"))
    expect(page.get_by_role("alert").filter(has_text="Step 1, text")).to_be_visible(timeout=60_000)
    expect(student.card).to_contain_text("Game")

    markup = "<img src=x onerror=alert(1)>"
    open_file(sample.replace("Apes", markup).replace("Three", markup))
    expect(student.card.locator("h2")).to_contain_text(markup, timeout=60_000)
    expect(student.card.locator("p").first).to_contain_text(markup)
    student.press("Better")
    expect(student.card.get_by_role("alert")).to_contain_text("Not quite.")

    # A reload keeps the answer, and then the place in a task, which can still be done.
    for after in (lambda: student.press("Next"), lambda: student.move("Human", onto="Chimp")):
        before = student.card.inner_text()
        page.wait_for_timeout(500)
        app.settle()
        page.reload()
        app.settle()
        expect(student.card).to_have_text(before, use_inner_text=True, timeout=60_000)
        after()
    expect(student.card.get_by_role("alert")).to_contain_text("Done.")


def test_a_slow_double_click_turns_one_step(app):
    student = Student(app)
    student.start("counting")
    student.go_on()
    box = student.card.locator('header [data-action="next"]').bounding_box()
    app.page.mouse.click(box["x"] + 20, box["y"] + 10)
    expect(student.card).to_contain_text("2/5")
    app.page.mouse.down(click_count=2)
    app.page.mouse.up(click_count=2)
    app.settle()
    expect(student.card).to_contain_text("2/5")


def test_homework_is_typed_kept_over_a_reload_and_handed_in(app, tmp_path):
    student, page = Student(app), app.page
    key = answer_key("homework", student="A Student")
    student.start("homework")
    student.look("homework-0")
    student.type("A Student")
    for number, answer in enumerate(key[:6], 1):
        student.look(f"homework-{number}-a")
        if number <= 3:
            student.type(answer if number > 1 else "1")
        elif number <= 5:
            student.press("Answer with the network in the editor")
        else:
            student.press(answer)
        student.look(f"homework-{number}-b")
        student.go_on()

    essay = "Yes: <b>B</b> is a hybrid."
    student.card.locator("textarea").fill(essay)
    page.wait_for_timeout(500)
    page.reload()
    expect(student.card.locator("textarea")).to_have_value(essay, timeout=60_000)
    app.settle()
    student.press("Answer")
    student.go_on()
    expect(student.card).to_contain_text("earned 6 of 16 points")
    page.locator(".ncm-notice button").last.click()
    student.look("homework-end")
    with page.expect_download() as download:
        student.press("Download answers")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    (row,) = ncmviz.grade("homework", tmp_path).to_pandas().to_dict("records")
    assert (row["points"], row["to mark"], row["step 7 answer"]) == (6, 4, essay)

    # Another lesson and a new kernel later, the name brings the first answers back.
    student.start("tau")
    page.reload()
    app.settle()
    page.locator(".ncm-notice button").last.click()
    student.start("homework")
    student.type("a student")
    expect(student.card).to_contain_text("Your answer: 1")

    student.start("copy_step")
    student.press("Copy")
    expect(student.card).to_contain_text("Copied")
