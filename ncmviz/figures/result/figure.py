"""The figure of an inference, for a paper."""

from collections.abc import Callable, Iterator, Sequence
from math import floor, log10

from ncmviz.analysis.arrows import major_clades
from ncmviz.analysis.records import GeneFlow, Rival
from ncmviz.analysis.result import Inference
from ncmviz.errors import check_count
from ncmviz.figures.layout.order import LayoutPreferences, choose_backbone
from ncmviz.figures.layout.rectangular import lay_out_rectangular
from ncmviz.figures.result.tree import LABEL_SIZE, RectangularTree, arrow, small_text, stroke
from ncmviz.figures.svg import Svg, document, svg_tag, text_width
from ncmviz.figures.theme import FAINT, INK, MUTED, RETICULATION
from ncmviz.markup import Content, Markup
from ncmviz.phylo.network import Network
from ncmviz.text import counted, number

_MARGIN = 10
_KEY_LINE, _KEY_INDENT = 17, 34
_RIVAL_WIDTH, _RIVAL_GAP = 140, 18
_SMALL_WIDTH = 320

_Symbol = Callable[[float], Markup]
"""Draws the sample for a line of the key, at a height."""


def draw_result(
    result: Inference, *, to_scale: bool = False, rivals: bool = True, width: int = 660
) -> Svg:
    """The major tree with its clades' supports, and an arrow for each reticulation.

    Args:
        result: What `infer` returns.
        to_scale: Whether edges are as long as they were fitted, in coalescent units.
        rivals: Whether to add a row of the networks that the data cannot tell from this one.
        width: In pixels. The default is 175 mm, the width of a journal's page.

    Returns:
        An SVG document, as a string.

    >>> from ncmviz.analysis.infer import infer
    >>> genes = 40 * "((A,B),C);" + 16 * "((A,C),B);" + "((B,C),A);"
    >>> "95% interval" in draw_result(infer(genes, reticulations=1, bootstrap=0))
    True
    """
    check_count(width, "The width", least=540, most=10_000)
    inner, flows = width - 2 * _MARGIN, result.gene_flow
    tree = RectangularTree(
        result.network,
        width=inner,
        pitch=34 if flows else 26,
        name_size=13,
        scale=result.fit if to_scale else None,
    )
    key = [*_write_labels(tree, result), *_key(result, to_scale)]
    parts, y = [tree.parts], tree.height + 6
    for symbol, text in key:
        y += _KEY_LINE
        line = small_text(text, _KEY_INDENT if symbol else 0, y, INK)
        parts.append([symbol(y - 4) if symbol else None, line])
    if to_scale and result.fit.identified.lengths:
        y += _KEY_LINE
        parts.append(_scale_bar(tree.unit, y))
    if rivals and result.indistinguishable:
        row, height = _rival_row(result.indistinguishable, tree.layout.species, inner)
        parts.append([_moved(row, 0, y + 14)])
        y += height + 14
    return document(
        _moved(parts, _MARGIN, _MARGIN),
        width=width,
        height=round(y + 2 * _MARGIN),
        description=result.headline(),
    )


def draw_topology(network: Network, *, like: Network) -> Svg:
    """A network without γ, with the arrows and the order that come closest to a fitted one's."""
    order = lay_out_rectangular(like).species
    ranks = {name: rank for rank, name in enumerate(order)}
    preferences = LayoutPreferences(ranks, swap_cost=0.1, clades=frozenset(major_clades(like)))
    minors = choose_backbone(network.topology(), preferences).arrows
    gammas = {e: float(e not in minors) for e in network.edges if e[1] in network.reticulations}
    drawn = network.with_parameters(lengths={}, gammas=gammas)
    tree = RectangularTree(drawn, width=_SMALL_WIDTH, pitch=17, name_size=LABEL_SIZE, order=order)
    return document(
        _moved(tree.parts, 1, 0),
        width=_SMALL_WIDTH + 2,
        height=tree.height,
        description=str(network),
    )


def flow_gamma_text(flow: GeneFlow) -> str:
    return f"{flow.gamma:.2f}" if flow.gamma_identified else "?"


def interval_text(flow: GeneFlow) -> str:
    return "{:.2f}–{:.2f}".format(*flow.gamma_interval)


def support_text(share: float) -> str:
    """A whole percentage, which is 100 only if every replicate agrees.

    >>> support_text(0.996), support_text(1.0), support_text(0.29)
    ('99', '100', '29')
    """
    return str(min(round(100 * share), 100 if share > 1 - 1e-6 else 99))


