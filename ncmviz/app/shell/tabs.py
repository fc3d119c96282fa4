"""The tabs, and the panel that each view opens."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.errors import InputError
from ncmviz.state.scene import NO_DATA, NothingToScore, Scene
from ncmviz.state.state import State
from ncmviz.state.views import TABS, VIEWS

PANELS = {
    "compare": "compare.candidates:CandidatesPanel",
    "tau": "compare.tau:TauPanel",
    "pulls": "compare.contributions:ContributionsPanel",
    "reticulations": "compare.reticulations:ReticulationsPanel",
    "histories": "histories.one_tree:HistoriesPanel",
    "gene_trees": "histories.all_trees:GeneTreesPanel",
    "direction": "direction.verdicts:DirectionPanel",
    "direction_map": "direction.map:DirectionMapPanel",
    "fit": "direction.fit:FitPanel",
    "data": "data.load:DataPanel",
    "simulate": "data.simulate:SimulatePanel",
    "accuracy": "labs.accuracy:AccuracyPanel",
    "agreement": "labs.agreement:AgreementPanel",
    "consistency": "labs.consistency:ConsistencyPanel",
    "ordering": "labs.ordering:OrderingPanel",
    "heterotachy": "labs.heterotachy.panel:HeterotachyPanel",
}
"""Each view's class within `app.panels`, which is imported when the view is first opened."""


@dataclass
class _Opened:
    panel: Panel
    shown: Scene | None = None


class Views:
    def __init__(self, state: State) -> None:
        self._state = state
        self._opened: dict[str, _Opened] = {}
        self._last_view = {tab: next(iter(views)) for tab, views in TABS.items()}
        self._tabs = HtmlView(on_action=self._choose, classes="ncm-navigation")
        self._loading = state.new_job()
        self._stage = box(JobBar(self._loading), classes="ncm-column ncm-stage")
        self.widget = box(
            self._tabs,
            JobBar(state.ranker.following),
            JobBar(state.ranker.searching),
            self._stage,
            classes="ncm-column ncm-card ncm-right",
        )
        self._show_tabs(state.scene)
        state.watch(["view"], self._show_tabs)
        state.watch([*Scene.__dataclass_fields__, "genes"], self.refresh)

    def refresh(self, scene: Scene) -> None:
        for view, opened in self._opened.items():
            opened.panel.widget.layout.display = None if view == scene.view else "none"
        if scene.data is NO_DATA:
            return
        if scene.view not in self._opened:
            self._loading.start(
                lambda _: resolve_name(f"ncmviz.app.panels.{PANELS[scene.view]}"),
                lambda build: self._open(scene.view, build(self._state)),
                label="Opening",
            )
            return
        opened = self._opened[scene.view]
        before, opened.shown = opened.shown, scene
        if before is None or scene.changes_from(before).intersection(opened.panel.depends_on):
            opened.panel.widget.remove_class("ncm-refused")
            try:
                opened.panel.refresh(scene)
            except InputError as error:
                opened.panel.job.cancel()
                opened.panel.job.problem = str(error)
                if isinstance(error, NothingToScore):
                    opened.panel.widget.add_class("ncm-refused")

    def _open(self, view: str, panel: Panel) -> None:
        panel.widget.add_class(f"ncm-view-{view}")
        self._opened[view] = _Opened(panel)
        self._stage.children += (panel.widget,)
        self.refresh(self._state.scene)

    def _choose(self, action: str, value: str) -> None:
        self._state.update(view=self._last_view[value] if action == "tab" else value)

    def _show_tabs(self, scene: Scene) -> None:
        current = VIEWS[scene.view]
        self._last_view[current] = scene.view
        self._tabs.html = tab_list("tab", {tab: tab for tab in TABS}, current, name="Topics") + (
            tab_list("view", TABS[current], scene.view, name=f"Views of {current}")
        )


def tab_list(action: str, titles: dict[str, str], chosen: str, *, name: str) -> str:
    tabs = "".join(
        f'<button type="button" role="tab" data-action="{action}" data-value="{value}" '
        f'aria-selected="{str(value == chosen).lower()}">{title}</button>'
        for value, title in titles.items()
    )
    return f'<div role="tablist" aria-label="{name}" class="ncm-{action}s">{tabs}</div>'
