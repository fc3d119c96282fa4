"""The losses of networks that are given one by one, on all the gene trees or on some."""

from collections.abc import Sequence

from ncmviz.coalescent.criteria import CriterionName
from ncmviz.coalescent.edge_laws import Floats
from ncmviz.coalescent.scores import log_likelihoods, mdc_costs
from ncmviz.inference.exhaustive.shapes import Ints
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, silent


def network_losses(
    networks: Sequence[Network],
    genes: GeneTrees,
    criterion: CriterionName,
    tau: float,
    progress: Progress = silent,
) -> Floats:
    if criterion == "mdc":
        return mdc_costs(networks, genes, progress=progress)
    return -log_likelihoods(networks, genes, tau=tau, progress=progress)


def subset(genes: GeneTrees, chosen: Ints) -> GeneTrees:
    """Some of a set's topologies, with their weights."""
    topologies = tuple(genes.topologies[i] for i in chosen)
    return GeneTrees(topologies, genes.weights[chosen], genes.species_of)
