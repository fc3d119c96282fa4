"""Firefox, and WebKit, which is Safari's engine, driven over WebDriver.

Playwright drives only its own builds of these. Selenium is given a driver that is running already,
so it has none to look for or download, and no statistics to send.
"""

import base64
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import which
from typing import NamedTuple

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.common.by import By
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.common.utils import free_port, is_connectable
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.drivers.app import AT_REST, PATIENCE_SECONDS, running, wait_for_start

WIDTH, HEIGHT = 1366, 768

# No traffic of the browser's own. Whatever these miss cannot look up a host.
_FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}

# Replaced or covered for a moment, as a repaint may leave it.
_NOT_READY = (
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.StaleElementReferenceException,
)

_NOTE_FAULTS = """
    window.faults = [];
    console.error = (...parts) => window.faults.push(`console: ${parts.join(' ')}`);
    addEventListener('error', ({ message }) => {
        // This one says only that a resize is put off to the next frame.
        if (!message.startsWith('ResizeObserver loop')) window.faults.push(`page: ${message}`);
    });
    addEventListener('unhandledrejection', ({ reason }) => window.faults.push(`page: ${reason}`));
"""

# WebKit's test browser would open a dialog for a download, so the file is taken from its link.
_CATCH_DOWNLOAD = """
    window.downloaded = null;
    HTMLAnchorElement.prototype.click = async function () {
        const reader = new FileReader();
        reader.onload = () => { window.downloaded = [this.download, reader.result]; };
        reader.readAsDataURL(await (await fetch(this.href)).blob());
    };"""


def _firefox(_stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = which("firefox-esr")
    options.add_argument("-headless")
    for name, value in _FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    # It would listen on a fixed port, which two browsers cannot share.
    options.set_capability("moz:debuggerAddress", False)
    return options, {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}


def _webkit(stack):
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser")))
    options.add_argument("--automation")
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1920x1200x24"]
    server, printed = stack.enter_context(running(screen))
    number = wait_for_start(server, printed, lambda: re.search(r"^(\d+)\n", printed(), re.M))[1]
    # Without a graphics card, compositing is emulated at great cost.
    return options, {"DISPLAY": f":{number}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}


class Engine(NamedTuple):
    programs: tuple[str, ...]
    """The driver, and then what else must be installed."""
    prepare: Callable
    """Gives the browser's options and environment. What it starts ends with the given stack."""


ENGINES = {
    "firefox": Engine(("geckodriver", "firefox-esr"), _firefox),
    "webkit": Engine(("WebKitWebDriver", "Xvfb"), _webkit),
}


@contextmanager
def launched(engine):
    """Start a browser, and give its `Page`. All its processes end with the block."""
    with ExitStack() as stack:
        options, variables = engine.prepare(stack)
        options.timeouts = dict.fromkeys(("script", "pageLoad"), PATIENCE_SECONDS * 1000)
        home = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        # Nothing of the user's desktop is used, and no service of one is started.
        variables |= {"HOME": home, "TMPDIR": home, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        variables |= {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}
        port = free_port()
        command = [engine.programs[0], f"--port={port}"]
        process, printed = stack.enter_context(
            running(command, env=variables, stdin=subprocess.DEVNULL, process_group=0)
        )
        stack.callback(_kill_group, process)
        wait_for_start(process, printed, lambda: is_connectable(port, "127.0.0.1"))
        client = ClientConfig(
            f"http://127.0.0.1:{port}",
            proxy=Proxy({"proxyType": ProxyType.DIRECT}),
            timeout=PATIENCE_SECONDS + 10,
            init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
        )
        yield Page(webdriver.Remote(RemoteConnection(client_config=client), options=options))


def _kill_group(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


class Page:
    """A browser's window. Each action waits for its element, and then until the app is at rest."""

    def __init__(self, driver):
        self.driver = driver

    @property
    def faults(self):
        """The errors since the page loaded. To leave a page that has any fails the test."""
        return self.run("() => window.faults ?? []")

    def visit(self, address):
        """Open an address in a new window, which has none of the stored work of the last."""
        with self._loading():
            self.driver.switch_to.new_window("window")
            self.resize(WIDTH, HEIGHT)
            self.driver.get(address)

    def reload(self):
        with self._loading():
            self.driver.refresh()

    def resize(self, width, height):
        """Set the size of the page, whatever the browser's own bars take."""
        bars = self.run("() => outerHeight - innerHeight")
        self.driver.set_window_size(width, height + bars)

    def run(self, function, *arguments):
        """The result of a JavaScript function."""
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def until(self, condition, what):
        wait = WebDriverWait(self.driver, PATIENCE_SECONDS, 0.1, _NOT_READY)
        try:
            return wait.until(lambda _: condition())
        except exceptions.TimeoutException:
            screen = self.run("() => `${location.href}\\n${document.body.innerText}`")
            raise AssertionError(f"Waited in vain for {what}. {self.faults}\n{screen}") from None

    def settle(self):
        self.until(lambda: self.run("() => !!document.querySelector('.ncm-app')?.settled"), "app")
        self.run(AT_REST)

    def find(self, selector, text=""):
        """The first element on screen that has this text in it."""
        return self.until(lambda: self._shown(selector, text), f"{selector} {text}")

    def value(self, selector):
        return self.until(lambda: self.find(selector).get_property("value"), selector)

    def text(self, selector):
        return self.until(lambda: self.find(selector).get_property("textContent"), selector)

    def click(self, selector, text=""):
        self.until(lambda: self.find(selector, text).click() is None, f"{selector} {text}")
        self.settle()

    def point(self, selector, text="", *, across=0.5):
        """Where in the window an element's middle is, or some other share of its width."""
        measure = "element => element.getBoundingClientRect().toJSON()"
        box = self.until(lambda: self.run(measure, self.find(selector, text)), selector)
        return box["x"] + across * box["width"], box["y"] + box["height"] / 2

    def drag(self, start, end):
        """Drag the mouse between two points of the window."""
        actions = webdriver.ActionChains(self.driver, duration=0).w3c_actions
        mouse = actions.pointer_action
        mouse.move_to_location(*map(round, start)).pointer_down()
        for share in (0.3, 0.6, 1):
            point = (round(a + share * (b - a)) for a, b in zip(start, end, strict=True))
            mouse.move_to_location(*point)
        mouse.pointer_up()
        actions.perform()
        self.settle()

    def download(self, selector, text=""):
        """The name and content of the file that a click brings."""
        self.driver.execute_script(_CATCH_DOWNLOAD)
        self.click(selector, text)
        name, address = self.until(lambda: self.run("() => window.downloaded"), "a download")
        return name, base64.b64decode(address.partition(",")[2])

    @contextmanager
    def _loading(self):
        assert not (faults := self.faults), faults
        yield
        self.driver.execute_script(_NOTE_FAULTS)
        self.settle()

    def _shown(self, selector, text):
        for element in self.driver.find_elements(By.CSS_SELECTOR, selector):
            if element.is_displayed() and text in element.get_property("textContent"):
                return element
        return None
