"""A Bokeh figure in the page, with BokehJS taken from the installed package."""

import asyncio
import json
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.document.events import ColumnDataChangedEvent, DocumentChangedEvent, DocumentPatchedEvent
from bokeh.models import LayoutDOM
from bokeh.plotting import figure as Figure
from bokeh.util.paths import static_path
from numpy.typing import ArrayLike, NDArray

from ncmviz.app.widgets.es_module import es_module
from ncmviz.markup import Content, html
from ncmviz.state.scene import NothingToScore


@dataclass(frozen=True)
class Pointer:
    """Where the mouse is in the data, and how much data a pixel covers there."""

    x: float
    y: float
    x_per_pixel: float
    y_per_pixel: float

    def pixels_to(self, xs: ArrayLike, ys: ArrayLike) -> NDArray[np.float64]:
        """How far away some points of the data are on screen."""
        across, up = np.subtract(xs, self.x), np.subtract(ys, self.y)
        return np.hypot(across / self.x_per_pixel, up / self.y_per_pixel)


class Plot(anywidget.AnyWidget):
    """Changes made to the figure's models in one turn of the event loop travel as one message.

    Changing a data source repaints in a few milliseconds; `show` rebuilds everything, and is
    for rare changes. Selections come back to Python, so `source.selected.on_change` works.
    `hover` returns a tooltip's content, if there is any. The keyboard can hover and click too.
    """

    _esm = es_module(Path(__file__).with_name("plot.js"))
    description = traitlets.Unicode().tag(sync=True)
    """What the plot shows, for screen readers and file names."""
    follows_pointer = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        figure: LayoutDOM | None = None,
        *,
        description: str,
        hover: Callable[[Pointer], Content] | None = None,
        click: Callable[[Pointer], None] | None = None,
    ) -> None:
        super().__init__(
            description=description,
            follows_pointer=bool(hover or click),
            _dom_classes=("ncm-plot",),
        )
        self._hover, self._click = hover, click
        self._document: Document | None = None
        self._changes: list[DocumentPatchedEvent] = []
        self._columns_sent: dict[str, bytes] = {}
        self._in_page = False
        self.on_msg(self._receive)
        if figure is not None:
            self.show(figure)

    def show(self, figure: LayoutDOM) -> None:
        """Replace the figure with a new one."""
        if self._document is not None:
            self._document.callbacks.remove_on_change(self._note)
            self._document.clear()
        _let_grow(figure)
        self._document = Document()
        self._document.add_root(figure)
        self._document.callbacks.on_change(self._note)
        self._send_document()

    def _send_document(self) -> None:
        if self._in_page and self._document is not None:
            self._changes.clear()
            self._columns_sent.clear()
            self.send({"kind": "document", "document": self._document.to_json(deferred=False)})

    def _note(self, event: DocumentChangedEvent) -> None:
        if not self._in_page or event.setter is self or not isinstance(event, DocumentPatchedEvent):
            return
        if isinstance(event, ColumnDataChangedEvent) and not self._has_new_columns(event.model):
            return
        if not self._changes:
            asyncio.get_running_loop().call_soon(self._send_changes)
        self._changes.append(event)

    def _has_new_columns(self, source: Any) -> bool:
        """Bokeh reports every assignment of data, and the page would repaint for each."""
        before = self._columns_sent.get(source.id)
        self._columns_sent[source.id] = now = pickle.dumps(dict(source.data))
        return now != before

    def _send_changes(self) -> None:
        changes, self._changes = self._changes, []
        if not changes or self._document is None:
            return
        models = self._document.models
        serializer = Serializer(references=models.synced_references, deferred=True)
        events = json.dumps(serializer.encode(changes), default=lambda buffer: buffer.ref)
        models.flush_synced(lambda model: not serializer.has_ref(model))
        buffers = serializer.buffers
        self.send(
            {"kind": "patch", "events": events, "buffers": [buffer.id for buffer in buffers]},
            [buffer.to_bytes() for buffer in buffers],
        )

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        match message["kind"]:
            case "library":
                self.send({"kind": "library"}, [(static_path() / "js/bokeh.min.js").read_bytes()])
            case "document":
                self._in_page = True
                self._send_document()
            case "select" if self._document is not None:
                # The figure may have been replaced while the message travelled.
                if selection := self._document.get_model_by_id(message["id"]):
                    selection.set_from_json("indices", message["indices"], setter=self)
            case "hover":
                tip = self._hover(Pointer(*message["at"])) if self._hover else None
                self.send({"kind": "tooltip", "html": html(tip)})
            case "click" if self._click:
                with suppress(NothingToScore):  # As in HtmlView: a click on what is now hidden.
                    self._click(Pointer(*message["at"]))


def _let_grow(layout: LayoutDOM) -> None:
    """Heights are chosen for a laptop; the style sheet says how much taller a window allows."""
    for plot in layout.references():
        if isinstance(plot, Figure) and plot.sizing_mode == "stretch_width":
            grown = f"{plot.height}px * var(--ncm-plot-growth)"
            room = "var(--ncm-plot-room, 0px)" if plot is layout else "0px"
            plot.styles = {"min-height": f"max({grown}, {room})"}
