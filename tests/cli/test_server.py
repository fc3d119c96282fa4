"""The parts of serving that need no browser."""

import asyncio
import socket
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psutil

from ncmviz.cli.main import main
from ncmviz.cli.server import login
from ncmviz.cli.server.addresses import public_hosts
from ncmviz.formats.workspace.file import read_workspace
from ncmviz.formats.workspace.link import share_link


def test_a_class_is_given_the_address_of_the_machines_network(monkeypatch):
    interfaces = {  # Its address, whether it is up, and the bytes that it has received.
        "lo": ("127.0.0.1", True, 10**9),
        "bridge": ("172.17.0.1", True, 10),
        "unplugged": ("10.1.1.1", False, 10**9),
        "unconfigured": ("169.254.3.4", True, 10**9),
        "wifi": ("192.168.1.20", True, 10**6),
    }

    def each(describe):
        return lambda **_: {name: describe(*facts) for name, facts in interfaces.items()}

    addresses = each(lambda host, *_: [SimpleNamespace(family=socket.AF_INET, address=host)])
    monkeypatch.setattr(psutil, "net_if_addrs", addresses)
    monkeypatch.setattr(psutil, "net_if_stats", each(lambda _, up, n: SimpleNamespace(isup=up)))
    traffic = each(lambda _, up, n: SimpleNamespace(bytes_recv=n))
    monkeypatch.setattr(psutil, "net_io_counters", traffic)
    assert public_hosts("0.0.0.0") == ["192.168.1.20", "172.17.0.1"]
    assert public_hosts("10.0.0.7") == ["10.0.0.7"]
    assert public_hosts("::") == ["::1"]


def test_a_ticket_serves_once_and_soon(monkeypatch):
    ticket = login.Ticket()
    assert [ticket.redeem(), ticket.redeem()] == [True, False]
    monkeypatch.setattr(login, "_TICKET_SECONDS", -1)
    assert not login.Ticket().redeem()


def test_only_the_apps_abandoned_kernels_are_stopped():
    from ncmviz.cli.server.extension import stop_abandoned

    def kernel(page, connections, minutes):
        return SimpleNamespace(
            _launch_args={"env": {"SCRIPT_NAME": page} if page else {}},
            connections=connections,
            last_activity=datetime.now(UTC) - timedelta(minutes=minutes),
        )

    class Kernels(dict):
        get_kernel = dict.__getitem__

        def list_kernels(self):
            return [{"id": name, "connections": k.connections} for name, k in self.items()]

        async def shutdown_kernel(self, name, now):
            del self[name]

    kernels = Kernels(
        abandoned=kernel("/voila/render/app.ipynb", 0, 3),
        open=kernel("/voila/render/app.ipynb", 1, 60),
        starting=kernel("/voila/render/app.ipynb", 0, 0),
        dashboard=kernel("/voila/render/other.ipynb", 0, 60),
        notebook=kernel(None, 0, 60),
    )
    asyncio.run(stop_abandoned(kernels))
    assert list(kernels) == ["open", "starting", "dashboard", "notebook"]


def test_reading_options_reach_the_starting_network_but_no_workspace(monkeypatch, capsys):
    from ncmviz.cli.server import standalone

    started = []

    def serve(notebook, **_):
        started.append(read_workspace(notebook.with_name("start.json")))

    monkeypatch.setattr(standalone, "serve", serve)
    assert main(["(((A,B),C),D);", "--network", "(((A,C),B),D);", "--keep", "A,B,C"]) == 0
    assert str(started[0].network) == "((A,C),B);"

    link = share_link(started[0])
    assert main([link]) == 0 and started[1].network == started[0].network
    assert main([link, "--map", "auto"]) == 2 and "already read" in capsys.readouterr().err
