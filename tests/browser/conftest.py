import os
import shutil

import pytest

from tests.browser.drivers.app import App, chromium, served
from tests.browser.drivers.engines import ENGINES, launched

# JupyterLab starts a debugger, whose advice on stderr would count as a fault of the kernel.
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"


def require(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"this test needs {' and '.join(missing)} on PATH; .ci/run installs them")


# Playwright holds the thread's event loop, so it must end before the other tests begin.
@pytest.fixture(scope="package")
def browser():
    require("chromium")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def address():
    with served() as printed:
        yield printed


@pytest.fixture
def app(browser, address):
    """A fresh page on the first screen. The test fails if the console or the kernel complains."""
    opened = App(browser, address)
    yield opened.settle()
    opened.close()
    assert opened.faults == []


@pytest.fixture(params=ENGINES)
def page(request, address):
    """An empty page in Firefox, and then in WebKit."""
    engine = ENGINES[request.param]
    require(*engine.programs)
    with launched(engine) as opened:
        yield opened
