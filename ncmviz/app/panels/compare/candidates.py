"""The candidates under all three criteria: a plot, and a table of the leaders."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ncmviz.app.panels.compare.claims import candidate_drawing
from ncmviz.app.panels.compare.leader_table import Leader, LeaderTable, leaders_of
from ncmviz.app.panels.compare.leaders_panel import LeadersPanel, coverage
from ncmviz.app.widgets.controls import button, checkbox, paste_box, select
from ncmviz.app.widgets.plot import Plot, Pointer
from ncmviz.coalescent.criteria import CRITERIA, CriterionName, criterion_named
from ncmviz.errors import InputError
from ncmviz.figures.glossary import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.landscape import LandscapeFigure, Picture
from ncmviz.inference.results import Scored
from ncmviz.markup import Content, html, joined, tag
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.ml_ranking import MlRanking, rank_by_ml
from ncmviz.state.ranking import LEADERS, CandidateRanking
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import score_text

_REACH_PIXELS = 12
_MORE = "Adds bootstrap support to the table, and the Pareto front to the plot."


@dataclass(frozen=True)
class _Standings:
    ranking: CandidateRanking
    picture: Picture
    listing: tuple[CriterionName, bool]
    """The criterion that the leaders are ranked by, and whether they have their support."""
    leaders: tuple[Leader, ...]
    """Empty for ML, whose ranks come with the fits."""
    scores: dict[Network, Scored]
    """Of every network that may be listed or marked."""


class CandidatesPanel(LeadersPanel):
    depends_on = (*LeadersPanel.depends_on, "compare.rank_by", "compare.plot", "compare.more")

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._drawn: _Standings | None = None
        self._marked: list[Scored] = []
        self._figure = LandscapeFigure()
        self._figure.figure.sizing_mode = "stretch_both"
        self.actions["pin-own"] = lambda _: state.pin([state.scene.network])
        self._controls, self._table = self.view("ncm-row"), LeaderTable(self)
        self._pinning = self.view("ncm-row")
        self._pinning.show(
            button("Pin this network", "pin-own", hint="Keep it on the plot while you edit"),
            paste_box(
                "paste", "or paste networks to pin", name="Networks to pin, in extended Newick"
            ),
        )
        self._plot = Plot(
            self._figure.figure,
            description="NCM log-likelihood against MDC cost",
            hover=self._hover,
            click=self._click,
        )
        self.results.remove_class("ncm-column").add_class("ncm-compare")
        self.results.children = (self._plot, self._table.widget)
        self.body.children = (self._controls, self.results, self._pinning)

    def refresh(self, scene: Scene) -> None:
        self._show_controls(scene)
        ranking, drawn, search = self.state.ranking, self._drawn, self.state.fits.search
        if ranking is None:
            self.release()
            self.show_nothing("The candidates have not been scored yet.")
            return
        name, with_support = listing = scene.option("compare.rank_by"), scene.option("compare.more")
        found = search.networks[: LEADERS if name == "ml" else 1] if search else ()

        def work(progress: Progress) -> _Standings:
            genes, same = scene.genes, drawn if drawn and drawn.ranking is ranking else None
            scores = dict(ranking.shortlist)
            for network in (scene.network, *(pin.network for pin in scene.comparable_pins)):
                scores[network] = self.state.scores.both(network, genes, ranking.prior, progress)
            for other in (*found, *filter(None, [scene.truth])):
                if other not in scores:
                    scores[other] = Scored(other.topology(), math.nan, math.nan)
                    with suppress(InputError):
                        if ranking.kind != "few":
                            scores[other] = self.state.scores.both(
                                other.topology(), genes, ranking.prior, progress
                            )
            if same and same.listing == listing:
                leaders = same.leaders
            else:
                leaders = leaders_of(ranking, name, genes if with_support else None, progress)
            picture = same.picture if same else Picture.of(ranking.table)
            return _Standings(ranking, picture, listing, leaders, scores)

        self.run(None, work, self._show, label="Plotting")

    def release(self) -> None:
        self._drawn = None
        self._table.clear()

    def _show(self, standings: _Standings) -> None:
        drawn, self._drawn, scene = self._drawn, standings, self.state.scene
        ranking, scores, truth = standings.ranking, standings.scores, scene.truth
        ml = rank_by_ml(self.state, ranking, ranking.shortlist, filter(None, [truth]))
        likeliest = [Leader(rank, scores[n]) for n, rank in ml.ranks.items() if n in scores]
        name, with_support = standings.listing
        leaders = likeliest[:LEADERS] if name == "ml" else standings.leaders
        pins = {pin.name: scores[pin.network] for pin in scene.comparable_pins}
        self._table.show(name, leaders, pins, scores[truth] if truth else None, ml, with_support)

        if drawn is None or standings.picture is not drawn.picture:
            self._figure.show_candidates(standings.picture)
        best = [] if ml.is_pending else [leader.scored for leader in likeliest[:1]]
        true = [scores[truth]] if truth else []
        self._marked = [s for s in (*pins.values(), *best, *true) if not math.isnan(s.mdc_cost)]
        self._figure.show_own(scores[scene.network], pins, likeliest=best, truth=true)
        self._figure.show_front(with_support)
        corner = scene.option("compare.plot") == "leaders"
        self._figure.frame(standings.picture, [scores[scene.network], *self._marked], corner=corner)
        self.sentence.show(self.lag(ranking) or _sentence(standings, ml, self.state, corner=corner))

    def _show_controls(self, scene: Scene) -> None:
        name, ranking = scene.option("compare.rank_by"), self.state.ranking
        parts = ("leaders", "the leaders"), ("all", "all")
        more = scene.option("compare.more")
        self._controls.show(
            self.limit_field(),
            select("Plot", "compare.plot", parts, scene.option("compare.plot")),
            checkbox(term("More", _MORE), "compare.more", not more, more),
            self.search_button(name),
            button("Rank all", "search", hint="Score every candidate again, to plot them all")
            if ranking and ranking.kind == "saved"
            else None,
        )

    def _nearest(self, pointer: Pointer) -> tuple[Scored, int] | None:
        """The network under the pointer, and how many share its place."""
        if (drawn := self._drawn) is None:
            return None
        table, points, own = drawn.ranking.table, drawn.picture.points, self._marked
        costs = np.append(table.mdc_costs[points], [s.mdc_cost for s in own])
        likelihoods = np.append(table.log_likelihoods[points], [s.log_likelihood for s in own])
        pixels = pointer.pixels_to(costs, likelihoods)
        if not pixels.min() <= _REACH_PIXELS:
            return None
        here = np.flatnonzero(pixels <= pixels.min() + 1e-6)
        # A marked network goes before the candidates that tie with it.
        found = own[here[-1] - len(points)] if here[-1] >= len(points) else table[points[here[0]]]
        return found, int(np.count_nonzero(here < len(points)))

    def _hover(self, pointer: Pointer) -> Content:
        if not (nearest := self._nearest(pointer)):
            return None
        found, count = nearest
        scores = (
            (tag("b", criterion_named(c).label, class_=f"ncm-{c}"), " ", score_text(found.score(c)))
            for c in CRITERIA
        )
        others = f"One of {count:,} with these scores. " if count > 1 else ""
        return html(
            candidate_drawing(found.network, 190, 120),
            tag("div", joined(" · ", scores)),
            tag("div", others, "Click to edit it.", class_="ncm-note"),
        )

    def _click(self, pointer: Pointer) -> None:
        if nearest := self._nearest(pointer):
            self.state.edit(nearest[0].network)


def _sentence(standings: _Standings, ml: MlRanking, state: State, *, corner: bool) -> Content:
    ranking, picture, name = standings.ranking, standings.picture, standings.listing[0]
    if name == "ml":
        if ml.is_pending or not ml.ranks:
            return "Fitting…" if ml.is_pending else "No network has been fitted on these data."
        first = "Row 1 fits the gene trees best by ", CRITERION_NAMES["ml"], ". "
        return first, coverage(name, ranking, ml, state)
    if ranking.kind == "few" and ranking.candidates == 1:
        slow = "Each network takes a while to score on these data. "
        return slow, tag("b", "Find best"), " starts a search."
    agree = len(np.intersect1d(picture.ncm_optima, picture.mdc_optima)) > 0
    ties = [
        f"{len(optima):,} tie under {label}"
        for label, optima in (("NCM", picture.ncm_optima), ("MDC", picture.mdc_optima))
        if len(optima) > 1 and ranking.kind != "saved"
    ]
    return (
        (NCM, " and ", MDC),
        " agree on a best network" if agree else " choose different networks",
        f" ({', '.join(ties)}). " if ties else ". ",
        coverage(name, ranking, ml, state),
        " Only its leaders were saved." * (ranking.kind == "saved"),
        " Shading stands for all but the leaders." * bool(picture.density and not corner),
    )
