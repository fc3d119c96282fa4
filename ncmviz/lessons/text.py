"""A lesson's words as HTML: placeholders, **bold**, `code` and [[terms]]. All else stays text."""

import re
from collections.abc import Callable

from ncmviz.errors import InputError
from ncmviz.figures.glossary import GLOSSARY, term
from ncmviz.lessons.fields import located
from ncmviz.lessons.format import Prose
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.names import require_known

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_MARKS = re.compile(r"\[\[(?P<term>.+?)\]\]|\*\*(?P<bold>.+?)\*\*|`(?P<code>.+?)`")
_TERMS = GLOSSARY | {
    "locus": "A stretch of the genome that is inherited in one piece, and so has one gene tree.",
    "species tree": "The order in which the species split from one another.",
    "edge": "A line of the tree or network: one species, or one ancestor, through time.",
    "lineage": "The line of ancestors of one copy of a locus, followed back in time.",
    "lineages": "The lines of ancestors of the copies of a locus, followed back in time.",
    "extra lineage": GLOSSARY["extra lineages"],
}


def as_html(prose: Prose, look_up: Callable[[str], str]) -> Markup:
    """
    >>> print(as_html(Prose("<i> costs **{cost}**", "Step 1, text"), {"cost": "4"}.get))
    &lt;i&gt; costs <b>4</b>
    """

    def filled(words: str) -> str:
        if {"{", "}"} & set(PLACEHOLDER.sub("", words)):
            raise InputError("A brace has no partner. Braces are for placeholders, as in {cost}.")
        return PLACEHOLDER.sub(lambda found: look_up(found[1]), words)

    parts, end = [], 0
    with located(prose.place):
        for mark in _MARKS.finditer(prose.source):
            parts.append(filled(prose.source[end : mark.start()]))
            if mark["term"]:
                parts.append(_term(*filled(mark["term"]).partition("|")[::2]))
            elif mark["bold"]:
                parts.append(tag("b", filled(mark["bold"])))
            else:
                parts.append(tag("code", filled(mark["code"])))
            end = mark.end()
        return html(parts, filled(prose.source[end:]))


def _term(word: str, meaning: str) -> Markup:
    if not meaning:
        require_known([word], _TERMS, role="in the glossary (write [[word|its meaning]])")
    explained = term(word, meaning or _TERMS[word])
    is_criterion = word[:3] in ("NCM", "MDC")
    return tag("b", explained, class_=f"ncm-{word[:3].lower()}") if is_criterion else explained
