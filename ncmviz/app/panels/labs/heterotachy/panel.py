"""The heterotachy lab: likelihood against parsimony for sequences on four taxa."""

from typing import Any

from ncmviz.app.panels.labs.heterotachy import text
from ncmviz.app.panels.labs.heterotachy.controls import LabControls, chosen_methods, longest_inner
from ncmviz.app.panels.settings import SettingsPanel
from ncmviz.app.widgets.controls import tab_list
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot
from ncmviz.coalescent.prior import Prior
from ncmviz.figures.glossary import term
from ncmviz.figures.plots.heterotachy import heterotachy_plot
from ncmviz.figures.plots.site_patterns import SitePatternFigure
from ncmviz.formats.typed_numbers import typed_whole
from ncmviz.heterotachy.accuracy import (
    FIGURES,
    INNER_LENGTHS,
    HeterotachyAccuracy,
    heterotachy_accuracy,
    heterotachy_figure,
)
from ncmviz.heterotachy.infinite_sites import heterotachy_thresholds, infinite_sites
from ncmviz.heterotachy.site_scores import site_pattern_scores
from ncmviz.markup import Markup, html
from ncmviz.progress import Progress
from ncmviz.state.examples import open_example
from ncmviz.state.scene import Scene
from ncmviz.state.site_design import site_design
from ncmviz.state.state import State
from ncmviz.state.view_options import options_of

_PAGES = {"why": "Why", "simulate": "Simulate", "bridge": "Bridge to NCM"}
_FIGURE_PAGES = {str(key): f"Fig. {key}: {figure.subject}" for key, figure in FIGURES.items()}
_PAPER = term(
    "The paper:",
    "Spencer, Susko & Roger (2005), Likelihood, Parsimony, and Heterogeneous Evolution. Its "
    "figures are simulated afresh here.",
)
_MANY_PLOTS = "ncm-many-plots"
_MASKED = html("Make your prediction in the lesson, and the result will appear here.")


class HeterotachyPanel(SettingsPanel):
    depends_on = ("prior", "hidden", *options_of("heterotachy"))
    key = "heterotachy"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._patterns: SitePatternFigure | None = None
        """The pattern plot, while it is on screen."""
        self.actions = {"figure_7": self._open_figure_7}
        self.add_settings("page")
        self._controls, self._opening = LabControls(self.choose), self.new_job()
        self._tabs, self._table = self.view("ncm-row ncm-pages"), self.view("ncm-sites")
        self._plot, self._note = Plot(description="Heterotachy"), self.view("ncm-lab-note")
        self.results.children = (self._plot, self._note, self._table)
        shown = box(self._controls.sampling_row, self.results, classes="ncm-column")
        self.body.children = (self._tabs, box(self._controls.design_box, shown, classes="ncm-lab"))

    def refresh(self, scene: Scene) -> None:
        page, asked = self.setting("page"), self.was_asked()
        self._tabs.show(
            tab_list("page", _PAGES, page, name="Parts of the lab"),
            _PAPER,
            tab_list("page", _FIGURE_PAGES, page, name="The paper's figures"),
        )
        self._controls.show(scene)
        if page == "why":
            self._why(scene)
        elif page == "bridge":
            self._bridge(scene.prior)
        else:
            self._simulate(scene, None if page == "simulate" else int(page), asked=asked)

    def _open_figure_7(self, _: str) -> None:
        open_example(self.state, self._opening, "figure_7")
        self.state.update(view="compare")

    def _fill(self, sentence: Markup, remarks: Markup, sites: Markup | None = None) -> None:
        if is_masked := "results" in self.state.scene.hidden:
            sentence, remarks, sites = _MASKED, Markup(), None
        self.sentence.html, self._note.html, self._table.html = sentence, remarks, html(sites)
        # The patterns are what a student predicts from. Simulated curves are the answer itself.
        is_plotted = self.setting("page") == "why" or not (is_masked or sites)
        self._plot.layout.display = None if is_plotted else "none"

    def _why(self, scene: Scene) -> None:
        design, longest = site_design(scene), longest_inner(scene)
        inner = min(self.setting("inner"), longest)

        def compute(_: Progress) -> tuple[Markup, Markup]:
            outcome, thresholds = infinite_sites(design, inner), heterotachy_thresholds(design)
            return text.why_sentence(inner, outcome, thresholds), text.why_note(design, outcome)

        def show(words: tuple[Markup, Markup]) -> None:
            plot = self._patterns
            if plot and (plot.partitions, plot.longest) == (design.partitions, longest):
                plot.show(design, inner)
            else:
                self._patterns = SitePatternFigure(design, inner=inner, longest=longest, height=290)
                self._plot.remove_class(_MANY_PLOTS)
                self._plot.description = "Frequencies of the informative site patterns"
                self._plot.show(self._patterns.figure)
            self._fill(*words)

        self.run(None, compute, show, subject="why")

    def _simulate(self, scene: Scene, figure: int | None, *, asked: bool) -> None:
        def count(name: str) -> int:
            return typed_whole(self.setting(name), f"The number of {name}")

        options: dict[str, Any] = {"replicates": count("replicates"), "seed": self.setting("seed")}
        if figure is None:
            scale = longest_inner(scene) / INNER_LENGTHS[-1]
            options |= {
                "design": site_design(scene),
                "inner": tuple(round(inner * scale, 9) for inner in INNER_LENGTHS),
                "sites": count("sites"),
                "methods": chosen_methods(scene),
            }

        def compute(progress: Progress) -> list[HeterotachyAccuracy]:
            if figure is None:
                return [heterotachy_accuracy(**options, progress=progress)]
            return heterotachy_figure(figure, **options, progress=progress)

        def show(results: list[HeterotachyAccuracy]) -> None:
            self._patterns = None
            (self._plot.add_class if results[1:] else self._plot.remove_class)(_MANY_PLOTS)
            self._plot.description = "Fraction of correct trees against the inner length"
            self._plot.show(heterotachy_plot(results, height=340 if figure else 310))
            self._fill(
                text.accuracy_sentence(results, figure), text.accuracy_note(results[0], figure)
            )

        self.run((figure, *options.values()), compute, show, label="Simulating", asked=asked)

    def _bridge(self, prior: Prior) -> None:
        def compute(_: Progress) -> tuple[Markup, Markup, Markup]:
            scores = site_pattern_scores(tau=prior.tau, prior_mean=prior.mean)
            return text.bridge_sentence(prior), text.bridge_note(scores), text.bridge_table(scores)

        self.run(None, compute, lambda parts: self._fill(*parts), subject="bridge")
