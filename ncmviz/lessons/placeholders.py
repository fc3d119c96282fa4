"""The placeholders of a lesson: the fixed set of things that the app can work out for its text."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.edge_laws import ncm_law
from ncmviz.coalescent.histories.listing import Histories, histories_of
from ncmviz.errors import InputError
from ncmviz.heterotachy.infinite_sites import heterotachy_thresholds, infinite_sites
from ncmviz.heterotachy.patterns import TREES
from ncmviz.inference.landscape import Landscape, landscape
from ncmviz.lessons import pictures
from ncmviz.phylo.displayed import count_displayed_trees, displayed_trees, idle_reticulations
from ncmviz.phylo.names import require_known
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, newick, relabel
from ncmviz.progress import Progress
from ncmviz.state.results import ResultCache
from ncmviz.state.scene import Scene
from ncmviz.state.scores import ScoreCache
from ncmviz.state.site_design import site_design
from ncmviz.studies.direction.compare import compare_displayed, compare_distributions
from ncmviz.studies.tau_curves import leading_curves
from ncmviz.text import amount, chance, is_short, percent, score_text, tau_text
from ncmviz.ties import tie_margin

Value = float | Fraction | str

BESTS: dict[str, CriterionName] = {"NCM best": "ncm", "MDC best": "mdc"}


@dataclass(frozen=True)
class Facts:
    """About one scene. Comparisons are with `start`, the scene with which the step opened."""

    scene: Scene
    start: Scene
    results: ResultCache
    progress: Progress

    def value(self, placeholder: str) -> Value:
        """`placeholder` is a name, or a name and a subject, as in "cost:Fig. 6a"."""
        name, subject = split_placeholder(placeholder, self.scene)
        return PLACEHOLDERS[name][0](self.about(subject))

    def text(self, placeholder: str) -> str:
        value = self.value(placeholder)
        name, _ = split_placeholder(placeholder, self.scene)
        return value if isinstance(value, str) else PLACEHOLDERS[name][1](value)

    def about(self, subject: str) -> Facts:
        if not subject:
            return self
        if subject == "before":
            return replace(self, scene=self.start)
        if subject in BESTS:
            return self.with_network(self.table[self.table.optima(BESTS[subject])[0]].network)
        return self.with_network(_named(self.scene)[subject])

    def with_network(self, network: Network) -> Facts:
        return replace(self, scene=replace(self.scene, network=network))

    @cached_property
    def table(self) -> Landscape:
        """The scores of all candidates."""
        scene, progress = self.scene, self.progress
        genes, species, limit = scene.genes, scene.network.species, scene.reticulations
        return self.results.fetch(
            ("landscape", genes, species, limit, scene.prior),
            lambda: landscape(
                genes, reticulations=limit, species=species, **_prior(scene), progress=progress
            ),
            progress,
        )

    @cached_property
    def histories(self) -> Histories:
        return self.histories_in(self.scene.network, self.scene.open_gene_tree)

    def histories_in(self, network: Network, tree: Tree) -> Histories:
        species_of, prior = self.scene.genes.species_of, _prior(self.scene)
        return histories_of(network, tree, species_of, **prior, progress=self.progress)

    def score(self, criterion: CriterionName) -> float:
        scene, scores = self.scene, ScoreCache(self.results)
        return scores.one(criterion, scene.network, scene.genes, scene.prior, self.progress)

    def rank(self, criterion: CriterionName) -> Value:
        if not self.scene.is_candidate:
            return "unranked"
        return self.table.rank(criterion, self.score(criterion))

    def change(self, criterion: CriterionName) -> str:
        now, before = (as_loss(f.score(criterion), criterion) for f in (self, self.about("before")))
        return _compared(before, now, "better", "worse")


def split_placeholder(placeholder: str, scene: Scene) -> tuple[str, str]:
    """Its name and its subject, both of which must be known."""
    name, _, subject = (part.strip() for part in placeholder.partition(":"))
    require_known([name], PLACEHOLDERS, role="among the placeholders")
    if subject:
        subjects = ["before", *BESTS, *_named(scene)]
        require_known([subject], subjects, role="among the pins and other subjects")
    return name, subject


def _prior(scene: Scene) -> dict[str, Any]:
    return {"tau": scene.tau, "prior_mean": scene.prior_mean}


def _named(scene: Scene) -> dict[str, Network]:
    pins = {pin.name: pin.network for pin in scene.comparable_pins}
    return pins | ({"second": scene.second} if scene.second else {})


def _compared(first: float, second: float, above: str, below: str) -> str:
    if abs(first - second) <= tie_margin(second):
        return "the same"
    return above if first > second else below


def _yes(truth: Any) -> str:
    return "yes" if truth else "no"


def _preferred(criterion: CriterionName, facts: Facts) -> str:
    pins = facts.scene.comparable_pins
    if not pins:
        raise InputError(f"{{{criterion}_prefers}} chooses among the pins, and the step has none.")
    losses = [as_loss(facts.with_network(p.network).score(criterion), criterion) for p in pins]
    least = min(losses)
    best = [p for p, loss in zip(pins, losses, strict=True) if loss <= least + tie_margin(least)]
    return best[0].name if len(best) == 1 else "a tie"


def _probability(facts: Facts) -> Value:
    exact = facts.histories.fraction
    return exact if exact and is_short(exact) else facts.histories.probability


def _probability_change(facts: Facts) -> str:
    before = facts.about("before").histories.probability
    return _compared(math.log(facts.histories.probability), math.log(before), "higher", "lower")


def _discordant_loci(facts: Facts) -> float:
    genes, displayed = facts.scene.genes, set(displayed_trees(facts.scene.network))
    if len(genes.individuals) > len(genes.species):
        raise InputError("{discordant_loci} needs gene trees with one individual of each species.")
    trees = (relabel(tree, genes.species_of) for tree in genes.topologies)
    matching = [tree is not None and Network.from_tree(tree) in displayed for tree in trees]
    return float(genes.loci - genes.weights[matching].sum())


def _tau_switch(facts: Facts) -> Value:
    curves = leading_curves(facts.table, facts.scene.genes, (), progress=facts.progress)
    return max((crossing.tau for crossing in curves.crossings), default="none")


def _distributions(facts: Facts) -> Any:
    scene = facts.scene
    return compare_distributions(
        facts.start.network,
        scene.network,
        **_prior(scene),
        individuals=dict(scene.individuals),
        progress=facts.progress,
    )


def _gene_flow_found(facts: Facts) -> str:
    from ncmviz.analysis.infer import infer

    genes, progress = facts.scene.genes, facts.progress
    return facts.results.fetch(
        ("gene flow found", genes),
        lambda: _yes(infer(genes, reticulations=1, bootstrap=0, progress=progress).gene_flow),
        progress,
    )


def _table(facts: Facts, **parts: bool) -> str:
    return pictures.score_table(facts.scene, facts.histories_in, **parts)


def _tree_loci(facts: Facts) -> float:
    genes = facts.scene.genes
    return float(genes.weights[genes.topologies.index(facts.scene.open_gene_tree)])


def _picked(method: str, facts: Facts) -> str:
    outcome = infinite_sites(site_design(facts.scene), facts.scene.option("heterotachy.inner"))
    return " and ".join(outcome.winners[method])


def _right_method(facts: Facts) -> str:
    right = [m for m in ("parsimony", "likelihood") if _picked(m, facts) == TREES[0]]
    return ("neither", *right[:1], "both")[len(right)]


def _threshold(method: str, facts: Facts) -> Value:
    threshold = getattr(heterotachy_thresholds(site_design(facts.scene)), method)
    return "none" if threshold is None else threshold


def _count(value: float) -> str:
    return f"{value:,.0f}"


PLACEHOLDERS: dict[str, tuple[Callable[[Facts], Value], Callable[[Any], str]]] = {
    "loci": (lambda f: f.scene.genes.loci, amount),
    "discordant_loci": (_discordant_loci, amount),
    "tau": (lambda f: f.scene.tau, tau_text),
    "join_chance": (lambda f: float(ncm_law(2, **_prior(f.scene))[2, 1]), percent),
    "prior_mean": (lambda f: f.scene.prior_mean, amount),
    "network": (lambda f: f.scene.network.newick(lengths=False, gammas=False)[:-1], str),
    "reticulations": (lambda f: len(f.scene.network.reticulations), _count),
    "idle_reticulations": (lambda f: len(idle_reticulations(f.scene.network)), _count),
    "displayed_trees": (lambda f: count_displayed_trees(f.scene.network), _count),
    "log_l": (lambda f: f.score("ncm"), score_text),
    "cost": (lambda f: f.score("mdc"), score_text),
    "ncm_change": (lambda f: f.change("ncm"), str),
    "mdc_change": (lambda f: f.change("mdc"), str),
    "ncm_prefers": (partial(_preferred, "ncm"), str),
    "mdc_prefers": (partial(_preferred, "mdc"), str),
    "gene_tree": (lambda f: newick(f.scene.open_gene_tree)[:-1], str),
    "gene_tree_loci": (_tree_loci, amount),
    "histories": (lambda f: f.histories.count, _count),
    "extra_lineages": (lambda f: f.histories.mdc_cost, _count),
    "probability": (_probability, chance),
    "probability_change": (_probability_change, str),
    "likeliest_share": (lambda f: f.histories[0].probability / f.histories.probability, percent),
    "candidates": (lambda f: len(f.table), _count),
    "ncm_rank": (lambda f: f.rank("ncm"), _count),
    "mdc_rank": (lambda f: f.rank("mdc"), _count),
    "ncm_is_best": (lambda f: _yes(f.rank("ncm") == 1), str),
    "mdc_is_best": (lambda f: _yes(f.rank("mdc") == 1), str),
    "ncm_ties": (lambda f: len(f.table.optima("ncm")), _count),
    "mdc_ties": (lambda f: len(f.table.optima("mdc")), _count),
    "criteria_agree": (lambda f: _yes({*f.table.optima("ncm")} & {*f.table.optima("mdc")}), str),
    "tau_switch": (_tau_switch, amount),
    "reticulation_is_real": (_gene_flow_found, str),  # Its name in version 1
    "gene_flow_found": (_gene_flow_found, str),
    "same_displayed_trees": (
        lambda f: _yes(compare_displayed(f.start.network, f.scene.network).same),
        str,
    ),
    "same_gene_trees": (lambda f: _yes(_distributions(f).same), str),
    "total_variation": (lambda f: _distributions(f).total_variation, lambda v: f"{100 * v:.3g}%"),
    "parsimony_tree": (partial(_picked, "parsimony"), str),
    "likelihood_tree": (partial(_picked, "likelihood"), str),
    "right_method": (_right_method, str),
    "parsimony_threshold": (partial(_threshold, "parsimony"), "{:.3f}".format),
    "likelihood_threshold": (partial(_threshold, "likelihood"), "{:.3f}".format),
    "drawing": (lambda f: pictures.drawing(f.scene.network), str),
    "gene_tree_drawings": (lambda f: pictures.gene_tree_drawings(f.scene), str),
    "cost_table": (partial(_table, probabilities=False, totals=False), str),
    "cost_total_table": (partial(_table, probabilities=False, totals=True), str),
    "score_table": (partial(_table, probabilities=True, totals=False), str),
    "total_table": (partial(_table, probabilities=True, totals=True), str),
}
"""How each is worked out, and how it is written if it is a number."""
