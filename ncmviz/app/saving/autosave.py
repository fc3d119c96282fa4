"""Keeps the work in the browser, and decides what a page opens with.

A link wins, then this tab's stored work, then what the app was started with.
"""

import asyncio
import hashlib
import json
import os
import secrets
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ncmviz.app.widgets.es_module import es_module
from ncmviz.errors import InputError
from ncmviz.formats.limits import ON_DISK, UPLOADED
from ncmviz.formats.workspace.file import Workspace, bulk_to_json, parse_workspace, settings_to_json
from ncmviz.formats.workspace.link import MARK, binder_launch, inflate, read_link
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.scene import NO_DATA, DataSet
from ncmviz.state.workspace import WorkspaceLoader, shortened

_DELAY_SECONDS = 0.1
"""Lets the repaint go first, and makes one message of a burst of changes."""
_KERNEL = secrets.token_hex(8)


class Autosave(anywidget.AnyWidget):
    """Nothing is stored until something changes, and the data is sent only when it does."""

    _esm = es_module(Path(__file__).with_name("autosave.js"))
    facts = traitlets.Dict().tag(sync=True)

    def __init__(self, loader: WorkspaceLoader, start: Workspace, *, header: Job) -> None:
        facts = {
            "start": _fingerprint(start),
            "kernel": _KERNEL,
            "mark": MARK,
            "notebook": os.environ.get("JPY_SESSION_NAME", ""),
            "launch": binder_launch(os.environ),
        }
        super().__init__(facts=facts, _dom_classes=("ncm-autosave",))
        self._loader, self._start, self._header = loader, start, header
        self._limits = UPLOADED if start.genes is None else ON_DISK
        # Not the header's job, which the user may cancel: the first screen must get its data.
        self._opening, self._packing = loader.state.new_job(), loader.state.new_job()
        self._first: DataSet | None = None
        self._found: dict[str, Any] | None = None
        self._stored_data = bytearray()
        self._begun = self._is_changed = False
        self.is_start_read = False
        """Whether a notebook's code has read the screen. Stored work is then only offered."""
        self._sent_bulk: object = None
        self._timer: asyncio.TimerHandle | None = None
        loader.state.activity.running += 1  # until the page has said what it holds
        loader.watch(self._note_change)
        self.on_msg(self._receive)

    def begin(self, build: Callable[[Progress], DataSet]) -> None:
        """Build the data that the app was started with, and then open what the page holds."""

        def done(first: DataSet) -> None:
            self._first = first
            self._open_when_ready()

        def settle(change: Any) -> None:
            # Without first data the user must still hear why, and be able to open something else.
            if not change.new and job.problem:
                self._header.problem = f"The first gene trees cannot be opened. {job.problem}"
                done(NO_DATA)

        job = self._loader.state.new_job()
        job.observe(settle, "running")
        job.start(build, done)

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
                self._sent_bulk = None
                if self._is_changed:
                    self._note_change()
            case "link":
                self._open_link(message["link"], self._header, otherwise=lambda: None)
            case "afresh":
                self._start_afresh()
            case "restore" if self._stored_data:
                self._open_stored(self._header, otherwise=lambda: None)

    def _start_afresh(self) -> None:
        self._header.start(partial(self._loader.prepare, self._start), lambda show: show())

    def _open_when_ready(self) -> None:
        if self._first is None or self._found is None:
            return
        if self._found["link"]:
            self._open_link(self._found["link"], self._opening, otherwise=self._open_unlinked)
        else:
            self._open_unlinked()
        self._loader.state.activity.running -= 1

    def _open_link(self, link: str, job: Job, *, otherwise: Callable[[], None]) -> None:
        def instead() -> None:
            self.send({"kind": "refused"})
            otherwise()

        self._open("The link", lambda _: read_link(link), job, otherwise=instead, news="linked")

    def _open_unlinked(self) -> None:
        if self._stored_data and not self.is_start_read:
            self._open_stored(self._opening, otherwise=self._open_start)
            return
        self._open_start()
        if self._stored_data:
            self.send({"kind": "offered"})

    def _open_stored(self, job: Job, *, otherwise: Callable[[], None]) -> None:
        assert self._found is not None
        settings, packed, limits = self._found["settings"], self._stored_data, self._limits
        self._stored_data = bytearray()

        def read(progress: Progress) -> Workspace:
            bulk = inflate(bytes(packed), most=limits.megabytes * 1_000_000)
            return parse_workspace(f'{settings[:-1]}, "data": {bulk}}}', limits=limits)

        # Starting afresh opens the stored work first, so that Undo can bring it back.
        news = "afresh" if self._found.get("afresh") else "restored"
        self._open("The stored work", read, job, otherwise=otherwise, news=news)

    def _open_start(self) -> None:
        def show(open_it: Callable[[], None]) -> None:
            self._supply_data()
            self._open_first(open_it)
            self._begun = True

        if self._start.lesson or self._start.gene_tree or self._start.searches:
            self._opening.start(partial(self._loader.prepare, self._start), show, failed=self._fail)
        else:
            show(lambda: None)

    def _open_first(self, open_it: Callable[[], None]) -> None:
        """Undo must not lead back to the screen that only stood in while the page loaded."""
        state = self._loader.state
        is_untouched = not (self._begun or state.can_undo)
        open_it()
        if is_untouched:
            state.forget_past()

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
            self._open_first(open_it)
            self._supply_data()
            self._begun = True
            self.send({"kind": news})
            self._note_change()
            if news == "afresh":
                self._start_afresh()

        def refuse(error: InputError) -> None:
            self._header.problem = f"{what} cannot be opened. {error}"
            otherwise()

        job.start(
            lambda progress: self._loader.prepare(read(progress), progress),
            show,
            label="Opening",
            failed=refuse,
        )

    def _supply_data(self) -> None:
        if self._first is not None:
            self._loader.state.begin(self._first)

    def _note_change(self) -> None:
        if self._begun and self._timer is None:
            self._is_changed = True
            self._timer = asyncio.get_running_loop().call_later(_DELAY_SECONDS, self._keep)

    def _keep(self) -> None:
        self._timer = None
        if self._packing.running or self._loader.state.scene.data is NO_DATA:
            return  # Starting anew at each edit could put off the storing of large data for ever.
        workspace = self._loader.workspace
        bulk = _bulk_of(workspace)

        def send(*packed: bytes) -> None:
            now = self._loader.workspace
            if bulk == _bulk_of(now):
                self._sent_bulk = bulk
                self.send(
                    {"kind": "keep", "settings": json.dumps(settings_to_json(now))}, [*packed]
                )
            else:
                self._note_change()

        if bulk == self._sent_bulk:
            send()
        else:
            self._packing.start(lambda _: _packed(workspace), send)


def _bulk_of(workspace: Workspace) -> object:
    return workspace.genes, workspace.label, workspace.credit, workspace.before_lesson


def _packed(workspace: Workspace) -> bytes:
    """The text of the file from the value of "data" to the last field, compressed."""
    stored = bulk_to_json(shortened(workspace))
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(text.removeprefix('{"data":')[:-1].encode(errors="replace"), 1)


def _fingerprint(start: Workspace) -> str:
    """Stored work comes back only to an app that was started with the same things."""
    digest = hashlib.sha256(json.dumps([settings_to_json(start), start.example]).encode())
    if genes := start.genes:
        digest.update(ascii((genes.topologies, sorted(genes.species_of.items()))).encode())
        digest.update(genes.weights.tobytes())
    return digest.hexdigest()[:16]
