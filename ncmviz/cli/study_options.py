"""What the options of `ncmviz study` and `ncmviz heterotachy` have in common."""

from argparse import Namespace
from typing import Any


def numbers(text: str) -> list[float]:
    return [float(word) for word in text.split(",")]


def whole_numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    """The options that were typed. The rest stay None, so that the library's defaults apply."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
