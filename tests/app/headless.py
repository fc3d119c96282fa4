"""Drives the app's parts without a browser."""

import asyncio
import html
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

from ncmviz.app.explorer import explore
from ncmviz.formats.networks import read_network
from ncmviz.state import fits

PATIENCE_SECONDS = 300
"""Generous, since the first job may compile the kernels."""

fits._QUIET_SECONDS = 0  # There is no repaint for the fits to wait for.


def on_loop(test):
    """Runs an `async def` test on an event loop, which jobs need."""

    @wraps(test)
    def run(*args, **kwargs):
        # Playwright holds the main thread's loop once a browser test has run.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, test(*args, **kwargs)).result()

    return run


async def settle(state):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while state.activity.running:
        assert time.monotonic() < deadline, [job.label for job in state._jobs if job.running]
        await asyncio.sleep(0.001)


def descendants(widget):
    """A widget and all in it that is not hidden."""
    if widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from descendants(child)


def markup_of(widget):
    return "".join(str(getattr(part, "html", "")) for part in descendants(widget))


def text_of(widget):
    """The words on screen, without drawings."""
    markup = re.sub(r"<(svg|style)\b.*?</\1>", "", markup_of(widget), flags=re.DOTALL)
    spaced = re.sub(r"</(?:div|td|th|p|button|option)>", " ", markup)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", spaced)).split())


def click(widget, action, value=""):
    """Use the control that has this `data-action`, as the page would."""
    view = next(
        w for w in descendants(widget) if f'data-action="{action}"' in getattr(w, "html", "")
    )
    view._receive(view, {"action": action, "value": str(value)}, [])


def winners(screen):
    """The networks on the cards of NCM, MDC and ML."""
    texts = re.findall(r'"load" data-value="([^"]*)"', markup_of(screen.part("winners")))
    return [read_network(text) for text in texts]


class Screen:
    """The whole app, with a stand-in for the page that holds no stored work."""

    def __init__(self, *start):
        self.explorer = explore(*start)
        self.state = self.explorer._state
        self.sent = []
        self.explorer._autosave.send = lambda message, buffers=(): self.sent.append(
            (message, buffers)
        )

    async def open(self, stored=None, **found):
        self.load(stored, **found)
        return await self.settle()

    def load(self, stored=None, **found):
        """Load the page, which may have the storage of an earlier screen."""
        self.explorer._begin()
        settings, data = stored or ("", None)
        if data:
            self.tell({"kind": "data"}, [data])
        self.tell({"kind": "found", "link": "", "settings": settings, **found})

    def tell(self, message, buffers=()):
        self.explorer._autosave._receive(None, message, buffers)

    async def settle(self):
        await settle(self.state)
        return self

    async def click(self, action, value=""):
        click(self.explorer, action, value)
        return await self.settle()

    async def change(self, **fields):
        self.state.update(**fields)
        return await self.settle()

    async def stored(self):
        """What the browser holds once the latest change has been sent."""
        while self.explorer._autosave._timer or self.state.activity.running:
            await asyncio.sleep(0.01)
        kept = [(message, buffers) for message, buffers in self.sent if message["kind"] == "keep"]
        return kept[-1][0]["settings"], [buffers[0] for _, buffers in kept if buffers][-1]

    def part(self, name):
        """The widget with the class `ncm-NAME`."""
        return next(w for w in descendants(self.explorer) if f"ncm-{name}" in w._dom_classes)

    def text(self, name):
        return text_of(self.part(name))
