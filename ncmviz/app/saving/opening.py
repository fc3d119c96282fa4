"""Opens whatever the user has: a workspace, a lesson, a pasted link or gene trees."""

from collections.abc import Callable

from ncmviz.app.widgets.upload import Uploads
from ncmviz.errors import InputError
from ncmviz.formats.workspace.file import is_workspace, parse_workspace
from ncmviz.formats.workspace.link import LONGEST_LINK, is_link, read_link
from ncmviz.lessons.catalog import is_lesson_name, lesson_workspace
from ncmviz.progress import Progress
from ncmviz.state.jobs import Job
from ncmviz.state.state import State
from ncmviz.state.workspace import WorkspaceLoader


def open_files(state: State, job: Job, files: Uploads) -> None:
    """One file may be a lesson or a workspace, or hold a link. All else goes to the Data panel."""
    name, content = next(iter(files.items()), ("", b""))
    beginning = content[: 2 * LONGEST_LINK].decode(errors="replace")
    if len(files) != 1 or not (is_lesson_name(name) or is_workspace(content) or is_link(beginning)):
        job.cancel()
        state.update(view="data")
        state.uploads.deliver(files)
        return

    def prepare(progress: Progress) -> Callable[[], None]:
        try:
            if is_lesson_name(name):
                workspace = lesson_workspace(content.decode("utf-8-sig"))
            elif is_workspace(content):
                workspace = parse_workspace(content.decode("utf-8-sig"), progress=progress)
            else:
                workspace = read_link(beginning)
            return WorkspaceLoader(state).prepare(workspace, progress)
        except (InputError, UnicodeDecodeError) as error:
            raise InputError(f"{name[:200]} cannot be opened. {error}") from None

    job.start(prepare, lambda show: show(), label="Opening")