def _write_labels(tree: RectangularTree, result: Inference) -> Iterator[tuple[None, str]]:
    """Label the arrows and the clades, and give a line of the key for each that finds no room."""
    homeless = [
        clade
        for clade in result.clades
        if clade.support is not None
        and not tree.label_node(clade.node, support_text(clade.support))
    ]
    for place, flow in enumerate(result.gene_flow, 1):
        mark = f"[{place}] " * (len(result.gene_flow) > 1)
        gamma, interval = f"{mark}γ = {flow_gamma_text(flow)}", f"({interval_text(flow)})"
        support = ""
        if flow.support is not None and flow.direction_support is not None:
            support = f"{support_text(flow.support)}/{support_text(flow.direction_support)}"
        forms = [[gamma, f"{interval} {support}"], [f"{gamma} {interval} {support}"]]
        forms.append([gamma, interval, support])
        if not any(tree.label_arrow(flow.edge, [*filter(None, map(str.strip, f))]) for f in forms):
            is_marked = tree.label_arrow(flow.edge, [f"[{place}]"])
            whose = "" if is_marked else f", into {tree.clade_name(flow.recipient)}"
            yield None, f"[{place}] {gamma.removeprefix(mark)} {interval} {support}{whose}"
    for clade in homeless:
        yield None, f"Clade {tree.clade_name(clade.clade)}: {support_text(clade.support or 0)}"


def _key(result: Inference, to_scale: bool) -> Iterator[tuple[_Symbol | None, str]]:
    def line(colour: str, dashes: str | None = None) -> _Symbol:
        return lambda y: stroke([(1, y), (27, y)], colour, dashes=dashes)

    replicates = result.options["bootstrap"]
    if result.gene_flow:
        supports = ", support for the flow/for its direction" * bool(replicates)
        yield lambda y: arrow((3, y), (27, y)), f"Gene flow: γ (95% interval){supports}"
    if not all(flow.gamma_identified for flow in result.gene_flow):
        yield None, "γ = ?: several values within the interval fit equally well"
    if any(flow.unsampled_donor for flow in result.gene_flow):
        yield line(RETICULATION, "4 4"), "Unsampled or extinct donor"
    if to_scale and result.fit.unidentified_lengths:
        endless = "; ∞: the longer, the better the fit" * bool(result.fit.endless)
        yield line(FAINT), f"Length not identified{endless}"
    unscaled = "Edges are not to scale."
    if to_scale:
        unscaled = "Gene flow is not to scale." * bool(result.gene_flow)
    supports = (
        f"Supports are % of {counted(replicates, 'bootstrap replicate')}. " if replicates else ""
    )
    if note := supports + unscaled:
        yield None, note.strip()


def _scale_bar(unit: float, y: float) -> list[Content]:
    power = 10.0 ** floor(log10(120 / unit))
    length = max(step * power for step in (1, 2, 5) if step == 1 or step * power * unit <= 120)
    end = 1 + length * unit
    words = small_text(counted(length, "coalescent unit"), end + 7, y, MUTED)
    return [stroke([(1, y - 4), (end, y - 4)], INK), words]


def _rival_row(
    rivals: Sequence[Rival], order: Sequence[str], width: float
) -> tuple[Content, float]:
    """As many as fit side by side, and their height."""
    names = min(max(text_width(name, LABEL_SIZE) for name in order), 100)
    arrows = 20 * (len(rivals[0].network.reticulations) - 1)
    columns = max(int((width + _RIVAL_GAP) // (_RIVAL_WIDTH + names + arrows)), 2)
    each, shown = (width + _RIVAL_GAP) / columns - _RIVAL_GAP, rivals[:columns]
    more = f" ({len(rivals) - columns} more not drawn)" * (len(rivals) > columns)
    parts: list[Content] = [
        svg_tag("path", d=f"M0 0H{width:g}", stroke=FAINT, stroke_width=0.6),
        small_text(f"The data cannot tell these from the network above{more}", 0, 17, INK),
    ]
    trees = [
        RectangularTree(rival.network, width=each, pitch=17, name_size=LABEL_SIZE, order=order)
        for rival in shown
    ]
    for at, (rival, tree) in enumerate(zip(shown, trees, strict=True)):
        support = "" if rival.support is None else f"; support {support_text(rival.support)}"
        caption = small_text(f"Δ log L = {number(-rival.behind)}{support}", 0, -6, MUTED)
        parts.append(_moved([caption, tree.parts], at * (each + _RIVAL_GAP), 42))
    return parts, 42 + max(tree.height for tree in trees)


def _moved(content: Content, x: float, y: float) -> Markup:
    return svg_tag("g", content, transform=f"translate({x:.1f} {y:.1f})")
