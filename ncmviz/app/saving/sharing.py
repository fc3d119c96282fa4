"""Where a link from Share leads, and who can open it."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from ncmviz.formats.workspace.link import LOCAL_APP, public_address

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SERVER_VARIABLE = "NCMVIZ_SERVER"
"""In the kernels of the `ncmviz` command, the address that it printed, with any token."""

_ELSEWHERE = 'Elsewhere, run ncmviz "LINK".'


class Destination(NamedTuple):
    address: str
    readers: str
    """Who can open the link, as a sentence for the Share card."""
    offers_token: bool = False


def destination(
    page: str, base_url: str, environment: Mapping[str, str], *, with_token: bool = False
) -> Destination:
    """For the app that is open at `page`, under a Jupyter server whose root is `base_url`.

    Only `with_token` puts a token in the address, and then only that of the `ncmviz` command.
    """
    if not page.startswith(("http://", "https://")) or not base_url:
        return Destination(LOCAL_APP, 'Anyone who has ncmviz can open it, with ncmviz "LINK".')
    address = public_address(page, base_url, environment)
    if printed := environment.get(SERVER_VARIABLE):
        return _on_own_server(address, printed, with_token)
    if "?urlpath=" in address:
        return Destination(address, "Anyone can open it, in a Binder session of their own.")
    hub, redirect, path = address.partition("/hub/user-redirect/")
    if redirect:
        notebook = unquote(path.removeprefix("voila/render/"))
        readers = f"Anyone on this hub can open it, if {notebook} is among their own files."
        # A hub's forms drop a fragment, so the server's extension is sent it in the query.
        return Destination(f"{hub}{redirect}ncmviz?urlpath={quote(path, safe='')}", readers)
    if _is_local(address):
        return Destination(address, f"It opens on this computer only. {_ELSEWHERE}")
    return Destination(address, f"Anyone who can log in to this server can open it. {_ELSEWHERE}")


def _on_own_server(address: str, printed: str, with_token: bool) -> Destination:
    public, _, token_query = printed.partition("?")
    if _is_local(address) and not _is_local(public):
        address = public
    if _is_local(address):
        readers = "Anyone on this computer can open it"
    else:
        readers = "Anyone who can reach this computer can open it"
    if token_query and with_token:
        address += f"?{token_query}"
        readers += ", and use this server: the link holds the token"
    elif token_query:
        readers += ", after entering the token"
    return Destination(address, f"{readers}. {_ELSEWHERE}", offers_token=bool(token_query))


def _is_local(address: str) -> bool:
    return urlsplit(address).hostname in LOOPBACK
