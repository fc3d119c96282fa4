"""Options that several commands have."""

import math
from argparse import ArgumentParser


def add_tau_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tau",
        metavar="T",
        type=float,
        default=math.inf,
        help="the longest edge that the prior allows, in coalescent units (default: inf)",
    )


def add_prior_mean_option(parser: ArgumentParser, *, can_fit: bool = False) -> None:
    parser.add_argument(
        "--prior-mean",
        metavar="M",
        type=number_or_fit if can_fit else float,
        default=1.0,
        help="the prior's mean edge length before the cut-off"
        + ", or 'fit' for the likeliest" * can_fit
        + " (default: 1)",
    )


def number_or_fit(text: str) -> float | str:
    return text if text == "fit" else float(text)


def sample(text: str) -> int | dict[str, int]:
    """The value of `--individuals`.

    >>> sample("2"), sample("A=2,B=0")
    (2, {'A': 2, 'B': 0})
    """
    if "=" not in text:
        return int(text)
    pairs = (item.rpartition("=") for item in text.split(","))
    return {species.strip(): int(count) for species, _, count in pairs}
