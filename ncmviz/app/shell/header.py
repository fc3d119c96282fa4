"""The strip along the top: menus, and which data is loaded."""

from ncmviz.app.lesson.slot import MENU, Lessons
from ncmviz.app.saving.export_menu import ExportMenu
from ncmviz.app.saving.opening import open_files
from ncmviz.app.widgets.controls import menu
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.upload import Upload
from ncmviz.markup import html, tag
from ncmviz.state.examples import EXAMPLES, open_example
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.workspace import WorkspaceLoader
from ncmviz.text import counted


class Header:
    def __init__(self, loader: WorkspaceLoader, lessons: Lessons) -> None:
        state = loader.state
        # Writing has its own job, so that opening something else cannot cancel a Save.
        self.job, writing = state.new_job(), state.new_job()
        self._label = HtmlView(classes="ncm-data-label")

        def choose(action: str, name: str) -> None:
            if action == "lesson":
                lessons.start(name, self.job)
            else:
                open_example(state, self.job, name)

        start = HtmlView(
            html(
                tag("h1", tag("span", "ncm"), "viz", class_="ncm-brand"),
                menu("Examples", "example", EXAMPLES.items()),
                menu("Lessons", "lesson", MENU.items()),
            ),
            on_action=choose,
            classes="ncm-row ncm-header",
        )
        tools = (
            Upload(
                "Open…",
                lambda files: open_files(state, self.job, files),
                hint="Gene trees, a saved workspace or a lesson",
            ),
            ExportMenu(loader, writing),
        )
        self.widget = box(
            box(start, *tools, self._label, classes="ncm-row ncm-header"),
            JobBar(self.job),
            JobBar(writing),
            classes="ncm-column ncm-top",
        )
        state.watch(["data"], self._show)

    def _show(self, scene: Scene) -> None:
        if scene.data is not NO_DATA:
            data, genes = scene.data, scene.data.genes
            sizes = f" · {counted(genes.loci, 'locus', 'loci')} · {len(genes.species)} species"
            self._label.html = tag("span", tag("b", data.label), sizes, title=data.credit)
