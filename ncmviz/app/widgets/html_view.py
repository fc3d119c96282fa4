"""HTML in the page, with clicks reported to Python."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.figures.svg import plain
from ncmviz.markup import Content, html
from ncmviz.state.scene import NothingToScore


class HtmlView(anywidget.AnyWidget):
    """Trusted HTML: pass every text of the user's through `plain` first.

    A click on an element with `data-action` (or a change, on an input or select) calls
    `on_action(action, value)`. Focus survives a change of `html`.
    """

    _esm = es_module(Path(__file__).with_name("html_view.js"))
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

    def show(self, *content: Content) -> None:
        self.html = html(content)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        value = message["value"]
        # A choice can arrive after the HTML that offered it has been replaced.
        withdrawn = message.get("offered") and value and f'value="{html(value)}"' not in self.html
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
