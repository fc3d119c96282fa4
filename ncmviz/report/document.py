"""The sections as one page, which needs no other file and runs no script."""

from pathlib import Path

from ncmviz.analysis.result import Inference
from ncmviz.figures.page import Html
from ncmviz.figures.theme import css_variables
from ncmviz.markup import Markup, html, tag
from ncmviz.report.sections import SECTIONS, Subject, section
from ncmviz.text import counted

_PAGE = """
body { max-width: 720px; margin: 28px auto; padding: 0 16px; color: var(--ncm-ink);
  background: white; font: 14px/1.45 var(--ncm-font); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6em; }
header p { margin: 2px 0 16px; color: var(--ncm-muted); }
h2 { margin: 26px 0 8px; border-bottom: 1px solid var(--ncm-line); font-size: 1.25em;
  break-after: avoid; }
@page { margin: 17mm; }
@media print { body { max-width: none; margin: 0; padding: 0; font-size: 9.5pt; }
  figure > svg { max-height: 160mm; } }
"""
_NOTEBOOK = """
.ncm-inference { max-width: 740px; padding: 10px; background: white; color: var(--ncm-ink); }
.ncm-inference summary { padding: 2px 0; font-weight: 600; cursor: pointer; }
"""


def report_page(subject: Subject) -> str:
    result, title = subject.result, "Gene flow" + f": {subject.label}" * bool(subject.label)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        _style("body", _PAGE),
    )
    loci, species = counted(result.genes.loci, "locus", "loci"), len(result.genes.species)
    about = f"Inferred from {loci} of {species} species by ncmviz {result.version}"
    sections = (
        tag("section", tag("h2", heading) if at else None, section(key, subject))
        for at, (key, (heading, _)) in enumerate(SECTIONS.items())
    )
    body = tag("body", tag("header", tag("h1", title), tag("p", about)), tag("main", sections))
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def report_html(result: Inference) -> Html:
    """The answer and its figure, with the other sections folded. A notebook shows a result so.

    Args:
        result: What `infer` returns.

    Returns:
        HTML with its own styles, as a string.

    >>> from ncmviz.analysis.infer import infer
    >>> "Does it fit?" in report_html(infer(20 * "((A,B),C);", reticulations=1, bootstrap=0))
    True
    """
    subject = Subject(result)
    sections = (
        tag("details", tag("summary", heading), section(key, subject))
        if at
        else section(key, subject)
        for at, (key, (heading, _)) in enumerate(SECTIONS.items())
    )
    # The last two classes stop MathJax from reading a $ in a name as the start of a formula.
    body = tag("div", sections, class_="ncm-inference tex2jax_ignore mathjax_ignore")
    return Html(html(_style(".ncm-inference", _NOTEBOOK), body))


def _style(root: str, rules: str) -> Markup:
    shared = Path(__file__).with_name("sections.css").read_text(encoding="utf-8")
    return tag("style", Markup(css_variables(root) + shared + rules))
