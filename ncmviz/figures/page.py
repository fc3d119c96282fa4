"""HTML that shows itself in a notebook."""

from functools import cache
from pathlib import Path

from ncmviz import markup
from ncmviz.figures.glossary import GLOSSARY
from ncmviz.figures.svg import element, plain
from ncmviz.figures.theme import css_variables
from ncmviz.markup import Markup


class Html(str):
    """A fragment of HTML with its own styles. It is a string."""

    def __html__(self) -> str:
        return str(self)

    _repr_html_ = __html__

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        """Nothing, or a notebook would store it a second time as plain text."""


def tag(name: str, *markup: str, **attributes: str | float | None) -> str:
    """An HTML element, which unlike one in SVG needs its closing tag even when it is empty."""
    return element(name, "", *markup, **attributes)


def styled(module: str, body: Markup, rules: str = "") -> Html:
    """`body` under the style sheet that lies beside a module's `__file__`, and further `rules`."""
    return Html(markup.tag("style", Markup(_stylesheet(module) + rules)) + body)


@cache
def _stylesheet(module: str) -> str:
    own = Path(module).with_suffix(".css").read_text(encoding="utf-8")
    return css_variables(".ncm-cards, .ncm-history") + own


def term(text: str, meaning: str | None = None) -> str:
    """A word that explains itself on hover or focus; from the glossary unless given here."""
    explanation = plain(meaning or GLOSSARY[text])
    return f'<span class="ncm-term" tabindex="0" data-tip="{explanation}">{plain(text)}</span>'


CRITERION_NAMES = {key: f'<b class="ncm-{key}">{term(key.upper())}</b>' for key in ("ncm", "mdc")}
"""Each in its colour, and explained on hover."""
NCM, MDC = CRITERION_NAMES.values()
