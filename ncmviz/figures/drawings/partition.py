"""A small picture of a partition: the tree AB|CD with its two long edges."""

from ncmviz.errors import InputError
from ncmviz.figures.svg import Svg, document, element, path_data
from ncmviz.figures.theme import INK
from ncmviz.heterotachy.design import HeterotachyDesign

_SIZE = (64, 56)
_DIRECTIONS = {"A": (-1, -1), "B": (-1, 1), "C": (1, -1), "D": (1, 1)}


def partition_svg(partition: str) -> Svg:
    """The tree of one partition, such as ``"AC"``. It is a sketch, not drawn to scale.

    >>> partition_svg("AC").count("<path")
    5
    """
    design = HeterotachyDesign(partition)
    if len(design.partitions) > 1:
        raise InputError(f"A picture shows one partition, such as AC, not {partition!r}.")
    long_pair = design.partitions[0]
    middle_x, middle_y = _SIZE[0] / 2, _SIZE[1] / 2

    def edge(*ends: tuple[float, float]) -> str:
        return element(
            "path", d=path_data(ends), stroke=INK, stroke_width=2, stroke_linecap="round"
        )

    body = [edge((middle_x - 6, middle_y), (middle_x + 6, middle_y))]
    for taxon, (across, down) in _DIRECTIONS.items():
        reach = 22 if taxon in long_pair else 6
        fork = middle_x + 6 * across
        x, y = fork + 0.55 * reach * across, middle_y + reach * down
        body.append(edge((fork, middle_y), (x, y)))
        body.append(
            element(
                "text",
                taxon,
                x=x + 7 * across,
                y=y + 4,
                font_size=11,
                fill=INK,
                text_anchor="middle",
            )
        )
    description = f"The tree AB|CD with long edges to {long_pair[0]} and {long_pair[1]}"
    return document(body, width=_SIZE[0], height=_SIZE[1], description=description)
