"""The table of the leading and the pinned networks."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import button, note, picture_button
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.app.widgets.thumbnails import thumbnail
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.coalescent.resampling import resampled_totals, win_shares
from ncmviz.coalescent.scores import scores_by_topology
from ncmviz.errors import InputError
from ncmviz.figures.glossary import TABLE_RESAMPLING, term
from ncmviz.formats.networks import parse_network, parse_networks
from ncmviz.inference.results import Scored
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene, with_renames
from ncmviz.text import decimals, number, score_text
from ncmviz.ties import ranks

_LEADERS = 10
_REPLICATES = 400
_MAX_PASTED = 40
_MAX_DECIMALS = 3
_WINS = (
    "How often each of these leaders comes first under the sorted criterion when the loci are "
    "drawn again."
)
_FITTED = "The common-mechanism log-likelihood, with lengths and γ fitted to the data."


@dataclass(frozen=True)
class Leader:
    rank: int
    scored: Scored
    wins: float | None = None


def leaders_of(
    ranking: CandidateRanking, name: CriterionName, genes: GeneTrees, progress: Progress
) -> tuple[Leader, ...]:
    criterion, best = criterion_named(name), ranking.top(name, _LEADERS)
    places = ranks([criterion.loss(scored.score(name)) for scored in best]).tolist()
    # A few networks are no contest, and while τ moves the full ranking is about to follow.
    if len(best) == 1 or ranking.kind in ("few", "leaders"):
        return tuple(map(Leader, places, best))
    networks, prior = [scored.network for scored in best], ranking.prior
    scores = criterion.sign * scores_by_topology(networks, genes, name, prior, progress=progress)
    shares = win_shares(resampled_totals(scores, genes, replicates=_REPLICATES))
    return tuple(map(Leader, places, best, shares))


class LeaderTable:
    def __init__(self, panel: Panel) -> None:
        self._state, self._fitting, self._reading = panel.state, panel.new_job(), panel.new_job()
        self._markup = panel.view("ncm-leaders")
        self.widget = box(
            JobBar(self._fitting), JobBar(self._reading), self._markup, classes="ncm-column"
        )
        self._sorted_by: CriterionName = "ncm"
        self._leaders: Sequence[Leader] = ()
        self._pins: dict[str, Scored] = {}
        panel.actions |= {
            "fit": self._fit,
            "unpin": self._unpin,
            "load": lambda text: self._state.edit(parse_network(text)),
            "pin": lambda text: self._state.pin([parse_network(text)]),
            "paste": self._paste,
        }
        self._state.ranker.searching.observe(lambda _: self._draw(), "running")

    def show(
        self, sorted_by: CriterionName, leaders: Sequence[Leader], pins: dict[str, Scored]
    ) -> None:
        self._sorted_by, self._leaders, self._pins = sorted_by, leaders, pins
        self._draw()

    def clear(self) -> None:
        self.show(self._sorted_by, (), {})

    def _paste(self, text: str) -> None:
        species = self._state.scene.network.species

        def read(_: Progress) -> list[Network]:
            networks = parse_networks(text)
            if len(networks) > _MAX_PASTED:
                raise InputError(
                    f"Pin at most {_MAX_PASTED} networks at once, not {len(networks)}."
                )
            for network in networks:
                if network.species != species:
                    raise InputError(
                        f"A pinned network must have the species {', '.join(species)}; "
                        f"this one has {', '.join(network.species)}."
                    )
            return networks

        if text.strip():
            self._reading.start(read, self._state.pin, label="Reading")

    def _unpin(self, name: str) -> None:
        self._state.update(pins=tuple(pin for pin in self._state.scene.pins if pin.name != name))

    def _fit(self, _: str) -> None:
        scene, results = self._state.scene, self._state.results
        rows = (*self._pins.values(), *(leader.scored for leader in self._leaders))
        networks = [scored.network for scored in rows]

        def work(progress: Progress) -> None:
            from ncmviz.coalescent.fitting.fit import fit

            for done, network in enumerate(networks):
                if results.get(key := _fit_key(scene, network)) is None:
                    stage = nth_part(progress, done, len(networks))
                    results.put(key, fit(network, scene.genes, progress=stage).log_likelihood)
                    self._fitting.post(self._draw)

        self._fitting.start(work, lambda _: None, label="Fitting")

    def _draw(self) -> None:
        scene, sorted_by = self._state.scene, self._sorted_by
        if not self._leaders:
            self._markup.html = _other_pins(scene)
            return
        pooled = scene.data.genes.by_locus is None
        head = (
            "Network",
            *map(self._sorter, CRITERIA),
            term("Wins", _WINS + f" {TABLE_RESAMPLING}" * pooled),
            term("Fitted", _FITTED),
        )
        pinned = dict(scene.comparable_pins)
        rows = [
            self._row(name, pinned[name], scored, _unpin(name, "unpin"))
            for name, scored in self._pins.items()
            if name in pinned
        ]
        # The leaders of a search under way have not yet met their closest rivals.
        is_searching = self._state.ranker.searching.running
        places = _decimals_that_separate(self._leaders, sorted_by)
        for leader in self._leaders:
            network = leader.scored.network
            toggle = button("pin", "pin", network, classes="ncm-quiet")
            rows.append(
                self._row(
                    str(leader.rank),
                    network,
                    leader.scored,
                    None if network in pinned.values() else toggle,
                    wins=None if is_searching else leader.wins,
                    places=places,
                )
            )
        header = tag("thead", tag("tr", (tag("th", cell, scope="col") for cell in head)))
        table = tag("table", header, tag("tbody", rows), class_="ncm-table")
        self._markup.html = html(_other_pins(scene), table)

    def _sorter(self, name: CriterionName) -> Markup:
        label = criterion_named(name).label
        title = label + " ▾" * (name == self._sorted_by)
        return button(title, "sort", name, classes=f"ncm-quiet ncm-{name}", hint=f"Rank by {label}")

    def _row(
        self,
        label: str,
        network: Network,
        scored: Scored,
        toggle: Content,
        *,
        wins: float | None = None,
        places: int | None = None,
    ) -> Markup:
        scene = self._state.scene
        picture = picture_button(
            candidate_drawing(network, 128, 78), "load", network, hint=f"Edit {network}", classes=""
        )
        fitted = self._state.results.get(_fit_key(scene, network))
        cells = (
            tag(
                "div",
                tag("div", tag("b", label, title=label), toggle),
                picture,
                class_="ncm-leader",
            ),
            *(
                number(scored.score(name), places)
                if places and name == self._sorted_by
                else score_text(scored.score(name))
                for name in CRITERIA
            ),
            None if wins is None else f"{wins:.0%}",
            button("fit", "fit", classes="ncm-quiet") if fitted is None else score_text(fitted),
        )
        is_current = network == scene.network
        return tag("tr", (tag("td", cell) for cell in cells), aria_current=is_current and "true")


def _fit_key(scene: Scene, network: Network) -> Hashable:
    unrenamed = with_renames(network, scene.data.renames[::-1])
    return "fitted score", scene.unrenamed.data.genes, unrenamed


def _decimals_that_separate(leaders: Sequence[Leader], name: CriterionName) -> int | None:
    """None if the usual decimals already show different ranks as different scores."""
    scores = {leader.rank: leader.scored.score(name) for leader in leaders}.values()
    if len(set(map(score_text, scores))) == len(scores):
        return None
    wider = range(max(map(decimals, scores)) + 1, _MAX_DECIMALS)
    apart = (places for places in wider if len({number(s, places) for s in scores}) == len(scores))
    return next(apart, _MAX_DECIMALS)


def _unpin(name: str, text: str) -> Markup:
    return button(text, "unpin", name, classes="ncm-quiet", hint=f"Unpin {name}")


def _other_pins(scene: Scene) -> Markup:
    others = [
        (tag("b", name, title=str(network)), _unpin(name, "unpin"))
        for name, network in scene.pins
        if network.species != scene.network.species
    ]
    return note("Pinned on other species: ", joined(" ", others)) if others else html()


@lru_cache(maxsize=512)
def _idle(network: Network) -> tuple[int, ...]:
    return tuple(idle_reticulations(network))


def candidate_drawing(network: Network, width: int, height: int) -> Markup:
    """A thumbnail that points out reticulations which only stand in for a length."""
    idle = _idle(network)
    remark = note("○ length, not gene flow", inline=True) if idle else None
    return html(thumbnail(network, width, height, hollow=idle), remark)
