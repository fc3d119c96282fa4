"""The lesson's card."""

from __future__ import annotations

from ncmviz.app.widgets.controls import button
from ncmviz.lessons.game import Standing, game_html
from ncmviz.lessons.script import Outcome, Page
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.text import counted

OTHER_DATA = tag(
    "p", "Other data is open. ↺ brings this step back.", class_="ncm-note", role="status"
)


def card(title: str, index: int, count: int, body: Markup, *, is_done: bool) -> Markup:
    """An `index` of `count` is the page after the last step."""
    steps: Content = None
    if index < count:
        onward = "Skip" if not is_done else "Next" if index + 1 < count else "Finish"
        steps = (
            tag("span", f"{index + 1}/{count}", class_="ncm-note"),
            _icon("‹", "Previous step", "back", index - 1, enabled=index > 0),
            _icon("↺", "Start this step again", "again", index),
            button(onward, "next", index + 1, classes="ncm-primary" * is_done),
        )
    heading = tag("h2", title, title=title)
    head = tag("header", heading, steps, _icon("×", "Leave the lesson", "close", ""))
    return tag("section", head, tag("div", body, class_="ncm-lesson-body"), aria_label="Lesson")


def reading(page: Page) -> Markup:
    return tag("p", page.text)


def question(page: Page, chosen: int | None, outcome: Outcome | None) -> Markup:
    def choice(place: int, words: Markup) -> Markup:
        mark = ""
        if outcome and place in (outcome.right, chosen):
            mark = "right" if place == outcome.right else "wrong"
        return tag(
            "button", {"right": "✓ ", "wrong": "✗ ", "": ""}[mark], words, type="button",
            class_="ncm-button", data_action="choose", data_value=place, data_mark=mark or None,
            aria_disabled="true" if outcome else None,
        )  # fmt: skip

    choices = (choice(place, words) for place, words in enumerate(page.choices))
    asking = html(_prompt(page), tag("div", choices, class_="ncm-lesson-choices"))
    if outcome is None:
        return reading(page) + asking
    return asking + _verdict("Right." if chosen == outcome.right else "Not quite.", outcome)


def task(page: Page, outcome: Outcome | None) -> Markup:
    if outcome:
        return _prompt(page) + _verdict("✓ Done.", outcome)
    return reading(page) + _prompt(page, button("Show me", "solve", classes="ncm-quiet"))


def game(page: Page, now: Standing, outcome: Outcome | None, *, moves: int, helped: bool) -> Markup:
    if outcome:
        how = f" in {counted(moves, 'edit')}" * (moves > 0) + ", with help" * helped
        return game_html(now) + _verdict(f"✓ The best{how}.", outcome)
    status = now.note or f"{counted(moves, 'edit')} · {int(100 * now.share)}% of the way"
    aids = button("Hint", "hint", classes="ncm-quiet", hint="Make the best single edit") + button(
        "Show me", "solve", classes="ncm-quiet", hint="Give up, and see the best network"
    )
    progress = tag("div", tag("span", status, role="status"), aids, class_="ncm-game-status")
    return html(reading(page), game_html(now), progress)


def ending(following: tuple[str, str] | None, *, had_work: bool) -> Markup:
    """`following` is the name and title of the next lesson."""
    onward = button(following[1], "next", following[0], classes="ncm-primary") if following else ""
    back = button("Back to what I had open", "return") if had_work else None
    return html(
        tag("p", tag("b", "That is the end."), " Everything on screen is yours to play with."),
        tag("div", onward, button("Stay here", "close"), back, class_="ncm-lesson-choices"),
    )


def _prompt(page: Page, aid: Content = None) -> Markup:
    return tag("p", page.prompt, " ", aid, class_="ncm-lesson-prompt")


def _verdict(word: str, outcome: Outcome) -> Markup:
    words = tag("b", word), " ", outcome.explanation
    return tag("p", words, class_="ncm-lesson-verdict", role="alert")


def _icon(sign: str, meaning: str, action: str, value: object, *, enabled: bool = True) -> Markup:
    return button(
        sign, action, value, classes="ncm-quiet", hint=meaning, aria_label=meaning,
        disabled=not enabled,
    )  # fmt: skip
