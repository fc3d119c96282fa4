"""HTML that shows itself in a notebook."""

from functools import cache
from pathlib import Path

from ncmviz.figures.theme import css_variables
from ncmviz.markup import Markup, tag


class Html(str):
    """A fragment of HTML with its own styles. It is a string."""

    def __html__(self) -> str:
        return str(self)

    _repr_html_ = __html__

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        """Nothing, or a notebook would store it a second time as plain text."""


def styled(module: str, body: Markup, rules: str = "") -> Html:
    """`body` under the style sheet that lies beside a module's `__file__`, and further `rules`."""
    return Html(tag("style", Markup(_stylesheet(module) + rules)) + body)


@cache
def _stylesheet(module: str) -> str:
    own = Path(module).with_suffix(".css").read_text(encoding="utf-8")
    return css_variables(".ncm-cards, .ncm-history") + own
