"""The manual, inside the app, which may have no other host within reach."""

import re
from base64 import b64encode
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import traitlets
from markdown_it import MarkdownIt
from markdown_it.token import Token

import ncmviz
from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import button, select
from ncmviz.app.widgets.es_module import es_module
from ncmviz.app.widgets.html_view import HtmlView
from ncmviz.errors import InputError
from ncmviz.markup import Markup, tag
from ncmviz.state.scene import Scene
from ncmviz.state.state import State

_PACKAGE = Path(ncmviz.__file__).parent
_FOLDER = _PACKAGE / "docs" if (_PACKAGE / "docs").is_dir() else _PACKAGE.parent / "docs"
"""A wheel has the pages inside the package, and a checkout beside it."""


class ManualPage(HtmlView):
    _esm = es_module(Path(__file__).with_name("manual.js"))
    anchor = traitlets.Unicode().tag(sync=True)
    """Of the heading to scroll to."""


class ManualPanel(Panel):
    depends_on = ()

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._titles = dict(sorted(map(_title, _FOLDER.glob("*.md")), key=lambda pair: pair[1]))
        self._page = "tour"
        self.actions = {"page": self._open, "turn": lambda view: state.update(view=view)}
        self._controls = self.view("ncm-row")
        self._text = ManualPage(on_action=self.act, classes="ncm-manual")
        self.body.children = (self._controls, self._text)

    def refresh(self, scene: Scene) -> None:
        if self._page not in self._titles:
            raise InputError("This installation of ncmviz lacks the manual's pages.")
        self._controls.show(
            button("‹ Back", "turn", "winners"),
            select("Page", "page", self._titles.items(), self._page),
        )
        # A new article for each page, so that it starts at the top.
        self._text.show(tag("article", page_html(self._page), data_page=self._page, tabindex=0))

    def _open(self, target: str) -> None:
        page, _, anchor = target.partition("#")
        self._page = page if page in self._titles else self._page
        self.refresh(self.state.scene)
        self._text.anchor = ""  # So that the same link works twice.
        self._text.anchor = anchor


def page_html(page: str) -> Markup:
    markdown = MarkdownIt(options_update={"html": False}).enable("table")
    tokens = markdown.parse((_FOLDER / f"{page}.md").read_text(encoding="utf-8"))
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            opening.attrs["data-anchor"] = _anchor(heading)
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "link_open":
            token.attrs = _link(str(token.attrs["href"]), page)
        elif token.type == "image":
            _embed(token)
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def _title(path: Path) -> tuple[str, str]:
    return path.stem, path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def _anchor(heading: Token) -> str:
    """As GitHub makes it, since the pages' links are written for there."""
    words = "".join(part.content for part in heading.children or ())
    return re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")


def _link(target: str, page: str) -> dict[str, Any]:
    """Another page opens in the app and a website in a new tab. Any other link is plain text."""
    file, _, anchor = target.partition("#")
    if file.startswith("https://"):
        return {"href": target, "target": "_blank", "rel": "noopener"}
    if not file or (file.endswith(".md") and "/" not in file):
        place = f"{file[:-3] or page}#{unquote(anchor)}".removesuffix("#")
        return {"data-action": "page", "data-value": place, "role": "link", "tabindex": 0}
    return {}


def _embed(image: Token) -> None:
    content = (_FOLDER / str(image.attrs["src"])).read_bytes()
    image.attrs["src"] = f"data:image/png;base64,{b64encode(content).decode()}"
