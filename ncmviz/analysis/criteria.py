"""What NCM and MDC choose, and why that differs from the likeliest network."""

from collections.abc import Iterator
from contextlib import suppress

from ncmviz.analysis.bootstrap import SAME_HEIGHT
from ncmviz.analysis.records import CriterionChoice
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.errors import InputError
from ncmviz.inference.effort import search_effort
from ncmviz.inference.results import SearchResult
from ncmviz.inference.search import search
from ncmviz.inference.sizes import has_table
from ncmviz.phylo.displayed import displayed_trees, idle_reticulations
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.phylo.reversals import turned_arrows
from ncmviz.progress import Progress, nth_part, part
from ncmviz.studies.gene_flow.contenders import Contenders
from ncmviz.text import number

_PROOF_SECONDS = 3.0
_BLIND_SPOTS = {
    "ncm": "NCM averages every edge over one prior, which cannot match very long or short edges.",
    "mdc": "MDC counts extra lineages, and knows neither lengths nor γ.",
}


def criterion_choices(
    network: Network, contenders: Contenders, progress: Progress
) -> Iterator[CriterionChoice]:
    """A criterion that would be too slow on these gene trees is left out."""
    for stage, criterion in enumerate(CRITERIA):
        share = nth_part(progress, stage, len(CRITERIA))
        with suppress(InputError):
            found = _search(contenders.climber.genes, network, criterion, share)
            agrees = network in [row.network for row in found.best[: found.ties]]
            choice = network.topology() if agrees else found.network
            contenders.add([choice], part(share, 1, 1))
            height = contenders.fitter.heights.get(choice)
            behind = None if height is None else contenders.height(network) - height
            name = criterion.upper()
            if agrees:
                reason = f"{name} chooses the same network{', among ties' * (found.ties > 1)}."
            else:
                reason = f"{name} chooses {choice} {_difference(choice, network, criterion)}"
                if behind is not None and behind > SAME_HEIGHT:
                    reason += f" Once fitted, it is {number(behind)} behind in log-likelihood."
            yield CriterionChoice(
                criterion, choice, found.score, found.exhaustive, agrees, behind, reason
            )


def _search(
    genes: GeneTrees, network: Network, criterion: CriterionName, progress: Progress
) -> SearchResult:
    """With a proof if that is quick, and otherwise by a climb from the likeliest network."""
    most, species = len(network.reticulations), network.species
    is_quick = (
        has_table(genes, species)
        and search_effort(genes, reticulations=most, species=species).seconds < _PROOF_SECONDS
    )
    return search(
        genes,
        reticulations=most,
        criterion=criterion,
        species=species,
        start=None if is_quick else network.topology(),
        restarts=0,
        progress=progress,
    )


def _difference(choice: Network, network: Network, criterion: CriterionName) -> str:
    if idle_reticulations(choice):
        return "It spends a reticulation on branch length, which adds no displayed tree."
    if len(choice.reticulations) < len(network.reticulations):
        difference = "It has fewer reticulations."
    elif turned_arrows(network, choice):
        difference = "It has the gene flow in another direction."
    elif displayed_trees(choice) == displayed_trees(network):
        difference = "It displays the same trees."
    else:
        difference = "It displays other trees." if choice.reticulations else "It is another tree."
    return f"{difference} {_BLIND_SPOTS[criterion]}"
