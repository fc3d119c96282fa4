"""HTML in the page, with clicks reported to Python."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ncmviz.app.glossary import GLOSSARY
from ncmviz.app.scene import NothingToScore
from ncmviz.figures.svg import plain

STATIC = Path(__file__).parent / "static"


class Markup(anywidget.AnyWidget):
    """Trusted HTML: pass every text of the user's through `plain` first.

    A click on an element with `data-action` (or a change, on an input or select) calls
    `on_action(action, value)`. Focus survives a change of `html`.
    """

    _esm = STATIC / "markup.js"
    html = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        html: str = "",
        *,
        on_action: Callable[[str, str], None] | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(html=html, _dom_classes=("ncm-markup", *classes.split()))
        self._on_action = on_action
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        value = message["value"]
        # A choice can arrive after the HTML that offered it has been replaced.
        withdrawn = message.get("offered") and value and f'value="{plain(value)}"' not in self.html
        if self._on_action and not withdrawn:
            # The click may have set out before the page learnt that its control is out of use.
            with suppress(NothingToScore):
                self._on_action(message["action"], value)


def box(*children: ipywidgets.Widget, classes: str) -> ipywidgets.Box:
    """A container styled by its classes, such as `ncm-row`, `ncm-column` or `ncm-halves`."""
    return ipywidgets.Box(children, _dom_classes=tuple(classes.split()))


def button(text: str, action: str, value: Any = "", *, classes: str = "", hint: str = "") -> str:
    title = f' title="{plain(hint)}"' if hint else ""
    return (
        f'<button type="button" class="ncm-button {classes}" data-action="{action}" '
        f'data-value="{plain(str(value))}"{title}>{plain(text)}</button>'
    )


def select(label: str, action: str, options: Iterable[tuple[Any, str]], chosen: Any) -> str:
    """A labelled drop-down list of (value, text); `label` is HTML."""
    items = "".join(
        f'<option value="{plain(str(value))}"{" selected" * (value == chosen)}>'
        f"{plain(text)}</option>"
        for value, text in options
    )
    return (
        f'<label class="ncm-field">{label} <select data-action="{action}">{items}</select></label>'
    )


def menu(title: str, action: str, items: Iterable[tuple[Any, str]]) -> str:
    """A button that drops down a list of (value, text)."""
    entries = "".join(button(text, action, value) for value, text in items)
    return (
        f'<details class="ncm-menu"><summary class="ncm-button">{plain(title)}</summary>'
        f"<div>{entries}</div></details>"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells are HTML."""
    head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="ncm-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def term(text: str, meaning: str | None = None) -> str:
    """A word that explains itself on hover or focus; from the glossary unless given here."""
    explanation = plain(meaning or GLOSSARY[text])
    return f'<span class="ncm-term" tabindex="0" data-tip="{explanation}">{plain(text)}</span>'


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    """
    >>> print(number(-1971.547), number(0.25, 2, signed=True))
    −1,971.5 +0.25
    """
    text = f"{value:{'+' * signed}z,.{decimals}f}"
    return text.replace("-", "−").replace("inf", "∞")


def decimals(score: float) -> int:
    """Enough decimals to tell networks apart, and none for a whole number."""
    return 0 if score.is_integer() else 1 if abs(score) >= 100 else 3


def score_text(score: float) -> str:
    return number(score, decimals(score))


CRITERION_NAMES = {key: f'<b class="ncm-{key}">{term(key.upper())}</b>' for key in ("ncm", "mdc")}
"""Each in its colour, and explained on hover."""
NCM, MDC = CRITERION_NAMES.values()
