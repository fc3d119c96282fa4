"""Tubes beside a table of their edges. Hovering over either lights the other, by CSS alone."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import EdgeFactor, History, SplitFactor
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.page import Html, styled
from ncmviz.figures.tubes.draw import edge_key
from ncmviz.figures.tubes.history import crowded_tubes, draw_history
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.edge_names import cluster_name, edge_name
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.move_rules import all_edges
from ncmviz.phylo.network import Edge, Network
from ncmviz.text import amount, chance, counted, is_short

_LIT = "fill:var(--ncm-lit);stroke:var(--ncm-lit);background:#fff3c4!important"
_MEANINGS: dict[str, str] = {
    "Lineages": "Back in time, so many lineages enter the edge, and so many leave it.",
    "Chance": "The chance of that many coalescences, averaged over the prior's edge lengths. "
    "Above the root all lineages are sure to coalesce.",
    "Orders": "The share of the orders in which they could coalesce that gives this gene tree.",
    "Factor": "The chance times the share of orders, or the Beta term. The factors multiply to "
    "the probability.",
    "Extra": "Extra lineages: all but one of those that leave the edge.",
}
_FACTOR_COLUMNS = ("Edge above", *(tag("abbr", k, title=v) for k, v in _MEANINGS.items()))
_BETA = tag(
    "abbr",
    "Beta term",
    title="The chance that these a lineages take one parent and these b the other, averaged over "
    "γ: 6 (a+1)! (b+1)! / (a+b+3)!",
)
_KEY = (
    "Read the picture upwards, back in time. Lineages coalesce at the dots, and are black where "
    "they are ancestral to two species. Green tubes lead to a reticulation's two parents. ",
    tag("span", "+1", class_="ncm-extra"),
    " marks an extra lineage. Hover to link rows and tubes.",
)


def explain_history(
    history: History, *, width: float = 440, height: float = 380, layout: Layout | None = None
) -> Html:
    """A history's drawing, of this size, beside the factors of its probability.

    Args:
        history: An item of what `histories` returns.
        width: Of the drawing, in pixels.
        height: Of the drawing, in pixels.
        layout: From `lay_out`, to keep the arrangement of another drawing.

    Returns:
        HTML with its own styles, as a string.

    >>> from ncmviz.coalescent.histories.listing import histories
    >>> ">1/6<" in explain_history(histories("((A,B),C);", "((A,C),B);")[0])
    True
    """
    network, rows, idle = history.network, [], []
    for factor in reversed(history.factors):
        if isinstance(factor, SplitFactor):
            rows += [_split_row(network, factor)] if factor.a + factor.b else []
        elif factor.u > 1:
            rows.append(_edge_row(network, factor))
        else:
            idle.append(factor.edge)
    if idle:
        words = f"{counted(len(idle), 'other edge')}: at most one lineage"
        rows.append(
            _row(network, idle, _cell(words, span=4), _cell("1"), _cell(""), kind="ncm-idle")
        )
    exact = history.fraction
    decimal = f" ≈ {chance(history.probability)}" * is_short(exact)
    totals = [
        _row(
            network,
            [],
            _cell(f"Product{decimal}", span=4),
            _cell(chance(exact or history.probability), "ncm-factor"),
            _cell(str(history.extra_lineages), "ncm-extra"),
        )
    ]
    drawing = draw_history(history, width=width, height=height, layout=layout)
    return _linked(network, drawing, height, _table(_FACTOR_COLUMNS, rows, totals) + tag("p", _KEY))


def explain_extra_lineages(
    network: NetworkLike, genes: GenesLike, *, tau: float = math.inf, prior_mean: float = 1.0
) -> Html:
    """The network coloured by `expected_extra_lineages`, beside a table of the crowded edges.

    Args:
        network: A network, its Newick or a file.
        genes: Gene trees, their Newick or a file.
        tau: Where the prior on edge lengths is cut off.
        prior_mean: The mean of the prior's exponential.

    Returns:
        HTML with its own styles, as a string.

    >>> ">0.25</td>" in explain_extra_lineages("((A,B),C);", "((A,B),C);")
    True
    """
    network, genes = read_network(network), read_gene_trees(genes)
    extra = expected_extra_lineages(network, genes, tau=tau, prior_mean=prior_mean)
    return crowded_edges(network, genes, extra)


def crowded_edges(
    network: Network, genes: GeneTrees, extra: Mapping[Edge, float], layout: Layout | None = None
) -> Html:
    def row(edges: list[Edge], name: str, total: float) -> Markup:
        numbers = _cell(amount(total / genes.loci)), _cell(amount(total), "ncm-extra")
        return _row(network, edges, _cell(name), *numbers)

    height = 470
    drawing = crowded_tubes(network, genes, extra, width=490, height=height, layout=layout)
    crowded = sorted(filter(extra.get, extra), key=lambda edge: -extra[edge])
    rows = [row([edge], _below(network, edge), extra[edge]) for edge in crowded]
    totals = [row([], "All edges", math.fsum(extra.values()))]
    table = _table(("Edge above", "For each locus", "All loci"), rows, totals)
    return _linked(network, drawing, height, table)


def _edge_row(network: Network, factor: EdgeFactor) -> Markup:
    orders = f"{factor.w}/{factor.d}"
    return _row(
        network,
        [factor.edge],
        _cell(_below(network, factor.edge)),
        _cell(f"{factor.u} → {factor.v}"),
        _cell(chance(factor.p)),
        _cell(orders if len(orders) < 10 else chance(Fraction(factor.w, factor.d))),
        _cell(chance(factor.value), "ncm-factor"),
        _cell(f"+{factor.extra_lineages}" if factor.extra_lineages else "", "ncm-extra"),
    )


def _split_row(network: Network, factor: SplitFactor) -> Markup:
    return _row(
        network,
        [(parent, factor.node) for parent in network.parents[factor.node]],
        _cell(f"parents of {cluster_name(network, factor.node)}"),
        _cell(f"{factor.a} and {factor.b}"),
        _cell(_BETA, span=2),
        _cell(chance(factor.value), "ncm-factor"),
        _cell(""),
        kind="ncm-split",
    )


def _below(network: Network, edge: Edge) -> str:
    return edge_name(network, edge).removeprefix("above ")


def _cell(content: Content, kind: str | None = None, *, span: int | None = None) -> Markup:
    return tag("td", content, class_=kind, colspan=span)


def _row(
    network: Network, edges: Iterable[Edge], *cells: Markup, kind: str | None = None
) -> Markup:
    keys = " ".join(edge_key(network, edge) for edge in edges) or None
    return tag("tr", *cells, class_=kind, data_edge=keys, tabindex=keys and "0")


def _table(columns: Sequence[Content], rows: Content, totals: Content) -> Markup:
    head = tag("tr", *(tag("th", column, scope="col") for column in columns))
    return tag("table", tag("thead", head), tag("tbody", rows), tag("tfoot", totals))


def _linked(network: Network, drawing: Content, height: float, table: Markup) -> Html:
    edges = (f'[data-edge~="{edge_key(network, edge)}"]' for edge in all_edges(network))
    lit = ",".join(
        f".ncm-history:has({edge}:is(:hover,:focus-visible)) :is(tr,.ncm-tube){edge}"
        for edge in edges
    )
    size = f"--ncm-height:{height:g}px"
    body = tag("div", drawing, tag("div", table), class_="ncm-history", style=size)
    return styled(__file__, body, f"{lit}{{{_LIT}}}")
