"""Save, Share and Export in the header."""

import os
from collections import deque
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.saving.export_files import EXPORTS
from ncmviz.app.saving.sharing import destination
from ncmviz.app.widgets.es_module import es_module
from ncmviz.formats.workspace.file import workspace_bytes
from ncmviz.formats.workspace.link import share_link
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import NO_DATA
from ncmviz.state.workspace import WorkspaceLoader, shortened

_NOT_YET = "The gene trees are still loading. Try again in a moment."
_OPENS_SCREEN = "This link opens what you see now: network, gene trees, τ, pins and view."
_OPENS_LESSON = "This link opens the lesson at its first step, unanswered."


class ExportMenu(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("export_menu.js"))
    files: traitlets.List = traitlets.List().tag(sync=True)

    def __init__(self, loader: WorkspaceLoader, job: Job) -> None:
        groups = groupby(EXPORTS.items(), key=lambda item: item[1].group)
        files = [(group, [(word, file.title) for word, file in items]) for group, items in groups]
        super().__init__(files=files, _dom_classes=("ncm-export-menu",))
        self._loader, self._job = loader, job
        # Starting a job cancels what it was doing, so files take turns and links have their own.
        self._unwritten: deque[tuple[Callable[[Progress], bytes], dict[str, Any]]] = deque()
        self._linking = loader.state.new_job()
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["kind"] == "fault":
            self._job.problem = f"The browser could not make the picture ({message['text']})."
        elif message["kind"] == "link":
            self._share(message)
        elif self._loader.state.scene.data is NO_DATA:
            self._job.problem = _NOT_YET
        else:
            self._send_file(message["file"], message)

    def _send_file(self, word: str, request: dict[str, Any]) -> None:
        workspace = self._loader.workspace
        export = EXPORTS.get(word)
        text = export.prepare(self._loader.state) if export else None

        def write(progress: Progress) -> bytes:
            if text is None:
                return workspace_bytes(workspace, progress=progress)
            return text(progress).encode(errors="replace")

        name = {
            "title": f"{workspace.label[:40]} {word}",
            "extension": export.extension if export else "json",
        }
        if not self._job.running:
            self._unwritten.clear()  # Any that are left were stopped, or refused.
        self._unwritten.append((write, request | name))
        if len(self._unwritten) == 1:
            self._write_next()

    def _write_next(self) -> None:
        write, reply = self._unwritten[0]

        def send(file: bytes) -> None:
            self.send(reply, [file])
            self._unwritten.popleft()
            if self._unwritten:
                self._write_next()

        self._job.start(write, send, label="Writing")

    def _share(self, request: dict[str, Any]) -> None:
        if self._loader.state.scene.data is NO_DATA:
            self.send(request | {"problem": _NOT_YET})
            return
        workspace = self._loader.shared_workspace
        target = destination(
            request["page"], request["base"], os.environ, with_token=request["withToken"]
        )
        reply = request | {
            "opens": _OPENS_LESSON if workspace.lesson else _OPENS_SCREEN,
            "readers": target.readers,
            "offersToken": target.offers_token,
        }
        self._linking.start(
            lambda progress: share_link(
                shortened(workspace), app=target.address, progress=progress
            ),
            lambda link: self.send(reply | {"link": link}),
            failed=lambda error: self.send(reply | {"problem": str(error)}),
        )
