"""Files and pasted text from the browser, in chunks: the websocket drops any large message."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.formats.limits import MAX_FILES, UPLOADED, check_file_count
from ncmviz.formats.sources import holds_no_trees

Uploads = dict[str, bytes]


class Upload(anywidget.AnyWidget):
    """A button that chooses files, and calls `on_files({name: content})` once all have arrived.

    With `roomy` it also takes a folder, dropped files and pasted text.
    """

    _esm = es_module(Path(__file__).with_name("upload.js"))
    label = traitlets.Unicode().tag(sync=True)
    hint = traitlets.Unicode().tag(sync=True)
    roomy = traitlets.Bool().tag(sync=True)
    most_files = traitlets.Int(MAX_FILES).tag(sync=True)

    def __init__(
        self,
        label: str,
        on_files: Callable[[Uploads], None],
        *,
        hint: str = "",
        roomy: bool = False,
    ) -> None:
        super().__init__(label=label, hint=hint, roomy=roomy, _dom_classes=("ncm-upload",))
        self._on_files = on_files
        self._sizes: list[tuple[str, int]] = []
        self._received = BytesIO()
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Sequence[memoryview]) -> None:
        try:
            reply = self._answer(message, buffers)
        except InputError as error:
            self._sizes, self._received = [], BytesIO()
            reply = {"problem": str(error)}
        self.send({"id": message["id"], **reply})

    def _answer(self, message: dict[str, Any], buffers: Sequence[memoryview]) -> dict[str, Any]:
        if message["kind"] == "begin":
            files = message["files"]
            check_file_count(len(files))
            # Logs and alignments among several files are only listed, so they need not be sent.
            wanted = [len(files) == 1 or not holds_no_trees(name) for name, _ in files]
            self._sizes = [(name, size * w) for (name, size), w in zip(files, wanted, strict=True)]
            self._received = BytesIO()
            UPLOADED.check_bytes(sum(size for _, size in self._sizes), "The upload")
            return {"wanted": wanted}
        if message["kind"] == "chunk":
            self._received.write(buffers[0])
            UPLOADED.check_bytes(self._received.tell(), "The upload")
            return {}
        sizes, received = self._sizes, self._received
        self._sizes, self._received = [], BytesIO()
        if message["kind"] == "end":
            if received.tell() != sum(size for _, size in sizes):
                raise InputError("Part of the upload was lost on its way. Try again.")
            received.seek(0)
            uploads: Uploads = {}
            for number, (name, size) in enumerate(sizes, 1):
                uploads[f"{number}/{name}" if name in uploads else name] = received.read(size)
            self._on_files(uploads)
        return {}
