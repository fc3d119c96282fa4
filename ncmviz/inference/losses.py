"""The losses of networks that are given one by one, on all the gene trees or on some."""

from collections.abc import Sequence

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import CriterionName, as_loss
from ncmviz.coalescent.prior import DEFAULT_PRIOR, Prior
from ncmviz.coalescent.scores import total_scores
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent


def network_losses(
    networks: Sequence[Network],
    genes: GeneTrees,
    criterion: CriterionName,
    prior: Prior = DEFAULT_PRIOR,
    progress: Progress = silent,
) -> Floats:
    return as_loss(total_scores(networks, genes, criterion, prior, progress=progress), criterion)


def subset(genes: GeneTrees, chosen: Ints) -> GeneTrees:
    """Some of a set's topologies, with their weights."""
    topologies = tuple(genes.topologies[i] for i in chosen)
    return GeneTrees(topologies, genes.weights[chosen], genes.species_of)
