"""Both scores of the current network, their change since the last edit, and its ranks."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.coalescent.criteria import MDC, NCM, Criterion
from ncmviz.figures.glossary import term
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.phylo.rooting import looks_unrooted
from ncmviz.progress import Progress, nth_part
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.scores import setting_for
from ncmviz.state.state import State
from ncmviz.text import decimals, number, score_text
from ncmviz.ties import tie_margin

_TITLES = {NCM: "NCM log L", MDC: "MDC cost"}
_QUICKEST_FIRST = (MDC, NCM)
_GRACE_SECONDS = 0.25
"""How long the scores from before an edit stay, so that quick work makes one repaint."""


@dataclass
class _Scores:
    """What is known so far."""

    now: dict[Criterion, float] = field(default_factory=dict)
    before: dict[Criterion, float] = field(default_factory=dict)


class ScoreCard:
    def __init__(self, state: State) -> None:
        self._state, self._job = state, state.new_job()
        self._scores = _Scores()
        self._timer: asyncio.TimerHandle | None = None
        self._markup = HtmlView()
        self.widget = box(self._markup, JobBar(self._job), classes="ncm-column ncm-scores")
        self._draw()
        state.watch(["network", "genes", "prior"], self._rescore)
        state.watch(["genes"], self._draw)
        state.watch(["ranking", "reticulations"], self._redraw)
        state.ranker.following.observe(self._redraw, ["stopped", "problem"])
        self._job.observe(lambda change: None if change.new else self._draw(), "running")

    def _rescore(self, scene: Scene) -> None:
        if scene.data is NO_DATA:
            return
        state, scores = self._state, _Scores()
        stages = [
            (known, network, criterion)
            for known, network in ((scores.now, scene.network), (scores.before, state.previous))
            for criterion in _QUICKEST_FIRST
            if network
        ]

        def note(known: dict[Criterion, float], criterion: Criterion, score: float) -> None:
            known[criterion] = score
            self._redraw()

        def work(progress: Progress) -> None:
            for done, (known, network, criterion) in enumerate(stages):
                stage = nth_part(progress, done, len(stages))
                score = state.scores.one(criterion.key, network, scene.genes, scene.prior, stage)
                self._job.post(note, known, criterion, score)

        self._scores = scores
        self._timer = self._timer or asyncio.get_running_loop().call_later(
            _GRACE_SECONDS, self._draw
        )
        self._job.start(work, lambda _: None, label="Scoring")

    def _redraw(self, _: Any = None) -> None:
        if self._timer is None:
            self._draw()

    def _draw(self, _: Any = None) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        cards = tag("div", map(self._card, _TITLES), class_="ncm-score-pair")
        self._markup.html = html(cards, _notes(self._state.scene))

    def _card(self, criterion: Criterion) -> Markup:
        score, before = self._scores.now.get(criterion), self._scores.before.get(criterion)
        change: Content = None
        if score is None:
            value = "–"
            rank: Content = "scoring…" if self._job.running else "stopped" * self._job.stopped
        else:
            value, rank = score_text(score), self._rank(criterion, score)
            change = None if before is None else _change(criterion, score, before)
        return tag(
            "div",
            tag("div", term(_TITLES[criterion]), change),
            tag("div", tag("span", value, class_="ncm-score-value")),
            tag("div", rank, class_="ncm-note ncm-score-rank"),
            class_=f"ncm-score ncm-{criterion.key}",
        )

    def _rank(self, criterion: Criterion, score: float) -> Content:
        scene, ranking, key = self._state.scene, self._state.ranking, criterion.key
        if ranking is None or ranking.kind == "few":
            return None
        is_behind = setting_for(key, ranking.prior) != setting_for(key, scene.prior)
        if ranking.kind == "leaders" or is_behind:
            job = self._state.ranker.following
            return "ranking stopped" if job.stopped or job.problem else "ranking…"
        place, count = ranking.table.rank(key, score), ranking.candidates
        known = ranking.known_ranks(key)
        ordinal = f"{place:,}" if place <= known else f"below {known}"
        if not ranking.proved:
            return term("rank"), f" {ordinal} of {count:,} nearby"
        if scene.is_candidate:
            return term("rank"), f" {ordinal} of {count:,}"
        why = "The candidates are binary, and have no more reticulations than is set under Compare."
        better = f"{place - 1:,}" if place <= known else f"{known} or more"
        return term("not a candidate", why), f"; {better} of {count:,} beat it"


def _change(criterion: Criterion, score: float, before: float) -> Markup:
    difference = score - before
    if abs(difference) <= tie_margin(score):
        text = "no change"
    else:
        verdict = "better" if criterion.loss(difference) < 0 else "worse"
        places = max(decimals(score), decimals(before), 2 * (abs(difference) < 0.1))
        # A large change has no room for decimals.
        text = f"{number(difference, places * (abs(difference) < 100), signed=True)} {verdict}"
    return tag(
        "span", text, class_="ncm-note ncm-score-change", title=f"{text} since the last edit"
    )


def _notes(scene: Scene) -> Content:
    if scene.data is NO_DATA:
        return None
    in_data, in_network = set(scene.data.genes.species), set(scene.network.species)
    notes = [
        f"{wording}: {', '.join(sorted(names))}."
        for wording, names in (
            ("Left out of the gene trees, as the network lacks them", in_data - in_network),
            ("In no gene tree", in_network - in_data),
        )
        if names
    ]
    if looks_unrooted(scene.network):
        notes.append(
            "The root is scored as a polytomy. To root SNaQ's output, paste it under Data."
        )
    return tag("div", " ".join(notes), class_="ncm-note") if notes else None
