"""The parts that views are made of. Each reports an `action` and a value to its `HtmlView`.

Labels and cells are escaped unless they are markup. Other keywords become attributes.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from ncmviz.markup import Content, Markup, tag

Options = Iterable[tuple[Any, str]]
"""Pairs of a value and its text."""


def _pressable(content: Content, action: str, value: object, **attributes: object) -> Markup:
    return tag(
        "button", content, type="button", data_action=action, data_value=str(value), **attributes
    )


def button(
    text: Content,
    action: str,
    value: object = "",
    *,
    classes: str = "",
    hint: str = "",
    **attributes: object,
) -> Markup:
    classes = f"ncm-button {classes}".strip()
    return _pressable(text, action, value, class_=classes, title=hint or None, **attributes)


def picture_button(
    content: Content,
    action: str,
    value: object,
    *,
    hint: str = "",
    pressed: bool | None = None,
    classes: str = "ncm-study-picture",
) -> Markup:
    """A drawing or a card to click. Give `pressed` if it stays chosen."""
    state = None if pressed is None else str(pressed).lower()
    return _pressable(
        content, action, value, class_=classes or None, title=hint or None, aria_pressed=state
    )


def stepper(content: Content, action: str, noun: str, *, back: bool, forward: bool) -> Markup:
    """Arrows round some content, which send the value −1 or 1."""

    def arrow(text: str, step: int, words: str, enabled: bool) -> Markup:
        return button(text, action, step, hint=words, aria_label=words, disabled=not enabled)

    before, after = arrow("‹", -1, f"Previous {noun}", back), arrow("›", 1, f"Next {noun}", forward)
    return tag("span", before, content, after, class_="ncm-stepper")


def menu(title: str, action: str, items: Options) -> Markup:
    """A button that drops down a list."""
    entries = tag("div", (button(text, action, value) for value, text in items))
    return tag("details", tag("summary", title, class_="ncm-button"), entries, class_="ncm-menu")


def tab_list(action: str, titles: Mapping[str, str], chosen: str, *, name: str) -> Markup:
    tabs = (
        _pressable(title, action, value, role="tab", aria_selected=str(value == chosen).lower())
        for value, title in titles.items()
    )
    return tag("div", tabs, role="tablist", aria_label=name, class_=f"ncm-{action}s")


def select(label: Content, action: str, options: Options, chosen: object) -> Markup:
    items = (
        tag("option", text, value=str(value), selected=bool(value == chosen))
        for value, text in options
    )
    return tag("label", label, " ", tag("select", items, data_action=action), class_="ncm-field")


def field(
    label: Content, action: str, value: object, *, classes: str = "", **attributes: object
) -> Markup:
    """A labelled box for a number. It takes any text, unless it is given `type="number"`."""
    kind = {"step": "any"} if "type" in attributes else {"type": "text", "inputmode": "decimal"}
    box = tag("input", data_action=action, value=str(value), **(kind | attributes))
    return tag("label", label, " ", box, class_=f"ncm-field {classes}".strip())


def paste_box(action: str, placeholder: str, *, name: str, value: str | None = None) -> Markup:
    """A box for a line of text. `name` is what a screen reader calls it."""
    return tag(
        "input",
        type="text",
        data_action=action,
        placeholder=placeholder,
        aria_label=name,
        value=value,
    )


def checkbox(
    label: Content, action: str, value: object, checked: bool, *, classes: str = "ncm-check"
) -> Markup:
    box = tag("input", type="checkbox", data_action=action, data_value=str(value), checked=checked)
    return tag("label", box, " ", label, class_=classes)


def table(header: Iterable[Content], rows: Iterable[Iterable[Content]]) -> Markup:
    head = tag("tr", (tag("th", cell, scope="col") for cell in header))
    body = (tag("tr", (tag("td", cell) for cell in cells)) for cells in rows)
    return tag("table", tag("thead", head), tag("tbody", body), class_="ncm-table")


def answer(text: str) -> Markup:
    """The words with which a headline answers its view's question."""
    return tag("b", text, class_="ncm-answer")


def note(*content: Content, inline: bool = False) -> Markup:
    """Small print."""
    return tag("span" if inline else "p", content, class_="ncm-note")


def unseen(label: str) -> Markup:
    """A label for screen readers alone."""
    return tag("span", label, class_="ncm-unseen")


def row(*content: Content, classes: str = "") -> Markup:
    return tag("div", content, class_=f"ncm-row {classes}".strip())
