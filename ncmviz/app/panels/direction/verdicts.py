"""A network beside its reversal, and three verdicts on whether data can tell them apart."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.direction import evidence
from ncmviz.app.panels.direction.choice import (
    CHOICE_FIELDS,
    chosen,
    individuals_control,
    individuals_of,
    set_individuals,
)
from ncmviz.app.panels.direction.second_network import RivalList
from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.figures.plots.direction import NAMES, PLOTTED_TREES, DistributionFigure, draw_pair
from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, part
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import compare_displayed, compare_distributions, mimicry
from ncmviz.studies.direction.preference import preferences
from ncmviz.studies.direction.verdicts import DistributionVerdict

Result = TypeVar("Result")

_QUESTIONS = ("Same displayed trees?", "Same NCM distribution?", "Can the second mimic it?")
_HINT = "Click a verdict for its evidence."
_TREES, _DISTRIBUTIONS, _MIMICRY = range(3)


class _Slot:
    """HTML in a box of its own, which can fade while its successor is worked out."""

    def __init__(
        self, *, on_action: Callable[[str, str], None] | None = None, classes: str = ""
    ) -> None:
        self.markup = HtmlView(on_action=on_action)
        self.box = box(self.markup, classes=f"ncm-slot {classes}")

    def fill(self, html: str) -> None:
        self.markup.html = html
        self.box.remove_class("ncm-stale")


class DirectionPanel(Panel):
    depends_on = (*CHOICE_FIELDS, "genes", "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._open = _DISTRIBUTIONS
        self._latest: dict[str, tuple[Hashable, Any]] = {}
        self._plotted: DistributionVerdict | None = None
        self._rivals = RivalList(state)
        self._pair, self._data = _Slot(), _Slot(classes="ncm-preference")
        self._sample = HtmlView(
            on_action=lambda action, value: set_individuals(state, action, value),
            classes="ncm-row ncm-sample",
        )
        self._cards = [_Slot(on_action=self._choose) for _ in _QUESTIONS]
        self._answers = ["", "", ""]
        self._figure = DistributionFigure(height=240)
        self._plot = Plot(
            self._figure.figure,
            description="Gene-tree probabilities under both networks",
            hover=self._hover,
        )
        self._details = HtmlView(classes="ncm-details")
        self._evidence = box(self._plot, self._details, classes="ncm-evidence")
        self._results = box(
            box(self._pair.box, self._data.box, classes="ncm-two-networks"),
            self._sample,
            box(*(card.box for card in self._cards), classes="ncm-verdicts"),
            self._evidence,
            classes="ncm-column",
        )
        self.body.children = (box(self._rivals.widget, self._results, classes="ncm-direction"),)

    def refresh(self, scene: Scene) -> None:
        self._rivals.refresh()
        choice = chosen(scene)
        other = choice.network
        self._results.layout.display = "none" if other is None else None
        if other is None:
            self.job.cancel()
            self.sentence.html = choice.refusal
            return
        hint = "Their topologies are the same." if other == scene.network else _HINT
        self.sentence.html = (
            f"Can data tell your network (first) from {choice.name} (second)? {hint}"
        )
        self._sample.html = individuals_control(scene)
        self._show_cards()
        self._evidence.add_class("ncm-stale")
        for slot in (self._pair, self._data, *self._cards):
            slot.box.add_class("ncm-stale")
        opened = self._open
        self.job.start(
            lambda progress: self._work(scene, other, opened, progress),
            lambda _: None,
            label="Comparing",
        )

    def _work(self, scene: Scene, other: Network, opened: int, progress: Progress) -> None:
        """Each result is shown as it comes, the quickest first."""
        pair, counts, post = (scene.network, other), individuals_of(scene), self.job.post
        sample = (pair, tuple(counts.items()))

        def answer(card: int, verdict: Any, details: Callable[[Any], str]) -> None:
            post(self._answer, card, str(verdict))
            if card == opened:
                post(self._show_evidence, verdict, details(verdict))

        width, height = (390, 166) if len(other.species) <= 6 else (660, 230)
        drawing = self._kept("pair", pair, lambda: draw_pair(*pair, width=width, height=height))
        post(self._pair.fill, drawing)
        displayed = self._kept("displayed", pair, lambda: compare_displayed(*pair))
        answer(_TREES, displayed, evidence.displayed_evidence)
        distributions = self._kept(
            "distributions",
            (sample, scene.tau),
            lambda: compare_distributions(
                *pair, tau=scene.tau, individuals=counts, progress=part(progress, 0, 0.1)
            ),
        )
        answer(_DISTRIBUTIONS, distributions, evidence.distribution_evidence)
        table = self._kept(
            "data",
            (pair, scene.genes, scene.tau),
            lambda: evidence.preference_table(
                preferences(*pair, scene.genes, tau=scene.tau, progress=part(progress, 0.1, 0.2))
            ),
        )
        post(self._data.fill, table)
        imitation = self._kept(
            "mimicry",
            (sample, str(scene.network)),
            lambda: mimicry(*pair, individuals=counts, progress=part(progress, 0.2, 1)),
        )
        answer(_MIMICRY, imitation, evidence.mimicry_evidence)

    def _kept(self, name: str, key: Hashable, compute: Callable[[], Result]) -> Result:
        """A result is worked out again only when what it depends on has changed."""
        if name not in self._latest or self._latest[name][0] != key:
            self._latest[name] = key, compute()
        return self._latest[name][1]

    def _answer(self, card: int, text: str) -> None:
        word, _, reason = text.partition(" ")
        self._answers[card] = f"<b>{word}</b> {plain(reason)}"
        self._cards[card].box.remove_class("ncm-stale")
        self._show_cards()

    def _show_cards(self) -> None:
        for card, (question, answer) in enumerate(zip(_QUESTIONS, self._answers, strict=True)):
            self._cards[card].markup.html = (
                f'<button type="button" class="ncm-tile" data-action="verdict" data-value="{card}" '
                f'aria-pressed="{str(card == self._open).lower()}">'
                f"<strong>{card + 1}. {question}</strong><span>{answer or '…'}</span></button>"
            )

    def _show_evidence(self, verdict: object, html: str) -> None:
        if isinstance(verdict, DistributionVerdict):
            self._plotted = verdict
            self._figure.show(verdict)
        self._plot.layout.display = None if verdict is self._plotted else "none"
        self._details.html = html
        self._evidence.remove_class("ncm-stale")

    def _choose(self, action: str, value: str) -> None:
        self._open = int(value)
        self.refresh(self.state.scene)

    def _hover(self, pointer: Pointer) -> str:
        verdict, place = self._plotted, round(pointer.x) - 1
        if verdict is None or not 0 <= place < min(len(verdict.trees), PLOTTED_TREES):
            return ""
        chances = zip(NAMES, (verdict.first[place], verdict.second[place]), strict=True)
        lines = "".join(f"<div>{name}: {chance:.4g}</div>" for name, chance in chances)
        return evidence.small_tree(verdict.trees[place]) + lines
