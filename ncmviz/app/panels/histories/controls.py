"""What the views that open a score share: the arrow keys, and a figure's host."""

from collections.abc import Callable
from pathlib import Path

import anywidget

from ncmviz.app.widgets.es_module import es_module
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.markup import Content, html


class ArrowKeys(anywidget.AnyWidget):
    """Calls `on_key` with "ArrowLeft" and the like, for keys pressed anywhere in its panel."""

    _esm = es_module(Path(__file__).with_name("arrow_keys.js"))

    def __init__(self, on_key: Callable[[str], None]) -> None:
        super().__init__(_dom_classes=("ncm-arrow-keys",))
        self.on_msg(lambda _, message, __: on_key(message["key"]))


class StyledFigure:
    """Holds an `Html` figure with its styles apart, since putting them in restyles the page."""

    def __init__(self, on_action: Callable[[str, str], None] | None = None) -> None:
        self._styles, self._body = HtmlView(), HtmlView(on_action=on_action)
        self.widget = box(self._styles, self._body, classes="ncm-styled")

    def show(self, figure: Content) -> None:
        styles, end, self._body.html = html(figure).rpartition("</style>")
        self._styles.html = styles + end
