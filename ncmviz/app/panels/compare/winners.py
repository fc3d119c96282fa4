"""The first screen: the gene trees, and the network that each criterion chooses for them."""

import math
from dataclasses import dataclass

from ncmviz.app.panels.compare.claims import candidate_drawing, claims, with_rounded_gammas
from ncmviz.app.panels.compare.contenders import shown_optima
from ncmviz.app.panels.compare.leaders_panel import LeadersPanel, coverage
from ncmviz.app.widgets.controls import button, note, picture_button
from ncmviz.app.widgets.job_bar import JobBar
from ncmviz.coalescent.criteria import ALL_CRITERIA, CRITERIA, CriterionName
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import CRITERION_NAMES, term
from ncmviz.lessons.catalog import LESSONS
from ncmviz.markup import Content, Markup, html, joined, tag
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress
from ncmviz.state.ml_ranking import MlRanking, rank_by_ml
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import Scene
from ncmviz.state.state import State
from ncmviz.text import amount, percent
from ncmviz.ties import tie_margin

_METHODS = {
    "ncm": ("no common mechanism", "Likelihood, if each locus has its own branch lengths"),
    "mdc": ("minimise deep coalescence", "Parsimony: the fewest extra lineages, with no lengths"),
    "ml": ("maximum likelihood", "Likelihood, if all loci share one set of fitted lengths"),
}
_SHARE = "The share is γ, fitted by maximum likelihood on this network."
_TREES_SHOWN, _MOST_LEAVES_SHOWN = 6, 12
_CLEAR_GAP = 10.0
_PARAMETERS_OF_A_RETICULATION = 3


@dataclass(frozen=True)
class _Winner:
    network: Network
    ties: int
    """How many networks have its score. 0 if that is not known."""
    ties_with_truth: bool


