"""Two networks side by side, and the trees that each displays."""

from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.layout.place import lay_out
from ncmviz.figures.svg import Svg, centred_text, document, svg_tag
from ncmviz.figures.theme import HIGHLIGHT, MUTED
from ncmviz.formats.networks import NetworkLike
from ncmviz.markup import Markup
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.studies.direction.compare import read_pair
from ncmviz.studies.direction.verdicts import DisplayedVerdict

NAMES = ("First", "Second")
_CAPTION = 18
_TREE_WIDTH, _ROW_TITLE, _MAX_COLUMNS = 130, 104, 8


def draw_pair(
    first: NetworkLike,
    second: NetworkLike,
    *,
    width: float = 560,
    height: float = 220,
    names: tuple[str, str] = NAMES,
) -> Svg:
    """Two networks side by side, with the arrows marked whose reversal turns one into the other.

    Args:
        first: A network, its Newick or a file.
        second: Another on the same species.
        width: In pixels.
        height: In pixels.
        names: A caption for each.

    Returns:
        An SVG document, as a string.

    >>> svg = draw_pair("((A,(B)#H1),(#H1,C));", "((A,(B,#H1)),(C)#H1);")
    """
    first, second = read_pair(first, second)
    turned = turned_arrows(first, second)
    # Without γ the layouts can agree more closely.
    first, second = first.topology(), second.topology()
    layout = lay_out(first)
    sides = [(first, list(turned), layout), (second, list(turned.values()), None)]
    body = []
    for side, (network, marked, own) in enumerate(sides):
        drawing = draw_network(
            network, width=width / 2, height=height - _CAPTION, highlight=marked,
            layout=own or lay_out(network, previous=layout),
        )  # fmt: skip
        body.append(_placed(drawing, side * width / 2, _CAPTION))
        body.append(_caption(names[side], (side + 0.5) * width / 2, 12))
    return document(body, width=width, height=height, description="The two networks compared")


def draw_displayed_trees(
    verdict: DisplayedVerdict, *, row_height: float | None = None, names: tuple[str, str] = NAMES
) -> Svg:
    """A row of displayed trees for each network, with equal trees in one column.

    Of more than eight columns, those that differ are kept.

    Args:
        verdict: What `compare_displayed` returns.
        row_height: In pixels. The default is 16 for each species.
        names: A caption for each row.

    Returns:
        An SVG document, as a string.

    >>> from ncmviz.studies.direction.compare import compare_displayed
    >>> svg = draw_displayed_trees(compare_displayed("((A,(B)#H1),(#H1,C));", "((A,B),C);"))
    >>> svg.count("not displayed")
    1
    """
    columns = [(tree, (True, False)) for tree in verdict.only_first]
    columns += [(tree, (False, True)) for tree in verdict.only_second]
    columns += [(tree, (True, True)) for tree in verdict.shared]
    shown, left_out = columns[:_MAX_COLUMNS], len(columns) - _MAX_COLUMNS
    row = row_height or 16 * len(columns[0][0].species) + 4
    middles = (row / 2 + 4, 1.5 * row + _CAPTION + 4)
    body = [_caption(name, _ROW_TITLE / 2, y) for name, y in zip(names, middles, strict=True)]
    for column, (tree, present) in enumerate(shown):
        left = _ROW_TITLE + column * _TREE_WIDTH
        centre = left + _TREE_WIDTH / 2 - 10
        drawing = draw_tree(tree.newick(), width=_TREE_WIDTH - 20, height=row)
        for side, is_there in enumerate(present):
            absent = _caption("not displayed", centre, middles[side], HIGHLIGHT)
            body.append(_placed(drawing, left, side * (row + _CAPTION)) if is_there else absent)
        sign = ("=", MUTED) if all(present) else ("≠", HIGHLIGHT)
        body.append(_caption(sign[0], centre, row + 13, sign[1]))
    width = _ROW_TITLE + len(shown) * _TREE_WIDTH
    if left_out > 0:
        body.append(_caption(f"and {left_out:,} more", width + _ROW_TITLE / 2, row + 13))
        width += _ROW_TITLE
    description = "The trees that each network displays"
    return document(body, width=width, height=2 * row + _CAPTION, description=description)


def _placed(drawing: Svg, x: float, y: float) -> Markup:
    return svg_tag("g", drawing, transform=f"translate({x:g} {y:g})")


def _caption(text: str, x: float, y: float, colour: str = MUTED) -> Markup:
    return svg_tag("g", centred_text(text, x, y, size=12.5, colour=colour), font_weight=600)
