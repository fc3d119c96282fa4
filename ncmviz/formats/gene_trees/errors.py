"""Refusals that carry what an interface needs to offer the remedy in place."""

from collections.abc import Mapping

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.options import ANSWERS
from ncmviz.phylo.read_report import ReadReport


class ChoiceNeededError(InputError):
    """The files are sound, but the user must choose.

    `question` is the message without its advice on options, and `report` what was read so far.
    """

    def __init__(self, question: str, advice: str = "", report: ReadReport | None = None) -> None:
        super().__init__(f"{question} {advice}".rstrip())
        self.question = question
        self.report = report or ReadReport()


class OptionNeededError(ChoiceNeededError):
    """Give `option` one of the values in `answers`, which says what each means."""

    def __init__(
        self,
        question: str,
        option: str = "",
        report: ReadReport | None = None,
        answers: Mapping[str, str] | None = None,
    ) -> None:
        self.option, self.answers = option, answers or ANSWERS.get(option, {})
        flag = "--" + option.replace("_", "-")
        ways = [f"{meaning} ({flag} {value})" for value, meaning in self.answers.items()]
        advice = f"Choose: {'; or '.join(ways)}. In Python, give read_gene_trees {option}=."
        super().__init__(question, advice if ways else "", report)


class UnrootedError(ChoiceNeededError):
    """Give `outgroup`, one of the species in `report.species_of`, or `rooted=True`."""


class MapNeededError(ChoiceNeededError):
    """Give `taxon_map`, perhaps `report.proposed_rule`."""


class TooManySpeciesError(ChoiceNeededError):
    """Give `keep`."""


class NotAMapError(InputError):
    """A text that was taken for a taxon map names none of the leaves."""
