"""The life of one result on screen: asked for, computed or found again, shown, and outdated."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import traitlets

from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.results import ResultCache

_GRACE_SECONDS = 0.1


class ResultSlot(traitlets.HasTraits):
    """Shows the result that was last asked for, and says when what is shown is not that."""

    stale = traitlets.Bool(False)
    """Whether what is on screen answers an earlier request. Quick work does not raise it."""

    def __init__(self, job: Job, cache: ResultCache) -> None:
        super().__init__()
        self.job, self._cache = job, cache
        self.result: Any = None
        """What was last shown. It is None while it is stale, so that nothing acts on it."""
        self._name = object()
        self._key: Hashable = None
        self._subject: Hashable = None
        self._asked = False
        self._show: Callable[[Any], None] | None = None
        self._next: Callable[[], None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        job.observe(self._check_outcome, "running")

    def run[Result](
        self,
        key: Hashable,
        compute: Callable[[Progress], Result],
        show: Callable[[Result], None],
        *,
        label: str = "Working",
        asked: bool = False,
        subject: Hashable = None,
    ) -> None:
        """Show the result for `key`: at once if it is known, and else after a job.

        Args:
            key: All that the result depends on, or None for a result that is not to be kept.
                Asking again for the key that is under way, or that the user stopped, does nothing.
            compute: Runs in a thread, so it touches no widget. An `InputError` is shown as the
                job's problem. It may call `report`.
            show: Draws a result. It must not change it.
            label: Names the work beside its progress.
            asked: Whether the user started this work, which then goes on in a hidden view.
            subject: For keeping up with a slider. Work under way on the same subject is finished
                and shown first, since cancelling at every step would draw nothing.
        """
        job, self._next = self.job, None
        if key is not None and key == self._key and (job.running or (job.stopped and not asked)):
            self._asked |= asked
        elif (known := self._cache.get((self._name, key))) is not None:
            self._key, self._show = key, show
            self._present(known)
            job.cancel()
        elif subject is not None and subject == self._subject and job.running:
            self._next = partial(self._start, key, compute, show, label)
        else:
            self._asked, self._subject = asked, subject
            self._start(key, compute, show, label)

    def known(self, key: Hashable) -> Any:
        """The result that `run` would find for a key, or None."""
        return self._cache.get((self._name, key))

    def report(self, partial_result: Any) -> None:
        """From inside `compute`: show a result so far, which is not kept."""
        self.job.post(self._present, partial_result)

    def clear(self) -> None:
        """There is nothing to show: stop any work, and mark what is on screen as stale."""
        self._forget()
        self._outdate()

    def leave(self) -> None:
        """The view is hidden. Automatic work stops, and the result is left to the cache."""
        if self._show and not (self._asked and self.job.running):
            self._forget()

    def _forget(self) -> None:
        self.job.cancel()
        self.result = self._key = self._subject = self._show = self._next = None

    def _start[Result](
        self,
        key: Hashable,
        compute: Callable[[Progress], Result],
        show: Callable[[Result], None],
        label: str,
    ) -> None:
        def work(progress: Progress) -> Result:
            result = compute(progress)
            if key is not None:
                self._cache.put((self._name, key), result)
            return result

        def done(result: Result) -> None:
            self._present(result)
            if following := self._next:
                self._next = None
                following()

        self._key, self._show = key, show
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._outdate)
        self.job.start(work, done, label=label)

    def _present(self, result: Any) -> None:
        assert self._show is not None
        self._stop_timer()
        self.result, self.stale = result, False
        self._show(result)

    def _check_outcome(self, change: Any) -> None:
        # Work that ends before any result was shown has been stopped or refused.
        if not change.new and (self._timer or self._next):
            self._outdate()

    def _outdate(self) -> None:
        self._stop_timer()
        self.result, self.stale = None, True

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
