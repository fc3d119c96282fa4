"""The app's link to the page round it: styles, tooltips, and whether work is under way."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from ncmviz.app.jobs import Activity
from ncmviz.app.markup import STATIC


class Frame(anywidget.AnyWidget):
    """Calls `on_ready` once the page listens. Widgets changed before that could lose updates."""

    _esm = STATIC / "frame.js"
    _css = "\n".join(
        path.read_text(encoding="utf-8")
        for pattern in ("app-*.css", "panel-*.css")
        for path in sorted(STATIC.glob(pattern))
    )
    busy = traitlets.Bool(True).tag(sync=True)

    def __init__(self, activity: Activity, *, on_ready: Callable[[], None]) -> None:
        super().__init__(_dom_classes=("ncm-frame",))
        self._on_ready: Callable[[], None] | None = on_ready
        activity.observe(lambda change: setattr(self, "busy", change.new > 0), "running")
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["kind"] == "ping":
            self.send(message)
        elif self._on_ready:
            on_ready, self._on_ready = self._on_ready, None
            on_ready()
