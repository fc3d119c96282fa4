"""The strip along the top: menus, and which data is loaded."""

import ipywidgets

from ncmviz.app.examples import EXAMPLES, open_example
from ncmviz.app.job_bar import JobBar
from ncmviz.app.markup import Markup, box, button, menu
from ncmviz.app.scene import NO_DATA, Scene
from ncmviz.app.state import State
from ncmviz.figures.svg import plain


class Header:
    def __init__(self, state: State, *tools: ipywidgets.Widget) -> None:
        self._state = state
        self.job = state.new_job()
        self._label = Markup(classes="ncm-data-label")
        start = Markup(
            '<h1 class="ncm-brand"><span>ncm</span>viz</h1>'
            + menu("Examples", "example", EXAMPLES.items())
            + button("Open…", "open", hint="Gene trees of your own"),
            on_action=self._act,
            classes="ncm-row ncm-header",
        )
        self.widget = box(
            box(start, *tools, self._label, classes="ncm-row ncm-header"),
            JobBar(self.job),
            classes="ncm-column ncm-top",
        )
        state.watch(["data"], self._show)

    def _act(self, action: str, value: str) -> None:
        if action == "example":
            open_example(self._state, self.job, value)
        else:
            self._state.update(view="data")

    def _show(self, scene: Scene) -> None:
        if scene.data is not NO_DATA:
            genes = scene.data.genes
            self._label.html = (
                f'<span title="{plain(scene.data.credit)}"><b>{plain(scene.data.label)}</b> · '
                f"{genes.loci:,.10g} loci · {len(genes.species)} species</span>"
            )
