"""The best score against the number of reticulations, and whether each gain is real."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from bokeh.models import Row

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.leader_table import thumbnail
from ncmviz.app.panels.labs.parts import picture_button
from ncmviz.app.widgets.html_view import HtmlView, box, button, select, table
from ncmviz.app.widgets.plot import Plot
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.errors import InputError
from ncmviz.figures.page import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.reticulations import reticulation_plot
from ncmviz.formats.networks import parse_network
from ncmviz.inference.effort import search_effort
from ncmviz.progress import Progress, nth_part, part
from ncmviz.state.scene import MAX_RETICULATIONS, Scene
from ncmviz.state.state import State
from ncmviz.studies.reticulations import (
    LEVEL,
    Curves,
    ReticulationTest,
    best_up_to,
    check_testable,
    reticulation_curves,
    reticulation_test,
    seconds_to_test,
)

_UNASKED_SECONDS = 8
"""Work forecast to take longer than this waits for a click."""
_NOTHING = (
    "The best network with one reticulation fewer is fitted under the common mechanism. Data sets "
    "like yours are simulated from it and searched in the same way. The band holds the middle 90% "
    "of their gains, and p is the share that gain as much as your data."
)


@dataclass(frozen=True)
class _Found:
    scene: Scene
    curves: Curves
    tests: Mapping[int, ReticulationTest]
    refusals: Mapping[int, str]

    @property
    def most(self) -> int:
        return len(self.curves["ncm"].by_reticulations) - 1


class ReticulationsPanel(Panel):
    depends_on = ("genes", "tau")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._most: int | None = None
        self._replicates = 200
        self._found: _Found | None = None
        self._genes: object = None
        self._controls = HtmlView(on_action=self._act, classes="ncm-row")
        self._plot = Plot(description="Best score against the number of reticulations")
        self._table = HtmlView(on_action=self._act, classes="ncm-levels")
        self._results = box(self._plot, self._table, classes="ncm-column")
        self.body.children = (self._controls, self._results)

    def refresh(self, scene: Scene) -> None:
        self._found, self.sentence.html = None, _sentence(None)
        self._results.add_class("ncm-stale")
        if scene.genes is not self._genes:
            self._genes, self._most = scene.genes, None
        chosen, replicates = self._most, self._replicates

        def work(progress: Progress) -> None:
            genes = scene.genes
            most = chosen or _quick_most(scene)
            self.job.post(self._show_controls, most)
            curves = reticulation_curves(
                genes, reticulations=most, tau=scene.tau, progress=part(progress, 0, 0.4)
            )
            refusals = {}
            for count in range(1, most + 1):
                try:
                    check_testable(genes, count, replicates)
                except InputError as error:
                    refusals[count] = str(error)
            quick = [
                count
                for count in range(1, most + 1)
                if count not in refusals
                and seconds_to_test(genes, count, replicates) <= _UNASKED_SECONDS
            ]
            found = _Found(scene, curves, {}, refusals)
            self._post(found)
            self._test(found, quick, replicates, part(progress, 0.4, 1))

        self.job.start(work, lambda _: None, label="Searching")

    def _test(self, found: _Found, counts: list[int], replicates: int, progress: Progress) -> None:
        for done, count in enumerate(counts):
            test = reticulation_test(
                found.scene.genes,
                reticulations=count,
                replicates=replicates,
                tau=found.scene.tau,
                progress=nth_part(progress, done, len(counts)),
            )
            found = replace(found, tests={**found.tests, count: test})
            self._post(found)

    def _post(self, found: _Found) -> None:
        figure = reticulation_plot(found.curves, found.tests.values(), height=275)
        self.job.post(self._show, found, figure, _table(found))

    def _show(self, found: _Found, figure: Row, html: str) -> None:
        self._found, self.sentence.html, self._table.html = found, _sentence(found), html
        self._plot.show(figure)
        self._results.remove_class("ncm-stale")

    def _show_controls(self, most: int) -> None:
        counts = ((count, str(count)) for count in range(1, MAX_RETICULATIONS + 1))
        sizes = ((count, f"{count:,}") for count in (40, 200, 1000))
        self._controls.html = (
            f"<span>{select('Search up to', 'most', counts, most)} {term('reticulations')}</span>"
            f"<span>{select('Simulate', 'replicates', sizes, self._replicates)} data sets for the "
            f"{term('gain from nothing', _NOTHING)}</span>"
        )

    def _act(self, action: str, value: str) -> None:
        if action == "load":
            self.state.update(network=parse_network(value))
        elif action == "test":
            if found := self._found:
                test = partial(self._test, found, [int(value)], self._replicates)
                self.job.start(test, lambda _: None, label="Testing")
        else:
            if action == "most":
                self._most = int(value)
            else:
                self._replicates = int(value)
            self.refresh(self.state.scene)


def _quick_most(scene: Scene) -> int:
    for count in (3, 2):
        effort = search_effort(scene.genes, reticulations=count)
        if effort.seconds <= _UNASKED_SECONDS:
            return count
    return 1


def _sentence(found: _Found | None) -> str:
    warning = (
        f"Neither {NCM} nor {MDC} can choose the number of reticulations: both "
        "reward them even on data from a tree."
    )
    if found is None or 1 not in found.tests:
        return warning
    real = 0
    while (test := found.tests.get(real + 1)) and test.p_value("ncm") <= LEVEL:
        real += 1
    if real == 0:
        return f"{warning} Here even the first gains no more under NCM than a tree's data would."
    first = "the first gains" if real == 1 else f"the first {real} gain"
    rest = ", and the next does not" if test else ", and the next is untested"
    return f"{warning} Here {first} more under NCM than expected from nothing{rest}."


def _table(found: _Found) -> str:
    counts = range(found.most + 1)
    width = min(160, 700 // len(counts) - 14)
    rows = [
        [CRITERION_NAMES[criterion]]
        + [
            picture_button(thumbnail(s.network, width, 76), "load", s.network, f"Edit {s.network}")
            for s in best_up_to(found.curves[criterion])
        ]
        for criterion in CRITERIA
    ]
    rows.append(["Real?", "", *(_verdict(found, count) for count in counts[1:])])
    notes = dict.fromkeys(caveat for test in found.tests.values() for caveat in test.caveats)
    return table(["Best with", "a tree", *(f"up to {count}" for count in counts[1:])], rows) + (
        f'<div class="ncm-note">{" ".join(notes)}</div>'
    )


def _verdict(found: _Found, count: int) -> str:
    if count in found.refusals:
        return term("cannot be tested", found.refusals[count])
    if not (test := found.tests.get(count)):
        return button("Test it", "test", count, classes="ncm-quiet")
    passed = [criterion.upper() for criterion in CRITERIA if test.p_value(criterion) <= LEVEL]
    verdict = ("no evidence", f"by {''.join(passed)} only", "yes, by both")[len(passed)]
    gains = (
        f"{name.upper()} gains {gain:,.1f}, against {low:,.1f} to {high:,.1f} from nothing."
        for name, gain in test.gains.items()
        for low, high in [test.band(name)]
    )
    null = test.null.newick(lengths=False, gammas=False)
    return term(verdict, f"{' '.join(gains)} The level is 5%, and the null network {null}")
