"""The `ncmviz` command, and the app under a Jupyter server's base URL."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from ncmviz.cli.main import main
from ncmviz.formats.workspace.file import parse_workspace
from ncmviz.formats.workspace.link import MARK, read_link
from tests.browser.driver import App, served
from tests.browser.keeping_driver import downloaded, kept, reload, share

COMMAND = (sys.executable, "-m", "ncmviz", "--no-browser")


@pytest.fixture
def server(tmp_path):
    """`ncmviz genes.tre`, for a user whose own python3 kernel is broken."""
    kernel = tmp_path / "kernels/python3/kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(json.dumps({"argv": ["false"], "display_name": "", "language": "python"}))
    (tmp_path / "genes.tre").write_text("((X,Y),Z); ((X,Y),Z); ((X,Z),Y);")
    (tmp_path / "t").mkdir()
    process = psutil.Popen(
        [*COMMAND, "genes.tre", "--cull", "20"],
        cwd=tmp_path,
        env=os.environ | {"JUPYTER_PATH": str(tmp_path), "TMPDIR": str(tmp_path / "t")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    yield process
    if process.poll() is None:
        process.terminate()
    process.communicate(timeout=60)


def status(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.read()
    connection.close()
    return response.status


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_the_command_from_start_to_stop(server, browser, tmp_path):
    address = server.stdout.readline().strip()
    listening = {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    query = urlsplit(address).query
    assert status(address, "/") == status(address, "/?token=wrong") == 302, "to the login page"
    assert status(address, f"/?{query}", Host="rebound.example") == 403
    assert status(address, f"/voila/files/start.json?{query}") == 403
    assert server.children() == []

    app = App(browser, address).settle()
    assert app.newick == "((X,Y),Z);" and "genes.tre" in app.page.inner_text(".ncm-data-label")
    kept(app.type_network("((X,Z),Y);"), network="((X,Z),Y);")
    (kernel,) = server.children()
    kernel.kill()
    app.page.wait_for_selector(".ncm-notice:has-text('The kernel has stopped answering')")
    _, content = downloaded(app, app.page.get_by_text("Save my work").click)
    rescued = parse_workspace(content.decode())
    assert (str(rescued.network), rescued.genes.loci) == ("((X,Z),Y);", 3)
    with app.page.expect_navigation():
        app.page.click(".ncm-notice button:has-text('Reload')")
    assert app.settle().newick == "((X,Z),Y);"

    # A page that vanishes, with no time to say goodbye, has its kernel culled.
    assert server.children()
    app.context.close()
    until(lambda: not server.children())

    app = App(browser, address).settle()
    (kernel,) = server.children()
    server.send_signal(signal.SIGINT)
    output, notes = server.communicate(timeout=60)
    app.context.close()
    assert (server.returncode, output) == (0, "")
    assert notes.splitlines()[1:] == ["ncmviz is running. Press Ctrl-C to stop it."]
    assert not kernel.is_running() and not list((tmp_path / "t").glob("ncmviz-*"))


def test_stored_work_does_not_replace_other_gene_trees(browser):
    link = (Path(__file__).parents[1] / "data/link_v1.txt").read_text().strip()
    with served() as address:
        app = App(browser, address).settle()
        kept(app.type_tau(3), tau=3).page.goto("about:blank")
    port = urlsplit(address).port
    with served(*COMMAND, link, "--no-token", "--port", str(port)) as second:
        assert second == f"http://127.0.0.1:{port}/"
        app.page.goto(second)
        assert "'D d'" in app.settle().newick
        assert app.page.input_value(".ncm-tau > input") == "0.75"
        assert app.page.evaluate("Object.keys(sessionStorage).some(k => k.startsWith('ncmviz:'))")
        app.close()


def test_a_link_from_jupyterlab_opens_under_the_base_url(browser, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "app.ipynb", tmp_path / "my app.ipynb")
    for name in ("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    command = (
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *("--expose-app-in-browser", "--ServerApp.base_url=/class/", "--LabApp.news_url=None"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    )
    with served(*command, cwd=tmp_path) as address:
        app = App(browser, address.replace("/lab?", "/lab/tree/my app.ipynb?"), width=1700)
        app.page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        app.page.wait_for_selector(".jp-Cell .cm-line:has-text('explore')")
        app.page.evaluate("jupyterapp.restored")
        app.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.ready")
        app.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        link = share(app.settle().type_tau(0.5))
        assert link.startswith(f"{address.split('/lab?')[0]}/voila/render/my%20app.ipynb{MARK}")
        assert read_link(link).tau == 0.5

        app.page = app.context.new_page()
        app.page.goto(link)
        assert share(app.settle()) == link
        reload(kept(app.type_tau(2), tau=2))
        assert app.page.input_value(".ncm-tau > input") == "2"
        app.close()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.tre"], "Cannot read"),
        ([f"(({','.join(f'n{number}' for number in range(40))}),O);"], "--keep"),
        ([f"{MARK}AAAA"], "cut short or damaged"),
        (["--port", "70000"], "--port must be a whole number"),
    ],
)
def test_bad_arguments_start_no_server(words, message, capsys):
    assert main([*words, "--no-browser"]) == 2
    assert message in capsys.readouterr().err
