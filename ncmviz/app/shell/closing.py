"""Frees an app. ipywidgets holds every widget, and so all that it refers to, until it is closed."""

import ipywidgets


def close_widgets(root: object) -> None:
    """Close every widget that the app's own objects hold, whether it is on the page or not."""
    pending, seen = [root], {}
    while pending:
        part = pending.pop()
        if id(part) in seen:
            continue
        seen[id(part)] = part
        if isinstance(part, dict):
            pending += part.values()
        elif isinstance(part, list | tuple):
            pending += part
        elif isinstance(part, ipywidgets.Widget) or type(part).__module__.startswith("ncmviz.app"):
            pending += getattr(part, "__dict__", {}).values()
    for part in seen.values():
        if isinstance(part, ipywidgets.Widget):
            part.close()
