"""The base of every view on the right of the screen."""

from abc import ABC, abstractmethod

import ipywidgets

from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.state.scene import Scene
from ncmviz.state.state import State


class Panel(ABC):
    """A panel is built when first opened, and refreshed only while it is on screen."""

    depends_on: tuple[str, ...] = ("network", "genes", "tau")
    """The fields of the scene whose change calls for `refresh`."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.job = state.new_job()
        self.sentence = HtmlView(classes="ncm-sentence")
        """One sentence that says what the panel shows now."""
        self.body = box(classes="ncm-column ncm-body")
        self.widget: ipywidgets.Box = box(
            JobBar(self.job), self.sentence, self.body, classes="ncm-column ncm-panel"
        )

    @abstractmethod
    def refresh(self, scene: Scene) -> None:
        """Bring the panel up to date. Anything slow belongs in `self.job`."""
