"""One locus inside its populations, as a still picture that carries its own timing.

For an animation, `data-clocks` says when each point of a line is reached and `data-from` when a
mark appears, from 0 to 1. Elements with one `data-key` are the same thing in two pictures.
"""

import math

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.genealogy import Genealogy
from ncmviz.figures.drawings.names import shorten
from ncmviz.figures.populations.ages import round_time
from ncmviz.figures.populations.geometry import LEFT, PADDING, TOP, Population, Populations
from ncmviz.figures.populations.lineages import Lineages
from ncmviz.figures.populations.measurements import length_text, measurements
from ncmviz.figures.svg import Svg, document, path_data, svg_tag
from ncmviz.figures.theme import (
    FAINT,
    GRID,
    INK,
    MUTED,
    species_colours,
)
from ncmviz.markup import Content, Markup
from ncmviz.phylo.edge_names import edge_name
from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.network import Edge
from ncmviz.phylo.trees import newick
from ncmviz.text import amount

_PALE, _WALL = "#f8f9fb", "#b4bdc9"
_SHARED_TINT, _DRAWN_TINT = "#dcdcef", "#c9e2f2"
_WALL_POINTS = 25


def draw_locus(
    locus: Genealogy, populations: Populations, lineages: Lineages, prior: Prior | None
) -> Svg:
    """Give `prior` if the locus drew its lengths from it."""
    body = [
        _time_axis(populations),
        _tubes(populations, _DRAWN_TINT if prior else _SHARED_TINT),
        _axis_break(populations, lineages.squeezed_from),
        _lineages(locus, populations, lineages),
        measurements(populations, prior.tau if prior else math.inf),
        _species(populations),
    ]
    about = f"The populations of {locus.network.topology()} holding gene tree {newick(locus.tree)}"
    return document(body, width=populations.width, height=populations.height, description=about)


def _time_axis(populations: Populations) -> Markup:
    span, y = populations.span, populations.y
    step = round_time(span / (populations.height / 48))
    ticks = [
        svg_tag(
            "g",
            svg_tag("path", d=f"M{LEFT - 10} 0H{populations.width:g}", stroke=GRID),
            svg_tag("text", amount(age), x=LEFT - 18, y=4, text_anchor="end"),
            transform=f"translate(0 {y(age):.1f})",
            data_key=f"tick {age:g}",
        )
        for age in np.arange(0, 0.98 * span, step).tolist()
    ]
    title = svg_tag(
        "text",
        "Time back, in coalescent units",
        transform=f"translate(13 {y(span / 2):.1f}) rotate(-90)",
        text_anchor="middle",
        fill=INK,
    )
    return svg_tag("g", ticks, title, font_size=12.5, fill=MUTED)


def _outline(populations: Populations, population: Population, end: float, rim: float = 0) -> str:
    ages = np.linspace(population.start, end, _WALL_POINTS)
    xs = np.r_[population.x(ages, 0) - rim, population.x(ages, 1)[::-1] + rim]
    ys = populations.y(np.r_[ages, ages[::-1]])
    return path_data(zip(xs.tolist(), ys.tolist(), strict=True)) + "Z"


def _tubes(populations: Populations, tint: str) -> Markup:
    """Walls go under the floors, so that tubes open into each other."""
    whole = {e: _outline(populations, p, p.end) for e, p in populations.by_edge.items()}
    shaded = {
        e: _outline(populations, p, p.start + p.length, PADDING / 2)
        for e, p in populations.by_edge.items()
    }

    network = populations.network
    titles = {
        edge: svg_tag("title", f"{edge_name(network, edge, 'label')}: length {length_text(t)}")
        for edge, t in network.lengths.items()
        if edge in populations.measured
    }

    def layer(kind: str, outlines: dict[Edge, str], **style: str | float) -> Markup:
        paths = (
            svg_tag("path", titles.get(edge), d=d, data_key=f"{kind} {edge}")
            for edge, d in outlines.items()
        )
        return svg_tag("g", paths, stroke_linejoin="round", **style)

    left, right = populations.by_edge[stem(populations.network)].top
    open_end = svg_tag(
        "rect", x=left - PADDING, y=0, width=right - left + 2 * PADDING, height=TOP, fill="#fff"
    )
    return svg_tag(
        "g",
        layer("wall", whole, fill=_WALL, stroke=_WALL, stroke_width=PADDING + 2.4),
        layer("floor", whole, fill=_PALE, stroke=_PALE, stroke_width=PADDING),
        layer("population", shaded, fill=tint),
        open_end,
    )


def _axis_break(populations: Populations, age: float | None) -> Content:
    if age is None:
        return None
    (left, right), y = populations.by_edge[stem(populations.network)].top, populations.y(age)
    slash = path_data([(left - PADDING, float(y) + 3), (right + PADDING, float(y) - 3)])
    x, anchor = (left - 14, "end") if left > populations.width / 2 else (right + 14, "start")
    return svg_tag(
        "g",
        svg_tag("path", d=slash, stroke="#fff", stroke_width=5),
        svg_tag("text", "shortened above", x=x, y=float(y), text_anchor=anchor),
        font_size=12,
        fill=MUTED,
        data_from=1,
    )


def _lineages(locus: Genealogy, populations: Populations, lineages: Lineages) -> Markup:
    colours = species_colours(locus.network, locus.species_of)
    ages, clocks = lineages.clock(populations)
    pen = 3.0 if len(colours) <= 6 else 2.0

    def timing(at: Floats) -> str:
        return " ".join(f"{clock:.5f}" for clock in np.interp(at, ages, clocks).tolist())

    def line(xs: Floats, at: Floats, **style: str | float) -> Markup:
        points = zip(xs.tolist(), populations.y(at).tolist(), strict=True)
        return svg_tag("path", d=path_data(points), data_clocks=timing(at), **style)

    def colour(individuals: tuple[str, ...]) -> str:
        own = {colours[name] for name in individuals}
        return own.pop() if len(own) == 1 else INK

    def dot(x: float, age: float, fill: str) -> Markup:
        y = float(populations.y(age))
        clock = timing(np.array([age]))
        return svg_tag("circle", cx=x, cy=y, r=pen + 1.5, fill=fill, data_from=clock)

    lines = [line(s.xs, s.ages, stroke=colour(s.individuals)) for s in lineages.stretches]
    samples = [
        dot(float(s.xs[0]), 0, colour(s.individuals)) for s in lineages.stretches if s.ages[0] == 0
    ]
    joins = [dot(e.x, e.age, INK) for e in lineages.events if e.kind == "coalescence"]
    now = line(np.full(len(ages), LEFT - 10.0), ages, stroke=FAINT, class_="ncm-elapsed")
    return svg_tag(
        "g",
        now,
        svg_tag("g", lines, svg_tag("g", samples, joins), class_="ncm-gene-tree"),
        fill="none",
        stroke_width=pen,
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def _species(populations: Populations) -> Markup:
    network = populations.network
    leaves = [network.names.index(name) for name in network.species]
    room = np.diff(sorted(populations.xs[leaf] for leaf in leaves)).min() - 4
    size = float(np.clip(room / 2.6, 9, 16))
    colours = species_colours(network, {name: name for name in network.species})
    texts = (
        svg_tag(
            "text",
            short,
            None if short == name else svg_tag("title", name),
            x=populations.xs[leaf],
            y=populations.height - 5.0,
            fill=colours[name],
        )
        for leaf, name, short in zip(
            leaves, network.species, shorten(network.species, room / size), strict=True
        )
    )
    return svg_tag("g", texts, font_size=size, font_weight=700, text_anchor="middle")
