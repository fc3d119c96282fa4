"""The gene trees of the loci so far, as bars beside their exact probabilities."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ncmviz.coalescent.simulation.locus_model import Tally
from ncmviz.figures.svg import Svg, document, path_data, svg_tag, text_width
from ncmviz.figures.theme import FAINT, INK, MUTED
from ncmviz.markup import Content, Markup
from ncmviz.phylo.trees import Tree, leaves, newick
from ncmviz.text import counted, percent

MAX_ROWS = 15
"""As many as there are gene trees of four individuals."""

_HEADER, _LEAST_ROW, _TALLEST_ROW = 26, 39, 92
_NUMBERS = 110
"""The width of the two columns of percentages."""


class TreeBar(NamedTuple):
    tree: Tree | None
    """None stands for all the trees that have no row."""
    share: float
    exact: float


def histogram_rows(tally: Tally, individuals: int, height: float) -> list[TreeBar]:
    """As many trees as fit, and then the rest together."""
    room = max(int((height - _HEADER) // _LEAST_ROW), 3)
    rows = [TreeBar(tree, tally.share(tree), exact) for tree, exact in tally.exact.items()]
    if not rows or _topologies(individuals) <= min(room, len(rows)):
        return rows
    rows = rows[: room - 1]
    others = tally.loci - sum(tally.counts.get(row.tree or "", 0) for row in rows)
    exact = max(1 - sum(row.exact for row in rows), 0)
    return [*rows, TreeBar(None, others / (tally.loci or 1), exact)]


def draw_histogram(
    rows: list[TreeBar],
    loci: int,
    colours: Mapping[str, str],
    *,
    colour: str,
    latest: Tree | None,
    width: float,
    height: float,
) -> Svg:
    """`colours` has each individual's. The row that the `latest` tree belongs to is marked."""
    title = f"Gene trees of {counted(loci, 'locus', 'loci')}" if loci else "Gene trees"
    heading = svg_tag("text", title, x=4, y=15, font_weight=600, font_size=14, fill=INK)
    if not rows:
        only = svg_tag("g", heading, class_="ncm-target")
        return document(only, width=width, height=height, description=title)
    pitch = min((height - _HEADER) / len(rows), _TALLEST_ROW)
    label = max(text_width(name, 11) for name in map(_tip_name, colours)) + 3
    tree_width = min(max(max(label, pitch / 2.4) * len(colours), 70), 0.4 * width)
    left, right = tree_width + 12, width - _NUMBERS
    # The rest may outweigh each named tree many times, and would leave their bars too short.
    longest = max(max(row.share, 1.15 * row.exact) for row in rows if row.tree)
    if rows[-1].exact < 1.5 * longest:
        longest = max(longest, rows[-1].share, 1.15 * rows[-1].exact)
    longest = min(longest, 1)
    target = next((row for row in rows if row.tree == latest), rows[-1]) if latest else None
    thickness = min(0.45 * pitch, 26)

    def drawn(place: int, row: TreeBar) -> Markup:
        key = newick(row.tree) if row.tree else "others"
        reach, mark = ((right - left) * min(part / longest, 1) for part in (row.share, row.exact))
        bar: Content = [
            svg_tag(
                "rect", x=left, y=-thickness / 2, width=reach, height=thickness, rx=2,
                fill=colour, fill_opacity=0.7 if row.tree else 0.35, data_key=f"bar {key}",
            ),
            svg_tag(
                "rect", x=left + mark - 1.25, y=-thickness / 2 - 4, width=2.5,
                height=thickness + 8, fill=INK, data_key=f"mark {key}",
            ),
        ]  # fmt: skip
        if row.exact > longest:
            bar = svg_tag("text", "off scale", x=left + 4, y=4, fill=MUTED, font_size=12)
        if row.tree:
            name = _upright_tree(row.tree, colours, tree_width, min(0.76 * pitch, 62))
        else:
            others = _topologies(len(colours)) - len(rows) + 1
            count = f"{others:,}" if others < 10**6 else "all"
            name = svg_tag(
                "text", f"{count} others", x=tree_width / 2, y=4, text_anchor="middle", fill=MUTED
            )
        return svg_tag(
            "g",
            svg_tag("title", key if row.tree else "All the other gene trees"),
            svg_tag("g", name, class_="ncm-target" if row is target else None),
            bar,
            _columns(width, percent(row.share) if loci else "", percent(row.exact), colour, y=4.5),
            transform=f"translate(0 {_HEADER + (place + 0.5) * pitch:.1f})",
            data_key=f"row {key}",
        )

    body = [
        heading,
        _columns(width, "so far", "▎exact", colour, y=15),
        svg_tag("path", d=f"M{left:.1f} {_HEADER}v{pitch * len(rows):.1f}", stroke=FAINT),
        [drawn(place, row) for place, row in enumerate(rows)],
    ]
    about = "; ".join(
        f"{newick(row.tree)[:-1] if row.tree else 'others'} {percent(row.share)}, "
        f"exactly {percent(row.exact)}"
        for row in rows
    )
    group = svg_tag("g", body, font_size=13, fill=INK)
    return document(group, width=width, height=height, description=f"{title}: {about}")


def _topologies(individuals: int) -> int:
    return math.prod(range(1, 2 * individuals - 2, 2))


def _columns(width: float, share: str, exact: str, colour: str, *, y: float) -> Markup:
    return svg_tag(
        "g",
        svg_tag("text", share, x=width - _NUMBERS / 2 - 4, y=y, fill=colour, font_weight=600),
        svg_tag("text", exact, x=width - 2.0, y=y),
        text_anchor="end",
    )


def _tip_name(name: str) -> str:
    return name.replace("_", "") if len(name) <= 4 else name


def _upright_tree(tree: Tree, colours: Mapping[str, str], width: float, height: float) -> Markup:
    """The same way up as the populations. Where names do not fit, dots keep their colours."""
    names = list(leaves(tree))
    pitch = width / len(names)
    size = min(13.0, height / 2.8, (pitch - 3) / max(text_width(_tip_name(n), 1) for n in names))
    base = height / 2 - size - 1
    lines = []

    def levels(node: Tree) -> int:
        return 0 if isinstance(node, str) else 1 + max(map(levels, node))

    def place(node: Tree) -> tuple[float, float]:
        if isinstance(node, str):
            return pitch * (names.index(node) + 0.5), base
        (x0, y0), (x1, y1) = map(place, node)
        y = base - (base + height / 2) * levels(node) / levels(tree)
        lines.append(path_data([(x0, y0), (x0, y), (x1, y), (x1, y1)]))
        return (x0 + x1) / 2, y

    def tip(name: str) -> Markup:
        x, fill = place(name)[0], colours[name]
        if size < 8:
            return svg_tag("circle", cx=x, cy=base + 3, r=min(pitch / 2.3, 3.5), fill=fill)
        return svg_tag("text", _tip_name(name), x=x, y=height / 2, fill=fill)

    place(tree)
    branches = svg_tag(
        "path", d="".join(lines), fill="none", stroke=INK, stroke_width=1.5, stroke_linejoin="round"
    )
    tips = svg_tag("g", map(tip, names), font_size=size, font_weight=700, text_anchor="middle")
    return svg_tag("g", branches, tips)
