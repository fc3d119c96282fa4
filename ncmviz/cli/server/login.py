"""The ways into the `ncmviz` server: a page that asks for the token, and a single-use address."""

import secrets
import time
from urllib.parse import parse_qs

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.auth.identity import IdentityProvider, User
from jupyter_server.auth.login import LoginFormHandler
from jupyter_server.base.handlers import JupyterHandler
from tornado.web import RequestHandler

from ncmviz.markup import Markup, html, tag

_TICKET_SECONDS = 120
_STYLE = Markup("""
body { margin: 0; background: #f4f6f9; color: #1f2933; font: 16px/1.45 system-ui, sans-serif; }
main { max-width: 26em; margin: 22vh auto 0; padding: 24px; border-radius: 8px; background: #fff; }
h1 { margin: 0 0 12px; font-size: 22px; }
form div { display: flex; gap: 8px; margin-top: 8px; }
input, button { padding: 7px 12px; border: 1px solid #7b8794; border-radius: 6px; font: inherit; }
input { flex: 1; min-width: 0; }
button { border-color: #1f5fa8; background: #1f5fa8; color: white; cursor: pointer; }
p { margin: 12px 0 0; color: #52606d; font-size: 14px; }
p[role=alert] { color: #b3261e; }
""")


class TokenLogin(IdentityProvider):
    """Lets in whoever has the token, or everyone if there is none."""

    @property
    def auth_enabled(self) -> bool:
        return bool(self.token)

    def get_handlers(self) -> list[tuple[str, object]]:
        return [("/login", _LoginPage)]

    def process_login_form(self, handler: RequestHandler) -> User | None:
        typed = handler.get_argument("token_or_address", "")
        token = parse_qs(typed.partition("?")[2].partition("#")[0]).get("token", [typed])[0]
        is_right = secrets.compare_digest(token.encode(), self.token.encode())
        return self.generate_anonymous_user(handler) if is_right else None


class _Entrance(JupyterHandler):
    write_error = RequestHandler.write_error  # Jupyter's error page cannot be drawn under Voilà.


class _LoginPage(_Entrance, LoginFormHandler):
    def _render(self, message: object = None) -> None:
        self.write(_login_page(self.xsrf_token.decode(), was_wrong=bool(message)))


def _login_page(xsrf: str, *, was_wrong: bool) -> Markup:
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "ncmviz"),
        tag("link", rel="icon", href="data:,"),
        tag("style", _STYLE),
    )
    field = tag(
        "input", id="token", name="token_or_address", type="password", required=True, autofocus=True
    )
    # A form with no action posts to the page's whole address, so a link's fragment survives.
    form = tag(
        "form",
        tag("label", "Enter the token from whoever started ncmviz.", for_="token"),
        tag("div", field, tag("button", "Open")),
        tag("input", type="hidden", name="_xsrf", value=xsrf),
        method="post",
    )
    main = tag(
        "main",
        tag("h1", "ncmviz"),
        form,
        tag("p", "That is not this server's token.", role="alert") if was_wrong else None,
        tag(
            "p",
            "It follows “token=” in the address that ncmviz printed when it last started. "
            "Your link, or the work in this tab, opens next.",
        ),
    )
    page = tag("html", tag("head", head), tag("body", main), lang="en")
    return html(Markup("<!doctype html>"), page)


class Ticket:
    """Lets one browser in, soon. Other users can read a browser's arguments, so not the token."""

    def __init__(self) -> None:
        self.path = f"/open/{secrets.token_hex(16)}"
        self._expiry = time.monotonic() + _TICKET_SECONDS

    def redeem(self) -> bool:
        expiry, self._expiry = self._expiry, float("-inf")
        return time.monotonic() < expiry


class TicketHandler(_Entrance):
    def initialize(self, ticket: Ticket) -> None:
        self._ticket = ticket

    @allow_unauthenticated
    def get(self) -> None:
        if self._ticket.redeem():
            user = self.identity_provider.generate_anonymous_user(self)
            self.identity_provider.set_login_cookie(self, user)
        self.redirect(self.base_url)
