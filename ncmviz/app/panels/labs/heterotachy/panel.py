"""The heterotachy lab: likelihood against parsimony for sequences on four taxa."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.labs.heterotachy import text
from ncmviz.app.panels.labs.heterotachy.controls import LabControls
from ncmviz.app.shell.tabs import tab_list
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.app.widgets.plot import Plot
from ncmviz.errors import InputError
from ncmviz.figures.page import term
from ncmviz.figures.plots.heterotachy import heterotachy_plot
from ncmviz.figures.plots.site_patterns import pattern_columns, site_pattern_plot
from ncmviz.heterotachy.accuracy import INNER_LENGTHS, HeterotachyAccuracy, heterotachy_accuracy
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.heterotachy.infinite_sites import heterotachy_thresholds, infinite_sites
from ncmviz.heterotachy.paper import FIGURES, heterotachy_figure
from ncmviz.heterotachy.site_scores import site_pattern_scores
from ncmviz.progress import Progress
from ncmviz.state.examples import open_example
from ncmviz.state.jobs import Follower
from ncmviz.state.scene import LabPreset, Scene
from ncmviz.state.state import State

_PAGES = {"why": "Why", "simulate": "Simulate", "bridge": "Bridge to NCM"}
_FIGURE_PAGES = {
    str(number): f"Fig. {number}: {figure.subject}" for number, figure in FIGURES.items()
}
_PAPER = term(
    "The paper:",
    "Spencer, Susko & Roger (2005), Likelihood, Parsimony, and Heterogeneous Evolution. Its "
    "figures are simulated afresh here.",
)

Drawing = Callable[[], None]
"""What a job leaves for the event loop to do."""


class _PatternPlot:
    """Built once for a choice of partitions and axis; the sliders only replace its data."""

    def __init__(self, design: HeterotachyDesign, inner: float, longest: float) -> None:
        self.frame = (design.partitions, longest)
        self.figure = site_pattern_plot(design, inner=inner, longest=longest, height=285)
        self.sources = [
            source for name in ("curves", "marks") for source in self.figure.select({"name": name})
        ]


class HeterotachyPanel(Panel):
    depends_on = ("tau", "lab")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._page = "why"
        self._opened = False
        self._preset: LabPreset | None = None
        self._follower = Follower(self.job)
        self._patterns: _PatternPlot | None = None
        """The pattern plot, while it is on screen."""
        self._figures: dict[int, tuple[dict[str, int], list[HeterotachyAccuracy]]] = {}
        """The last run of each of the paper's figures, with its options."""
        self._controls = LabControls(self._update)
        self._tabs = HtmlView(on_action=self._act, classes="ncm-row ncm-pages")
        self._plot = Plot(description="Heterotachy")
        self._table = HtmlView(classes="ncm-sites")
        self._note = HtmlView(on_action=self._act, classes="ncm-lab-note")
        self.body.children = (self.sentence, self._plot, self._table, self._note)
        job_bar = self.widget.children[0]
        settings = (self._controls.design_box, self._controls.sampling_row)
        self.widget.children = (self._tabs, *settings, job_bar, self.body)

    def refresh(self, scene: Scene) -> None:
        # Only the bridge reads τ, and moving it must not restart a simulation.
        if scene.lab and scene.lab is not self._preset:
            self._preset = scene.lab
            self._controls.reset(scene.lab.partitions, scene.lab.inner)
            self._open(scene.lab.page)
        elif not self._opened:
            self._open(self._page)
        elif self._page == "bridge":
            self._update()

    def _act(self, action: str, value: str) -> None:
        if action == "figure_7":
            open_example(self.state, self.state.new_job(), "figure_7")
            self.state.update(view="compare")
        else:
            self._open(value)

    def _open(self, page: str) -> None:
        self._page, self._opened = page, True
        self.job.cancel()
        self._tabs.html = (
            tab_list("page", _PAGES, page, name="Parts of the lab")
            + _PAPER
            + tab_list("page", _FIGURE_PAGES, page, name="The paper's figures")
        )
        controls = self._controls
        controls.show_sampling(own_design=page == "simulate")
        for widget, shown in (
            (controls.design_box, page in ("why", "simulate")),
            (controls.inner, page == "why"),
            (controls.sampling_row, page not in ("why", "bridge")),
        ):
            widget.layout.display = None if shown else "none"
        self._update()

    def _update(self) -> None:
        try:
            work = {"why": self._why, "bridge": self._bridge}.get(self._page, self._accuracy)()
        except InputError as error:
            self.job.cancel()
            self.job.problem = str(error)
        else:
            if self._page in ("why", "bridge"):
                self._follower.start(self._page, work, self._show)
            else:
                self.job.start(work, self._show, label="Simulating")
        self.body.add_class("ncm-stale")

    def _show(self, draw: Drawing) -> None:
        draw()
        self.body.remove_class("ncm-stale")

    def _fill(self, sentence: str, note: str, *, table: str = "") -> None:
        self.sentence.html, self._note.html, self._table.html = sentence, note, table
        self._plot.layout.display = "none" if table else None

    def _why(self) -> Callable[[Progress], Drawing]:
        design, longest = self._controls.design(), self._controls.longest()
        self._controls.inner.max = longest
        inner, shown = self._controls.inner.value, self._patterns

        def work(progress: Progress) -> Drawing:
            outcome, thresholds = infinite_sites(design, inner), heterotachy_thresholds(design)
            columns = pattern_columns(design, inner=inner, longest=longest)
            if shown and shown.frame == (design.partitions, longest):
                plot = shown
            else:
                plot = _PatternPlot(design, inner, longest)

            def draw() -> None:
                if plot is self._patterns:
                    for source, data in zip(plot.sources, columns, strict=True):
                        source.update(data=data)
                else:
                    self._plot.description = "Frequencies of the informative site patterns"
                    self._plot.show(plot.figure)
                    self._patterns = plot
                sentence = text.why_sentence(inner, outcome, thresholds)
                self._fill(sentence, text.why_note(design, outcome))

            return draw

        return work

    def _accuracy(self) -> Callable[[Progress], Drawing]:
        controls = self._controls
        figure = None if self._page == "simulate" else int(self._page)
        options: dict[str, Any] = {
            "replicates": controls.count("replicates"),
            "seed": controls.seed,
        }
        if figure is None:
            scale = controls.longest() / INNER_LENGTHS[-1]
            simulate = partial(
                heterotachy_accuracy,
                controls.design(),
                inner=[round(inner * scale, 9) for inner in INNER_LENGTHS],
                sites=controls.count("sites"),
                methods=controls.methods(),
                **options,
            )

        def work(progress: Progress) -> Drawing:
            if figure is None:
                results = [simulate(progress=progress)]
            else:
                if figure not in self._figures or self._figures[figure][0] != options:
                    results = heterotachy_figure(figure, **options, progress=progress)
                    self._figures[figure] = (options, results)
                results = self._figures[figure][1]
            layout = heterotachy_plot(results, height=420 if figure else 320)

            def draw() -> None:
                self._plot.description = "Fraction of correct trees against the inner length"
                self._plot.show(layout)
                self._patterns = None
                sentence = text.accuracy_sentence(results, figure)
                self._fill(sentence, text.accuracy_note(results[0], figure))

            return draw

        return work

    def _bridge(self) -> Callable[[Progress], Drawing]:
        tau = self.state.scene.tau

        def work(progress: Progress) -> Drawing:
            scores = site_pattern_scores(tau=tau)
            sentence, note = text.bridge_sentence(tau), text.bridge_note(scores)
            return partial(self._fill, sentence, note, table=text.bridge_table(scores))

        return work
