"""A network beside its reversal, and three verdicts on whether data can tell them apart."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.direction.second_network import (
    CHOICE_FIELDS,
    SecondList,
    individuals_control,
    individuals_of,
    second_of,
    set_individuals,
)
from ncmviz.app.widgets.controls import (
    note,
    picture_button,
    table,
)
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.app.widgets.thumbnails import small_tree
from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.figures.drawings.fit import draw_fit
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.drawings.pair import NAMES, draw_displayed_trees, draw_pair
from ncmviz.figures.glossary import CRITERION_NAMES, TABLE_RESAMPLING, term
from ncmviz.figures.plots.distribution import PLOTTED_TREES, DistributionFigure
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.defaults import DEFAULTS_NOTE
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import compare_displayed, compare_distributions, mimicry
from ncmviz.studies.direction.preference import Preference, preferences
from ncmviz.studies.direction.verdicts import DisplayedVerdict, DistributionVerdict, MimicryVerdict
from ncmviz.studies.lead import NESTED_NOTE, REPLICATES
from ncmviz.text import chance, number, percent

_QUESTIONS = ("Same displayed trees?", "Same NCM distribution?", "Can the second mimic it?")
_TREES, _DISTRIBUTIONS, _MIMICRY = range(3)
_SHOWN_TREES = 3
_PATIENCE_SECONDS = 0.1
_KL = (
    "Kullback–Leibler divergence: the log-likelihood that an average locus loses when the fitted "
    "network stands in for the true one."
)
_VARIATION = "Half the sum, over all gene trees, of the gaps between the two probabilities."


class _Comparison(NamedTuple):
    """As far as it has come."""

    pair: Content
    verdicts: tuple[Any, ...] = ()
    evidence: Content = None
    preference: Content = None


class DirectionPanel(Panel):
    depends_on = (*CHOICE_FIELDS, "genes", "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._open = _DISTRIBUTIONS
        self.actions = {"verdict": self._choose, "individuals": partial(set_individuals, state)}
        self._list = SecondList(self)
        self._pair, self._data = self.view(), self.view("ncm-preference")
        self._sample, self._cards = self.view("ncm-row ncm-sample"), self.view("ncm-verdicts")
        self._details = self.view("ncm-details")
        self._figure = DistributionFigure(height=240)
        self._plot = Plot(
            self._figure.figure,
            description="Gene-tree probabilities under both networks",
            hover=self._hover,
        )
        self.results.children = (
            box(self._pair, self._data, classes="ncm-two-networks"),
            self._sample,
            self._cards,
            box(self._plot, self._details, classes="ncm-evidence"),
        )
        self.body.children = (box(self._list.widget, self.results, classes="ncm-direction"),)

    def refresh(self, scene: Scene) -> None:
        second = second_of(scene)
        self._list.refresh(scene, second)
        if second.network is None:
            self.results.layout.display = "none"
            self.show_nothing(second.words)
            return
        hint = "Click a verdict for its evidence."
        if second.network == scene.network:
            hint = "Their topologies are the same."
        question = html(
            "Can data tell your network (first) from ", second.words, " (second)? ", hint
        )
        self.results.layout.display, self._sample.html = None, individuals_control(scene)
        compare = partial(self._compare, scene, second.network, self._open)
        self.run(None, compare, partial(self._show, question), label="Comparing")

    def _compare(
        self, scene: Scene, other: Network, opened: int, progress: Progress
    ) -> _Comparison:
        """Slow work shows what it has so far. Each step is kept under what it depends on."""
        pair, counts, tau = (scene.network, other), individuals_of(scene), scene.tau
        width, height = (390, 166) if len(other.species) <= 6 else (660, 230)
        due, reported = time.monotonic() + _PATIENCE_SECONDS, None

        def fetch(compute: Callable[..., Any], *key: object, **options: Any) -> Any:
            key = (compute.__name__, pair, *key)
            return self.state.results.fetch(key, lambda: compute(*pair, **options))

        def stage(start: float, stop: float) -> Progress:
            def advance(fraction: float) -> None:
                nonlocal reported
                progress(fraction)
                if reported is not found and time.monotonic() > due:
                    self.report(reported := found)

            return part(advance, start, stop)

        def add(verdict: Any) -> _Comparison:
            is_open = len(found.verdicts) == opened
            evidence = _EVIDENCE[opened](verdict) if is_open else found.evidence
            return found._replace(verdicts=(*found.verdicts, verdict), evidence=evidence)

        sample = tuple(counts.items())
        found = _Comparison(fetch(draw_pair, width=width, height=height))
        found = add(fetch(compare_displayed))
        options: dict[str, Any] = {"individuals": counts, "tau": tau, "progress": stage(0, 0.1)}
        found = add(fetch(compare_distributions, sample, tau, **options))
        options = {"genes": scene.genes, "tau": tau, "progress": stage(0.1, 0.2)}
        found = found._replace(
            preference=_preference(fetch(preferences, scene.genes, tau, **options))
        )
        options = {"individuals": counts, "progress": stage(0.2, 1)}
        return add(fetch(mimicry, sample, scene.network.key, **options))

    def _show(self, question: Markup, found: _Comparison) -> None:
        self.sentence.html = question
        self._pair.show(found.pair)
        self._data.show(found.preference)
        self._cards.show(_card(card, found.verdicts, self._open) for card in range(len(_QUESTIONS)))
        self._details.show(found.evidence)
        plotted = self._plotted
        self._plot.layout.display = None if plotted else "none"
        if plotted:
            self._figure.show(plotted)

    @property
    def _plotted(self) -> DistributionVerdict | None:
        verdicts = self.result.verdicts if self.result else ()
        return verdicts[self._open] if self._open == _DISTRIBUTIONS < len(verdicts) else None

    def _choose(self, card: str) -> None:
        self._open = int(card)
        self.refresh(self.state.scene)

    def _hover(self, pointer: Pointer) -> Content:
        verdict, place = self._plotted, round(pointer.x) - 1
        if verdict is None or not 0 <= place < min(len(verdict.trees), PLOTTED_TREES):
            return None
        chances = zip(NAMES, (verdict.first[place], verdict.second[place]), strict=True)
        lines = [tag("div", f"{name}: {chance(value)}") for name, value in chances]
        return small_tree(verdict.trees[place]), lines


def _card(card: int, verdicts: Sequence[Any], opened: int) -> Markup:
    word, _, reason = str(verdicts[card] if card < len(verdicts) else "…").partition(" ")
    question = tag("strong", f"{card + 1}. {_QUESTIONS[card]}")
    content = question, tag("span", tag("b", word), " ", reason)
    return picture_button(content, "verdict", card, pressed=card == opened, classes="ncm-tile")


def _displayed_evidence(verdict: DisplayedVerdict) -> Content:
    return note(
        "The ", term("displayed trees"), ", with equal ones in one column. Only their topologies "
        "count here, so gene trees may still tell the networks apart.",
    ), draw_displayed_trees(verdict)  # fmt: skip


def _distribution_evidence(verdict: DistributionVerdict) -> Content:
    variation = f"{verdict.total_variation:.6g}"
    if verdict.error is not None:
        variation = f"{verdict.total_variation:.3g} ± {verdict.error:.1g} (a standard error)"
    trees = verdict.trees[:_SHOWN_TREES]
    rows = (
        (small_tree(tree), chance(first, digits=3), chance(second, digits=3))
        for tree, first, second in zip(trees, verdict.first, verdict.second, strict=False)
    )
    heading = "Gene tree" if verdict.same else "Differs most"
    return note(term("Total variation", _VARIATION), ": ", variation), table(
        (heading, *NAMES), rows
    )


def _mimicry_evidence(verdict: MimicryVerdict) -> Content:
    truth = draw_network(verdict.truth, width=320, height=200, lengths=True, gammas=True)
    fitted = draw_fit(verdict.fit, width=320, height=200)
    figures = (
        tag("figure", tag("figcaption", "First, taken as true"), truth),
        tag("figure", tag("figcaption", "Second, at its closest"), fitted),
    )
    return tag("div", figures, class_="ncm-halves"), note(
        f"{DEFAULTS_NOTE} " * verdict.assumed, "The fit has the least ", term("KL divergence", _KL),
        " under the ", term("common mechanism"),
        "; “?” marks a number that makes no difference to it.",
    )  # fmt: skip


_EVIDENCE: tuple[Callable[[Any], Content], ...] = (
    _displayed_evidence,
    _distribution_evidence,
    _mimicry_evidence,
)


def _preference(found: dict[CriterionName, Preference]) -> Markup:
    rows = []
    for criterion, lead in found.items():
        cells = "Neither", "a tie", f"{lead.wins:.0%} first"
        if total := lead.total:
            decimals = max(1, 1 - math.floor(math.log10(abs(total))))
            unit = "log L" if criterion_named(criterion).sign > 0 else "cost"
            wins = percent(lead.wins if total > 0 else 1 - lead.wins)
            cells = NAMES[total < 0], f"{number(abs(total), decimals)} {unit}", wins
        rows.append((CRITERION_NAMES[criterion], *cells[:2], "—" if lead.nested else cells[2]))
    meaning = f"How often it wins in {REPLICATES:,} redraws of the loci. A tie counts one half."
    caveat = NESTED_NOTE if lead.nested else TABLE_RESAMPLING * (lead.genes.by_locus is None)
    return html(
        tag("h3", "On the loaded data"),
        table(("", "Prefers", "By", term("Resampled", meaning)), rows),
        caveat and note(caveat),
    )
