"""Save, Share and Export in the header."""

import os
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import anywidget
import traitlets

from ncmviz.app.saving.export_files import EXPORTS
from ncmviz.app.shell.desk import WorkspaceLoader
from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.formats.workspace.file import workspace_bytes
from ncmviz.formats.workspace.link import public_address, share_link
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import NO_DATA
from ncmviz.state.workspace import shortened

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_NOT_YET = "The gene trees are still loading. Try again in a moment."


class ExportMenu(anywidget.AnyWidget):
    _esm = es_module(Path(__file__).with_name("export_menu.js"))
    files: traitlets.List = traitlets.List().tag(sync=True)

    def __init__(self, desk: WorkspaceLoader, job: Job) -> None:
        groups = groupby(EXPORTS.items(), key=lambda item: item[1].group)
        files = [(group, [(word, file.title) for word, file in items]) for group, items in groups]
        super().__init__(files=files, _dom_classes=("ncm-export-menu",))
        self._desk, self._job = desk, job
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["kind"] == "fault":
            self._job.problem = f"The browser could not make the picture ({message['text']})."
        elif self._desk.state.scene.data is NO_DATA:
            self._job.problem = _NOT_YET
        elif message["kind"] == "link":
            self._share(message)
        else:
            self._send_file(message["file"], message)

    def _send_file(self, word: str, request: dict[str, Any]) -> None:
        scene, workspace = self._desk.state.scene, self._desk.workspace
        export = EXPORTS.get(word)

        def write(progress: Progress) -> bytes:
            if export is None:
                return workspace_bytes(workspace, progress=progress)
            return export.write(scene, progress).encode(errors="replace")

        name = {
            "title": f"{workspace.label[:40]} {word}",
            "extension": export.extension if export else "json",
        }
        self._job.start(write, lambda file: self.send(request | name, [file]), label="Writing")

    def _share(self, request: dict[str, Any]) -> None:
        workspace = self._desk.workspace
        app = public_address(request["page"], request["base"], os.environ)
        note = "It holds no token or password, and anyone who has it can read the gene trees."
        if urlsplit(app).hostname in _LOOPBACK:
            note += ' Its address is this computer\'s: elsewhere, run ncmviz "LINK".'

        def refuse(error: InputError) -> None:
            self.send(request | {"problem": str(error)})

        self._job.start(
            lambda progress: share_link(shortened(workspace), app=app, progress=progress),
            lambda link: self.send(request | {"link": link, "note": note}),
            label="Making the link",
            failed=refuse,
        )
