"""The drawings that a lesson's words can hold. All have the root on top, as the editor has."""

from collections.abc import Callable
from fractions import Fraction

from ncmviz.coalescent.histories.listing import Histories
from ncmviz.errors import InputError
from ncmviz.figures.drawings.network import draw_network
from ncmviz.figures.glossary import MDC, NCM
from ncmviz.markup import Content, Markup, tag
from ncmviz.phylo.network import Network
from ncmviz.phylo.trees import Tree, newick
from ncmviz.state.scene import Scene
from ncmviz.text import chance, counted, is_short

_MOST_TREES = 6


def drawing(network: Network, caption: Content = None, *, height: int = 170) -> Markup:
    width = max(40 + 36 * len(network.species), 190)
    picture = draw_network(network.topology(), width=width, height=height)
    return tag("span", picture, caption and tag("span", caption), class_="ncm-lesson-drawing")


def gene_tree_drawings(scene: Scene) -> Markup:
    """The commonest gene trees, each with its number of loci."""
    genes = scene.genes

    def card(index: int) -> Markup:
        tree, loci = genes.topologies[index], round(float(genes.weights[index]), 1)
        caption = tag("b", counted(loci, "locus", "loci")), tag("code", newick(tree)[:-1])
        return drawing(Network.from_tree(tree), caption)

    order = genes.commonest_first()
    cards = tag("span", map(card, order[:_MOST_TREES]), class_="ncm-lesson-drawings")
    if len(order) > _MOST_TREES:
        cards += tag("small", f"The {_MOST_TREES} commonest of {len(order):,} gene trees")
    return cards


def score_table(
    scene: Scene,
    histories: Callable[[Network, Tree], Histories],
    *,
    probabilities: bool,
    totals: bool,
) -> Markup:
    """Each gene tree's cost and probability in each pinned network."""
    genes, pins = scene.genes, scene.comparable_pins
    if not pins or len(genes.topologies) > _MOST_TREES:
        raise InputError(f"A table needs pins, and at most {_MOST_TREES} gene trees.")

    def cell(cost: float, probability: Content) -> Markup:
        ncm = tag("span", NCM, " ", probability) if probabilities else None
        return tag("td", tag("span", MDC, f" {cost:g}"), ncm)

    def row(name: str, network: Network) -> Markup:
        fits = [histories(network, tree) for tree in genes.topologies]
        cost = 0.0
        product: float | Fraction = Fraction(1)
        for fit, loci in zip(fits, map(float, genes.weights), strict=True):
            cost += fit.mdc_cost * loci
            product *= fit.fraction if fit.fraction and loci == 1 else fit.probability**loci
        rounded = f"{float(product):.6f}" if product > 1e-5 else chance(float(product))
        total = (chance(product), tag("br"), f"= {rounded}") if is_short(product) else rounded
        return tag(
            "tr",
            tag("th", drawing(network, name, height=120), scope="row"),
            (cell(fit.mdc_cost, chance(fit.fraction or fit.probability)) for fit in fits),
            cell(cost, total) if totals else tag("td", "?"),
        )

    loci = (
        tag("th", drawing(Network.from_tree(tree), counted(n, "locus", "loci"), height=120))
        for tree, n in zip(genes.topologies, genes.weights, strict=True)
    )
    head = tag("tr", tag("td"), loci, tag("th", "All loci"))
    return tag("table", head, (row(*pin) for pin in pins), class_="ncm-lesson-scores")
