"""Compile the four-taxon fits ahead of their first use."""

from ncmviz.heterotachy.infinite_sites import infinite_sites


def warm() -> None:
    # Every model and the mixture share these signatures.
    infinite_sites("AC+BD", 0.1)
