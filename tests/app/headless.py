"""Drives the app's parts without a browser."""

import asyncio
import html
import re
from functools import wraps


def on_loop(test):
    """Runs an `async def` test on an event loop, which jobs need."""
    return wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


async def settle(state):
    while state.activity.running:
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
