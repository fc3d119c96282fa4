"""What the loaded gene trees hold, as HTML."""

from ncmviz.app.panels.data.commonest import commonest
from ncmviz.app.widgets.controls import note
from ncmviz.figures.glossary import term
from ncmviz.markup import Markup, html, tag
from ncmviz.state.scene import DataSet
from ncmviz.text import amount

_TOPOLOGIES = "The different gene trees. Each is scored only once."
_MISSING = "Species that some loci lack. They add no lineage there."
_POLYTOMIES = (
    "A node with more than two children counts as any of its resolutions: NCM sums over them, "
    "and MDC takes the cheapest."
)


def summary(data: DataSet) -> tuple[Markup, Markup]:
    """The counts, and the remarks and pictures. This visits every topology, so call it in a job."""
    genes = data.genes
    topologies, individuals = len(genes.topologies), len(genes.individuals)
    loci = "locus" if genes.polytomies == 1 else "loci"
    counts = [
        (genes.loci, "locus" if genes.loci == 1 else term("loci")),
        (topologies, term("topology" if topologies == 1 else "distinct topologies", _TOPOLOGIES)),
        (len(genes.species), "species"),
        (individuals, "individuals"),
        (len(genes.missing), term("missing species", _MISSING)),
        (genes.polytomies, term(f"{loci} with polytomies", _POLYTOMIES)),
    ]
    tiles = (tag("div", tag("b", amount(count)), " ", name) for count, name in counts)
    remarks = [tag("li", remark) for remark in genes.remarks()]
    return (
        tag("div", tiles, class_="ncm-counts"),
        html(
            note(data.credit) if data.credit else None,
            tag("ul", remarks) if remarks else None,
            commonest(genes),
        ),
    )
