"""SVG text that shows itself in a notebook, and the few helpers that write it."""

from collections.abc import Iterable
from itertools import chain
from unicodedata import east_asian_width

from ncmviz.figures.theme import FONT
from ncmviz.markup import Content, Markup, tag

Point = tuple[float, float]


class Svg(str):
    """A standalone SVG document. It is a string: write it to a file, or put it in HTML."""

    def __html__(self) -> str:
        return str(self)

    _repr_svg_ = __html__

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        """Nothing, or a notebook would store each drawing a second time as plain text."""


def document(body: Content, *, width: float, height: float, description: str) -> Svg:
    """A drawing of this size in pixels, which shrinks to fit a narrower container."""
    return Svg(
        svg_tag(
            "svg",
            body,
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width:g} {height:g}",
            role="img",
            aria_label=description,
            font_family=FONT,
            style="max-width:100%;height:auto",
        )
    )


def svg_tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`tag`, with its numbers rounded to a tenth of a pixel.

    >>> print(svg_tag("circle", r=2.04, stroke_width=1.0, fill=None))
    <circle r="2" stroke-width="1"/>
    """
    for key, value in attributes.items():
        if isinstance(value, float):
            attributes[key] = f"{round(float(value), 1):g}"
    return tag(name, *content, **attributes)


def centred_text(text: str, x: float, y: float, *, size: float, colour: str) -> Markup:
    return svg_tag("text", text, x=x, y=y, font_size=size, fill=colour, text_anchor="middle")


def path_data(points: Iterable[Point]) -> str:
    """The `d` attribute of a line through some points."""
    numbers = tuple(chain.from_iterable(points))
    return "M" + "L".join(["%.1f %.1f"] * (len(numbers) // 2)) % numbers


def text_width(text: str, size: float) -> float:
    """About how wide some text is in a sans-serif font, erring on the wide side."""
    return size * sum(map(_character_width, text))


def _character_width(character: str) -> float:
    if character in "fijlrtI .,:;'|!()[]-":
        return 0.37
    if character in "mwMW@%…" or east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.62
