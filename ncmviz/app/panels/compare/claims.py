"""What a network claims about gene flow, in words and as a small drawing."""

from collections.abc import Collection
from functools import lru_cache

from ncmviz.analysis.arrows import Arrow, arrows, with_parents_exchanged
from ncmviz.app.widgets.thumbnails import thumbnail
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.displayed import idle_reticulations
from ncmviz.phylo.network import Network
from ncmviz.state.fits import Fitted

_IDLE = "This reticulation adds no displayed tree, so here it cannot be told from a longer branch."


def with_rounded_gammas(fitted: Fitted) -> Network:
    """The fit as it is drawn and told: γ to a percent, and no lengths."""
    gammas = {edge: round(gamma, 2) for edge, gamma in fitted.network.gammas.items()}
    return fitted.network.with_parameters(lengths={}, gammas=gammas)


def claims(fitted: Fitted) -> list[str]:
    """A sentence for each reticulation.

    >>> from ncmviz import read_network
    >>> network = read_network("((A,(B)#H1:::0.88),(C,(#H1,D)));")
    >>> claims(Fitted(0, network, network))
    ['B receives 12% of its genes from D.']
    """
    network = with_rounded_gammas(fitted)
    if not network.reticulations:
        return ["A tree: no species receives genes from another."]
    sentences = []
    flows = zip(arrows(network).items(), with_parents_exchanged(network), strict=True)
    for (edge, arrow), opposite in flows:
        who, donor, share = _group(arrow.recipient), _donor(arrow, network), network.gammas[edge]
        if edge[1] in _idle(network):
            words = f"the gene flow into {who} cannot be told from a longer branch here"
        elif edge not in fitted.identified.gammas:
            words = f"{who} receives genes from {donor}; the data do not say how many"
        elif share == 0:
            words = f"{who} receives next to none of its genes from {donor}"
        elif share == 0.5:
            first, second = sorted([donor, _donor(opposite, network)])
            words = f"{who} receives half of its genes from {first}, and half from {second}"
        else:
            words = f"{who} receives {share:.0%} of its genes from {donor}"
        # A species' name keeps its case.
        is_name = len(arrow.recipient) == 1 and edge[1] not in _idle(network)
        sentences.append(f"{words if is_name else words[0].upper() + words[1:]}.")
    return sentences


def candidate_drawing(network: Network, width: int, height: int, *, remark: bool = True) -> Markup:
    """A thumbnail that points out reticulations which may only stand in for a length."""
    idle = _idle(network)
    key = (
        tag("span", "○ may be only length", class_="ncm-note", title=_IDLE)
        if idle and remark
        else None
    )
    return html(thumbnail(network, width, height, hollow=idle), key)


def _group(clade: Collection[str]) -> str:
    *others, last = sorted(clade)
    return f"the ancestor of {', '.join(others)} and {last}" if others else last


def _donor(arrow: Arrow, network: Network) -> str:
    if not arrow.unsampled_donor:
        return _group(arrow.donor)
    if len(arrow.donor) == len(network.species):
        return "an unsampled outgroup"
    return f"an unsampled relative of {_group(arrow.donor).removeprefix('the ancestor of ')}"


@lru_cache(maxsize=512)
def _idle(network: Network) -> tuple[int, ...]:
    return tuple(idle_reticulations(network))
