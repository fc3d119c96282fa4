"""The tabs, and the panel that each view opens."""

from pkgutil import resolve_name

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import tab_list
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.markup import html
from ncmviz.state.jobs import Job
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.state import State
from ncmviz.state.views import PAGE_OF, TABS, VIEWS, title_of_view

PANELS = {
    "winners": "compare.winners:WinnersPanel",
    "manual": "manual:ManualPanel",
    "prior": "compare.edge_laws:PriorPanel",
    "compare": "compare.candidates:CandidatesPanel",
    "tau": "compare.tau:TauPanel",
    "pulls": "compare.contributions:ContributionsPanel",
    "coalescent": "coalescent.panel:CoalescentPanel",
    "result": "result.panel:ResultPanel",
    "histories": "histories.one_tree:HistoriesPanel",
    "gene_trees": "histories.all_trees:GeneTreesPanel",
    "direction": "direction.verdicts:DirectionPanel",
    "direction_map": "direction.map:DirectionMapPanel",
    "fit": "result.own_network:OwnNetworkPanel",
    "data": "data.load:DataPanel",
    "simulate": "data.simulate:SimulatePanel",
    "accuracy": "labs.accuracy.panel:AccuracyPanel",
    "agreement": "labs.agreement:AgreementPanel",
    "consistency": "direction.consistency:ConsistencyPanel",
    "ordering": "labs.ordering:OrderingPanel",
    "heterotachy": "labs.heterotachy.panel:HeterotachyPanel",
}
"""Each view's class within `app.panels`, which is imported when the view is first opened."""


class Views:
    def __init__(self, state: State) -> None:
        self._state = state
        self.panels: dict[str, Panel] = {}
        """The views that have been opened."""
        self._bars: dict[Job, JobBar] = {}
        self._elsewhere = box(classes="ncm-elsewhere")
        self._last_view = {tab: next(iter(views)) for tab, views in TABS.items()}
        self._tabs = HtmlView(on_action=self._choose, classes="ncm-navigation")
        self._loading = state.new_job()
        self._stage = box(JobBar(self._loading), classes="ncm-column ncm-stage")
        self.widget = box(
            self._tabs,
            JobBar(state.ranker.following),
            JobBar(state.ranker.searching),
            self._elsewhere,
            self._stage,
            classes="ncm-column ncm-card ncm-right",
        )
        self._show_tabs(state.scene)
        state.watch(["view"], self._show_tabs)
        state.watch(
            [*Scene.__dataclass_fields__, "genes", "ranking", "fits", "searches"], self.refresh
        )

    def refresh(self, scene: Scene) -> None:
        for view, panel in self.panels.items():
            if view != scene.view:
                panel.leave()
        self._elsewhere.children = [
            self._bar(job, view)
            for view, panel in self.panels.items()
            for job in panel.jobs
            if view != scene.view and job.running
        ]
        if scene.data is NO_DATA:
            return
        if scene.view in self.panels:
            self._loading.cancel()
            self.panels[scene.view].present(scene)
        else:
            self._loading.start(
                lambda _: resolve_name(f"ncmviz.app.panels.{PANELS[scene.view]}"),
                lambda build: self._open(scene.view, build(self._state)),
                label="Opening",
            )

    def _open(self, view: str, panel: Panel) -> None:
        panel.widget.add_class(f"ncm-view-{view}")
        self.panels[view] = panel
        self._stage.children += (panel.widget,)
        self.refresh(self._state.scene)

    def _bar(self, job: Job, view: str) -> JobBar:
        """Keeps in sight what the user started in a view that is now hidden."""
        if job not in self._bars:
            self._bars[job] = JobBar(job, place=title_of_view(view))
        return self._bars[job]

    def _choose(self, action: str, value: str) -> None:
        self._state.update(view=self._last_view[value] if action == "tab" else value)

    def _show_tabs(self, scene: Scene) -> None:
        current, view = VIEWS[scene.view], PAGE_OF.get(scene.view, scene.view)
        self._last_view[current] = view
        self._tabs.html = html(
            tab_list("tab", {tab: tab for tab in TABS}, current, name="Topics"),
            tab_list("view", TABS[current], view, name=f"Views of {current}")
            if len(TABS[current]) > 1
            else None,
        )
