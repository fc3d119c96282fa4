"""A gene tree's probability as a visible sum, with a drawing of each leading history."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from ncmviz.app.widgets.controls import button, note, picture_button
from ncmviz.coalescent.histories.history import History
from ncmviz.coalescent.histories.listing import Histories
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.svg import Svg
from ncmviz.figures.theme import species_colours
from ncmviz.figures.tubes.history import draw_history
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree
from ncmviz.state.results import ResultCache
from ncmviz.text import chance, counted, percent

KEPT = -1
"""In place of a rank: the likeliest history that MDC keeps, however far down it is."""


def history_at(found: Histories, rank: int) -> History:
    return found.mdc_optimal[0] if rank == KEPT else found[rank]


def draw_sum(found: Histories, start: int, layout: Layout, cache: ResultCache) -> Markup:
    """The histories from rank `start` on. Each sends "open" with its rank.

    The first page always has one that MDC keeps. The buttons of the last term send "from".
    """
    columns, rows, width, height = _grid(found)
    # One cell is the gene tree's, and one sums the other histories if some do not fit.
    count = columns * rows - 1 - (found.count >= columns * rows)
    ranks = list(range(start, min(start + count, found.count)))
    if not start and all(found[rank].extra_lineages > found.mdc_cost for rank in ranks):
        ranks[-1] = KEPT
    drawn = [history_at(found, rank) for rank in ranks]

    def drawing(history: History) -> Svg:
        # A new prior changes the numbers and their order, and no picture.
        key = (
            "history",
            repr((history.passages, found.network.names, found.species_of, layout)),
            width,
            height,
        )
        return cache.fetch(
            key, lambda: draw_history(history, width=width, height=height, layout=layout)
        )

    terms: list[Content] = [
        picture_button(
            (
                drawing(history),
                _value(history.fraction or history.probability, found),
                _cost(history, found),
            ),
            "open",
            rank,
            hint="Show the factors of this probability",
            classes="ncm-kept" * (history.extra_lineages == found.mdc_cost),
        )
        for rank, history in zip(ranks, drawn, strict=True)
    ]
    if len(drawn) < found.count:
        following = max(ranks) + 1
        steps = (
            button("‹ Likelier", "from", max(start - count, 0)) * (start > 0),
            button("More ›", "from", following) * (following < found.count),
        )
        terms.append(tag("div", _others(found, drawn), tag("div", steps), class_="ncm-others"))
    colours = tuple(species_colours(found.network, found.species_of).items())
    whole = (
        _upright(found.gene_tree, colours, width, height),
        _value(found.fraction or found.probability, found),
        note("the gene tree", inline=True),
    )
    signed = (tag("div", tag("b", "+" if place else "="), term) for place, term in enumerate(terms))
    cells = tag("div", tag("div", whole)), signed
    return tag("div", cells, class_="ncm-sum", style=f"--columns:{columns};--rows:{rows}")


def _grid(found: Histories) -> tuple[int, int, int, int]:
    """Columns, rows and a drawing's size. Few histories, or many species, get larger cells."""
    if found.count <= 2:
        return found.count + 1, 1, 260, 300
    if found.count == 3:
        return 2, 2, 290, 200
    if found.count <= 5 or len(found.network.species) > 5:
        return 3, 2, 290, 200
    return 4, 2, 220, 200


def _value(probability: float | Fraction, found: Histories) -> Markup:
    share = note(percent(probability / found.probability), inline=True)
    return tag("span", tag("b", chance(probability, digits=3), class_="ncm-ncm"), " ", share)


def _cost(history: History, found: Histories) -> Markup:
    is_kept = history.extra_lineages == found.mdc_cost
    words = counted(history.extra_lineages, "extra lineage")
    return tag("span", words, class_="ncm-note ncm-mdc" if is_kept else "ncm-note")


def _others(found: Histories, drawn: Sequence[History]) -> Markup:
    rest: float | Fraction = max(found.probability - math.fsum(h.probability for h in drawn), 0)
    if found.fraction:
        rest = found.fraction - sum(history.fraction or 0 for history in drawn)
    others = counted(found.count - len(drawn), "other history", "other histories")
    return html(tag("span", others), _value(rest, found))


@lru_cache(maxsize=32)
def _upright(tree: Tree, colours: tuple[tuple[str, str], ...], width: int, height: int) -> Svg:
    """The same way up as the tubes, and with the same colours."""
    network, colour_of = Network.from_tree(tree), dict(colours)
    tips = (edge for edge in network.edges if not network.children[edge[1]])
    inks = {edge: colour_of[network.names[edge[1]]] for edge in tips}
    return draw_network(network, width=width, height=height, colours=inks)
