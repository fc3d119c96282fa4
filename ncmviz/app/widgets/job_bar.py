"""A job's progress, its Cancel button, and why it gave no result."""

import asyncio
from typing import Any

from ncmviz.app.widgets.controls import button
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.markup import tag
from ncmviz.state.jobs import Job

_PATIENCE = 0.2


class JobBar(HtmlView):
    """Empty while all is well, and while work is too quick to be noticed.

    `place` names the view that the job belongs to, for a bar that stands outside it.
    """

    def __init__(self, job: Job, *, place: str = "") -> None:
        actions = {
            "cancel": job.stop,
            "restart": job.restart,
            "dismiss": lambda: setattr(job, "problem", ""),
        }
        super().__init__(on_action=lambda action, _: actions[action](), classes="ncm-job")
        self._job, self._place = job, place and f"{place}: "
        self._timer: asyncio.TimerHandle | None = None
        job.observe(self._wait, "running")
        job.observe(self._show, ["fraction", "problem", "stopped"])
        self._show()

    def _wait(self, change: Any) -> None:
        if self._timer:
            self._timer.cancel()
        if change.new:
            self._timer = asyncio.get_running_loop().call_later(_PATIENCE, self._show)
        else:
            self._show()

    def _show(self, change: Any = None) -> None:
        job = self._job
        if job.running:
            bar = tag("progress", value=job.fraction and round(job.fraction, 3))
            label = tag("label", self._place, job.label, "… ", bar)
            self.html = tag("div", label, button("Cancel", "cancel"), class_="ncm-progress")
        elif job.stopped:
            again = button("Run again", "restart")
            self.html = tag(
                "div", self._place, "Stopped. ", again, class_="ncm-progress", role="status"
            )
        elif job.problem:
            text = tag("span", self._place, job.problem)
            close = button("×", "dismiss", classes="ncm-quiet", hint="Dismiss")
            self.html = tag("div", text, close, class_="ncm-problem", role="alert")
        else:
            self.html = ""
