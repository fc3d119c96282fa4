"""The widget that animates a locus. Python draws every picture; the page only moves it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module


class LocusPlayer(anywidget.AnyWidget):
    """Calls `on_request` with "finish", "next", "thousand" or "restart"."""

    _esm = es_module(Path(__file__).with_name("player.js"))
    _css = Path(__file__).with_name("player.css").read_text(encoding="utf-8")

    film = traitlets.Dict().tag(sync=True)
    """A locus: its `serial`, `svg`, `events` and `ending`, and whether it is `counted`."""
    histogram = traitlets.Unicode().tag(sync=True)
    sizes = traitlets.List([[450, 330], [370, 330]]).tag(sync=True)
    """The room that the page has for the two pictures."""

    def __init__(self, on_request: Callable[[str], None]) -> None:
        super().__init__(_dom_classes=("ncm-locus-player",))
        self._on_request = on_request
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        # A request about a locus may have set out before an edit replaced that locus.
        if message.get("serial") in (None, self.film.get("serial")):
            self._on_request(message["request"])
