"""Start the app's server, and drive one page of it as a user would."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

PATIENCE_SECONDS = 180
"""Generous, since the first page may compile the kernels."""

AT_REST = """async () => {
    const app = document.querySelector('.ncm-app');
    const frame = () => new Promise(requestAnimationFrame);
    for (let round = 0; round < 2; round++) {
        await app.settled();
        await frame();
        await frame();
    }
    return true;
}"""


@contextmanager
def running(command, **options):
    """Run a program. Give its process, and a function that reads all that it has printed."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        try:
            yield process, lambda: log.read_text(errors="replace")
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def wait_for_start(process, printed, is_ready):
    """Give the first true result of `is_ready()`, unless the program ends or takes too long."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := is_ready()):
        assert process.poll() is None and time.monotonic() < deadline, printed()
        time.sleep(0.05)
    return result


@contextmanager
def served(*command, **options):
    """Run a server, by default `ncmviz`, and give the address that it prints."""
    command = command or (sys.executable, "-m", "ncmviz", "--no-browser")
    address = re.compile(r"http://(127\.0\.0\.1|localhost):\S+")
    with running(command, **options) as (server, printed):
        yield wait_for_start(server, printed, lambda: address.search(printed()))[0]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


class App:
    """A page with the app in it. `faults` has what went wrong in the console or the kernel."""

    def __init__(self, browser, address, *, width=1366, height=768, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.page = page = self.context.new_page()
        self.address, self.faults = address, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(f"page: {error}"))
        page.on("console", self._note_console)
        page.on("websocket", lambda socket: socket.on("framereceived", self._note_frame))
        page.route(self._is_elsewhere, self._refuse)
        page.goto(address, timeout=PATIENCE_SECONDS * 1000)

    def settle(self):
        """Wait until the app has answered all that was done to it, and has painted."""
        self.page.wait_for_function(
            "document.querySelector('.ncm-app')?.settled", timeout=PATIENCE_SECONDS * 1000
        )
        self.page.wait_for_function(AT_REST, timeout=PATIENCE_SECONDS * 1000)
        return self

    def view(self, name):
        """Open a view by its key in `ncmviz.state.views.TABS`, and give its panel."""
        from ncmviz.state.views import PAGE_OF, TABS, VIEWS

        self.page.click(f'[data-action="tab"][data-value="{VIEWS[name]}"]')
        self.settle()
        if len(TABS[VIEWS[name]]) > 1:
            button = f'[data-action="view"][data-value="{PAGE_OF.get(name, name)}"]'
            self.page.click(f".ncm-navigation {button}")
            self.settle()
        if name in PAGE_OF:
            self.page.click(f'[data-action="turn"][data-value="{name}"]:visible')
            self.settle()
        panel = self.page.locator(f".ncm-view-{name}")
        panel.wait_for()
        self.settle()
        return panel

    def example(self, name):
        self.page.click(".ncm-header summary:has-text('Examples')")
        self.page.click(f'.ncm-header [data-action="example"][data-value="{name}"]')
        return self.settle()

    def type_network(self, text):
        self.page.fill(".ncm-newick textarea", text)
        self.page.press(".ncm-newick textarea", "Enter")
        return self.settle()

    def type_tau(self, text):
        self.page.fill(".ncm-tau > input", str(text))
        self.page.press(".ncm-tau > input", "Enter")
        return self.settle()

    @property
    def newick(self):
        return self.page.input_value(".ncm-newick textarea")

    def score(self, criterion):
        text = self.page.inner_text(f".ncm-score.ncm-{criterion} .ncm-score-value")
        return float(text.replace("−", "-").replace(",", ""))

    def rank(self, criterion):
        return self.page.inner_text(f".ncm-score.ncm-{criterion} .ncm-score-rank")

    def plot_data(self, plot):
        """The columns of each data source of the plot that a locator names."""
        self.page.wait_for_function("element => element.bokeh", arg=plot.element_handle())
        return plot.evaluate(
            """element => [...element.bokeh.doc.all_models]
                .filter(model => model.type === 'ColumnDataSource')
                .map(source => Object.fromEntries(
                    source.columns().map(name => [name, Array.from(source.get_column(name))])))"""
        )

    def plot_position(self, plot, x, y):
        """Where a data point of a single plot lies in the page."""
        self.page.wait_for_function("element => element.bokeh", arg=plot.element_handle())
        return plot.evaluate(
            """(element, [x, y]) => {
                const view = element.bokeh.views.roots[0];
                const box = view.canvas_view.el.getBoundingClientRect();
                const {x_scale, y_scale} = view.frame;
                return [box.left + x_scale.compute(x), box.top + y_scale.compute(y)];
            }""",
            [x, y],
        )

    def close(self):
        self.page.close(run_before_unload=True)
        self.context.close()

    def _is_elsewhere(self, url):
        return urlsplit(url).netloc not in ("", urlsplit(self.address).netloc)

    def _refuse(self, route):
        self.faults.append(f"network: {route.request.url}")
        route.abort()

    def _note_console(self, message):
        if message.type == "error":
            self.faults.append(f"console: {message.text} {message.location.get('url', '')}")

    def _note_frame(self, frame):
        text = frame if isinstance(frame, str) else frame[:20000].decode(errors="replace")
        # ipykernel 7.4 looks a comm up before it has handled its opening, and warns to no effect.
        if "No such comm" not in text and re.search(r'"msg_type": ?"(error|stream)"', text[:2000]):
            self.faults.append(f"kernel: {text[-3000:]}")
