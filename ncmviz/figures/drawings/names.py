"""Make species' names fit, while keeping them apart."""

import re
from collections.abc import Callable, Iterator, Sequence

from ncmviz.figures.svg import text_width

_GENUS = re.compile(r"^([A-Z])(?:[a-z]{2,}[ _]|\.[ _]?)(?=[a-z]{3})")
_FEWEST_LETTERS = 3


def without_genus(names: Sequence[str], initial: str = r"\1. ") -> list[str]:
    """Anopheles gambiae as A. gambiae, unless that would confuse two species."""
    short = [_GENUS.sub(initial, name) for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)


def shorten(names: Sequence[str], room: float) -> list[str]:
    """The fullest form that fits `room` ems and keeps the names distinct. Three letters stay.

    >>> shorten(["Anopheles_gambiae", "Anopheles_merus"], 5), shorten(["Macaca", "Mandrillus"], 2)
    (['gambiae', 'merus'], ['Mac…', 'Man…'])
    """
    for form in _whole_forms(names):
        if all(text_width(name, 1) <= room for name in form):
            return form
    for cut in (_cut_end, _cut_middle, _cut_start):
        short = [_fitted(name, room, cut) for name in form]
        if len(set(short)) == len(set(names)):
            return short
    # They differ only in the middle, so they are numbered. Hovering shows them in full.
    return [f"{_fitted(name, room - 1, _cut_end)}{place}" for place, name in enumerate(form, 1)]


def _whole_forms(names: Sequence[str]) -> Iterator[list[str]]:
    yield list(names)
    yield (initials := without_genus(names))
    yield without_genus(initials, "")


def _fitted(name: str, room: float, cut: Callable[[str, int], str]) -> str:
    if len(name) <= _FEWEST_LETTERS + 1 or text_width(name, 1) <= room:
        return name
    cuts = (cut(name, kept) for kept in range(min(len(name), int(3 * room)), _FEWEST_LETTERS, -1))
    return next((text for text in cuts if text_width(text, 1) <= room), cut(name, _FEWEST_LETTERS))


def _cut_end(name: str, kept: int) -> str:
    return f"{name[:kept]}…"


def _cut_middle(name: str, kept: int) -> str:
    return f"{name[: kept // 3]}…{name[kept // 3 - kept :]}"


def _cut_start(name: str, kept: int) -> str:
    return f"…{name[-kept:]}"
