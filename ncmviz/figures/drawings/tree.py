"""Draw a gene tree or a displayed tree, as toytree lays it out.

toytree is given only a tree's shape, with numbers for leaves, and the names are written here.
So no name can be mangled or make it log a warning, and all trees of one shape share a layout.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import count

import numpy as np

from ncmviz.errors import InputError
from ncmviz.figures.drawings.names import shorten
from ncmviz.figures.svg import Point, Svg, document, path_data, svg_tag, text_width
from ncmviz.figures.theme import INK
from ncmviz.formats.gene_trees.one_tree import GeneTreeLike, read_one_gene_tree
from ncmviz.markup import Markup
from ncmviz.phylo.trees import Tree, newick

Shape = tuple["Shape", ...]
"""A tree without names: a leaf is the empty tuple."""

_ROW, _MARGIN, _GAP = 16, 4, 5


def draw_tree(
    tree: GeneTreeLike,
    *,
    width: float = 140,
    height: float | None = None,
    colours: Mapping[str, str] | None = None,
) -> Svg:
    """Draw a tree's topology with the root on the left.

    Args:
        tree: Newick, a toytree or nested tuples.
        width: In pixels.
        height: In pixels. The default is 16 for each leaf.
        colours: A CSS colour for each of some leaves' names.

    Returns:
        An SVG document, as a string.

    >>> draw_tree((("A", "<B>"), "C")).count("&lt;B&gt;</text>")
    1
    """
    if not isinstance(tree, tuple):
        tree = read_one_gene_tree(tree)[0]
    shape, names = _ladderized(tree)
    if height is None:
        height = _ROW * len(names) + _MARGIN
    if not (40 <= width <= 10_000 and 20 <= height <= 10_000):
        raise InputError(f"A tree needs 40 by 20 to 10,000 pixels, not {width} by {height}.")
    row = (height - _MARGIN) / len(names)
    size = min(12.0, 0.95 * row)
    shown = shorten(names, 0.55 * width / size)
    tips = round(width - _MARGIN - _GAP - max(text_width(name, size) for name in shown))
    top, bottom = (_MARGIN + row) / 2, height - (_MARGIN + row) / 2
    texts = [
        svg_tag(
            "text",
            short,
            "" if short == name else svg_tag("title", name),
            x=tips + _GAP,
            y=top + place * row + 0.35 * size,
            fill=(colours or {}).get(name, INK),
        )
        for place, (name, short) in enumerate(zip(names, shown, strict=True))
    ]
    body = [
        _branches(shape, (_MARGIN, tips, top, bottom)),
        svg_tag("g", *texts, font_size=size, font_weight=500),
    ]
    return document(body, width=width, height=height, description=f"Tree {newick(tree)}")


def _ladderized(tree: Tree) -> tuple[Shape, list[str]]:
    """The shape with large subtrees first, and the names in that order."""
    if isinstance(tree, str):
        return (), [tree]
    parts = sorted(map(_ladderized, tree), key=lambda part: (-len(part[1]), part[0]))
    return tuple(shape for shape, _ in parts), [name for _, names in parts for name in names]


def _branches(shape: Shape, bounds: tuple[float, float, float, float]) -> Markup:
    left, right, top, bottom = bounds
    lines = (
        path_data((left + x * (right - left), top + y * (bottom - top)) for x, y in corners)
        for corners in _laid_out(shape)
    )
    return svg_tag(
        "path",
        d="".join(lines),
        fill="none",
        stroke=INK,
        stroke_width=1.5,
        stroke_linecap="round",
        stroke_linejoin="round",
    )


@lru_cache(maxsize=1024)
def _laid_out(shape: Shape) -> list[tuple[Point, Point, Point]]:
    """The corners of each branch in the unit square. Rendering would take 50 times as long."""
    import toytree
    from toytree.layout import LinearLayout

    numbers = count()

    def write(node: Shape) -> str:
        return f"({','.join(map(write, node))})" if node else f"n{next(numbers)}"

    tree = toytree.tree(write(shape) + ";")
    tree.style.layout, tree.style.use_edge_lengths = "r", False
    places = LinearLayout(tree, tree.style).coords
    xs, ys = ((places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1)).T.tolist()
    edges = ((node.up.idx, node.idx) for node in tree if node.up)
    return [((xs[up], ys[up]), (xs[up], ys[down]), (xs[down], ys[down])) for up, down in edges]
