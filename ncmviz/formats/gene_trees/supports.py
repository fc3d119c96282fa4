"""Support values in the inner labels of gene trees."""

import re

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.phylo.read_report import ReadReport

_NUMBER = re.compile(r"(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")


class Supports:
    """Judges labels such as `95` and `95.2/100`, and remembers their scale."""

    def __init__(self, options: ReadOptions) -> None:
        self._threshold, self._position = options.collapse, options.support
        self._most = 0
        self._highest: float | None = None

    def is_weak(self, label: str) -> bool:
        values = label.split("/")
        if not any(map(_NUMBER.fullmatch, values)):
            return False
        self._most = max(self._most, len(values))
        position = self._position or len(values)
        if position > len(values) or not _NUMBER.fullmatch(values[position - 1]):
            return False
        support = float(values[position - 1])
        self._highest = max(support, self._highest or 0.0)
        return self._threshold is not None and support < self._threshold

    def finish(self, report: ReadReport) -> None:
        """Refuse a threshold that cannot mean what was intended."""
        report.supports = self._most
        threshold = self._threshold
        if not threshold:
            return
        if not self._most:
            raise InputError(
                f"No edge has a support to compare with {threshold:g}. Use trees with supports "
                "as inner labels, as in ((A,B)95,C); or do not collapse."
            )
        if self._highest is None:
            raise InputError(
                f"No edge has a support value in place {self._position or self._most}: "
                f"the labels have at most {self._most}. Pick another."
            )
        if self._highest <= 1 < threshold:
            raise InputError(
                f"All supports lie in 0–1, so collapsing below {threshold:g} would remove every "
                f"edge that has one. Give the threshold on that scale, such as {threshold / 100:g}."
            )
        which = ""
        if self._most > 1:
            which = f", going by value {self._position or self._most} of {self._most}"
        scale = f" Supports reach {self._highest:g}." if threshold <= 1 < self._highest else ""
        report.notes.append(f"Collapsed edges with support below {threshold:g}{which}.{scale}")
