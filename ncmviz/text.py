"""Numbers as the app and the figures write them."""

import math
from fractions import Fraction

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SHORT_FRACTION = 13
"""Characters."""


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    """
    >>> print(number(-1971.547), number(0.25, 2, signed=True))
    −1,971.5 +0.25
    """
    text = f"{value:{'+' * signed}z,.{decimals}f}"
    return text.replace("-", "−").replace("inf", "∞")


def decimals(score: float) -> int:
    """Enough decimals to tell networks apart, and none for a whole number."""
    return 0 if score.is_integer() else 1 if abs(score) >= 100 else 3


def score_text(score: float) -> str:
    return number(score, decimals(score))


def tau_text(tau: float) -> str:
    return "∞" if math.isinf(tau) else f"{tau:.6g}"


def is_short(value: float | Fraction | None) -> bool:
    return isinstance(value, Fraction) and len(str(value)) <= _SHORT_FRACTION


def chance(value: float | Fraction, *, digits: int = 4) -> str:
    """A fraction if it is short, and else a decimal.

    >>> print(chance(Fraction(5, 46656)), chance(Fraction(1, 3) ** 30), chance(0.54404))
    5/46656 4.857×10⁻¹⁵ 0.544
    """
    if is_short(value):
        return str(value)
    number, _, power = f"{float(value):.{digits}g}".partition("e")
    return f"{number}×10{str(int(power)).translate(_SUPERSCRIPTS)}" if power else number


def percent(share: float) -> str:
    """Never rounded to all or to nothing.

    >>> print(*map(percent, [1, 0.99999, 0.256, 0.0012, 1e-9, 0]))
    100% >99.9% 25.6% 0.12% <0.01% 0%
    """
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    if 0 < share < 1e-4:
        return "<0.01%"
    return f"{100 * share:.{3 if share >= 0.1 else 2}g}%"


def amount(value: float, *, signed: bool = False) -> str:
    """A count or a score, to about three digits.

    >>> print(amount(-1971.5), amount(12.34), amount(3.0), amount(0.22314, signed=True))
    −1,972 12.3 3 +0.223
    """
    sign = "+" if signed and value else ""
    text = f"{value:{sign},.0f}" if abs(value) >= 100 else f"{value:{sign}z.3g}"
    return text.replace("-", "−")
