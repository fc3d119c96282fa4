import os
import shutil

import pytest

from tests.browser.drivers.app import App, chromium, served


# Playwright holds the thread's event loop, so it must end before the other tests begin.
@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("browser tests need `chromium` on PATH")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def address(browser):
    with served() as printed:
        yield printed


@pytest.fixture
def app(browser, address):
    """A fresh page on the first screen. The test fails if the console or the kernel complains."""
    opened = App(browser, address)
    yield opened.settle()
    opened.close()
    assert opened.faults == []