class WinnersPanel(LeadersPanel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.actions |= {
            "turn": lambda view: state.update(view=view),
            "course": self._start_course,
        }
        self._opening = self.new_job()
        self._asked_about: object = None
        self._question, self._cards = self.view("ncm-question-head"), self.view("ncm-winners")
        self._foot = self.view("ncm-row ncm-door")
        self.results.children = (self._cards,)
        self.body.children = (self.results, self._foot)
        bar, *rest = self.widget.children
        self.widget.children = (bar, JobBar(self._opening), self._question, *rest)

    def refresh(self, scene: Scene) -> None:
        if (subject := (scene.genes, scene.truth)) != self._asked_about:
            self._asked_about = subject
            question = "Which history of the species best explains these ", term("gene trees"), "?"
            evidence = tag("div", _commonest(scene.genes), _source(scene), class_="ncm-evidence")
            self._question.show(tag("h2", question), evidence)
        self._foot.html = html(self.limit_field(), _ways_in())
        if (ranking := self.state.ranking) is None:
            self._cards.html = ""
            self.show_nothing("The candidates have not been scored yet.")
            return

        def work(progress: Progress) -> dict[CriterionName, _Winner]:
            _ = ranking.shortlist  # Found here, so that the event loop need not.
            truth, winners = scene.truth, {}
            for name, (best, ties) in shown_optima(ranking, scene.network).items():
                score, is_tied = best.score(name), False
                if truth and ranking.kind != "few":
                    own = self.state.scores.one(name, truth, scene.genes, ranking.prior, progress)
                    is_tied = abs(own - score) <= tie_margin(score)
                winners[name] = _Winner(best.network, ties * (ranking.kind != "saved"), is_tied)
            return winners

        self.run(None, work, lambda winners: self._show(ranking, winners), label="Comparing")

    def _show(self, ranking: CandidateRanking, scored: dict[CriterionName, _Winner]) -> None:
        truth, chosen = self.state.scene.truth, [winner.network for winner in scored.values()]
        ml = rank_by_ml(self.state, ranking, [*chosen, *ranking.shortlist], [])
        winners = dict(scored)
        if (optima := ml.optima) and not ml.is_pending:
            simplest = [n for n in optima if len(n.reticulations) == len(optima[0].reticulations)]
            best = next((network for network in chosen if network in simplest), simplest[0])
            winners["ml"] = _Winner(best, len(simplest), truth in optima)
        shortfalls = _shortfalls(winners, ml, self.state.scene.genes.loci)
        self._cards.show(
            self._card(name, winners.get(name), ranking, ml, shortfalls.get(name))
            for name in ALL_CRITERIA
        )
        self.sentence.show(
            self.lag(ranking)
            or (
                _agreement(winners, ranking),
                _warning(shortfalls, ranking),
                _hint(winners, ranking),
            )
        )

    def _card(
        self,
        name: CriterionName,
        winner: _Winner | None,
        ranking: CandidateRanking,
        ml: MlRanking,
        shortfall: float | None,
    ) -> Markup:
        title, method = _METHODS[name]
        head = tag("div", tag("h3", CRITERION_NAMES[name], " ", title), note(method))
        search = None if self.state.ranker.searching.running else self.search_button(name)
        # A network that has met no rival has won nothing.
        if winner is None or (name != "ml" and ranking.kind == "few" and ranking.candidates == 1):
            why = "Fitting…" if name == "ml" and ml.is_pending else "Not searched yet."
            body: Content = tag("div", note(why), class_="ncm-winner-wait"), search
        else:
            fitted = ml.fits.get(winner.network)
            fitted = None if fitted and math.isnan(fitted.log_likelihood) else fitted
            network = with_rounded_gammas(fitted) if fitted else winner.network
            picture = candidate_drawing(network, 176, 108, remark=False)
            hint = "Put it in the editor"
            claim = " ".join(claims(fitted)) if fitted else ""
            ties = f" This is one of {winner.ties:,} that tie." if winner.ties > 1 else ""
            marks = _truth_mark(winner, self.state.scene.truth), _shortfall_mark(shortfall)
            covered = coverage(name, ranking, ml, self.state)
            body = (
                picture_button(picture, "load", winner.network, hint=hint, classes=""),
                tag("div", tag("p", claim, class_="ncm-claim", title=_SHARE), marks),
                tag("div", note(covered, ties), search, class_="ncm-coverage"),
            )
        return tag("section", head, body, class_=f"ncm-winner ncm-winner-{name}")

    def _start_course(self, _: str) -> None:
        if lessons := self.state.lessons:
            lessons.start(next(iter(LESSONS)), self._opening)


def _shortfalls(
    winners: dict[CriterionName, _Winner], ml: MlRanking, loci: float
) -> dict[CriterionName, float]:
    """By how much each winner fits worse than ML's, where that is clear.

    A further reticulation always fits better, so it must also earn BIC's price.
    """
    if "ml" not in winners:
        return {}
    best, shortfalls = winners["ml"].network, {}
    for name in CRITERIA:
        network = winners[name].network
        if fitted := ml.fits.get(network):
            gap = ml.fits[best].log_likelihood - fitted.log_likelihood
            extra = max(len(best.reticulations) - len(network.reticulations), 0)
            if (
                gap
                > _CLEAR_GAP + extra * _PARAMETERS_OF_A_RETICULATION * math.log(max(loci, 1)) / 2
            ):
                shortfalls[name] = gap
    return shortfalls


def _agreement(winners: dict[CriterionName, _Winner], ranking: CandidateRanking) -> Content:
    ncm, mdc, ml = CRITERION_NAMES.values()
    if ranking.kind == "few" and ranking.candidates == 1:
        return "Each network takes a while to score on these data, so choose what to search by."
    networks = {name: winner.network for name, winner in winners.items()}
    allies = [CRITERION_NAMES[name] for name in CRITERIA if networks[name] == networks.get("ml")]
    scope = "" if ranking.proved else "Not proved: among the networks tried so far, "
    if len(allies) == 2:
        return scope, ncm, ", ", mdc, " and ", ml, " choose the same network."
    verdict = "the same network" if networks["ncm"] == networks["mdc"] else "different networks"
    referee: Content = (" agrees with ", allies) if allies else " chooses another"
    third = (", and ", ml, referee) if "ml" in winners else None
    return scope, ncm, " and ", mdc, " choose ", verdict, third, "."


def _warning(shortfalls: dict[CriterionName, float], ranking: CandidateRanking) -> Content:
    if not shortfalls:
        return None
    names = joined(" and ", (CRITERION_NAMES[name] for name in shortfalls))
    one, two = ("proved optimum", "proved optima") if ranking.proved else ("choice", "choices")
    subject, verb = (one, "fits") if len(shortfalls) == 1 else (two, "fit")
    worse = tag("b", f"{verb} the gene trees clearly worse")
    return f" The {subject} of ", names, " ", worse, " than ML's network."


def _hint(winners: dict[CriterionName, _Winner], ranking: CandidateRanking) -> str:
    agree = len({winner.network for winner in winners.values()}) == 1
    is_due = agree and ranking.proved and ranking.prior.tau > 2
    return " Lower τ, and see if they still do." * is_due


def _truth_mark(winner: _Winner, truth: Network | None) -> Markup | None:
    if truth is None:
        return None
    if winner.network == truth:
        return tag("p", "✓ The true network", class_="ncm-truth")
    words = "It ties with the true network" if winner.ties_with_truth else "✗ Not the true network"
    return tag("p", words, class_="ncm-truth ncm-missed")


def _shortfall_mark(shortfall: float | None) -> Markup | None:
    meaning = "Both networks get the lengths and γ that suit them best."
    words = f"Fits worse by {amount(shortfall or 0)} in log L"
    return tag("p", words, class_="ncm-worse", title=meaning) if shortfall else None


def _commonest(genes: GeneTrees) -> Markup:
    order = genes.commonest_first()
    leaves = len(genes.individuals)
    shown = order[: _TREES_SHOWN * (leaves <= _MOST_LEAVES_SHOWN)]
    width = 58 + 5 * min(max(map(len, genes.individuals)), 10)
    height = min(6 + 12 * leaves, 100)
    pictures = (
        tag(
            "span",
            draw_tree(genes.topologies[index], width=width, height=height),
            note(percent(genes.weights[index] / genes.weights.sum()), inline=True),
        )
        for index in shown
    )
    everything = button(f"All {len(order):,} ›", "turn", "gene_trees", classes="ncm-quiet")
    return html(
        tag("div", pictures, class_="ncm-commonest", style=f"--height:{height}px"), everything
    )


def _source(scene: Scene) -> Markup | None:
    if (truth := scene.truth) is None:
        return None
    topology = truth.with_parameters(lengths={}, gammas=truth.gammas)
    content = tag("span", "The true network"), candidate_drawing(topology, 96, 66, remark=False)
    hint = "The gene trees come from this network. Put it in the editor"
    return picture_button(content, "load", truth, hint=hint, classes="ncm-source")


def _ways_in() -> Markup:
    return tag(
        "span",
        button("Take the course", "course", classes="ncm-primary"),
        button("Use your own data", "turn", "data"),
        button("Manual", "turn", "manual"),
        class_="ncm-row",
    )
