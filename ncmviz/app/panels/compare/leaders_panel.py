"""What Winners and Candidates share: the limit, the searches and how far they can be trusted."""

from typing import Any

from ncmviz.app.panels.base import Panel
from ncmviz.app.widgets.controls import button, select
from ncmviz.coalescent.criteria import CriterionName, criterion_named
from ncmviz.figures.glossary import term
from ncmviz.formats.networks import parse_network
from ncmviz.inference.results import climbs_sentence
from ncmviz.markup import Markup, tag
from ncmviz.state.ml_ranking import MlRanking
from ncmviz.state.ranking import CandidateRanking
from ncmviz.state.scene import MAX_RETICULATIONS
from ncmviz.state.state import State
from ncmviz.text import counted


class LeadersPanel(Panel):
    depends_on: tuple[str, ...] = (
        "network", "genes", "pins", "reticulations", "ranking", "fits", "searches",
    )  # fmt: skip

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.actions = {
            "reticulations": lambda count: state.update(reticulations=int(count)),
            "search": lambda name: state.ranker.find_best(name or None),
            "load": lambda text: state.edit(parse_network(text)),
        }
        state.ranker.following.observe(self._refresh_on_screen, ["stopped", "problem"])
        state.ranker.searching.observe(self._refresh_on_screen, "running")

    @property
    def is_ranking_stopped(self) -> bool:
        job = self.state.ranker.following
        return job.stopped or bool(job.problem)

    def lag(self, ranking: CandidateRanking) -> str:
        """Why the ranking is not yet that of the scene, if it is not."""
        if ranking.kind == "leaders":
            rest = "was stopped" if self.is_ranking_stopped else "is catching up"
            count = ranking.candidates
            return (
                f"Only the {count} leaders are rescored under this prior; the full ranking {rest}."
            )
        if self.is_ranking_stopped:
            return "The ranking was stopped, so this is the one from before your last change."
        return ""

    def limit_field(self) -> Markup:
        counts = ((count, str(count)) for count in range(MAX_RETICULATIONS + 1))
        label = term("Candidates", "The networks scored for comparison."), " have at most"
        limit = self.state.scene.reticulations
        unit = term("reticulation" if limit == 1 else "reticulations")
        return tag("span", select(label, "reticulations", counts, limit), " ", unit)

    def search_button(self, name: CriterionName) -> Markup | None:
        """None where a search would add nothing."""
        state = self.state
        if name == "ml":
            is_useful = not state.fits.searches_unasked
        else:
            is_useful = state.ranking is not None and state.ranking.kind in ("neighbours", "few")
        text = f"Find best by {criterion_named(name).label}"
        return button(text, "search", name, classes="ncm-primary") if is_useful else None

    def _refresh_on_screen(self, _: Any) -> None:
        # While the scene is changing, `present` is about to follow.
        if self.is_presenting(self.state.scene):
            self.refresh_safely(self.state.scene)


def coverage(name: CriterionName, ranking: CandidateRanking, ml: MlRanking, state: State) -> str:
    """How many networks a criterion's winner has beaten, and whether those are all."""
    count = ranking.candidates
    if name == "ml":
        fitted = counted(max(ml.searched, len(ml.ranks)), "network")
        return f"Not proved: {'a search' if ml.searched else 'no search yet;'} fitted {fitted}."
    if ranking.proved:
        return f"Exhaustive search: all {count:,} networks scored."
    for record in state.ranker.searches.about(state.scene):
        if record.criterion == name and ranking.climbed_to_best(record):
            climbs = climbs_sentence(record.climbs_agreeing, record.climbs)
            scored = counted(record.candidates, "network")
            return f"Not proved: a search by {name.upper()} scored {scored}. {climbs}"
    if ranking.kind == "neighbours":
        return f"Not proved: only {count:,} nearby networks scored."
    return f"Not proved: only {counted(count, 'network')} scored."
