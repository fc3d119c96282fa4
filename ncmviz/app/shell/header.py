"""The strip along the top: menus, and which data is loaded."""

from ncmviz.app.saving.export_menu import ExportMenu
from ncmviz.app.shell.desk import WorkspaceLoader
from ncmviz.app.shell.opening import open_files
from ncmviz.app.widgets.html_view import HtmlView, box, menu
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.upload import Upload
from ncmviz.figures.svg import plain
from ncmviz.lessons.catalog import LESSONS
from ncmviz.phylo.read_report import counted
from ncmviz.state.examples import EXAMPLES, open_example
from ncmviz.state.scene import NO_DATA, Scene


class Header:
    def __init__(self, desk: WorkspaceLoader) -> None:
        state = desk.state
        self.job = state.new_job()
        self._label = HtmlView(classes="ncm-data-label")

        def choose(action: str, name: str) -> None:
            if action == "lesson":
                desk.lessons.start(name, self.job)
            else:
                open_example(state, self.job, name)

        start = HtmlView(
            '<h1 class="ncm-brand"><span>ncm</span>viz</h1>'
            + menu("Examples", "example", EXAMPLES.items())
            + menu("Lessons", "lesson", LESSONS.items()),
            on_action=choose,
            classes="ncm-row ncm-header",
        )
        tools = (
            Upload(
                "Open…",
                lambda files: open_files(state, self.job, files),
                hint="Gene trees, a saved workspace or a lesson",
            ),
            ExportMenu(desk, self.job),
        )
        self.widget = box(
            box(start, *tools, self._label, classes="ncm-row ncm-header"),
            JobBar(self.job),
            classes="ncm-column ncm-top",
        )
        state.watch(["data"], self._show)

    def _show(self, scene: Scene) -> None:
        if scene.data is not NO_DATA:
            genes = scene.data.genes
            self._label.html = (
                f'<span title="{plain(scene.data.credit)}"><b>{plain(scene.data.label)}</b> · '
                f"{counted(genes.loci, 'locus', 'loci')} · {len(genes.species)} species</span>"
            )
