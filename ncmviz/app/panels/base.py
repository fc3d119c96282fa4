"""The base of every view on the right of the screen."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import ipywidgets

from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.errors import InputError
from ncmviz.markup import html
from ncmviz.state.jobs import Job
from ncmviz.state.scene import NothingToScore, Scene
from ncmviz.state.slot import ResultSlot
from ncmviz.state.state import WATCHABLE, State
from ncmviz.state.view_options import VIEW_OPTIONS


class Panel(ABC):
    """A panel is built when first opened, and refreshed only while it is on screen.

    `refresh` asks for a result with `self.run(key, compute, show)`; see `ResultSlot.run`. Until
    that result is shown, `sentence` and `results` fade and `result` is None.
    """

    depends_on: tuple[str, ...] = ("network", "genes", "prior")
    """The names among `WATCHABLE` whose change calls for `refresh`."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.actions: dict[str, Callable[..., None]] = {}
        """What each `data-action` does with its value. The action "a:b" calls a("b", value).
        An action named as one of `VIEW_OPTIONS` sets that option, and needs no entry."""
        self.jobs: list[Job] = []
        self._slots: list[ResultSlot] = []
        self._presented: Scene | None = None
        self._results_seen: dict[str, int] = {}
        assert WATCHABLE.issuperset(self.depends_on)
        self.sentence = HtmlView(classes="ncm-sentence")
        """One sentence that says what the panel shows now."""
        self.results = box(classes="ncm-column")
        """For the widgets that show the main result. A panel puts it in `body`."""
        self.body = box(classes="ncm-column ncm-body")
        self.slot = self.new_slot(self.sentence, self.results)
        self.job, self.run, self.report = self.slot.job, self.slot.run, self.slot.report
        self.job.observe(self._drop_sentence, "running")
        self.widget: ipywidgets.Box = box(
            JobBar(self.job), self.sentence, self.body, classes="ncm-column ncm-panel"
        )

    @abstractmethod
    def refresh(self, scene: Scene) -> None:
        """Bring the panel up to date. It is also called whenever the view comes back on screen."""

    def release(self) -> None:  # noqa: B027
        """The view has been hidden: drop anything large that the panel holds outside its slots."""

    @property
    def result(self) -> Any:
        return self.slot.result

    def new_job(self) -> Job:
        """A lane for what the user starts. It goes on, in sight, if the view is hidden."""
        self.jobs.append(self.state.new_job())
        return self.jobs[-1]

    def new_slot(self, *faded: ipywidgets.DOMWidget) -> ResultSlot:
        """A further result, shown in these widgets. `JobBar(slot.job)` shows its progress."""
        slot = ResultSlot(self.new_job(), self.state.results)

        def fade(change: Any) -> None:
            for widget in faded:
                (widget.add_class if change.new else widget.remove_class)("ncm-stale")

        slot.observe(fade, "stale")
        self._slots.append(slot)
        return slot

    def show_nothing(self, why: str) -> None:
        """There is no result to ask for. The old one fades, and the sentence says why."""
        self.slot.clear()
        self.sentence.html = html(why)
        self.sentence.remove_class("ncm-stale")

    def view(self, classes: str = "") -> HtmlView:
        """A piece of HTML whose controls call `actions`."""
        return HtmlView(on_action=self.act, classes=classes)

    def act(self, action: str, value: str = "") -> None:
        """Do what a control asks. An `InputError` is shown as the panel's problem."""
        name, *argument = action.split(":", 1)
        try:
            if name in VIEW_OPTIONS:
                self.state.set_option(name, value)
            else:
                self.actions[name](*argument, value)
        except InputError as error:
            self.job.problem = str(error)

    def present(self, scene: Scene) -> None:
        """Put the view on screen, or follow a change while it is there."""
        before, self._presented = self._presented, scene
        self.widget.layout.display = None
        changed = WATCHABLE if before is None else scene.changes_from(before)
        seen, counts = self._results_seen, self.state.announcements
        self._results_seen = now = {name: counts[name] for name in ("ranking", "fits", "searches")}
        changed |= {name for name in now if now[name] != seen.get(name)}
        if before is None or changed.intersection(self.depends_on):
            self.refresh_safely(scene)

    def refresh_safely(self, scene: Scene) -> None:
        """`refresh`, with an `InputError` shown as the panel's problem."""
        self.widget.remove_class("ncm-refused")
        try:
            self.refresh(scene)
        except InputError as error:
            for slot in self._slots:
                slot.clear()
            self.sentence.html, self.job.problem = "", str(error)
            if isinstance(error, NothingToScore):
                self.widget.add_class("ncm-refused")

    def is_presenting(self, scene: Scene) -> bool:
        return self._presented is scene

    def leave(self) -> None:
        """Take the view off the screen."""
        self.widget.layout.display = "none"
        if self._presented is not None:
            self._presented = None
            for slot in self._slots:
                slot.leave()
            self.release()

    def _drop_sentence(self, change: Any) -> None:
        # No result is coming, so neither the old verdict nor "Fitting…" may stay.
        if not change.new and self.slot.stale:
            self.sentence.html = ""
