"""The lesson's card, as HTML. The texts that come in are HTML already, except titles."""

from __future__ import annotations

from ncmviz.app.widgets.html_view import button
from ncmviz.figures.page import tag
from ncmviz.figures.svg import plain
from ncmviz.lessons.game import Standing, scoreboard
from ncmviz.lessons.script import Outcome, Page
from ncmviz.phylo.read_report import counted

OTHER_DATA = '<p class="ncm-note" role="status">Other data is open. ↺ brings this step back.</p>'


def card(title: str, index: int, count: int, body: str, *, is_done: bool) -> str:
    """An `index` of `count` is the page after the last step."""
    steps = ""
    if index < count:
        onward = "Skip" if not is_done else "Next" if index + 1 < count else "Finish"
        steps = (
            f'<span class="ncm-note">{index + 1}/{count}</span>'
            + _icon("‹", "Previous step", "back", index - 1, enabled=index > 0)
            + _icon("↺", "Start this step again", "again", index)
            + button(onward, "next", index + 1, classes="ncm-primary" * is_done)
        )
    heading = tag("h2", plain(title), title=title)
    head = tag("header", heading, steps, _icon("×", "Leave the lesson", "close", ""))
    return tag("section", head, tag("div", body, class_="ncm-lesson-body"), aria_label="Lesson")


def reading(page: Page) -> str:
    return f"<p>{page.text}</p>"


def question(page: Page, chosen: int | None, outcome: Outcome | None) -> str:
    def choice(place: int, words: str) -> str:
        mark = ""
        if outcome and place in (outcome.right, chosen):
            mark = "right" if place == outcome.right else "wrong"
        return tag(
            "button", {"right": "✓ ", "wrong": "✗ ", "": ""}[mark], words, type="button",
            class_="ncm-button", data_action="choose", data_value=place, data_mark=mark or None,
            aria_disabled="true" if outcome else None,
        )  # fmt: skip

    choices = "".join(choice(place, words) for place, words in enumerate(page.choices))
    asking = f'{_prompt(page)}<div class="ncm-lesson-choices">{choices}</div>'
    if outcome is None:
        return reading(page) + asking
    return asking + _verdict("Right." if chosen == outcome.right else "Not quite.", outcome)


def task(page: Page, outcome: Outcome | None) -> str:
    if outcome:
        return _prompt(page) + _verdict("✓ Done.", outcome)
    return reading(page) + _prompt(page, button("Show me", "solve", classes="ncm-quiet"))


def game(page: Page, now: Standing, outcome: Outcome | None, *, moves: int, helped: bool) -> str:
    if outcome:
        how = f" in {counted(moves, 'edit')}" * (moves > 0) + ", with help" * helped
        return scoreboard(now) + _verdict(f"✓ The best{how}.", outcome)
    status = now.note or f"{counted(moves, 'edit')} · {int(100 * now.share)}% of the way"
    aids = button("Hint", "hint", classes="ncm-quiet", hint="Make the best single edit") + button(
        "Show me", "solve", classes="ncm-quiet", hint="Give up, and see the best network"
    )
    return (
        reading(page)
        + scoreboard(now)
        + f'<div class="ncm-game-status"><span role="status">{status}</span>{aids}</div>'
    )


def ending(following: tuple[str, str] | None, *, had_work: bool) -> str:
    """`following` is the name and title of the next lesson."""
    onward = button(following[1], "next", following[0], classes="ncm-primary") if following else ""
    return (
        "<p><b>That is the end.</b> Everything on screen is yours to play with.</p>"
        f'<div class="ncm-lesson-choices">{onward}{button("Stay here", "close")}'
        f"{button('Back to what I had open', 'return') * had_work}</div>"
    )


def _prompt(page: Page, aid: str = "") -> str:
    return f'<p class="ncm-lesson-prompt">{page.prompt} {aid}</p>'


def _verdict(word: str, outcome: Outcome) -> str:
    return f'<p class="ncm-lesson-verdict" role="alert"><b>{word}</b> {outcome.explanation}</p>'


def _icon(sign: str, meaning: str, action: str, value: int | str, *, enabled: bool = True) -> str:
    return tag(
        "button", sign, type="button", class_="ncm-button ncm-quiet", data_action=action,
        data_value=value, title=meaning, aria_label=meaning, disabled=None if enabled else "",
    )  # fmt: skip
