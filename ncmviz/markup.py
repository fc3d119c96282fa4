"""The one builder of HTML and SVG. Text is escaped unless it is `Markup` already."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from markupsafe import Markup, escape

Content: TypeAlias = "str | float | Iterable[Content] | None"
"""Text, numbers, `Markup`, and any nesting of those. None adds nothing."""

_VOID = frozenset({"br", "hr", "img", "input", "col", "meta", "wbr"})
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def html(*content: Content) -> Markup:
    """Some content side by side.

    >>> print(html("a < b", None, [tag("br"), 2]))
    a &lt; b<br/>2
    """
    return Markup("".join(_pieces(content)))


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """An element. An attribute that is None or False is left out, and True writes it bare.

    >>> print(tag("button", "<b>", class_="wide", data_value='"', disabled=True, title=None))
    <button class="wide" data-value="&#34;" disabled="">&lt;b&gt;</button>
    """
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{"" if value is True else _escaped(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    if name in _VOID:
        return Markup(f"<{name}{written}/>")
    return Markup(f"<{name}{written}>{html(content)}</{name}>")


def _pieces(content: Iterable[Content]) -> Iterator[str]:
    for item in content:
        if isinstance(item, Markup):
            yield item
        elif isinstance(item, Iterable) and not isinstance(item, str):
            yield from _pieces(item)
        elif item is not None:
            yield _escaped(str(item))


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub("\ufffd", text))
