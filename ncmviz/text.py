"""Numbers and lists as the app, the figures and the messages write them."""

import math
from collections.abc import Sequence
from fractions import Fraction

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SHORT_FRACTION = 13
"""Characters."""


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    """
    >>> print(number(-1971.547), number(0.25, 2, signed=True))
    −1,971.5 +0.25
    >>> number(543.45 + 1e-12) == number(543.45 - 1e-12)
    True
    """
    value = float(f"{value:.11g}")  # Or the order of a sum would decide which way a half goes.
    text = f"{value:{'+' * signed}z,.{decimals}f}"
    return text.replace("-", "−").replace("inf", "∞")


def decimals(score: float) -> int:
    """Enough decimals to tell networks apart, and none for a whole number."""
    return 0 if score.is_integer() else 1 if abs(score) >= 100 else 3


def score_text(score: float) -> str:
    return number(score, decimals(score))


def tau_text(tau: float) -> str:
    return "∞" if math.isinf(tau) else f"{tau:.6g}"


def brief(value: float) -> str:
    """A length or a γ.

    >>> brief(0.12345), brief(1e-9)
    ('0.123', '0')
    """
    return f"{round(value, 3):.3g}"


def is_short(value: float | Fraction | None) -> bool:
    return isinstance(value, Fraction) and len(str(value)) <= _SHORT_FRACTION


def chance(value: float | Fraction, *, digits: int = 4) -> str:
    """A fraction if it is short, and else a decimal.

    >>> print(chance(Fraction(5, 46656)), chance(Fraction(1, 3) ** 30), chance(0.54404))
    5/46656 4.857×10⁻¹⁵ 0.544
    """
    if is_short(value):
        return str(value)
    return _with_power(f"{float(value):.{digits}g}")


def _with_power(text: str) -> str:
    digits, _, power = text.partition("e")
    return f"{digits}×10{str(int(power)).translate(_SUPERSCRIPTS)}" if power else digits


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
    >>> print(amount(1.5e-7))
    1.5×10⁻⁷
    """
    sign, value = "+" if signed and value else "", float(f"{value:.11g}")
    text = f"{value:{sign},.0f}" if abs(value) >= 100 else _with_power(f"{value:{sign}z.3g}")
    return text.replace("-", "−")


def counted(number: float, singular: str, plural: str = "") -> str:
    """
    >>> counted(1, "tree"), counted(2791, "locus", "loci"), counted(1.4, "locus", "loci")
    ('1 tree', '2,791 loci', '1.4 loci')
    """
    return f"{round(number, 6):,.10g} {singular if number == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], *, most: int = 8) -> str:
    """
    >>> listed("ABCDE", most=3)
    'A, B, C and 2 more'
    """
    shown = ", ".join(name if len(name) <= 80 else name[:79] + "…" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
