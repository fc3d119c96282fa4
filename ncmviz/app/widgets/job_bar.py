"""A job's progress, its Cancel button, and why it gave no result."""

import asyncio
from typing import Any

from ncmviz.app.widgets.html_view import HtmlView, button
from ncmviz.figures.svg import plain
from ncmviz.state.jobs import Job

_STOPPED = "Stopped."
_PATIENCE = 0.2


class JobBar(HtmlView):
    """Empty while all is well, and while work is too quick to be noticed."""

    def __init__(self, job: Job) -> None:
        super().__init__(on_action=self._act, classes="ncm-job")
        self._job = job
        self._timer: asyncio.TimerHandle | None = None
        job.observe(self._wait, "running")
        job.observe(self._show, ["fraction", "problem"])

    def _wait(self, change: Any) -> None:
        if self._timer:
            self._timer.cancel()
        if change.new:
            self._timer = asyncio.get_running_loop().call_later(_PATIENCE, self._show, change)
        else:
            self._show(change)

    def _act(self, action: str, value: str) -> None:
        if action == "restart":
            self._job.restart()
        elif action == "dismiss":
            self._job.problem = ""
        elif self._job.running:
            self._job.cancel()
            self._job.problem = _STOPPED

    def _show(self, change: Any) -> None:
        job = self._job
        if job.running:
            value = "" if job.fraction is None else f' value="{job.fraction:.3f}"'
            self.html = (
                f'<div class="ncm-progress">'
                f"<label>{plain(job.label)}… <progress{value}></progress></label>"
                f"{button('Cancel', 'cancel')}</div>"
            )
        elif job.problem == _STOPPED:
            again = button("Run again", "restart")
            self.html = f'<div class="ncm-progress" role="status">{_STOPPED} {again}</div>'
        elif job.problem:
            text = f"<span>{plain(job.problem)}</span>"
            close = button("×", "dismiss", classes="ncm-quiet", hint="Dismiss")
            self.html = f'<div class="ncm-problem" role="alert">{text}{close}</div>'
        else:
            self.html = ""
