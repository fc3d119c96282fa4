"""Support values of gene trees, as inner labels or in brackets."""

import re

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.phylo.read_report import ReadReport

_NUMBER = re.compile(r"(\d++\.?\d*+|\.\d++)([eE][-+]?\d++)?")
_NOTED = re.compile(
    rf"(?:\[(?=[.\d]++\])|[\[&,:;](?:prob|posterior|pp1|B|bootstrap|support|label)=\"?)"
    rf"({_NUMBER.pattern})[\"\],:;]"
)
"""RAxML's [95], and the keys of MrBayes, BEAST, ASTRAL, NHX and FigTree."""
_AFTER_CLADE = re.compile(r"\)\s*+(?![.\d])[^\s:,()\[\0]*+\s*+(:[^,()\[\0]*+)?\[([-+.\deE]++)\]")


def noted_support(comment: str) -> str | None:
    """
    >>> noted_support("[95]"), noted_support("[&&NHX:S=x:B=80]"), noted_support("[&rate=2]")
    ('95', '80', None)
    """
    found = _NOTED.search(comment)
    return found[1] if found else None


def has_noted_supports(text: str) -> bool:
    return "[" in text and bool(_NOTED.search(text))


def with_supports_as_labels(text: str) -> str:
    """Move each `[support]` that follows a clade with no support of its own into its label."""
    return _AFTER_CLADE.sub(r")\2\1", text)


class Supports:
    """Judges labels such as `95` and `95.2/100`, and remembers their scale."""

    def __init__(self, options: ReadOptions) -> None:
        self._threshold, self._position = options.collapse, options.support
        self._most = 0
        self._highest: float | None = None
        self._is_any_weak = False

    def is_weak(self, label: str) -> bool:
        values = (noted_support(label) or label).split("/")
        if not any(map(_NUMBER.fullmatch, values)):
            return False
        self._most = max(self._most, len(values))
        position = self._position or len(values)
        if position > len(values) or not _NUMBER.fullmatch(values[position - 1]):
            return False
        support = float(values[position - 1])
        self._highest = max(support, self._highest or 0.0)
        is_weak = support < (self._threshold or 0)
        self._is_any_weak |= is_weak
        return is_weak

    def finish(self, report: ReadReport) -> None:
        """Refuse a threshold that cannot mean what was intended."""
        report.supports = self._most
        threshold = self._threshold
        if not threshold:
            if self._position:
                report.had_no_effect("The choice of support", "no threshold to collapse is set")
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
        below = f"support below {threshold:g}{which}"
        if self._is_any_weak:
            report.notes.append(f"Collapsed edges with {below}.{scale}")
        else:
            report.notes.append(f"Collapsing had no effect: no edge has a {below}.{scale}")
