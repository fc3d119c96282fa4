"""Can the data tell a network from its reversal? The answer, the two networks, and the evidence."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.direction.second_network import (
    CHOICE_FIELDS,
    Second,
    SecondChooser,
    individuals_of,
    second_of,
)
from ncmviz.app.widgets.controls import answer, note, tab_list
from ncmviz.app.widgets.html_view import box
from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.figures.drawings.pair import draw_displayed_trees, draw_pair
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import CRITERION_NAMES, TABLE_RESAMPLING, term
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.defaults import DEFAULTS_NOTE
from ncmviz.phylo.trees import leaves
from ncmviz.progress import Progress, part
from ncmviz.state.scene import DataSet, Scene
from ncmviz.state.state import State
from ncmviz.studies.direction.compare import compare_displayed, compare_distributions, mimicry
from ncmviz.studies.direction.preference import Preference, preferences
from ncmviz.studies.direction.verdicts import DisplayedVerdict, DistributionVerdict, MimicryVerdict
from ncmviz.studies.lead import NESTED_NOTE, REPLICATES
from ncmviz.text import counted, number, percent

_OPEN = "direction.evidence"
_EVIDENCE = {"fitted": "Fitted lengths", "ncm": "NCM", "displayed": "Displayed trees"}
_CHART_HEIGHT = 250
_KL = (
    "Kullback–Leibler divergence: the log-likelihood that an average locus loses when the fitted "
    "network stands in for the true one."
)
_VARIATION = "Half the sum, over all gene trees, of the gaps between the two probabilities."


class _Comparison(NamedTuple):
    sentence: Markup
    pair: Content
    evidence: Content


class DirectionPanel(Panel):
    depends_on = (*CHOICE_FIELDS, "genes", "prior", _OPEN)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._chooser = SecondChooser(self)
        self._pair, self._evidence = (
            self.view("ncm-two-networks"),
            self.view("ncm-direction-evidence"),
        )
        self.results.children = (box(self._pair, self._evidence, classes="ncm-halves"),)
        self.body.children = (self._chooser.widget, self.results)

    def refresh(self, scene: Scene) -> None:
        second = second_of(scene)
        self._chooser.refresh(scene, second)
        self.results.layout.display = None if second.network else "none"
        if second.network is None:
            self.show_nothing(second.words)
        else:
            self.run(None, partial(self._compare, scene, second), self._show, label="Comparing")

    def _compare(self, scene: Scene, second: Second, progress: Progress) -> _Comparison:
        pair, counts, captions = (
            (scene.network, second.network),
            individuals_of(scene),
            second.captions,
        )
        sample, opened = tuple(counts.items()), scene.option(_OPEN)
        prior = {"tau": scene.tau, "prior_mean": scene.prior_mean}

        def fetch(compute: Callable[..., Any], *key: object, **options: Any) -> Any:
            key = (compute.__name__, pair, *key)
            return self.state.results.fetch(key, lambda: compute(*pair, **options))

        stage = part(progress, 0, 0.7)
        closest = fetch(mimicry, sample, scene.network.key, individuals=counts, progress=stage)
        stage = part(progress, 0.7, 0.8)
        leads = fetch(
            preferences, scene.genes, scene.prior, genes=scene.genes, progress=stage, **prior
        )
        if opened == "fitted":
            evidence = _fitted_evidence(closest, captions)
        elif opened == "displayed":
            evidence = _displayed_evidence(fetch(compare_displayed), captions)
        else:
            options = {"individuals": counts, "progress": part(progress, 0.8, 1), **prior}
            evidence = _ncm_evidence(
                fetch(compare_distributions, sample, scene.prior, **options), captions
            )
        drawing = fetch(draw_pair, captions, names=captions, width=400, height=270)
        return _Comparison(
            _answer(closest, second),
            (drawing, _preference(leads, scene.data)),
            (tab_list(_OPEN, _EVIDENCE, opened, name="Evidence"), evidence),
        )

    def _show(self, found: _Comparison) -> None:
        self.sentence.html = found.sentence
        self._pair.show(found.pair)
        self._evidence.show(found.evidence)


def _answer(closest: MimicryVerdict, second: Second) -> Markup:
    if not closest.same:
        verdict = f"Yes, with about {counted(math.ceil(closest.loci_needed), 'locus', 'loci')}."
        why = "If your network is true, that many are expected to make it 100 times as likely as "
    elif closest.least_kl or closest.error:
        verdict = "Perhaps not."
        why = "Simulated loci show no clear difference between your network and "
    else:
        verdict = "No, not with any number of loci."
        why = "With this sample, your network's gene trees are matched exactly by "
    return html(answer(verdict), " ", why, second.words, ".")


def _fitted_evidence(closest: MimicryVerdict, captions: tuple[str, str]) -> Content:
    fitted = term("fitted", f"At its closest it is {closest.fit.identified}")
    yours = term("your lengths", DEFAULTS_NOTE) if closest.assumed else "your lengths"
    remark = note(
        "Share of loci with ", yours, ", and with the other network ", fitted,
        " to imitate them. ", term("KL divergence", _KL), f": {closest.divergence}.",
    )  # fmt: skip
    return _bars(closest.distributions, captions), remark


def _ncm_evidence(verdict: DistributionVerdict, captions: tuple[str, str]) -> Content:
    remark = note(
        "Share of loci as NCM predicts it, without lengths. ",
        term("Total variation", _VARIATION), f": {verdict.variation}.",
    )  # fmt: skip
    return _bars(verdict, captions), remark


def _displayed_evidence(verdict: DisplayedVerdict, captions: tuple[str, str]) -> Content:
    return draw_displayed_trees(verdict, names=captions), note(
        "The ", term("displayed trees"), " are the same, but gene trees may differ."
        if verdict.same else " differ.",
    )  # fmt: skip


def _bars(verdict: DistributionVerdict, captions: tuple[str, str]) -> Markup:
    """The gene trees whose probabilities differ most, each beside a bar for either network."""
    height = max(4 + 11 * len(list(leaves(verdict.trees[0]))), 46)
    count = max(_CHART_HEIGHT // height, 2)
    longest = max(verdict.first[:count].max(), verdict.second[:count].max())

    def bar(probability: float) -> Markup:
        fill = tag("i", style=f"width:{0.8 * probability / longest:.1%}")
        return tag("div", fill, percent(probability))

    rows = (
        (draw_tree(tree, width=104, height=height), tag("div", bar(first), bar(second)))
        for tree, first, second in zip(
            verdict.trees[:count], verdict.first, verdict.second, strict=False
        )
    )
    heading = note("Gene tree" if verdict.same else "Differ most", inline=True)
    key = tag("div", (tag("div", tag("i"), caption) for caption in captions), class_="ncm-row")
    return tag("div", heading, key, rows, class_="ncm-bars")


def _preference(leads: dict[CriterionName, Preference], data: DataSet) -> Markup:
    lines = []
    for criterion, lead in leads.items():
        words: Content = " finds them equally good."
        if total := lead.total:
            size = number(abs(total), max(1, 1 - math.floor(math.log10(abs(total)))))
            unit = "log L" if criterion_named(criterion).sign > 0 else "extra lineages"
            wins = percent(lead.wins if total > 0 else 1 - lead.wins)
            meaning = f"How often it wins in {REPLICATES:,} resamples of the loci. "
            meaning += TABLE_RESAMPLING * data.may_pool_trees
            support = html(" (", term("support", meaning), f" {wins})") * (not lead.nested)
            words = f" prefers {'yours' if total > 0 else 'the other'} by {size} {unit}", support
        lines.append((CRITERION_NAMES[criterion], words))
    caveat = note(NESTED_NOTE) * lead.nested
    heading = tag("h3", "On the loaded data")
    return tag("div", heading, joined(tag("br"), lines), caveat, class_="ncm-preference")
