"""The class recipe of docs/serving.md, on a real JupyterHub with two users. Run it as root.

It creates two system users, who do not own the install, and removes them at the end.
"""

import argparse
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

from benchmarks.timing import print_table
from ncmviz.state.views import VIEWS
from tests.browser.drivers.app import App, chromium
from tests.browser.drivers.keeping import reload, share

TEACHER, STUDENT = "ncmviz-teacher", "ncmviz-student"
PASSWORD = secrets.token_hex(16)
PICTURE = "private.svg"


@contextmanager
def system_user(name, folder):
    command = ("useradd", "--create-home", "--base-dir", folder, "--skel", folder / "skel", name)
    subprocess.run(command, check=True)
    try:
        yield
    finally:
        subprocess.run(("userdel", "--force", name), check=True)


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"http://127.0.0.1:{server.getsockname()[1]}"


def until(condition, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.5)
    raise TimeoutError


@contextmanager
def hub(prefix, folder):
    """A hub with default settings, but for its ports and its way to check passwords."""
    address = free_address()
    config = {
        "JupyterHub": {
            "bind_url": address,
            "hub_bind_url": free_address(),
            "authenticator_class": "dummy",
        },
        "ConfigurableHTTPProxy": {"api_url": free_address()},
        "Authenticator": {"allowed_users": [TEACHER, STUDENT], "allow_all": False},
        "DummyAuthenticator": {"password": PASSWORD},
        "Spawner": {"http_timeout": 180},
    }
    private = folder / "hub"
    private.mkdir(mode=0o700)
    (private / "hub.json").write_text(json.dumps(config))
    environment = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    with (private / "log").open("w") as log:
        options = {"cwd": private, "env": environment, "stdout": log, "stderr": log}
        process = psutil.Popen((prefix / "bin/jupyterhub", "-f", "hub.json"), **options)
    try:
        until(lambda: urlopen(f"{address}/hub/login"), 120)
        yield address, process
    except BaseException:
        print((private / "log").read_text()[-6000:])
        raise
    finally:
        process.terminate()
        process.wait(60)


def log_in(browser, address, name):
    """Follow an address in a browser with no cookies, while the user's server is not running."""
    app = App(browser, address)
    app.page.fill("[name=username]", name)
    app.page.fill("[name=password]", PASSWORD)
    app.page.keyboard.press("Enter")
    app.page.wait_for_url("**/user/*/voila/render/**", timeout=180_000)
    app.faults.clear()  # Those of the hub's own pages.
    return app.settle()


def kernels(process, name):
    found = []
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if child.username() == name and "ipykernel_launcher" in child.cmdline():
                found.append(child)
    return found


def rows(browser, address, process, folder):
    def compiled(name):
        """A user who cannot write to the install keeps what they compile in their own cache."""
        return sorted(path.name for path in (folder / name).rglob("*.kernel"))

    def first_screen(app, name):
        (kernel,) = kernels(process, name)
        assert app.score("ncm") < 0 and not compiled(name), compiled(name)
        return f"{sum(kernel.cpu_times()[:2]):.1f} s of the kernel's CPU, and nothing compiled"

    teacher = log_in(browser, f"{address}/hub/user-redirect/voila/render/app.ipynb", TEACHER)
    yield "The teacher's first screen", first_screen(teacher, TEACHER)
    link = share(teacher.type_network("((A,D),(B,C));").type_tau(0.25))
    assert TEACHER not in link

    student = log_in(browser, link, STUDENT)
    yield "The student's first screen, from the teacher's link", first_screen(student, STUDENT)
    assert f"/user/{STUDENT}/" in student.page.url
    assert (student.newick, student.score("ncm")) == (teacher.newick, teacher.score("ncm"))
    yield "What the link opened", f"{student.newick} with the teacher's score"
    assert reload(student).newick == teacher.newick

    stranger = App(browser, f"{address}/user/{TEACHER}/voila/files/{PICTURE}")
    assert "/hub/login" in stranger.page.url
    yield "A picture in the teacher's folder, with no login", "The login page"

    for view in VIEWS:
        student.view(view)
    assert not compiled(STUDENT), compiled(STUDENT)
    yield f"Compiled after opening all {len(VIEWS)} views", "Nothing"
    yield "Faults", "; ".join(teacher.faults + student.faults) or 0

    start = time.monotonic()
    student.context.close()
    until(lambda: not kernels(process, STUDENT), 300)
    assert kernels(process, TEACHER)
    yield "A vanished page's kernel stopped after", f"{time.monotonic() - start:.0f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="an environment with JupyterHub and ncmviz")
    prefix = parser.parse_args().prefix.absolute()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ncmviz-hub-")))
        folder.chmod(0o755)
        (folder / "skel").mkdir()
        shutil.copy(Path(__file__).parents[1] / "app.ipynb", folder / "skel")
        (folder / "skel" / PICTURE).write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
        for name in (TEACHER, STUDENT):
            stack.enter_context(system_user(name, folder))
        address, process = stack.enter_context(hub(prefix, folder))
        browser = stack.enter_context(chromium())
        print_table(["What", "Result"], rows(browser, address, process, folder))
