"""The commonest gene trees of some data, drawn in a row."""

from ncmviz.figures.drawings.tree import draw_tree
from ncmviz.markup import Markup, html, tag
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.text import percent

_TREES, _MOST_LEAVES = 6, 16


def commonest(genes: GeneTrees) -> Markup:
    """Nothing, if the trees are too large to read at this size. Call it in a job."""
    if len(genes.individuals) > _MOST_LEAVES:
        return html()
    figures = (
        tag(
            "figure",
            draw_tree(genes.topologies[tree], width=120),
            tag("figcaption", percent(genes.weights[tree] / genes.weights.sum())),
        )
        for tree in genes.commonest_first()[:_TREES]
    )
    heading = tag("h3", "The commonest gene trees, and their shares of the loci")
    return tag("div", heading, tag("div", figures), class_="ncm-tree-row")
