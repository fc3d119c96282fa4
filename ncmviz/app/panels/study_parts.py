"""What the panels of the studies share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ncmviz.app.jobs import Job
from ncmviz.app.scene import MOST_RETICULATIONS, DataSet, Pin
from ncmviz.app.state import State
from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress

Result = TypeVar("Result")

MECHANISM_TEXTS = {
    "common": "a common mechanism",
    "uniform": "fresh t and γ for each locus",
    "prior": "the NCM prior",
}
_TRUTH = "Truth"


def picture_button(drawing: str, action: str, value: object, hint: str) -> str:
    return (
        f'<button type="button" class="ncm-study-picture" data-action="{action}" '
        f'data-value="{plain(str(value))}" title="{plain(hint)}">{drawing}</button>'
    )


def load_simulated(state: State, data: DataSet, truth: Network, shown: Network) -> None:
    """Make simulated gene trees the data, with the network that they came from pinned."""
    others = (pin for pin in state.scene.pinned if pin.name != _TRUTH)
    kept = [pin for pin in others if pin.network.species == truth.species and pin.network != truth]
    state.update(
        data=data,
        network=shown,
        pinned=(Pin(_TRUTH, truth), *kept),
        reticulations=min(len(truth.reticulations), MOST_RETICULATIONS),
    )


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
