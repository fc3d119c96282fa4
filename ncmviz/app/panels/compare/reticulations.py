"""The best score against the number of reticulations, and whether each gain is real."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.leader_table import candidate_drawing
from ncmviz.app.widgets.controls import button, picture_button, select, table
from ncmviz.app.widgets.plot import Plot
from ncmviz.coalescent.criteria import CRITERIA
from ncmviz.errors import InputError
from ncmviz.figures.glossary import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.reticulations import reticulation_plot
from ncmviz.formats.networks import parse_network
from ncmviz.inference.effort import search_effort
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.network import Network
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
        self._asked: frozenset[tuple[int, float]] = frozenset()
        """The slow tests that the user asked for, by number of reticulations and τ."""
        self._genes: object = None
        self.actions = {
            "load": lambda text: state.edit(parse_network(text)),
            "test": self._ask,
            "most": partial(self._set, "_most"),
            "replicates": partial(self._set, "_replicates"),
        }
        self._controls, self._table = self.view("ncm-row"), self.view("ncm-levels")
        self._plot = Plot(description="Best score against the number of reticulations")
        self.results.children = (self._plot, self._table)
        self.body.children = (self._controls, self.results)

    def refresh(self, scene: Scene, *, asked: bool = False) -> None:
        if scene.genes is not self._genes:
            self._genes = scene.genes
            self._most, self._asked = None, frozenset()
        genes, tau, results = scene.genes, scene.tau, self.state.results
        chosen, replicates = self._most, self._replicates
        wanted = frozenset(count for count, at in self._asked if at == tau)

        def work(progress: Progress) -> _Found:
            most = chosen or results.fetch(("quick limit", genes), lambda: _quick_most(scene))
            self.job.post(self._show_controls, most)
            curves = results.fetch(
                ("reticulation curves", genes, tau, most),
                lambda: reticulation_curves(
                    genes, reticulations=most, tau=tau, progress=part(progress, 0, 0.4)
                ),
            )
            counts, refusals = [], {}
            for count in range(1, most + 1):
                try:
                    check_testable(genes, count, replicates)
                except InputError as error:
                    refusals[count] = str(error)
                    continue
                if count in wanted or seconds_to_test(genes, count, replicates) <= _UNASKED_SECONDS:
                    counts.append(count)
            found = _Found(curves, {}, refusals)
            for done, count in enumerate(counts):
                key = ("reticulation test", genes, tau, count, replicates)
                if (test := results.get(key)) is None:
                    self.report(found)
                    stage = nth_part(part(progress, 0.4, 1), done, len(counts))
                    test = reticulation_test(
                        genes, reticulations=count, replicates=replicates, tau=tau, progress=stage
                    )
                    results.put(key, test)
                found = replace(found, tests={**found.tests, count: test})
            return found

        self.sentence.html = _sentence(None)
        label = "Testing" if wanted else "Searching"
        self.run(
            (genes, tau, chosen, replicates, wanted), work, self._show, label=label, asked=asked
        )

    def _show(self, found: _Found) -> None:
        self.sentence.html, self._table.html = _sentence(found), _table(found)
        self._plot.show(reticulation_plot(found.curves, found.tests.values(), height=275))
        self._show_controls(found.most)

    def _show_controls(self, most: int) -> None:
        counts = ((count, str(count)) for count in range(1, MAX_RETICULATIONS + 1))
        sizes = ((count, f"{count:,}") for count in (40, 200, 1000))
        simulate = select("Simulate", "replicates", sizes, self._replicates)
        self._controls.html = html(
            tag("span", select("Search up to", "most", counts, most), " ", term("reticulations")),
            tag("span", simulate, " data sets for the ", term("gain from nothing", _NOTHING)),
        )

    def _ask(self, count: str) -> None:
        self._asked |= {(int(count), self.state.scene.tau)}
        self.refresh(self.state.scene, asked=True)

    def _set(self, name: str, value: str) -> None:
        setattr(self, name, int(value))
        self._asked = frozenset()
        self.refresh(self.state.scene, asked=True)


def _quick_most(scene: Scene) -> int:
    for count in (3, 2):
        effort = search_effort(scene.genes, reticulations=count)
        if effort.seconds <= _UNASKED_SECONDS:
            return count
    return 1


def _sentence(found: _Found | None) -> Markup:
    warning = html(
        ("Neither ", NCM, " nor ", MDC, " can choose the number of reticulations: "),
        "both reward them even on data from a tree.",
    )
    if found is None or 1 not in found.tests:
        return warning
    real = 0
    while (test := found.tests.get(real + 1)) and test.p_value("ncm") <= LEVEL:
        real += 1
    if real == 0:
        return warning + " Here even the first gains no more under NCM than a tree's data would."
    first = "the first gains" if real == 1 else f"the first {real} gain"
    rest = ", and the next does not" if test else ", and the next is untested"
    return warning + f" Here {first} more under NCM than expected from nothing{rest}."


def _table(found: _Found) -> Markup:
    counts = range(found.most + 1)
    width = min(160, 700 // len(counts) - 14)

    def picture(network: Network) -> Markup:
        drawing = candidate_drawing(network, width, 76)
        return picture_button(drawing, "load", network, hint=f"Edit {network}")

    rows: list[list[Content]] = [
        [CRITERION_NAMES[name], *(picture(s.network) for s in best_up_to(found.curves[name]))]
        for name in CRITERIA
    ]
    rows.append(["Real?", "", *(_verdict(found, count) for count in counts[1:])])
    notes = dict.fromkeys(caveat for test in found.tests.values() for caveat in test.caveats)
    header = ["Best with", "a tree", *(f"up to {count}" for count in counts[1:])]
    return html(table(header, rows), tag("div", " ".join(notes), class_="ncm-note"))


def _verdict(found: _Found, count: int) -> Markup:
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
