"""The lesson's card."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import traitlets

from ncmviz.app.widgets.controls import button
from ncmviz.app.widgets.es_module import es_module
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.formats.schema import Field
from ncmviz.lessons.format import Question, Task
from ncmviz.lessons.game import Standing, game_html
from ncmviz.lessons.place import LONGEST_NAME, read_answers
from ncmviz.lessons.position import Position
from ncmviz.lessons.script import LONGEST_REPLY, Outcome, Page
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.state.scene import Scene
from ncmviz.text import counted

_HOMEWORK_RULES = (
    "Your name decides your data. Your first answer to each question is the one that counts. "
    "At the end, download your answers and hand in that file."
)
_KEPT = "This browser keeps them: to go on later, open the assignment and enter the same name."


class CardView(HtmlView):
    """It also sends what is typed in a form, copies text, and hands the browser a file.

    The browser stores each student's first answers to each assignment, so that they outlast the
    lesson, the kernel and the tab.
    """

    _esm = es_module(Path(__file__).with_name("card.js"))
    sheets = traitlets.Dict().tag(sync=True)
    """The answers given since the app started, by `Place.sheet` and then by step."""
    _stored = Field({})

    def keep(self, sheet: str, answers: Mapping[int, str]) -> None:
        given = {str(step): reply for step, reply in answers.items()}
        self.sheets = self.sheets | {sheet: given | self.sheets.get(sheet, {})}

    def answers_on(self, sheet: str) -> dict[int, str]:
        own = read_answers(Field(self.sheets.get(sheet, {})))
        return own | read_answers(self._stored[sheet].otherwise({}))

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if "stored" in message:
            self._stored = Field(message["stored"])
        super()._receive(widget, message, buffers)

    def download(self, name: str, text: str) -> None:
        self.send({"name": name, "text": text})


def card(
    position: Position, scene: Scene, following: tuple[str, str] | None, had_work: bool
) -> Markup:
    """`following` is the name and title of the next lesson."""
    page, ask = position.page, position.ask
    if page is None:
        body = (
            _closing(position, following, had_work) if position.is_closing else _opening(position)
        )
        return _frame(position, body)
    is_own_data = scene.data.genes is position.scene.data.genes
    has_strayed = is_own_data and position.has_strayed(scene)
    if isinstance(ask, Question):
        body = _question(position, page, ask)
    elif isinstance(ask, Task):
        body = _task(position, page, has_strayed)
    elif position.standing:
        body = _game(position, page, position.standing)
    else:
        body = page.text
    if not is_own_data:
        body = _status("Other data is open. ↺ brings this step back.") + body
    elif has_strayed and (ask is None or (isinstance(ask, Question) and ask.choices)):
        body += _status("You have changed what these words describe. ↺ brings this step back.")
    return _frame(position, body)


def leaving(position: Position, action: str) -> Markup:
    words = tag("p", "You have answers that you have not downloaded. ", _KEPT, role="alert")
    ways = _download(), button("Stay", "stay"), button("Leave", action, "anyway")
    return _frame(position, words + _buttons(ways))


def copied_step(text: str) -> Markup:
    copy = tag("button", "Copy", type="button", class_="ncm-button ncm-primary", data_copy=True)
    head = tag("header", tag("h2", "This screen as a step"), copy, _icon("×", "Close", "close"))
    box = tag("textarea", text, readonly=True, rows=6, wrap="off", aria_label="The step")
    words = tag("p", "Paste it at the end of a lesson file of version 2.")
    body = tag("div", words, box, class_="ncm-lesson-body")
    return tag("section", head, body, aria_label="This screen as a step")


def _frame(position: Position, body: Markup) -> Markup:
    script, step, count = position.script, position.place.step, len(position.script.steps)
    first = 0 if script.lesson.objectives or script.lesson.is_homework else 1
    back = _icon("‹", "Previous step", "back", step - 1, enabled=step > first)
    steps: Content = back if step else None
    if not step and not script.lesson.is_homework:
        steps = button("Next", "next", 1)
    if position.page:
        is_done = position.ask is None or position.outcome is not None
        onward = "Skip" if not is_done else "Next" if step < count else "Finish"
        steps = (
            tag("span", f"{step}/{count}", class_="ncm-note"),
            back,
            _icon("↺", "Start this step again", "again"),
            button(onward, "next", step + 1, classes="ncm-primary" * is_done),
        )
    heading = tag("h2", script.title, title=script.title)
    head = tag("header", heading, steps, _icon("×", "Leave the lesson", "close"))
    # The key tells the page that this is another text, to be read from its top.
    key = f"{step} {position.outcome is not None}"
    words = tag("div", body, class_="ncm-lesson-body", tabindex=0, data_key=key, data_step=step)
    return tag("section", head, words, aria_label="Lesson")


def _opening(position: Position) -> Markup:
    script = position.script
    objectives = script.objectives and html(tag("h3", "You will learn to"), script.objectives)
    if not script.lesson.is_homework:
        return objectives + _buttons(button("Start", "next", 1, classes="ncm-primary"))
    name = tag("input", value=position.place.student, maxlength=LONGEST_NAME, required=True)
    form = _form("name", "", tag("label", "Your name ", name), "Start")
    return html(objectives, tag("p", _HOMEWORK_RULES), form)


def _closing(position: Position, following: tuple[str, str] | None, had_work: bool) -> Markup:
    script, is_homework = position.script, position.script.lesson.is_homework
    onward = following and button(following[1], "next", following[0], classes="ncm-primary")
    back = button("Back to what I had open", "return") if had_work else None
    return html(
        tag("p", tag("b", "That is the end."), " ", _score(position)),
        script.recap and (tag("h3", "Recap"), script.recap),
        _buttons(
            _download() if is_homework else onward, button("Explore from here", "close"), back
        ),
        script.references
        and tag("div", tag("h3", "References"), script.references, class_="ncm-lesson-references"),
    )


def _score(position: Position) -> str:
    marks = position.marks
    if not marks:
        return ""
    earned, total = sum(mark.earned or 0 for mark in marks), sum(mark.points for mark in marks)
    words = f"Your first answers earned {earned:g} of {counted(total, 'point')}"
    if to_mark := sum(mark.points for mark in marks if mark.earned is None):
        words += f", with {to_mark:g} more for your teacher to mark"
    if skipped := [str(mark.step) for mark in marks if mark.reply is None]:
        words += f". Not answered: step{'s' * (len(skipped) > 1)} {', '.join(skipped)}"
    return words + "."


def _question(position: Position, page: Page, question: Question) -> Markup:
    place, outcome = position.place, position.outcome
    is_homework = position.script.lesson.is_homework
    worth = tag("span", counted(question.points, "point"), class_="ncm-note")
    asking = _prompt(page, worth if is_homework else None)
    if question.choices:
        asking += _choices(position, page, question)
    if outcome is None:
        key = f"{position.script.title} {place.student} {place.step}"
        again = is_homework and place.step in place.answers
        note = _status("Your first answer is kept, and is the one that counts.") if again else None
        return html(page.text, asking, _entry(question.takes, key), note)
    if not question.choices:
        asking += tag("p", "Your answer: ", tag("q", place.reply), class_="ncm-lesson-reply")
    verdict = {True: "Right.", False: "Not quite.", None: "Kept."}[outcome.is_right]
    if outcome.is_right is False and not question.choices:
        is_number = question.takes == "number"
        solution = f"{float(position.solution):.6g}" if is_number else position.solution[:-1]
        solution = solution.replace("-", "−") if is_number else solution
        verdict += f" It is {solution}."
    return asking + _verdict(verdict, outcome)


def _choices(position: Position, page: Page, question: Question) -> Markup:
    def choice(place: int, key: str) -> Markup:
        mark = ""
        if position.outcome and key in (position.solution, position.place.reply):
            mark = "right" if key == position.solution else "wrong"
        return button(
            ({"right": "✓ ", "wrong": "✗ ", "": ""}[mark], page.choices[place]), "choose", place,
            data_mark=mark or None, aria_disabled="true" if position.outcome else None,
        )  # fmt: skip

    return _buttons(choice(place, key) for place, key in enumerate(question.choices))


def _entry(takes: str, key: str) -> Content:
    if takes == "network":
        return _buttons(button("Answer with the network in the editor", "reply"))
    if takes == "choice":
        return None
    rules = {"aria_label": "Your answer", "required": True, "maxlength": LONGEST_REPLY}
    if takes == "text":
        return _form("reply", key, tag("textarea", rows=4, **rules), "Answer")
    box = tag("input", placeholder="A number", autocomplete="off", **rules)
    return _form("reply", key, box, "Answer")


def _form(action: str, key: str, field: Markup, label: str) -> Markup:
    """What is typed but not sent is kept under `key`, if there is one."""
    send = tag("button", label, type="submit", class_="ncm-button ncm-primary")
    return tag("form", field, send, data_send=action, data_key=key)


def _task(position: Position, page: Page, has_strayed: bool) -> Markup:
    if position.outcome:
        return _prompt(page) + _verdict("✓ Done.", position.outcome)
    asking = _prompt(page, button("Show me", "solve", classes="ncm-quiet"))
    advice = _status(tag("b", "Not yet. "), position.hint, " ↺ starts this step again.")
    return html(page.text, asking, advice if has_strayed else None)


def _game(position: Position, page: Page, now: Standing) -> Markup:
    place = position.place
    edits = counted(place.edits, "edit")
    if position.outcome:
        how = f" in {edits}" * (place.edits > 0) + ", with help" * (place.step in place.helped)
        return game_html(now) + _verdict(f"✓ The best{how}.", position.outcome)
    status = now.note or f"{edits} · {int(100 * now.share)}% of the way"
    aids = button("Hint", "hint", classes="ncm-quiet", hint="Make the best single edit") + button(
        "Show me", "solve", classes="ncm-quiet", hint="Give up, and see the best network"
    )
    progress = tag("div", tag("span", status, role="status"), aids, class_="ncm-game-status")
    return html(page.text, game_html(now), progress)


def _download() -> Markup:
    return button("Download answers", "download", classes="ncm-primary")


def _buttons(*buttons: Content) -> Markup:
    return tag("div", buttons, class_="ncm-lesson-choices")


def _status(*words: Content) -> Markup:
    return tag("p", words, class_="ncm-lesson-status", role="status")


def _prompt(page: Page, aid: Content = None) -> Markup:
    return tag("div", page.prompt, " ", aid, class_="ncm-lesson-prompt")


def _verdict(word: str, outcome: Outcome) -> Markup:
    words = tag("b", word), " ", outcome.explanation
    return tag("div", words, class_="ncm-lesson-verdict", role="alert")


def _icon(
    sign: str, meaning: str, action: str, value: object = "", *, enabled: bool = True
) -> Markup:
    return button(
        sign, action, value, classes="ncm-quiet", hint=meaning, aria_label=meaning,
        disabled=not enabled,
    )  # fmt: skip
