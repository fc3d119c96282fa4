"""A lesson's words as HTML. No raw HTML passes, and nothing is fetched."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from ncmviz.errors import InputError
from ncmviz.figures.glossary import GLOSSARY, term
from ncmviz.formats.networks import parse_network
from ncmviz.lessons.fields import located
from ncmviz.lessons.format import Prose
from ncmviz.lessons.pictures import drawing
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.names import require_known

LookUp = Callable[[str], str]
"""Gives a placeholder's text, which is escaped unless it is markup."""

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_TERM = re.compile(r"\[\[([^\[\]]+)\]\]")
_MARKS = re.compile(r"\[\[(?P<term>.+?)\]\]|\*\*(?P<bold>.+?)\*\*|`(?P<code>.+?)`")
_LONGEST_IN_VERSION_1 = 1000
_LONE_BRACE = "A brace has no partner. Braces are for placeholders, as in {cost}."


def from_markdown(prose: Prose, look_up: LookUp, *, inline: bool = False) -> Markup:
    """
    >>> print(from_markdown(Prose("<i> *costs* {cost}", "Step 1"), {"cost": "*4*"}.get), end="")
    <p>&lt;i&gt; <em>costs</em> *4*</p>
    """
    render = _MARKDOWN.renderInline if inline else _MARKDOWN.render
    with located(prose.place):
        return Markup(render(inspect.cleandoc(prose.source), {"look_up": look_up}))


def from_version_1(prose: Prose, look_up: LookUp, *, inline: bool = False) -> Markup:
    """One paragraph, with **bold**, `code` and [[terms]]. All else stays text.

    >>> print(from_version_1(Prose("*a* costs **{cost}**", "Step 1"), {"cost": "4"}.get))
    <p>*a* costs <b>4</b></p>
    """
    source, parts, end = " ".join(prose.source.split()), [], 0
    with located(prose.place):
        if len(source) > _LONGEST_IN_VERSION_1:
            raise InputError(
                f"A text of over {_LONGEST_IN_VERSION_1:,} characters needs version 2."
            )
        for mark in _MARKS.finditer(source):
            parts.append(_filled(source[end : mark.start()], look_up))
            inside = _filled(mark[mark.lastgroup or 0], look_up)
            parts.append(
                _term(inside) if mark["term"] else tag("b" if mark["bold"] else "code", inside)
            )
            end = mark.end()
        parts.append(_filled(source[end:], look_up))
    return html(parts) if inline else tag("p", parts)


def _filled(words: str, look_up: LookUp) -> str:
    if {"{", "}"} & set(PLACEHOLDER.sub("", words)):
        raise InputError(_LONE_BRACE)
    return PLACEHOLDER.sub(lambda found: look_up(found[1]), words)


def _term(words: str) -> Markup:
    word, _, meaning = " ".join(words.split()).partition("|")
    known = word if word in GLOSSARY else word.lower()
    if not meaning and known not in GLOSSARY:
        require_known([word], GLOSSARY, role="in the glossary (write [[word|its meaning]])")
    explained = term(word, meaning or GLOSSARY[known])
    is_criterion = word[:3] in ("NCM", "MDC")
    return tag("b", explained, class_=f"ncm-{word[:3].lower()}") if is_criterion else explained


def _read_own_marks(state: StateInline, silent: bool) -> bool:
    """Placeholders and terms become tokens, so that their values are never read as Markdown."""
    for kind, pattern in (("placeholder", PLACEHOLDER), ("term", _TERM)):
        if found := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push(kind, "", 0).content = found[1].replace("\n", " ")
            state.pos = found.end()
            return True
    if state.src[state.pos] in "{}" and not silent:
        raise InputError(_LONE_BRACE + r" Write \{ for the sign itself.")
    return False


def _link(token: Token, _: LookUp) -> Markup:
    address = str(token.attrs["href"])
    if not address.lower().startswith(("https://", "http://", "mailto:")):
        raise InputError(f"A link needs a whole address, from https://, not {address[:60]!r}.")
    # Following it in this tab would close the app.
    link = tag("a", href=address, target="_blank", rel="noopener noreferrer")
    return link.removesuffix(Markup("</a>"))


def _image(token: Token, look_up: LookUp) -> Markup:
    address, caption = str(token.attrs["src"]), _filled(token.content, look_up)
    if address.startswith("newick:"):
        return drawing(parse_network(unquote(address.removeprefix("newick:"))), caption)
    if not address.startswith("data:image/"):
        raise InputError(
            "A lesson fetches no picture. Draw one, as in ![A tree](newick:((A,B),C)), or hold it "
            "in the file as a data:image/png address."
        )
    return tag("img", src=address, alt=caption)


def _markdown() -> MarkdownIt:
    def add(kind: str, write: Callable[[Token, LookUp], str]) -> None:
        def rule(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
            return str(html(write(tokens[index], env["look_up"])))

        parser.add_render_rule(kind, rule)

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.inline.ruler.before("link", "own_marks", _read_own_marks)
    add("placeholder", lambda token, look_up: look_up(token.content))
    add("term", lambda token, look_up: _term(_filled(token.content, look_up)))
    add("code_inline", lambda token, look_up: tag("code", _filled(token.content, look_up)))
    add("link_open", _link)
    add("image", _image)
    return parser


_MARKDOWN = _markdown()
