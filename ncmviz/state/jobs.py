"""Work that runs in a thread, while widgets are touched only from the event loop."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import traitlets

from ncmviz.errors import InputError
from ncmviz.progress import Cancelled, Progress

Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 0.2
# Threads are reused, because each keeps scoring buffers and a heap of its own.
_threads = ThreadPoolExecutor(max_workers=64)
_log = logging.getLogger(__name__)


class Activity(traitlets.HasTraits):
    """How many jobs of one app are running."""

    running = traitlets.Int(0)


class Job(traitlets.HasTraits):
    """A lane of work. Starting anew cancels what ran before, whose result is then dropped."""

    running = traitlets.Bool(False)
    fraction = traitlets.Float(None, allow_none=True)
    label = traitlets.Unicode()
    problem = traitlets.Unicode()
    """Why the last run gave no result."""

    def __init__(self, activity: Activity) -> None:
        super().__init__()
        self._activity = activity
        self._current: object | None = None
        self._again: Callable[[], None] | None = None
        self._turn = threading.Lock()
        self._local = threading.local()

    def start(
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
        run = self._current = object()
        self._again = lambda: self.start(work, done, label=label, failed=failed)
        loop = asyncio.get_running_loop()
        self.label, self.fraction = label, None
        self._set_running(True)
        due = time.monotonic() + _SECONDS_BETWEEN_REPORTS

        def deliver(callback: Callable[..., None], *arguments: Any) -> None:
            if self._current is run:
                callback(*arguments)

        def post(callback: Callable[..., None], *arguments: Any) -> None:
            loop.call_soon_threadsafe(deliver, callback, *arguments)

        def progress(fraction: float) -> None:
            nonlocal due
            if self._current is not run:
                raise Cancelled
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
                post(setattr, self, "fraction", min(float(fraction), 1.0))

        def perform() -> None:
            self._local.post = post
            # One run at a time, so that a burst of changes cannot pile up work or memory.
            with self._turn:
                try:
                    if self._current is run:
                        post(self._finish, done, work(progress))
                except Cancelled:
                    pass
                except InputError as error:
                    post(self._finish, failed or self._refuse, error)
                except Exception as error:
                    post(self._finish, self._crash, error)

        _threads.submit(perform)

    def post(self, callback: Callable[..., None], *arguments: Any) -> None:
        """From inside `work`: show a partial result, unless this run has been superseded."""
        self._local.post(callback, *arguments)

    def cancel(self) -> None:
        self._current = None
        self.problem = ""
        self._set_running(False)

    def restart(self) -> None:
        if self._again:
            self._again()

    def _finish(self, callback: Callable[[Any], None], outcome: Any) -> None:
        run, self.problem = self._current, ""
        try:
            callback(outcome)
        except InputError as error:
            self._refuse(error)
        except Exception as error:
            self._crash(error)
        # The callback may have started the next stage of the work.
        if self._current is run:
            self._current = None
            self._set_running(False)

    def _refuse(self, error: InputError) -> None:
        self.problem = str(error)

    def _crash(self, error: Exception) -> None:
        _log.error("%s failed", self.label, exc_info=error)
        self.problem = f"ncmviz hit a fault of its own ({error!r}). Your work is unchanged."

    def _set_running(self, running: bool) -> None:
        change, self.running = running - self.running, running
        self._activity.running += change


class Follower:
    """Keeps up with a slider. Cancelling at every step would draw nothing until the drag ended."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._subject: object = None
        self._next: Callable[[], None] | None = None

    def start(
        self, subject: object, work: Callable[[Progress], Result], done: Callable[[Result], None]
    ) -> None:
        """Wait for work on the same subject, and cancel work on another."""
        if self._job.running and subject == self._subject:
            self._next = lambda: self._start(work, done)
        else:
            self._subject = subject
            self._start(work, done)

    def _start(self, work: Callable[[Progress], Result], done: Callable[[Result], None]) -> None:
        def finish(result: Result) -> None:
            done(result)
            if self._next:
                self._next()

        self._next = None
        self._job.start(work, finish, label="Computing")
