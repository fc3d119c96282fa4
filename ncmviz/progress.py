"""How long computations report progress, and how they are stopped."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called often with the fraction done. It stops the work by raising, usually `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback whose result is no longer wanted."""


def silent(fraction: float) -> None:
    """The default progress callback."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """The callback for a stage that covers `start` to `stop` of the whole work."""
    return lambda fraction: progress(start + fraction * (stop - start))


def nth_part(progress: Progress, index: int, count: int) -> Progress:
    """The callback for one of `count` equal stages, counted from 0."""
    return part(progress, index / count, (index + 1) / count)
