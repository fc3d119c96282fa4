"""What the loaded gene trees hold, as HTML."""

from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.state.scene import DataSet
from ncmviz.text import amount

_TOPOLOGIES = term("distinct topologies", "The different gene trees. Each is scored only once.")
_MISSING = term("missing species", "Species that some loci lack. They add no lineage there.")
_POLYTOMIES = term(
    "loci with polytomies",
    "A node with more than two children counts as any of its resolutions: NCM sums over them, "
    "and MDC takes the cheapest.",
)


def summary(data: DataSet) -> tuple[str, str]:
    """The counts and the remarks. This visits every topology, so call it in a job."""
    genes = data.genes
    counts = {
        term("loci"): genes.loci,
        _TOPOLOGIES: len(genes.topologies),
        "species": len(genes.species),
        "individuals": len(genes.individuals),
        _MISSING: len(genes.missing),
        _POLYTOMIES: genes.polytomies,
    }
    tiles = "".join(f"<div><b>{amount(n)}</b> {name}</div>" for name, n in counts.items())
    remarks = "".join(f"<li>{plain(remark)}</li>" for remark in genes.remarks())
    credit = data.credit and f'<p class="ncm-note">{plain(data.credit)}</p>'
    return f'<div class="ncm-counts">{tiles}</div>', credit + (remarks and f"<ul>{remarks}</ul>")
