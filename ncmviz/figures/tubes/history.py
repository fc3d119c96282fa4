"""Draw what happens inside a network: one history, or the extra lineages of them all."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from ncmviz.coalescent.histories.averages import expected_extra_lineages
from ncmviz.coalescent.histories.history import History
from ncmviz.figures.drawings.frame import species_names
from ncmviz.figures.drawings.names import shorten
from ncmviz.figures.layout.place import Layout
from ncmviz.figures.svg import Svg, document, svg_tag, text_width
from ncmviz.figures.theme import INK, MDC, species_colours
from ncmviz.figures.tubes.draw import FILL, badges, line, tube_shapes
from ncmviz.figures.tubes.fitting import build_tubes, sample_gap
from ncmviz.figures.tubes.geometry import Tubes
from ncmviz.figures.tubes.lineages import Strands, trace_lineages
from ncmviz.formats.gene_trees.read import GenesLike, read_gene_trees
from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.markup import Markup
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.move_rules import all_edges
from ncmviz.phylo.network import Edge, Network
from ncmviz.phylo.trees import Tree, leaves, newick
from ncmviz.text import amount

_CROWDED, _MAX_CROWDED = "#fce8d9", "#e8853f"
_NAME_SIZE, _LONGEST_NAME = 10, 52
"""In pixels, for the names of individuals."""


def draw_history(
    history: History, *, width: float = 460, height: float = 380, layout: Layout | None = None
) -> Svg:
    """Draw a gene tree inside a network's tubes, with each edge's extra lineages beside it.

    A lineage has its species' colour until it meets another species. Dots are coalescences.

    Args:
        history: An item of what `histories` returns.
        width: In pixels.
        height: In pixels.
        layout: From `lay_out`, to keep the arrangement of another drawing.

    Returns:
        An SVG document, as a string.

    >>> from ncmviz.coalescent.histories.listing import histories
    >>> draw_history(histories("((A,B),C);", "((A,C),B);")[0]).count(">+1<")
    1
    """
    network, names = history.network, list(leaves(history.gene_tree))
    sampled = Counter(history.species_of[name] for name in names)
    alone = max(sampled.values()) == 1
    room = 0.8 * width / len(network.species) if alone else _LONGEST_NAME
    labels = {
        name: short
        for name, short in zip(names, shorten(names, room / _NAME_SIZE), strict=True)
        if name != history.species_of[name] or sampled[name] > 1
    }
    longest = max((text_width(label, _NAME_SIZE) for label in labels.values()), default=0)
    gap = sample_gap(network, sampled, width)
    upright = alone or longest + 1 < gap
    footer = 0 if not labels or gap < 7 else 14 if upright else longest + 6
    tubes = build_tubes(network, sampled, layout=layout, width=width, height=height, footer=footer)
    strands = trace_lineages(tubes, history.passages)
    colours = species_colours(network, history.species_of)
    extra = {edge: count for edge, count in history.extra_by_edge.items() if count}
    titles = {
        edge: f"Edge {edge_name(network, edge)}: {len(entering)} in, {len(leaving)} out"
        for edge, (entering, leaving) in history.passages.items()
    }
    body = [
        tube_shapes(tubes, dict.fromkeys(extra, _CROWDED), titles),
        _lineages(tubes, strands, history.species_of, colours),
        badges(tubes, {edge: f"+{count}" for edge, count in extra.items()}, MDC),
        _individuals(strands, labels, colours, upright, min(_NAME_SIZE, gap)) if footer else "",
        species_names(network, tubes.frame),
    ]
    description = (
        f"Gene tree {newick(history.gene_tree)} inside the network, "
        f"extra lineages: {history.extra_lineages}"
    )
    return document(body, width=width, height=height, description=description)


def _lineages(
    tubes: Tubes, strands: Strands, species_of: Mapping[str, str], colours: Mapping[str, str]
) -> Markup:
    def colour(lineage: Tree) -> str:
        first, *others = leaves(lineage)
        return colours[first] if all(species_of[x] == species_of[first] for x in others) else INK

    pen = min(max(0.5 * strands.gap, 1.2), 0.1 * tubes.unit + 0.9)
    curves, dots = [], []
    for lineage, pieces in strands.curves.items():
        path, start = line(*pieces), pieces[0][0]
        # A pale edging shows which of two lineages passes over the other.
        edging = svg_tag("path", d=path, stroke="#fff", stroke_width=pen + 2, stroke_opacity=0.7)
        curves += [edging, svg_tag("path", d=path, stroke=colour(lineage), class_="ncm-lineage")]
        title = svg_tag("title", lineage if isinstance(lineage, str) else newick(lineage))
        dots.append(
            svg_tag(
                "circle", title, cx=start.real, cy=start.imag, r=pen + 1.4, fill=colour(lineage)
            )
        )
    return svg_tag(
        "g", *curves, fill="none", stroke_width=pen, stroke_linejoin="round", pointer_events="none"
    ) + svg_tag("g", *dots, stroke="#fff", stroke_width=0.8)


def _individuals(
    strands: Strands,
    labels: Mapping[str, str],
    colours: Mapping[str, str],
    upright: bool,
    size: float,
) -> Markup:
    texts = []
    for name, label in labels.items():
        at = strands.curves[name][0][0] + (16j if upright else 7j + 0.35 * size)
        place = f"translate({at.real:.1f} {at.imag:.1f})" + ("" if upright else " rotate(-90)")
        texts.append(svg_tag("text", label, transform=place, fill=colours[name]))
    return svg_tag("g", *texts, font_size=size, text_anchor="middle" if upright else "end")


def draw_extra_lineages(
    network: NetworkLike,
    genes: GenesLike,
    *,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    width: float = 460,
    height: float = 380,
) -> Svg:
    """Colour a network's tubes by `expected_extra_lineages`, and write the amounts beside them.

    Args:
        network: A network, its Newick or a file.
        genes: Gene trees, their Newick or a file.
        tau: Where the prior on edge lengths is cut off.
        prior_mean: The mean of the prior's exponential.
        width: In pixels.
        height: In pixels.

    Returns:
        An SVG document, as a string.

    >>> ">0.25<" in draw_extra_lineages("((A,B),C);", "((A,B),C);")
    True
    """
    network, genes = read_network(network), read_gene_trees(genes)
    extra = expected_extra_lineages(network, genes, tau=tau, prior_mean=prior_mean)
    return crowded_tubes(network, genes, extra, width=width, height=height)


def crowded_tubes(
    network: Network,
    genes: GeneTrees,
    extra: Mapping[Edge, float],
    *,
    width: float,
    height: float,
    layout: Layout | None = None,
) -> Svg:
    sampled = Counter(genes.species_of.values())
    tubes = build_tubes(network, sampled, layout=layout, width=width, height=height)
    most = max(extra.values(), default=0) or 1
    fills = {edge: _crowding_colour(value / most) for edge, value in extra.items()}
    titles = {
        e: f"Edge {edge_name(network, e)}: {amount(extra.get(e, 0))}" for e in all_edges(network)
    }
    texts = {edge: amount(value) for edge, value in extra.items() if value > 0.02 * most}
    body = [
        tube_shapes(tubes, fills, titles),
        badges(tubes, texts, MDC),
        species_names(network, tubes.frame),
    ]
    description = "The network with its edges coloured by expected extra lineages"
    return document(body, width=width, height=height, description=description)


def _crowding_colour(share: float) -> str:
    """From an empty tube's colour at 0 to that of the most crowded at 1."""
    stops = np.array([list(bytes.fromhex(c[1:])) for c in (FILL, _CROWDED, _MAX_CROWDED)])
    return "#" + bytes(round(np.interp(share, [0, 0.1, 1], part)) for part in stops.T).hex()
