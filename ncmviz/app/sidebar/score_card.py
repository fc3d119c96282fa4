"""Both scores of the current network, their change since the last edit, and its ranks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ncmviz.app.widgets.html_view import HtmlView, box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.errors import InputError
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.phylo.network import Network
from ncmviz.phylo.rooting import looks_unrooted
from ncmviz.progress import Progress
from ncmviz.state.scene import NO_DATA, Scene
from ncmviz.state.state import State
from ncmviz.text import decimals, number, score_text
from ncmviz.ties import tie_margin

if TYPE_CHECKING:
    from ncmviz.coalescent.criteria import CriterionName

_TITLES: dict[CriterionName, str] = {"ncm": "NCM log L", "mdc": "MDC cost"}


@dataclass(frozen=True)
class _Scores:
    scene: Scene
    now: dict[CriterionName, float]
    before: dict[CriterionName, float] | None


class ScoreCard:
    def __init__(self, state: State) -> None:
        self._state = state
        self._job = state.new_job()
        self._scores: _Scores | None = None
        self._markup = HtmlView()
        self._fading = box(self._markup, classes="ncm-column")
        self.widget = box(self._fading, JobBar(self._job), classes="ncm-column ncm-scores")
        self._draw(state.scene)
        state.watch(["network", "genes", "tau"], self._rescore)
        state.watch(["ranking"], self._rerank)

    def _rescore(self, scene: Scene) -> None:
        if scene.data is NO_DATA:
            return
        previous = self._state.previous

        def work(progress: Progress) -> _Scores:
            from ncmviz.state.cache import scored

            def both(network: Network) -> dict[CriterionName, float]:
                scores = scored(network, scene.genes, scene.tau, progress)
                return {"ncm": scores.log_likelihood, "mdc": scores.mdc_cost}

            return _Scores(scene, both(scene.network), both(previous) if previous else None)

        self._fading.add_class("ncm-stale")
        self._job.start(work, self._show, label="Scoring", failed=self._refuse)

    def _rerank(self, scene: Scene) -> None:
        if not self._job.running:
            self._draw(scene)

    def _show(self, scores: _Scores | None) -> None:
        self._scores = scores
        self._draw(self._state.scene)
        self._fading.remove_class("ncm-stale")

    def _refuse(self, error: InputError) -> None:
        self._show(None)
        self._job.problem = str(error)

    def _draw(self, scene: Scene) -> None:
        cards = "".join(self._card(criterion, scene) for criterion in _TITLES)
        self._markup.html = f'<div class="ncm-score-pair">{cards}</div>{_notes(scene)}'

    def _card(self, criterion: CriterionName, scene: Scene) -> str:
        value, change, rank = "–", "", ""
        if scores := self._scores:
            score = scores.now[criterion]
            value = score_text(score)
            if scores.before:
                change = _change(criterion, score, scores.before[criterion])
            rank = _rank(criterion, score, scores.scene, scene)
        return (
            f'<div class="ncm-score ncm-{criterion}">'
            f"<div>{term(_TITLES[criterion])}{change}</div>"
            f'<div><span class="ncm-score-value">{value}</span></div>'
            f'<div class="ncm-note ncm-score-rank">{rank}</div></div>'
        )


def _change(criterion: CriterionName, score: float, before: float) -> str:
    difference = score - before
    if abs(difference) <= tie_margin(score):
        text = "no change"
    else:
        verdict = "better" if (difference > 0) == (criterion == "ncm") else "worse"
        places = max(decimals(score), decimals(before), 2 * (abs(difference) < 0.1))
        text = f"{number(difference, places, signed=True)} {verdict}"
    return f'<span class="ncm-note ncm-score-change" title="Since the last edit">{text}</span>'


def _rank(criterion: CriterionName, score: float, scored: Scene, scene: Scene) -> str:
    ranking = scene.ranking
    if ranking is None or ranking.kind == "few":
        return ""
    if ranking.kind == "leaders" or (criterion == "ncm" and ranking.board.tau != scored.tau):
        return "ranking…"
    place, count = ranking.board.rank(criterion, score), len(ranking.board)
    if not ranking.proved:
        return f"{term('rank')} {place:,} of {count:,} nearby"
    if replace(scene, network=scored.network).is_candidate:
        return f"{term('rank')} {place:,} of {count:,}"
    why = "The candidates are binary, and have no more reticulations than is set under Compare."
    return f"{term('would rank', why)} {place:,} beside {count:,}"


def _notes(scene: Scene) -> str:
    if scene.data is NO_DATA:
        return ""
    in_data, in_network = set(scene.data.genes.species), set(scene.network.species)
    notes = [
        f"{wording}: {plain(', '.join(sorted(names)))}."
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
    return f'<div class="ncm-note">{" ".join(notes)}</div>' if notes else ""
