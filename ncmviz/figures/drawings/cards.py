"""A card for each distinct gene tree: its drawing, its frequencies and its part of each score."""

from collections.abc import Sequence

from ncmviz.errors import check_count
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.page import Html, explained, stylesheet, tag
from ncmviz.figures.svg import plain
from ncmviz.figures.theme import MDC, MUTED, NCM
from ncmviz.figures.tubes.history import species_colours
from ncmviz.phylo.trees import is_binary
from ncmviz.progress import Progress, silent
from ncmviz.studies.topologies import TopologyScores
from ncmviz.text import amount, chance, percent

_NAMES_ON_HOVER = 60


def gene_tree_cards(
    scores: TopologyScores, *, by: str = "count", start: int = 0, count: int = 12
) -> Html:
    """Draw a page of `topology_scores`, sorted by count, ncm, mdc, excess or deficit.

    >>> from ncmviz.studies.topologies import topology_scores
    >>> "66.7%" in gene_tree_cards(topology_scores("((A,B),C);", "((A,B),C); ((A,C),B);"))
    True
    """
    check_count(start, "The first card", least=0, most=len(scores.expected) - 1)
    check_count(count, "The number of cards", least=1, most=500)
    return cards_of(scores, scores.order(by)[start : start + count].tolist())


def cards_of(
    scores: TopologyScores,
    topologies: Sequence[int],
    *,
    action: str | None = None,
    progress: Progress = silent,
) -> Html:
    """With an `action`, each card is a button whose value is its topology."""
    genes, observed = scores.genes, scores.observed
    colours = species_colours(scores.network, genes.species_of)
    longest = max(max(observed[t], scores.expected[t]) for t in topologies)
    cards: list[str] = []
    for topology in topologies:
        progress(len(cards) / len(topologies))
        tree, weight = genes.topologies[topology], genes.weights[topology]
        expected = "This gene tree's probability under NCM" + (
            "." if is_binary(tree) else ", summed over the resolutions of its polytomies."
        )
        facts = tag(
            "div",
            tag("b", f"{amount(weight)} {'locus' if weight == 1 else 'loci'}"),
            _share(
                explained("observed", "Its share of the loci that have the same individuals."),
                observed[topology], longest, MUTED,
            ),
            _share(explained("expected", expected), scores.expected[topology], longest, NCM),
            _fact(
                explained("NCM log L", "Its part of the log-likelihood: loci × log P."),
                amount(scores.log_likelihoods[topology]), NCM,
            ),
            _fact(
                explained("MDC cost", "Its part of the cost: loci × fewest extra lineages."),
                amount(scores.mdc_costs[topology]), MDC,
            ),
        )  # fmt: skip
        button = {
            "role": "button",
            "tabindex": "0",
            "data_action": action,
            "data_value": str(topology),
        }
        drawing = draw_tree(tree, width=104, colours=colours)
        loci = _loci(scores.loci(topology))
        cards.append(tag("div", drawing, facts, loci, **(button if action else {})))
    style = tag("style", stylesheet(__file__))
    return Html(style + tag("div", *cards, class_="ncm-cards"))


def _fact(label: str, value: str, colour: str) -> str:
    return tag("div", label, tag("span", plain(value), style=f"color:{colour}"), class_="ncm-fact")


def _share(label: str, share: float, longest: float, colour: str) -> str:
    bar = tag("div", class_="ncm-share", style=f"width:{share / longest:.1%};background:{colour}")
    return _fact(label, percent(share) if share >= 1e-4 else chance(share, digits=2), colour) + bar


def _loci(names: Sequence[str]) -> str:
    if not names:
        return ""
    more = len(names) - _NAMES_ON_HOVER
    text = ", ".join(names[:_NAMES_ON_HOVER]) + f" and {more:,} more" * (more > 0)
    label = "Loci" if len(names) > 1 else "Locus"
    return tag("div", plain(f"{label} {text}"), class_="ncm-loci", title=text)
