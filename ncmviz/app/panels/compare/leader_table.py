"""The table of the leading and the pinned networks."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ncmviz.app.widgets.html_view import HtmlView, box, button
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.coalescent.criteria import CriterionName, as_loss, tie_classes
from ncmviz.coalescent.resampling import resampled_totals, win_shares
from ncmviz.coalescent.scores import extra_lineages, ncm_probabilities
from ncmviz.errors import InputError
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.glossary import TABLE_RESAMPLING
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.formats.networks import parse_networks
from ncmviz.inference.results import Scored
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.state import State
from ncmviz.text import score_text

_LEADERS = 10
_REPLICATES = 400
MAX_PINS = 40


@dataclass(frozen=True)
class _Row:
    label: str
    scored: Scored
    wins: float | None = None
    is_pin: bool = False


class LeaderTable:
    def __init__(self, state: State) -> None:
        self._state = state
        self._job, self._fitting = state.new_job(), state.new_job()
        self._markup = HtmlView(on_action=self._act, classes="ncm-leaders")
        self.widget = box(
            JobBar(self._job), JobBar(self._fitting), self._markup, classes="ncm-column"
        )
        self._criterion: CriterionName = "ncm"
        self._source: tuple[CandidateRanking, Scored, Mapping[str, Scored]] | None = None
        self._rows: list[_Row] = []
        self._fitted: dict[Network, float] = {}
        self._fitted_to: GeneTrees | None = None

    def clear(self) -> None:
        self._job.cancel()
        self._fitting.cancel()
        self._source, self._rows, self._fitted = None, [], {}
        self._markup.html = ""

    def prepare(self, ranking: CandidateRanking, genes: GeneTrees) -> None:
        """Work the rows out in advance, so that they reach the page in the plot's frame."""
        _leaders(ranking, self._criterion, genes)

    def show(
        self, ranking: CandidateRanking, current: Scored, pinned: Mapping[str, Scored]
    ) -> None:
        self._source = (ranking, current, pinned)
        criterion, genes = self._criterion, self._state.scene.genes
        # The data may have changed while the table was out of sight, and so not cleared.
        if genes is not self._fitted_to:
            self._fitting.cancel()
            self._fitted, self._fitted_to = {}, genes

        def done(leaders: tuple[_Row, ...]) -> None:
            self._rows = [
                *(_Row(name, scored, is_pin=True) for name, scored in pinned.items()),
                *leaders,
            ]
            self._draw()

        self._job.start(lambda _: _leaders(ranking, criterion, genes), done, label="Resampling")

    def pin_text(self, text: str) -> None:
        species = self._state.scene.network.species

        def read(_: Progress) -> list[Network]:
            networks = parse_networks(text)
            if len(networks) > MAX_PINS:
                raise InputError(f"Pin at most {MAX_PINS} networks at once, not {len(networks)}.")
            for network in networks:
                if network.species != species:
                    raise InputError(
                        f"A pinned network must have the species {', '.join(species)}; "
                        f"this one has {', '.join(network.species)}."
                    )
            return networks

        self._fitting.start(read, self._state.pin, label="Reading")

    def _act(self, action: str, value: str) -> None:
        scene = self._state.scene
        if action == "sort" and self._source:
            self._criterion = "mdc" if value == "mdc" else "ncm"
            self.show(*self._source)
        elif action == "fit":
            self._fit()
        elif action == "unpin":
            self._state.update(pins=tuple(pin for pin in scene.pins if pin.name != value))
        elif action == "load":
            self._state.update(network=parse_networks(value)[0])
        elif action == "pin":
            self._state.pin(parse_networks(value))

    def _fit(self) -> None:
        genes = self._state.scene.genes
        networks = [r.scored.network for r in self._rows if r.scored.network not in self._fitted]

        def note(network: Network, log_likelihood: float) -> None:
            self._fitted[network] = log_likelihood
            self._draw()

        def work(progress: Progress) -> None:
            from ncmviz.coalescent.fitting.fit import fit

            for done, network in enumerate(networks):
                stage = nth_part(progress, done, len(networks))
                self._fitting.post(
                    note, network, fit(network, genes, progress=stage).log_likelihood
                )

        self._fitting.start(work, lambda _: None, label="Fitting")

    def _draw(self) -> None:
        genes = self._state.scene.genes
        wins = (
            "How often each of these leaders comes first under the sorted criterion when the loci "
            "are drawn again." + f" {TABLE_RESAMPLING}" * (genes.by_locus is None)
        )
        fitted = "The common-mechanism log-likelihood, with lengths and γ fitted to the data."
        head = "".join(
            f'<th scope="col">{cell}</th>'
            for cell in (
                "Network",
                self._sorter("ncm"),
                self._sorter("mdc"),
                term("Wins", wins),
                term("Fitted", fitted),
            )
        )
        body = "".join(map(self._row, self._rows))
        self._markup.html = (
            f'<table class="ncm-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
        )

    def _sorter(self, criterion: CriterionName) -> str:
        title = criterion.upper() + " ▾" * (criterion == self._criterion)
        classes = f"ncm-quiet ncm-{criterion}"
        return button(
            title, "sort", criterion, classes=classes, hint=f"Rank by {criterion.upper()}"
        )

    def _row(self, row: _Row) -> str:
        network, scene = row.scored.network, self._state.scene
        pins = {pin.name: pin.network for pin in scene.comparable_pins}
        if row.is_pin:
            text, toggle = (
                str(pins.get(row.label, network)),
                button("unpin", "unpin", row.label, classes="ncm-quiet"),
            )
        else:
            text = str(network)
            toggle = (
                "" if network in pins.values() else button("pin", "pin", text, classes="ncm-quiet")
            )
        fitted = self._fitted.get(network)
        cells = (
            f'<div class="ncm-leader"><div><b>{plain(row.label)}</b>{toggle}</div>'
            f'<button type="button" data-action="load" data-value="{plain(text)}" '
            f'title="Edit {plain(text)}">{thumbnail(network, 142, 78)}</button></div>',
            score_text(row.scored.log_likelihood),
            score_text(row.scored.mdc_cost),
            "" if row.wins is None else f"{row.wins:.0%}",
            button("fit", "fit", text, classes="ncm-quiet")
            if fitted is None
            else score_text(fitted),
        )
        current = ' aria-current="true"' * (network == scene.network)
        return f"<tr{current}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


