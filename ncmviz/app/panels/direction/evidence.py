"""The HTML of the verdicts' evidence, and of the loaded data's preference."""

import math

from ncmviz.app.widgets.html_view import table
from ncmviz.figures.drawings.fit import draw_fit
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.figures.glossary import TABLE_RESAMPLING
from ncmviz.figures.page import CRITERION_NAMES, term
from ncmviz.figures.plots.direction import NAMES, draw_displayed_trees
from ncmviz.phylo.trees import Tree, leaves
from ncmviz.studies.direction.compare import DEFAULTS_NOTE
from ncmviz.studies.direction.preference import REPLICATES, Preference
from ncmviz.studies.direction.verdicts import DisplayedVerdict, DistributionVerdict, MimicryVerdict
from ncmviz.text import number

_SHOWN_TREES = 3
_KL = (
    "Kullback–Leibler divergence: the log-likelihood that an average locus loses when the fitted "
    "network stands in for the true one."
)
_VARIATION = "Half the sum, over all gene trees, of the gaps between the two probabilities."


def small_tree(tree: Tree) -> str:
    return draw_tree(tree, width=104, height=4 + 11 * len(list(leaves(tree))))


def displayed_evidence(verdict: DisplayedVerdict) -> str:
    return (
        f'<p class="ncm-note">The {term("displayed trees")}, with equal ones in one column. Only '
        "their topologies count here, so gene trees may still tell the networks apart.</p>"
        + draw_displayed_trees(verdict)
    )


def distribution_evidence(verdict: DistributionVerdict) -> str:
    variation = f"{term('Total variation', _VARIATION)}: " + (
        f"{verdict.total_variation:.6g}" if verdict.error is None else "± is a standard error"
    )
    rows = [
        (small_tree(tree), f"{first:.3g}", f"{second:.3g}")
        for tree, first, second in zip(
            verdict.trees[:_SHOWN_TREES], verdict.first, verdict.second, strict=False
        )
    ]
    heading = "Gene tree" if verdict.same else "Differs most"
    return f'<p class="ncm-note">{variation}</p>{table((heading, *NAMES), rows)}'


def mimicry_evidence(verdict: MimicryVerdict) -> str:
    truth = draw_network(verdict.truth, width=320, height=200, lengths=True, gammas=True)
    fitted = draw_fit(verdict.fit, width=320, height=200)
    source = f"{DEFAULTS_NOTE} " if verdict.assumed else ""
    return (
        f'<div class="ncm-halves"><figure><figcaption>First, taken as true</figcaption>{truth}'
        f"</figure><figure><figcaption>Second, at its closest</figcaption>{fitted}</figure></div>"
        f'<p class="ncm-note">{source}The fit has the least {term("KL divergence", _KL)} under the '
        f"{term('common mechanism')}; “?” marks a number that makes no difference to it.</p>"
    )


def preference_table(found: dict[str, Preference]) -> str:
    rows = []
    for (criterion, preference), unit in zip(found.items(), ("log L", "cost"), strict=True):
        lead, support = preference.lead, preference.support
        if lead:
            decimals = max(1, 1 - math.floor(math.log10(abs(lead))))
            cells = (NAMES[lead < 0], f"{number(abs(lead), decimals)} {unit}")
            rows.append((CRITERION_NAMES[criterion], *cells, _share(support, lead > 0)))
        else:
            rows.append((CRITERION_NAMES[criterion], "Neither", "a tie", f"{support:.0%} first"))
    meaning = f"How often it wins in {REPLICATES:,} redraws of the loci. A tie counts one half."
    note = f'<p class="ncm-note">{TABLE_RESAMPLING}</p>'
    header = ("", "Prefers", "By", term("Resampled", meaning))
    is_table = found["ncm"].genes.by_locus is None
    return f"<h3>On the loaded data</h3>{table(header, rows)}{note * is_table}"


def _share(support: float, first: bool) -> str:
    return f"{100 * (support if first else 1 - support):.1f}%".replace(".0%", "%")
