"""The choices that a user makes about gene trees."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real

from ncmviz.errors import InputError


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options of `read_gene_trees`, except that a taxon map is never a path."""

    taxon_map: str | Mapping[str, Iterable[str]] | None = None
    outgroup: str | Iterable[str] | None = None
    keep: str | Iterable[str] | None = None
    collapse: float | None = None
    support: int | None = None
    rooted: bool | None = None
    locus_per: str | None = None
    burn_in: float = 0.25
    kind: str | None = None

    def __post_init__(self) -> None:
        collapse, support, burn_in = self.collapse, self.support, self.burn_in
        if self.locus_per not in (None, "tree", "file"):
            raise InputError(f"A locus is a 'tree' or a 'file', not {self.locus_per!r}.")
        if collapse is not None and not (isinstance(collapse, Real) and 0 <= collapse < math.inf):
            raise InputError(f"The collapse threshold must be a number from 0, not {collapse!r}.")
        if support is not None and not (isinstance(support, int) and support >= 1):
            raise InputError(f"Support values are counted from 1, so {support!r} picks none.")
        if not (isinstance(burn_in, Real) and 0 <= burn_in < 1):
            raise InputError(
                f"The burn-in is a fraction from 0 up to 1, such as 0.25, not {burn_in!r}."
            )
