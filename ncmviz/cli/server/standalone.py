"""Voilà, set up to serve one notebook safely and quietly."""

import asyncio
import errno
import hashlib
import logging
import os
import secrets
import signal
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import quote

import zmq
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from tornado.web import RequestHandler
from traitlets.config import Config
from voila.app import Voila

from ncmviz.app.saving.sharing import LOOPBACK, SERVER_VARIABLE
from ncmviz.cli.server.addresses import origin, own_host, public_hosts
from ncmviz.cli.server.login import Ticket, TicketHandler, TokenLogin
from ncmviz.errors import InputError

_PORTS_TRIED = 50


def serve(notebook: Path, *, ip: str, port: int, token: bool, cull: int, browser: bool) -> None:
    """Serve until Ctrl-C or SIGTERM, and then stop every kernel."""
    folder = str(notebook.parent)
    # With a heap for each thread, glibc would hold on to what the kernels' jobs have freed.
    os.environ.setdefault("MALLOC_ARENA_MAX", "2")
    config = Config()
    config.VoilaConfiguration.update(template="ncmviz", kernel_spec_manager_class=_ThisInterpreter)
    # Voilà would hand these files to anyone, token or not.
    config.VoilaConfiguration.file_allowlist = []
    # A closing page stops its kernel, but only if it has been given this cookie.
    config.VoilaConfiguration.prelaunch_hook = _set_xsrf_cookie
    config.MappingKernelManager.update(
        cull_idle_timeout=cull, cull_interval=max(cull // 4, 1), cull_busy=True
    )
    # After a restart a kernel would have none of the page's widgets.
    config.KernelManager.autorestart = False
    if zmq.has("curve"):
        # Or other users of this machine could listen in on a kernel's ports.
        config.KernelManager.transport_encryption = "auto"
    secret = os.environ.get("NCMVIZ_TOKEN", "").strip() or secrets.token_hex(10)
    server = _Server(
        config=config,
        notebook_path=str(notebook),
        config_file_paths=[],
        connection_dir_root=folder,
        ip=ip,
        port=port,
        token=secret if token else "",
        identity_provider_class=TokenLogin,
        # Logins last as long as the token does, through any restart.
        cookie_secret=hashlib.sha256(secret.encode()).digest(),
        open_browser=browser,
        log_level=logging.ERROR,
        # Only a page addressed to this machine may talk to it, whatever a DNS name resolves to.
        tornado_settings={"allow_remote_access": ip not in LOOPBACK},
    )
    logging.getLogger("tornado").setLevel(logging.ERROR)
    server.initialize([])
    server.start()


def _set_xsrf_cookie(handler: RequestHandler, **_: Any) -> None:
    handler.xsrf_token  # noqa: B018 (reading it sets the cookie)


class _ThisInterpreter(KernelSpecManager):
    """Offers only ipykernel's own kernel, whatever the user has installed under its name."""

    def find_kernel_specs(self) -> dict[str, str]:
        from ipykernel.kernelspec import RESOURCES

        return {"python3": str(RESOURCES)}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self._get_kernel_spec_by_name("python3", self.find_kernel_specs()["python3"])


class _Server(Voila):
    port: int

    def init_handlers(self) -> list[tuple[Any, ...]]:
        self._ticket = Ticket()
        entrance = (self._ticket.path, TicketHandler, {"ticket": self._ticket})
        return [entrance] * self.open_browser + super().init_handlers()

    def listen(self) -> None:
        asyncio.run(self._serve())

    async def _serve(self) -> None:
        stopped, loop = asyncio.Event(), asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
        self._bind()
        self._announce()
        await stopped.wait()
        await self.kernel_manager.shutdown_all(now=True)

    def _bind(self) -> None:
        first = self.port
        for port in range(first, min(first + _PORTS_TRIED, 65536)):
            try:
                self.app.listen(port, self.ip)
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise InputError(
                        f"Cannot listen on {self.ip}, port {port}: {error.strerror}. "
                        "Choose another --ip or --port."
                    ) from None
            else:
                self.port = port
                return
        raise InputError(f"The ports from {first} on are all in use. Choose another --port.")

    def _announce(self) -> None:
        query = f"?token={quote(self.token, safe='')}" if self.token else ""
        address, *others = (f"{origin(host, self.port)}/{query}" for host in public_hosts(self.ip))
        os.environ[SERVER_VARIABLE] = address
        print("ncmviz is running. Press Ctrl-C to stop it.", file=sys.stderr)
        if self.ip not in LOOPBACK:
            who = "with this address" if self.token else "who can reach this machine"
            print(f"Anyone {who} can use it, and nothing is encrypted.", file=sys.stderr)
        print(address, flush=True)
        for other in others:
            print(f"From this machine's other networks: {other}", file=sys.stderr)
        if self.open_browser:
            entrance = origin(own_host(self.ip), self.port) + self._ticket.path
            threading.Thread(target=webbrowser.open, args=(entrance,), daemon=True).start()
