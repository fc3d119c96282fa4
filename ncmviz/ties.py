"""When two scores count as equal."""

from typing import Any


def tie_margin(score: Any) -> Any:
    """How far from a score (or each of an array) another may lie and still tie with it.

    The rule is relative; the small constant lets scores that should be 0 tie despite rounding.
    """
    return 1e-9 * abs(score) + 1e-11
