"""The table of the leading and the pinned networks."""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

from ncmviz.app.panels.base import Panel
from ncmviz.app.panels.compare.claims import candidate_drawing
from ncmviz.app.widgets.controls import button, note, picture_button
from ncmviz.app.widgets.html_view import box
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.coalescent.criteria import ALL_CRITERIA, CRITERIA, CriterionName, criterion_named
from ncmviz.coalescent.resampling import resampled_totals, win_shares
from ncmviz.coalescent.scores import scores_by_topology
from ncmviz.errors import InputError
from ncmviz.figures.glossary import TABLE_RESAMPLING, term
from ncmviz.formats.networks import parse_network, parse_networks
from ncmviz.inference.results import Scored
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.ml_ranking import MlRanking
from ncmviz.state.ranking import LEADERS, CandidateRanking
from ncmviz.state.scene import Scene
from ncmviz.state.searches import problem_of
from ncmviz.text import decimals, number, score_text
from ncmviz.ties import ranks

_REPLICATES = 400
_MAX_PASTED = 40
_MAX_DECIMALS = 3
_SUPPORT = (
    "Bootstrap support: how often each of these leaders comes first under the ranking criterion "
    "when the loci are resampled."
)


@dataclass(frozen=True)
class Leader:
    rank: int
    scored: Scored
    support: float | None = None


def leaders_of(
    ranking: CandidateRanking, name: CriterionName, genes: GeneTrees | None, progress: Progress
) -> tuple[Leader, ...]:
    """The leaders by NCM or MDC. Given the gene trees, they get their bootstrap support."""
    if name not in CRITERIA:
        return ()
    criterion, best = criterion_named(name), ranking.top(name, LEADERS)
    places = ranks([criterion.loss(scored.score(name)) for scored in best]).tolist()
    # A few networks are no contest, and while τ moves the full ranking is about to follow.
    if genes is None or len(best) == 1 or ranking.kind in ("few", "leaders"):
        return tuple(map(Leader, places, best, strict=True))
    networks, prior = [scored.network for scored in best], ranking.prior
    scores = criterion.sign * scores_by_topology(networks, genes, name, prior, progress=progress)
    shares = win_shares(resampled_totals(scores, genes, replicates=_REPLICATES))
    return tuple(map(Leader, places, best, shares, strict=True))


class LeaderTable:
    def __init__(self, panel: Panel) -> None:
        self._state, self._reading = panel.state, panel.new_job()
        self._markup = panel.view("ncm-leaders")
        self._contest: Hashable = None
        self.widget = box(JobBar(self._reading), self._markup, classes="ncm-column")
        panel.actions |= {
            "unpin": self._unpin,
            "pin": lambda text: self._state.pin([parse_network(text)]),
            "paste": self._paste,
        }

    def show(
        self,
        ranked_by: CriterionName,
        leaders: Sequence[Leader],
        pins: dict[str, Scored],
        truth: Scored | None,
        ml: MlRanking,
        with_support: bool,
    ) -> None:
        scene, pinned = self._state.scene, dict(self._state.scene.comparable_pins)
        # The leaders of a search under way have not yet met their closest rivals.
        with_support &= ranked_by in CRITERIA and not self._state.ranker.searching.running

        def score(scored: Scored, name: CriterionName) -> float:
            fitted = ml.fits.get(scored.network)
            return fitted.log_likelihood if name == "ml" and fitted else scored.score(name)

        by_rank = {leader.rank: score(leader.scored, ranked_by) for leader in leaders}
        places = _decimals_that_separate(by_rank.values())

        def cell(scored: Scored, name: CriterionName) -> str:
            if math.isnan(value := score(scored, name)):
                return "…" if name == "ml" and self._state.fits.fitting.running else "–"
            return number(value, places) if places and name == ranked_by else score_text(value)

        def row(
            label: str, scored: Scored, toggle: Content, support: float | None = None
        ) -> Markup:
            network = pinned.get(label, scored.network)
            is_true = truth and network == truth.network
            mark = tag("span", "★ true", class_="ncm-truth") if is_true else None
            drawing = candidate_drawing(network, 118, 78)
            first = (
                tag("div", tag("b", label, title=label), mark, toggle),
                picture_button(drawing, "load", network, hint=f"Edit {network}", classes=""),
            )
            cells = (
                tag("div", first, class_="ncm-leader"),
                *(cell(scored, name) for name in ALL_CRITERIA),
                *["" if support is None else f"{support:.0%}"] * with_support,
            )
            is_current = network == scene.network
            return tag("tr", (tag("td", c) for c in cells), aria_current=is_current and "true")

        def pin_button(network: Network) -> Markup | None:
            is_pinned = network in pinned.values()
            return None if is_pinned else button("pin", "pin", network, classes="ncm-quiet")

        rows = [row(name, scored, _unpin_button(name)) for name, scored in pins.items()]
        rows += [
            row(str(one.rank), one.scored, pin_button(one.scored.network), one.support)
            for one in leaders
        ]
        listed = [*pinned.values(), *(leader.scored.network for leader in leaders)]
        if truth and truth.network not in listed:
            rows.append(row("", truth, pin_button(truth.network)))
        head = (
            "Network",
            *(_sorter(name, ranked_by) for name in ALL_CRITERIA),
            *[term("Support", _SUPPORT + f" {TABLE_RESAMPLING}" * scene.data.may_pool_trees)]
            * with_support,
        )
        header = tag("thead", tag("tr", (tag("th", title, scope="col") for title in head)))
        self._markup.show(
            _other_pins(scene), tag("table", header, tag("tbody", rows), class_="ncm-table")
        )
        # τ and edits leave the reader's place alone, but another contest is read from its winner.
        if (contest := (problem_of(scene.unrenamed), ranked_by)) != self._contest:
            self._contest = contest
            self._markup.scroll_to_top()

    def clear(self) -> None:
        self._markup.show(_other_pins(self._state.scene))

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


def _sorter(name: CriterionName, ranked_by: CriterionName) -> Markup:
    criterion = criterion_named(name)
    title = criterion.label + " ▾" * (name == ranked_by)
    hint = f"Rank by the {criterion.label} {criterion.score_name}"
    return button(title, "compare.rank_by", name, classes=f"ncm-quiet ncm-{name}", hint=hint)


def _decimals_that_separate(scores: Collection[float]) -> int | None:
    """None if the usual decimals already show the scores of different ranks as different."""
    if len(set(map(score_text, scores))) == len(scores):
        return None
    wider = range(max(map(decimals, scores)) + 1, _MAX_DECIMALS)
    apart = (places for places in wider if len({number(s, places) for s in scores}) == len(scores))
    return next(apart, _MAX_DECIMALS)


def _unpin_button(name: str) -> Markup:
    return button("unpin", "unpin", name, classes="ncm-quiet", hint=f"Unpin {name}")


def _other_pins(scene: Scene) -> Markup:
    others = [
        (tag("b", name, title=str(network)), _unpin_button(name))
        for name, network in scene.pins
        if network.species != scene.network.species
    ]
    return note("Pinned on other species: ", joined(" ", others)) if others else html()
