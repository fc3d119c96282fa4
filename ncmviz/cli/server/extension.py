"""What a Jupyter server needs to serve `app.ipynb` to a class. Installing ncmviz enables it."""

from datetime import UTC, datetime, timedelta
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.ioloop import PeriodicCallback
from tornado.web import HTTPError, RequestHandler

ABANDONED_AFTER = timedelta(minutes=2)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # Extensions load in alphabetical order, so this route goes before Voilà's.
    files = url_path_join(server.base_url, "voila/files/.*")
    links = url_path_join(server.base_url, "ncmviz")
    server.web_app.add_handlers(".*$", [(files, _AuthenticatedFiles), (links, _LinkArrival)])
    sweep = PeriodicCallback(lambda: stop_abandoned(server.kernel_manager), ABANDONED_AFTER / 4)
    server.io_loop.add_callback(sweep.start)


class _AuthenticatedFiles(RequestHandler):
    """Voilà hands a user's pictures to anyone. Jupyter's own route to them asks for a login."""

    def get(self) -> None:
        self.redirect(str(self.request.uri).replace("/voila/files/", "/files/", 1))

    head = get


class _LinkArrival(RequestHandler):
    """Gives a link its fragment back, which has come through a hub's login in the query."""

    def get(self) -> None:
        path = self.get_argument("urlpath")
        if not path.startswith("voila/render/"):
            raise HTTPError(404)
        self.redirect(self.settings["base_url"] + path)


async def stop_abandoned(kernels: Any) -> None:
    """Stop the app's kernels whose pages have gone, and leave every other kernel alone.

    Jupyter's own culling has one setting for all of a user's notebooks.
    """
    for model in kernels.list_kernels():
        if model["id"] not in kernels or model["connections"]:
            continue
        kernel = kernels.get_kernel(model["id"])
        page = kernel._launch_args.get("env", {}).get("SCRIPT_NAME", "")  # Voilà sets this.
        is_quiet = datetime.now(UTC) - kernel.last_activity > ABANDONED_AFTER
        if page.endswith("/app.ipynb") and is_quiet:
            await kernels.shutdown_kernel(model["id"], now=True)
