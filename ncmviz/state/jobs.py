"""Work that runs in a thread, while widgets are touched only from the event loop."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import traitlets

from ncmviz.errors import InputError
from ncmviz.progress import Cancelled, Progress

_SECONDS_BETWEEN_REPORTS = 0.2
_REPAINT_SECONDS = 0.1
# Threads are reused, because each keeps scoring buffers and a heap of its own.
_threads = ThreadPoolExecutor(max_workers=64)
_log = logging.getLogger(__name__)


def wait_for_repaint(progress: Progress) -> None:
    """From inside `work`, before a slow part that would take the processor from the page."""
    time.sleep(_REPAINT_SECONDS)
    progress(0)


class Activity(traitlets.HasTraits):
    """How many jobs of one app are running."""

    running = traitlets.Int(0)
    awaited = traitlets.Int(0)
    """Those that are not in the background, which a slider waits for between its steps."""


@dataclass(frozen=True, eq=False)
class _Attempt:
    work: Callable[[Progress], Any]
    done: Callable[[Any], None]
    failed: Callable[[InputError], None] | None
    label: str
    loop: asyncio.AbstractEventLoop


class Job(traitlets.HasTraits):
    """A lane of work. Starting anew cancels what ran before, whose result is then dropped.

    It uses one thread at most. While that winds down, only the newest run waits for it.
    """

    running = traitlets.Bool(False)
    fraction = traitlets.Float(None, allow_none=True)
    label = traitlets.Unicode()
    problem = traitlets.Unicode()
    """Why the last run gave no result."""
    stopped = traitlets.Bool(False)
    """Whether the user stopped the last run, which `restart` then repeats."""

    def __init__(self, activity: Activity, *, in_background: bool = False) -> None:
        super().__init__()
        self._activity, self._in_background = activity, in_background
        self._wanted: _Attempt | None = None
        self._stopped_run: _Attempt | None = None
        # Shared with the thread, under the lock.
        self._lock = threading.Lock()
        self._pending: _Attempt | None = None
        self._working: _Attempt | None = None
        self._has_thread = False

    def start[Result](
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        *,
        label: str = "Working",
        failed: Callable[[InputError], None] | None = None,
    ) -> None:
        """Run `work` in a thread, then `done` on the event loop.

        An `InputError` goes to `failed`, or else becomes this job's `problem`.
        """
        self._start(_Attempt(work, done, failed, label, asyncio.get_running_loop()))

    def post(self, callback: Callable[..., None], *arguments: Any) -> None:
        """From inside `work`: show a partial result, unless this run has been superseded."""
        run = self._working
        assert run is not None

        def deliver() -> None:
            if self._wanted is run:
                callback(*arguments)

        if self._wanted is run:
            run.loop.call_soon_threadsafe(deliver)

    def cancel(self) -> None:
        """Drop the run, and any word about the last one."""
        self._wanted = self._stopped_run = self._pending = None
        self.problem, self.stopped = "", False
        self._set_running(False)

    def stop(self) -> None:
        """Cancel at the user's wish."""
        if run := self._wanted:
            self._wanted, self._pending, self._stopped_run = None, None, run
            self.problem, self.stopped = "", True
            self._set_running(False)

    def restart(self) -> None:
        if self._stopped_run:
            self._start(replace(self._stopped_run))

    def _start(self, run: _Attempt) -> None:
        self._wanted, self._stopped_run = run, None
        self.label, self.fraction = run.label, None
        self._set_running(True)
        self.stopped = False
        with self._lock:
            self._pending = run
            if not self._has_thread:
                self._has_thread = True
                _threads.submit(self._serve)

    def _serve(self) -> None:
        while True:
            with self._lock:
                run = self._working = self._pending
                self._pending, self._has_thread = None, run is not None
            if run is None:
                return
            self._perform(run)

    def _perform(self, run: _Attempt) -> None:
        due = time.monotonic() + _SECONDS_BETWEEN_REPORTS

        def progress(fraction: float) -> None:
            nonlocal due
            if self._wanted is not run or run.loop.is_closed():
                raise Cancelled
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
                self.post(setattr, self, "fraction", min(float(fraction), 1.0))

        try:
            self.post(self._finish, run.done, run.work(progress))
        except Cancelled:
            pass
        except InputError as error:
            self.post(self._finish, run.failed or self._refuse, error)
        except Exception as error:
            self.post(self._finish, self._crash, error)

    def _finish(self, callback: Callable[[Any], None], outcome: Any) -> None:
        run, self.problem = self._wanted, ""
        try:
            callback(outcome)
        except InputError as error:
            self._refuse(error)
        except Exception as error:
            self._crash(error)
        # The callback may have started the next stage of the work.
        if self._wanted is run:
            self._wanted = None
            self._set_running(False)

    def _refuse(self, error: InputError) -> None:
        self.problem = str(error)

    def _crash(self, error: Exception) -> None:
        _log.error("%s failed", self.label, exc_info=error)
        self.problem = f"ncmviz hit a fault of its own ({error!r}). Your work is unchanged."

    def _set_running(self, running: bool) -> None:
        change, self.running = running - self.running, running
        with self._activity.hold_trait_notifications():
            self._activity.running += change
            self._activity.awaited += 0 if self._in_background else change
