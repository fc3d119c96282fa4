"""A workspace inside an address: its JSON, compressed, in the fragment."""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from urllib.parse import quote, unquote, urlsplit

from ncmviz.errors import InputError
from ncmviz.formats.workspace.file import Workspace, bulk_to_json, parse_workspace, settings_to_json
from ncmviz.progress import Progress, silent

MARK = "#ncmviz="
LONGEST_LINK = 8000
"""What mail programs and proxies can be relied on to pass."""
MAX_INFLATED = 2_000_000
LOCAL_APP = "http://127.0.0.1:8866/"

_LINK = re.compile(rf"(?:https?://[^\s#]*?)?(?:{MARK}|{quote(MARK)})(\S*)")
_NOTEBOOK = re.compile(
    r"(?:voila/render|notebooks|(?:lab|doc)(?:/workspaces/[^/]+)?/tree)/(.+\.ipynb)"
)
_EDITOR = re.compile(r"(?:lab|doc)(?:/.*)?")


class LinkTooLongError(InputError):
    """The workspace has to travel as a file."""


def share_link(workspace: Workspace, *, app: str = LOCAL_APP, progress: Progress = silent) -> str:
    """A link that opens a workspace in the app at the address `app`.

    Args:
        workspace: What the link shows.
        app: The address of a running app.

    Returns:
        The link. Work that is too large for one raises `InputError`.

    >>> link = share_link(Workspace("((A,B),(C,D));", example="figure_7", tau=2))
    >>> link[:30], read_link(link).tau
    ('http://127.0.0.1:8866/#ncmviz=', 2.0)
    """
    stored = settings_to_json(workspace) | bulk_to_json(workspace, progress)
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if len(text) > MAX_INFLATED:
        raise LinkTooLongError(
            f"This work is too large for a link: it takes {len(text) / 1e6:.1f} MB. "
            "Hand out the workspace file instead."
        )
    packed = base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")
    # Binder's launch page drops its own fragment, but goes on to all of `urlpath`.
    link = app + (quote(MARK) if "?urlpath=" in app else MARK) + packed
    if len(link) > LONGEST_LINK:
        raise LinkTooLongError(
            f"This work is too large for a link: it takes {len(link):,} characters, and a link "
            f"may have {LONGEST_LINK:,}. Hand out the workspace file instead."
        )
    return link


def is_link(text: str) -> bool:
    return bool(_LINK.fullmatch(text.strip()))


def read_link(link: str) -> Workspace:
    """The workspace in a link from Share, whichever server it names. Nothing is fetched.

    Args:
        link: The whole link, or its part from "#" on.

    Returns:
        The workspace.
    """
    found = _LINK.fullmatch(link.strip()) if len(link) <= 2 * LONGEST_LINK else None
    if not found:
        raise InputError(
            f"A link from Share has {MARK} in it and at most {LONGEST_LINK:,} characters. "
            "Copy it again."
        )
    try:
        text = inflate(base64.urlsafe_b64decode(unquote(found[1]) + "=="), most=MAX_INFLATED)
    except InputError:
        raise
    except ValueError:
        raise _damaged() from None
    return parse_workspace(text)


def inflate(packed: bytes, *, most: int) -> str:
    """Undo zlib's compression of a text, stopping at `most` bytes."""
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(packed, most + 1)
    except zlib.error:
        raise _damaged() from None
    if len(text) > most:
        raise InputError(f"Its content may take at most {most / 1e6:g} MB, and this takes more.")
    if not inflater.eof:
        raise _damaged()
    return text.decode(errors="replace")


def public_address(page: str, base_url: str, environment: Mapping[str, str]) -> str:
    """Where somebody else finds the app that is open at `page`. It never holds a token.

    `base_url` is the path of the Jupyter server's root, and `environment` the kernel's.

    >>> public_address("http://host/j/lab/tree/class/app.ipynb?token=secret", "/j/", {})
    'http://host/j/voila/render/class/app.ipynb'
    """
    parts = urlsplit(page)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    path = parts.path.removeprefix(base_url)
    if notebook := _NOTEBOOK.fullmatch(path):
        path = f"voila/render/{notebook[1]}"
    elif _EDITOR.fullmatch(path):
        path = "voila/render/app.ipynb"
    else:
        return origin + parts.path
    # A session on Binder or a hub is one person's, so the link asks for the reader's own.
    if launch := binder_launch(environment, path):
        return launch
    if environment.get("JUPYTERHUB_SERVICE_PREFIX") == base_url:
        return f"{origin}{environment.get('JUPYTERHUB_BASE_URL', '/')}hub/user-redirect/{path}"
    return origin + base_url + path


def binder_launch(environment: Mapping[str, str], path: str = "voila/render/app.ipynb") -> str:
    """On Binder, the address that starts a new session of the same commit; elsewhere nothing."""
    request = environment.get("BINDER_PERSISTENT_REQUEST")
    host = environment.get("BINDER_LAUNCH_HOST", "https://mybinder.org/").rstrip("/")
    return f"{host}/{request}?urlpath={quote(path, safe='')}" if request else ""


def _damaged() -> InputError:
    return InputError("It is cut short or damaged. Copy the whole link, or ask for the file.")
