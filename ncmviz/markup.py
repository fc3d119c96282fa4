"""The one builder of HTML and SVG. Text is escaped unless it is markup already.

Put pieces together with `html` or `tag`. An f-string or `str.join` turns markup back into text.
"""

import re
from collections.abc import Iterable
from typing import Any

from markupsafe import Markup, escape

__all__ = ["Content", "Markup", "html", "joined", "tag"]

type Content = str | float | Iterable[Content] | None
"""Text, numbers, markup (whatever has `__html__`), and any nesting of those. None adds nothing."""

_VOID = frozenset({"br", "hr", "img", "input", "col", "meta", "wbr", "path", "circle", "rect"})
_NOT_IN_XML = "\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff"
_FORBIDDEN = re.compile(f"[{_NOT_IN_XML}]")
_SPECIAL = re.compile(f"[&<>'\"{_NOT_IN_XML}]")


def html(*content: Content) -> Markup:
    """Some content side by side.

    >>> print(html("a < b", None, [tag("br"), 2]))
    a &lt; b<br/>2
    """
    return Markup(_written(content))


def joined(separator: Content, items: Iterable[Content]) -> Markup:
    """
    >>> print(joined(" & ", [(tag("b", "A"), "!"), "B"]))
    <b>A</b>! &amp; B
    """
    # The separator may be `Markup`, whose own `join` would escape the items again.
    return Markup(str.join(_written(separator), map(_written, items)))


def tag(name: str, /, *content: Content, **attributes: object) -> Markup:
    """An element. An attribute that is None or False is left out, and True writes it bare.

    >>> print(tag("button", "<b>", class_="wide", data_value='"', disabled=True, title=None))
    <button class="wide" data-value="&#34;" disabled="">&lt;b&gt;</button>
    """
    opening = name
    for key, value in attributes.items():
        if value is not None and value is not False:
            text = "" if value is True else _escaped(f"{value}")
            opening += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    if name in _VOID and not content:
        return Markup(f"<{opening}/>")
    return Markup(f"<{opening}>{_written(content)}</{name}>")


def _written(content: Any) -> str:
    if isinstance(content, str):
        return content if hasattr(content, "__html__") else _escaped(content)
    if hasattr(content, "__iter__"):
        return "".join(map(_written, content))
    return "" if content is None else _escaped(str(content))


def _escaped(text: str) -> str:
    return escape(_FORBIDDEN.sub("\ufffd", text)) if _SPECIAL.search(text) else text
