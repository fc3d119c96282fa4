"""A small picture of a partition: the tree AB|CD with its two long edges."""

from ncmviz.errors import InputError
from ncmviz.figures.svg import Svg, centred_text, document, path_data, svg_tag
from ncmviz.figures.theme import INK
from ncmviz.heterotachy.design import HeterotachyDesign
from ncmviz.markup import Markup

_SIZE = (64, 56)
_DIRECTIONS = {"A": (-1, -1), "B": (-1, 1), "C": (1, -1), "D": (1, 1)}


def partition_svg(partition: str) -> Svg:
    """The tree of one partition. It is a sketch, not drawn to scale.

    Args:
        partition: The two taxa with long edges, such as "AC".

    Returns:
        An SVG document, as a string.

    >>> partition_svg("AC").count("<path")
    5
    """
    design = HeterotachyDesign(partition)
    if len(design.partitions) > 1:
        raise InputError(f"A picture shows one partition, such as AC, not {partition!r}.")
    long_pair = design.partitions[0]
    middle_x, middle_y = _SIZE[0] / 2, _SIZE[1] / 2

    def edge(*ends: tuple[float, float]) -> Markup:
        return svg_tag(
            "path", d=path_data(ends), stroke=INK, stroke_width=2, stroke_linecap="round"
        )

    body = [edge((middle_x - 6, middle_y), (middle_x + 6, middle_y))]
    for taxon, (across, down) in _DIRECTIONS.items():
        reach = 22 if taxon in long_pair else 6
        fork = middle_x + 6 * across
        x, y = fork + 0.55 * reach * across, middle_y + reach * down
        body.append(edge((fork, middle_y), (x, y)))
        body.append(centred_text(taxon, x + 7 * across, y + 4, size=11, colour=INK))
    description = f"The tree AB|CD with long edges to {long_pair[0]} and {long_pair[1]}"
    return document(body, width=_SIZE[0], height=_SIZE[1], description=description)
