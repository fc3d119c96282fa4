"""HTML in the page, with clicks reported to Python."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.markup import Content, Markup, html
from ncmviz.state.scene import NothingToScore


class HtmlView(anywidget.AnyWidget):
    """Shows `html`, which is escaped unless it is markup.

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

    @traitlets.validate("html")
    def _escape(self, proposal: Any) -> Markup:
        return html(proposal.value)

    def show(self, *content: Content) -> None:
        self.html = html(content)

    def scroll_to_top(self) -> None:
        """For other content. Otherwise a view that scrolls keeps its place as `html` changes."""
        self.send({"kind": "top"})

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
