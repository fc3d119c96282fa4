"""Whether what a student or a teacher wrote is the value that the app works out."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction

from ncmviz.errors import InputError

_NUMBER = re.compile(
    r"(?P<value>[-+]?(?:\d+/0*[1-9]\d*|(?P<digits>\d+\.?\d*|\.\d+)(?:e(?P<power>[-+]?\d\d?))?))"
    r"(?P<percent>%?)",
    re.ASCII | re.IGNORECASE,
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?%?")
_PLAIN = str.maketrans("−–⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "---0123456789")
_LONGEST = 100


def read_number(text: str) -> tuple[float, float]:
    """A number as people type it or copy it from the screen, and how far it may be rounded.

    A single digit is taken as exact, or 0.2 would pass for anything from 0.15 to 0.25.

    >>> [read_number(text) for text in ("−1,971.5", "0,25", "45%", "1/4", "0.2")]
    [(-1971.5, 0.05), (0.25, 0.005), (0.45, 0.005), (0.25, 0.0), (0.2, 0.0)]
    """
    plain = "".join(text.split()).replace("×10", "e").translate(_PLAIN)
    plain = plain.replace(",", "" if _THOUSANDS.fullmatch(plain) else ".")
    if len(plain) > _LONGEST or not (found := _NUMBER.fullmatch(plain)):
        raise InputError(f"{text[:40]!r} is not a number. Write it as 12, 0.25, 1/4 or 25%.")
    scale = 100 if found["percent"] else 1
    whole, _, decimals = (found["digits"] or "").partition(".")
    rounding = 0.5 * 10.0 ** (int(found["power"] or 0) - len(decimals)) / scale
    is_rounded = len((whole + decimals).lstrip("0")) > 1
    return float(Fraction(found["value"]) / scale), rounding * is_rounded


def is_near(written: str, value: float, tolerance: float | None = None) -> bool:
    """Within the tolerance, or else right in every digit that was written.

    >>> is_near("0.17", 1 / 6), is_near("0.16", 1 / 6), is_near("0.16", 1 / 6, 0.01)
    (True, False, True)
    """
    number, rounding = read_number(written)
    allowed = rounding if tolerance is None else tolerance
    return abs(number - value) <= allowed + 1e-9 * abs(value)


def right_choice(choices: Iterable[str], value: float | Fraction | str) -> int:
    """The place of the choice that equals the value, or for a number the nearest."""
    choices = list(choices)
    if isinstance(value, str):
        folded = [choice.casefold() for choice in choices]
        if value.casefold() not in folded:
            listed = ", ".join(map(repr, choices))
            raise InputError(f"It is {value!r}, which is not among the choices: {listed}.")
        return folded.index(value.casefold())
    try:
        gaps = [abs(read_number(choice)[0] - value) for choice in choices]
    except InputError as error:
        raise InputError(f"It is a number, so the choices must be numbers too. {error}") from None
    nearest = [place for place, gap in enumerate(gaps) if math.isclose(gap, min(gaps))]
    if len(nearest) > 1:
        raise InputError(f"It is {float(value):g}, which is as near to one choice as to another.")
    return nearest[0]
