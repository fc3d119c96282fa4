"""The one exception that bad input raises."""

from numbers import Integral, Real


class InputError(ValueError):
    """Input that ncmviz cannot use. The message names the place, the cause and the remedy."""


def shown(value: object) -> str:
    """A value that should have been a number, for a message."""
    return f"{float(value):g}" if isinstance(value, Real) else repr(value)


def check_count(value: int, name: str, *, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")


def check_seed(seed: int) -> None:
    check_count(seed, "The seed", least=0, most=2**64)
