"""The app's link to the page round it: styles, tooltips, and whether work is under way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.figures.theme import css_variables
from ncmviz.state.jobs import Activity

_STYLES = (
    "saving/saving.css",
    "shell/layout.css",
    "sidebar/sidebar.css",
    "lesson/lesson.css",
    "widgets/parts.css",
    "panels/compare/compare.css",
    "panels/data/data.css",
    "panels/direction/direction.css",
    "panels/labs/heterotachy/heterotachy.css",
    "panels/histories/histories.css",
    "panels/labs/labs.css",
    "panels/result/result.css",
    "../report/sections.css",
)
"""In the order of the cascade."""


class PageFrame(anywidget.AnyWidget):
    """Calls `on_ready` once the page listens. Widgets changed before that could lose updates."""

    _esm = es_module(Path(__file__).with_name("frame.js"))
    _css = css_variables(".ncm-app") + "\n".join(
        (Path(__file__).parents[1] / name).read_text(encoding="utf-8") for name in _STYLES
    )
    busy = traitlets.Bool(True).tag(sync=True)
    repainting = traitlets.Bool(True).tag(sync=True)
    """Busy with more than background work."""

    def __init__(self, activity: Activity, *, on_ready: Callable[[], None]) -> None:
        super().__init__(_dom_classes=("ncm-frame",))
        self._on_ready: Callable[[], None] | None = on_ready
        activity.observe(self._show_activity, ["running", "awaited"])
        self.on_msg(self._receive)

    def _show_activity(self, change: Any) -> None:
        with self.hold_sync():
            self.busy, self.repainting = change.owner.running > 0, change.owner.awaited > 0

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["kind"] == "ping":
            self.send(message)
        elif self._on_ready:
            on_ready, self._on_ready = self._on_ready, None
            on_ready()
