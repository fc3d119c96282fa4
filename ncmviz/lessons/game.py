"""Beat this score: edit a network until it has the proved best score of all candidates."""

from dataclasses import dataclass, replace

import numpy as np

from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.scores import total_scores
from ncmviz.figures.glossary import term
from ncmviz.lessons.placeholders import Facts
from ncmviz.markup import Markup, tag
from ncmviz.phylo.moves import neighbours
from ncmviz.phylo.network import Network
from ncmviz.state.scene import Scene
from ncmviz.text import counted, score_text, tau_text
from ncmviz.ties import tie_margin

REVEALING_VIEWS = ("winners", "compare", "tau", "prior", "pulls", "reticulations", "fit", "result")
"""These draw the winner, so opening one counts as help."""


@dataclass(frozen=True)
class Standing:
    criterion: CriterionName
    start: float
    best: float
    candidates: int
    score: float | None = None
    """None if the network breaks a rule."""
    note: str = ""

    @property
    def is_won(self) -> bool:
        return self.score is not None and abs(self.score - self.best) <= tie_margin(self.best)

    @property
    def share(self) -> float:
        """How much of the way from the start to the optimum has been covered."""
        if self.is_won or self.score is None or self.best == self.start:
            return float(self.is_won)
        return max((self.score - self.start) / (self.best - self.start), 0)


def as_played(opening: Facts, scene: Scene) -> Facts:
    """The player's network under the round's own data, τ and limit, whatever is on screen."""
    return opening.with_network(scene.network)


def standing(criterion: CriterionName, opening: Facts, scene: Scene) -> Standing:
    rules, table = opening.scene, opening.table
    best = table[table.optima(criterion)[0]].score(criterion)
    so_far = Standing(criterion, opening.score(criterion), best, len(table))
    played = as_played(opening, scene)
    if scene.network.species != rules.network.species:
        return replace(so_far, note="The species must stay as they were. Undo your edit.")
    if not played.scene.is_candidate:
        limit = rules.reticulations
        allowed = f"at most {counted(limit, 'reticulation')}" if limit else "no reticulation"
        return replace(so_far, note=f"This round allows {allowed}, and only two-way splits.")
    is_moved = criterion == "ncm" and scene.prior != rules.prior
    prior = f"τ = {tau_text(rules.tau)} and a prior mean of {rules.prior_mean:g}"
    note = f"This round is scored at {prior}." * is_moved
    return replace(so_far, score=played.score(criterion), note=note)


def best_move(criterion: CriterionName, played: Facts) -> Network | None:
    """The best network one edit away, if it is better than the one that is played."""
    scene, progress = played.scene, played.progress
    nearby = neighbours(scene.network, max_reticulations=scene.reticulations)
    scores = total_scores(nearby, scene.genes, criterion, scene.prior, progress=progress)
    losses = as_loss(scores, criterion)
    now = as_loss(played.score(criterion), criterion)
    return nearby[np.argmin(losses)] if (losses < now - tie_margin(now)).any() else None


def game_html(now: Standing) -> Markup:
    name = "NCM log L" if now.criterion == "ncm" else "MDC cost"
    proof = f"Exhaustive search: all {now.candidates:,} candidates were scored."
    yours = "–" if now.score is None else score_text(now.score)
    return tag(
        "div",
        tag("span", "Start", tag("b", score_text(now.start))),
        tag("span", "Your ", term(name), tag("b", yours, class_="ncm-game-score")),
        tag("span", term("Best possible", proof), tag("b", score_text(now.best))),
        tag("progress", value=f"{now.share:.3f}", aria_label="From the start to the best"),
        class_=f"ncm-game ncm-{now.criterion}",
    )
