"""The words and thumbnails of the accuracy panel."""

import math
from functools import lru_cache

import numpy as np

from ncmviz.app.panels.labs.parts import MECHANISM_TEXTS, picture_button
from ncmviz.app.widgets.html_view import select
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.page import CRITERION_NAMES, MDC, NCM, term
from ncmviz.figures.plots.accuracy import loci_places
from ncmviz.phylo.network import Network
from ncmviz.state.scene import DataSet
from ncmviz.studies.accuracy.experiment import Experiment
from ncmviz.studies.accuracy.results import Accuracy, WrongNetwork
from ncmviz.studies.direction.compare import DEFAULTS_NOTE
from ncmviz.studies.direction.reversals import turned_arrows
from ncmviz.studies.limits.infinite_data import expected_under

REPLICATES = {str(count): f"{count} replicates" for count in (5, 20, 100, 500)}
_SHOWN, _IN_SIGHT = 20, 5
_EXPECTED_LOCI = 1000
_DISTANCE = (
    "Nakhleh's distance: half the number of nodes that have no equivalent in the other network. "
    "Tied optima are averaged, and the bands span two standard errors either way."
)


def hidden(label: str) -> str:
    """A label for screen readers alone."""
    return f'<span class="ncm-unseen">{label}</span>'


def sentence(result: Accuracy) -> str:
    done, wanted = len(result.replicates), result.experiment.replicates
    ncm, mdc = (f"{result.correct(criterion)[-1]:.0%}" for criterion in CRITERIA)
    text = (
        f"Mean {term('distance', _DISTANCE)} to the truth in {f'{done} of ' * (done < wanted)}"
        f"{wanted} replicates. With {result.experiment.loci[-1]:,} loci, {NCM} finds the "
        f"truth in {ncm} and {MDC} in {mdc}."
    )
    if not result.limit:
        return text
    misled = [criterion.upper() for criterion, trial in result.limit.items() if not trial.correct]
    if not misled:
        return f"{text} With infinite data it is optimal under both."
    return f"{text} Even infinite data mislead {'both' if len(misled) > 1 else misled[0]}."


def truth_card(experiment: Experiment, own: Network) -> str:
    truth = experiment.truth
    filled = not experiment.scenario and experiment.mechanism != "prior" and str(truth) != str(own)
    title = term("The truth", DEFAULTS_NOTE) if filled else "The truth"
    return f"<b>{title}</b>{draw_network(truth, compact=True, width=160, height=130)}"


def errors(result: Accuracy, loci: float) -> str:
    sizes = ((size, f"{size:,}".replace("inf", "infinitely many")) for size in loci_places(result))
    heading = (
        f'<div class="ncm-row"><span>{select("<b>Wrong answers</b> with", "loci", sizes, loci)} '
        'loci</span><span class="ncm-note">Click the plot to choose a point, or a network to open '
        "data on which it won.</span></div>"
    )
    return heading + "".join(_row(result, criterion, loci) for criterion in CRITERIA)


def _row(result: Accuracy, criterion: CriterionName, loci: float) -> str:
    wrong = result.wrong_networks(criterion, loci, top=_SHOWN)
    correct = np.mean([trial.correct for trial in result.trials(criterion, loci)])
    rest = 1 - correct - sum(found.share for found in wrong)
    others = f'<br><span class="ncm-note">not shown: {rest:.0%}</span>' * bool(rest >= 0.005)
    others += '<br><span class="ncm-note">scroll for more →</span>' * (len(wrong) > _IN_SIGHT)
    cards = "".join(_card(result.experiment.truth, found) for found in wrong)
    cards = cards or '<span class="ncm-note">No wrong answers.</span>'
    return (
        f'<div class="ncm-wrong" data-criterion="{criterion}"><div>{CRITERION_NAMES[criterion]}<br>'
        f"right: {correct:.0%}{others}</div><div>{cards}</div></div>"
    )


def _card(truth: Network, wrong: WrongNetwork) -> str:
    drawing = _drawing(truth, wrong.network)
    fault = "<mark>mere reversal</mark>" if wrong.reversals else f"distance {wrong.distance:g}"
    share = f"{wrong.share:.{0 if wrong.share >= 0.095 else 1}%}"
    value = f"{wrong.replicate} {wrong.network}"
    return picture_button(
        f"{drawing}<span><b>{share}</b> {fault}</span>", "open", value, str(wrong)
    )


@lru_cache(maxsize=256)
def _drawing(truth: Network, wrong: Network) -> str:
    turned = list(turned_arrows(truth, wrong).values())
    return draw_network(wrong, compact=True, width=140, height=76, highlight=turned)


def data_set(experiment: Experiment, loci: float, replicate: int) -> DataSet:
    truth, mechanism = experiment.truth, experiment.mechanism
    source = f"{truth} under {MECHANISM_TEXTS[mechanism]}."
    if loci == math.inf:
        tau, individuals = experiment.tau, experiment.individuals
        genes = expected_under(truth, mechanism, tau, individuals, _EXPECTED_LOCI)
        credit = f"The frequencies expected in {_EXPECTED_LOCI:,} loci from {source}"
        return DataSet(genes, "Expected frequencies", credit)
    genes = experiment.data_set(int(loci), replicate)
    return DataSet(genes, f"Replicate {replicate + 1}", f"Simulated from {source}")
