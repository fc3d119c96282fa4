"""Keeps the work in the browser, and decides what a page opens with.

A link wins, then this tab's stored work, then what the app was started with.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import secrets
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.shell.desk import WorkspaceLoader
from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.formats.limits import ON_DISK, UPLOADED
from ncmviz.formats.workspace.file import Workspace, data_to_json, parse_workspace, settings_to_json
from ncmviz.formats.workspace.link import MARK, inflate, read_link
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import DataSet
from ncmviz.state.workspace import shortened

_DELAY_SECONDS = 0.1
"""Lets the repaint go first, and makes one message of a burst of changes."""
_KERNEL = secrets.token_hex(8)


class Autosave(anywidget.AnyWidget):
    """Nothing is stored until something changes, and the data is sent only when it does."""

    _esm = es_module(Path(__file__).with_name("autosave.js"))
    facts = traitlets.Dict().tag(sync=True)

    def __init__(self, desk: WorkspaceLoader, start: Workspace, *, header: Job) -> None:
        facts = {"start": _fingerprint(start), "kernel": _KERNEL, "mark": MARK}
        super().__init__(facts=facts, _dom_classes=("ncm-autosave",))
        self._desk, self._start, self._header = desk, start, header
        self._limits = UPLOADED if start.genes is None else ON_DISK
        # Not the header's job, which the user may cancel: the first screen must get its data.
        self._opening, self._packing = desk.state.new_job(), desk.state.new_job()
        self._first: DataSet | None = None
        self._found: dict[str, Any] | None = None
        self._stored_data = bytearray()
        self._begun = self._is_changed = False
        self._sent_data: DataSet | None = None
        self._timer: asyncio.TimerHandle | None = None
        desk.state.activity.running += 1  # until the page has said what it holds
        desk.watch(self._note_change)
        self.on_msg(self._receive)

    def begin(self, first: DataSet) -> None:
        """Supply the data that the app was started with, once it is ready."""
        self._first = first
        self._open_when_ready()

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        match message["kind"]:
            case "ping":
                self.send(message)
            case "data" if self._found is None:
                self._stored_data += buffers[0]
            case "found" if self._found is None:
                self._found = message
                self._open_when_ready()
            case "found" if self._begun:
                # A notebook's page has been reloaded round a kernel that still has the work.
                self._sent_data = None
                if self._is_changed:
                    self._note_change()
            case "link":
                self._open_link(message["link"], self._header, otherwise=lambda: None)
            case "afresh":
                self._header.start(lambda _: self._desk.prepare(self._start), lambda show: show())

    def _open_when_ready(self) -> None:
        if self._first is None or self._found is None:
            return
        if self._found["link"]:
            self._open_link(self._found["link"], self._opening, otherwise=self._open_stored)
        else:
            self._open_stored()
        self._desk.state.activity.running -= 1

    def _open_link(self, link: str, job: Job, *, otherwise: Callable[[], None]) -> None:
        def instead() -> None:
            self.send({"kind": "refused"})
            otherwise()

        self._open("The link", lambda _: read_link(link), job, otherwise=instead, news="linked")

    def _open_stored(self) -> None:
        assert self._found is not None
        settings, packed, limits = self._found["settings"], self._stored_data, self._limits
        self._stored_data = bytearray()

        def read(progress: Progress) -> Workspace:
            data = inflate(bytes(packed), most=limits.megabytes * 1_000_000)
            return parse_workspace(f'{settings[:-1]}, "data": {data}}}', limits=limits)

        if settings:
            self._open(
                "The stored work", read, self._opening, otherwise=self._open_start, news="restored"
            )
        else:
            self._open_start()

    def _open_start(self) -> None:
        def show(open_it: Callable[[], None]) -> None:
            self._supply_data()
            open_it()
            self._begun = True

        if self._start.lesson or self._start.gene_tree:
            self._opening.start(lambda _: self._desk.prepare(self._start), show, failed=self._fail)
        else:
            show(lambda: None)

    def _fail(self, error: InputError) -> None:
        self._header.problem = str(error)
        self._supply_data()
        self._begun = True

    def _open(
        self,
        what: str,
        read: Callable[[Progress], Workspace],
        job: Job,
        *,
        otherwise: Callable[[], None],
        news: str,
    ) -> None:
        def show(open_it: Callable[[], None]) -> None:
            open_it()
            self._supply_data()
            self._begun = True
            self.send({"kind": news})
            self._note_change()

        def refuse(error: InputError) -> None:
            self._header.problem = f"{what} cannot be opened. {error}"
            otherwise()

        job.start(
            lambda progress: self._desk.prepare(read(progress)),
            show,
            label="Opening",
            failed=refuse,
        )

    def _supply_data(self) -> None:
        if self._first is not None:
            self._desk.state.begin(self._first)

    def _note_change(self) -> None:
        if self._begun and self._timer is None:
            self._is_changed = True
            self._timer = asyncio.get_running_loop().call_later(_DELAY_SECONDS, self._keep)

    def _keep(self) -> None:
        self._timer = None
        if self._packing.running:
            return  # Starting anew at each edit could put off the storing of large data for ever.
        workspace, data = self._desk.workspace, self._desk.state.scene.data

        def send(*packed: bytes) -> None:
            if data == self._desk.state.scene.data:
                self._sent_data = data
                settings = json.dumps(settings_to_json(self._desk.workspace))
                self.send({"kind": "keep", "settings": settings}, list(packed))
            else:
                self._note_change()

        if data == self._sent_data:
            send()
        else:
            self._packing.start(lambda _: _packed_data(workspace), send)


def _packed_data(workspace: Workspace) -> bytes:
    text = json.dumps(data_to_json(shortened(workspace)), ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(text.encode(errors="replace"), 1)


def _fingerprint(start: Workspace) -> str:
    """Stored work comes back only to an app that was started with the same things."""
    digest = hashlib.sha256(json.dumps([settings_to_json(start), start.example]).encode())
    if genes := start.genes:
        digest.update(ascii((genes.topologies, sorted(genes.species_of.items()))).encode())
        digest.update(genes.weights.tobytes())
    return digest.hexdigest()[:16]
