"""Draw a network with its fitted lengths and γ."""

from ncmviz.coalescent.fitting.fit import Fit
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.svg import Svg
from ncmviz.phylo.network import Edge
from ncmviz.text import brief


def draw_fit(fit: Fit, *, width: float | None = None, height: float | None = None) -> Svg:
    """A "?" stands for a number that the data cannot identify, and "∞" for an endless edge.

    Args:
        fit: What `fit` returns.
        width: In pixels.
        height: In pixels.

    Returns:
        An SVG document, as a string.

    >>> from ncmviz.coalescent.fitting.fit import fit
    >>> svg = draw_fit(fit("((A,B),C);", "((A,B),C);"))
    >>> ">∞<" in svg and ">?<" in svg
    True
    """
    labels = {edge: length_text(fit, edge) for edge in fit.network.edges}
    for edge in fit.network.gammas:
        labels[edge] += f" · γ {gamma_text(fit, edge)}"
    # An unidentified γ is arbitrary, so it must not shape the layout.
    return draw_network(fit.identified, width=width, height=height, labels=labels)


def length_text(fit: Fit, edge: Edge) -> str:
    if edge in fit.unidentified_lengths:
        return "∞" if edge in fit.endless else "?"
    return brief(fit.network.lengths[edge])


def gamma_text(fit: Fit, edge: Edge) -> str:
    return "?" if edge in fit.unidentified_gammas else brief(fit.network.gammas[edge])