@lru_cache(maxsize=1)
def _leaders(
    ranking: CandidateRanking, criterion: CriterionName, genes: GeneTrees
) -> tuple[_Row, ...]:
    leaders = ranking.top(criterion, _LEADERS)
    classes = tie_classes(np.array([as_loss(s.score(criterion), criterion) for s in leaders]))
    ranks = map(str, np.searchsorted(classes, classes) + 1)
    # A lone network has no contest, and while τ moves the full ranking is about to follow.
    if len(leaders) == 1 or ranking.kind == "leaders":
        return tuple(map(_Row, ranks, leaders))
    networks = [scored.network for scored in leaders]
    if criterion == "ncm":
        scores = np.log(ncm_probabilities(networks, genes, tau=ranking.board.tau))
    else:
        scores = -extra_lineages(networks, genes)
    shares = win_shares(resampled_totals(scores, genes, replicates=_REPLICATES))
    return tuple(map(_Row, ranks, leaders, shares))


def thumbnail(network: Network, width: int, height: int) -> str:
    # Equal networks may differ in γ, which decides which of two edges is drawn as the arrow.
    return _thumbnail(network, tuple(network.gammas.items()), width, height)


@lru_cache(maxsize=512)
def _thumbnail(network: Network, _gammas: object, width: int, height: int) -> str:
    idle = idle_reticulations(network)
    drawing = draw_network(network, compact=True, width=width, height=height, hollow=idle)
    return drawing + '<span class="ncm-note">○ length, not gene flow</span>' * bool(idle)


def scores_line(scored: Scored) -> str:
    return (
        f'<b class="ncm-ncm">NCM</b> {score_text(scored.log_likelihood)} · '
        f'<b class="ncm-mdc">MDC</b> {score_text(scored.mdc_cost)}'
    )
