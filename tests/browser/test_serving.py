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
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

import psutil
import pytest

from ncmviz.cli.main import main
from ncmviz.formats.workspace.file import parse_workspace
from ncmviz.formats.workspace.link import MARK, read_link
from ncmviz.lessons.catalog import LESSONS
from tests.browser.drivers.app import App, served
from tests.browser.drivers.keeping import downloaded, kept, reload, share
from tests.browser.test_lessons import Student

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
    (folder,) = (tmp_path / "t").glob("ncmviz-*")
    (folder / "picture.png").touch()
    assert status(address, "/voila/files/picture.png") == 403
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


def log_in(app, text):
    app.page.get_by_label("Enter the token").fill(text)
    app.page.keyboard.press("Enter")
    return app


def test_a_link_reaches_a_browser_with_no_cookies(app, browser, address):
    plain, token = address.split("?token=")
    link = share(app.type_tau(0.25))
    assert link.startswith(plain + MARK) and token not in app.page.inner_html(".ncm-sharing")

    student = log_in(App(browser, link), "wrong")
    student.page.wait_for_selector("[role=alert]:has-text('not this server')")
    assert log_in(student, f" {token} ").settle().page.input_value(".ncm-tau > input") == "0.25"
    student.close()

    app.page.click(".ncm-sharing summary")
    assert "after entering the token" in app.page.inner_text(".ncm-readers")
    app.page.get_by_label("Include the token").check()
    app.page.wait_for_selector(".ncm-readers:has-text('holds the token')")
    with_token = app.page.input_value(".ncm-link input")
    app.page.keyboard.press("Escape")
    assert share(app) == link, "the token is left out again"
    student = App(browser, with_token).settle()
    assert student.page.input_value(".ncm-tau > input") == "0.25" == str(read_link(with_token).tau)
    student.close()


def test_a_lesson_is_shared_from_its_first_step(app, browser, address):
    teacher = Student(app)
    teacher.start(next(iter(LESSONS)))
    first_step = teacher.card.inner_text()
    teacher.card.locator('header [data-action="next"]').click()
    assert app.settle() and teacher.card.inner_text() != first_step
    student = log_in(App(browser, share(app)), address).settle()
    assert Student(student).card.inner_text() == first_step
    student.close()


def test_a_reload_after_a_restart_leads_back_to_the_work(browser):
    with served() as address:
        app = kept(App(browser, address).settle().type_tau(3), tau=3)
    command = (*COMMAND, "--port", str(urlsplit(address).port))
    with served(*command, env=os.environ | {"NCMVIZ_TOKEN": "our class"}) as second:
        app.page.reload()
        assert log_in(app, second).settle().page.input_value(".ncm-tau > input") == "3"
        kept(app.type_tau(4), tau=4)
    with served(*command, env=os.environ | {"NCMVIZ_TOKEN": "our class"}):
        assert reload(app).page.input_value(".ncm-tau > input") == "4", "with no login"
        app.close()


def test_the_browser_is_opened_with_a_single_use_address(browser, tmp_path):
    opener, arguments = tmp_path / "browser", tmp_path / "arguments"
    opener.write_text(f'#!/bin/sh\necho "$1" > {arguments}\n')
    opener.chmod(0o755)
    with served(*COMMAND[:-1], env=os.environ | {"BROWSER": str(opener)}) as address:
        until(lambda: arguments.exists() and arguments.read_text())
        entrance = arguments.read_text().strip()
        plain, token = address.split("?token=")
        assert entrance.startswith(plain) and token not in entrance
        first = App(browser, entrance).settle()
        assert first.page.url == plain
        second = App(browser, entrance)
        assert second.page.get_by_label("Enter the token").is_visible()
        first.close()
        second.close()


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
    (tmp_path / "private.svg").write_text("<svg/>")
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

        picture = address.replace("/lab?", "/voila/files/private.svg?")
        assert urlopen(picture).read() == b"<svg/>"
        assert "/class/login" in urlopen(picture.partition("?")[0]).url

        app.page = app.context.new_page()
        app.page.goto(link)
        assert share(app.settle()) == link
        app.page = app.context.new_page()
        root, path = link.split("/class/")
        app.page.goto(f"{root}/class/ncmviz?urlpath={quote(path, safe='')}")  # As from a hub.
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
