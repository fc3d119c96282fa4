"""Draw a network's tubes, with marks beside them."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ncmviz.figures.svg import path_data, svg_tag, text_width
from ncmviz.figures.tubes.geometry import SAMPLE, Tubes
from ncmviz.figures.tubes.spines import Points
from ncmviz.markup import Markup
from ncmviz.phylo.move_rules import all_edges, is_reticulation_edge
from ncmviz.phylo.network import Edge, Network

FILL, _WALL = "#eff2f6", "#a9b3c0"
_ARROW_FILL, _ARROW_WALL = "#e2f3eb", "#58aa8f"
_HEAD = np.array([-0.1, 0.6 - 0.36j, 0.44, 0.6 + 0.36j])
_BADGE_HEIGHT, _BADGE_FONT = 16, 11
_UNSEEN = 1e-6
"""In pixels or radians."""
_ALONG = np.array([0.5, 0.7, 0.3, 0.9, 0.1])
"""How far along its tube a badge may go, best first."""


def edge_key(network: Network, edge: Edge) -> str:
    """What `data-edge` holds on everything that belongs to an edge: its place in `all_edges`."""
    return str(all_edges(network).index(edge))


def line(*pieces: Points) -> str:
    """Without the points at which it runs straight on, which the browser would draw one by one."""
    points = np.concatenate(pieces)
    points = points[np.append(True, abs(points[1:] - points[:-1]) > _UNSEEN)]
    steps = points[1:] - points[:-1]
    is_corner = np.ones(len(points), bool)
    is_corner[1:-1] = abs(np.angle(steps[1:] / steps[:-1])) > _UNSEEN
    return path_data(points[is_corner].view(float).reshape(-1, 2).tolist())


def tube_shapes(tubes: Tubes, fills: Mapping[Edge, str], titles: Mapping[Edge, str]) -> Markup:
    """Walls go under the fills, so that tubes open into each other. Arrows bridge the rest."""
    walls, bodies, bridges = [], [], []
    for edge, (sides, body, head) in _paths(tubes).items():
        owner = tubes.junctions[edge[0]].above[0] if edge[1] == SAMPLE else edge
        fill = fills.get(owner, _ARROW_FILL if head else FILL)
        shape = svg_tag(
            "path", svg_tag("title", titles[owner]), d=body, fill=fill, stroke=fill,
            stroke_width=0.6, class_="ncm-tube", data_edge=edge_key(tubes.network, owner),
        )  # fmt: skip
        if head:
            rails = svg_tag("path", d=sides, fill="none", stroke=_ARROW_WALL, stroke_width=1.2)
            tip = svg_tag("path", d=head, fill=_ARROW_WALL, fill_opacity=0.5, pointer_events="none")
            bridges += [shape, rails, tip]
        else:
            walls.append(sides)
            bodies.append(shape)
    under = svg_tag("path", d="".join(walls), fill="none", stroke=_WALL, stroke_width=2.6)
    return svg_tag("g", under, *bodies, *bridges, stroke_linejoin="round")


@lru_cache(maxsize=4)
def _paths(tubes: Tubes) -> dict[Edge, tuple[str, str, str]]:
    """Each tube's walls, its area and, if it leads into a reticulation, an arrowhead."""
    paths = {}
    for edge, (left, right, bottom, top) in tubes.outlines.items():
        head = ""
        if edge[1] != SAMPLE and is_reticulation_edge(tubes.network, edge):
            tube = tubes.tubes[edge]
            point, heading = tube.mouth(0)
            head = line(point + heading * min(tube.width, 24) * _HEAD) + "Z"
        area = line(np.r_[bottom, left, top, right[::-1]]) + "Z"
        paths[edge] = line(left) + line(right), area, head
    return paths


def badges(tubes: Tubes, texts: Mapping[Edge, str], colour: str) -> Markup:
    """A label on the wall of each of some tubes, where it hides the least."""
    along = np.linspace(-0.2, 1.2, 14)
    ink = np.concatenate([tube.at(along) for tube in tubes.tubes.values()])
    radii = np.repeat([tube.width / 2 for tube in tubes.tubes.values()], len(along))
    marks = []
    for edge in sorted(texts, key=lambda edge: tubes.tubes[edge].length):
        tube, half = tubes.tubes[edge], text_width(texts[edge], _BADGE_FONT) / 2 + 4.5
        across = 1j * tube.mouth(0).heading
        reach = _BADGE_HEIGHT / 2 + abs(across.real) * (half - _BADGE_HEIGHT / 2)
        offset = tube.width / 2 + reach - 2
        places = np.stack([tube.at(_ALONG, -offset), tube.at(_ALONG, offset)], axis=1).ravel()
        clearance = (abs(places[:, None] - ink) - radii).min(axis=1)
        clearance[abs(places.real - tubes.frame.width / 2) + half > tubes.frame.width / 2] = -99
        place = places[np.minimum(clearance, reach - 3).argmax()]
        ink, radii = np.append(ink, place), np.append(radii, half + 4)
        pill = svg_tag(
            "rect", x=place.real - half, y=place.imag - _BADGE_HEIGHT / 2, width=2 * half,
            height=_BADGE_HEIGHT, rx=_BADGE_HEIGHT / 2, fill=colour, stroke="#fff",
        )  # fmt: skip
        text = svg_tag("text", texts[edge], x=place.real, y=place.imag + 4, fill="#fff")
        key = edge_key(tubes.network, edge)
        marks.append(svg_tag("g", pill, text, class_="ncm-badge", data_edge=key))
    return svg_tag("g", *marks, font_size=_BADGE_FONT, font_weight=600, text_anchor="middle")
