"""A card for each distinct gene tree: its drawing, its frequencies and its part of each score."""

from collections.abc import Sequence

from ncmviz.errors import check_count
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.page import Html, styled
from ncmviz.figures.theme import MDC, MUTED, NCM, species_colours
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.trees import is_binary
from ncmviz.progress import Progress, silent
from ncmviz.studies.topologies import TopologyScores
from ncmviz.text import amount, chance, listed, percent

_NAMES_ON_HOVER = 60
_OBSERVED = "Its share of the loci that have the same individuals."
_LIKELIHOOD = "Its part of the log-likelihood: loci × log P."
_COST = "Its part of the cost: loci × fewest extra lineages."


def gene_tree_cards(
    scores: TopologyScores, *, by: str = "count", start: int = 0, count: int = 12
) -> Html:
    """Draw a card for each of some gene trees, with its frequencies and its scores.

    Args:
        scores: What `topology_scores` returns.
        by: The order: "count", "ncm", "mdc", "excess" or "deficit".
        start: The place of the first card, from 0.
        count: The most cards to draw.

    Returns:
        HTML with its own styles, as a string.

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
    cards: list[Markup] = []
    for topology in topologies:
        progress(len(cards) / len(topologies))
        tree, weight = genes.topologies[topology], genes.weights[topology]
        expected = "This gene tree's probability under NCM" + (
            "." if is_binary(tree) else ", summed over the resolutions of its polytomies."
        )
        facts = tag(
            "div",
            tag("b", f"{amount(weight)} {'locus' if weight == 1 else 'loci'}"),
            _share("observed", _OBSERVED, observed[topology], longest, MUTED),
            _share("NCM predicts", expected, scores.expected[topology], longest, NCM),
            _fact("NCM log L", _LIKELIHOOD, amount(scores.log_likelihoods[topology]), NCM),
            _fact("MDC cost", _COST, amount(scores.mdc_costs[topology]), MDC),
        )
        button = {"role": "button", "tabindex": 0, "data_action": action, "data_value": topology}
        drawing = draw_tree(tree, width=104, colours=colours)
        loci = _loci(scores.loci(topology))
        cards.append(tag("div", drawing, facts, loci, **(button if action else {})))
    return styled(__file__, tag("div", cards, class_="ncm-cards"))


def _fact(label: str, meaning: str, value: str, colour: str) -> Markup:
    number = tag("span", value, style=f"color:{colour}")
    return tag("div", tag("abbr", label, title=meaning), number, class_="ncm-fact")


def _share(label: str, meaning: str, share: float, longest: float, colour: str) -> Markup:
    bar = tag("div", class_="ncm-share", style=f"width:{share / longest:.1%};background:{colour}")
    value = percent(share) if share >= 1e-4 else chance(share, digits=2)
    return _fact(label, meaning, value, colour) + bar


def _loci(names: Sequence[str]) -> Content:
    if not names:
        return None
    text = listed(names, most=_NAMES_ON_HOVER)
    return tag("div", "Loci " if len(names) > 1 else "Locus ", text, class_="ncm-loci", title=text)
