"""Searching the studies' data sets: one by both criteria, or many as one table of counts."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ncmviz.arrays import Floats
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.prior import Prior
from ncmviz.inference.exhaustive.search import Optima, search_many
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.network import Network
from ncmviz.progress import Progress, nth_part, silent
from ncmviz.tabular import Columns, LazyColumn


def both_optima(
    genes: GeneTrees,
    reticulations: int,
    prior: Prior,
    species: Sequence[str],
    progress: Progress = silent,
) -> dict[CriterionName, Optima]:
    return {
        criterion: search_many(
            genes,
            genes.weights[None],
            reticulations=reticulations,
            criterion=criterion,
            tau=prior.tau,
            prior_mean=prior.mean,
            species=species,
            progress=nth_part(progress, stage, 2),
        )[0]
        for stage, criterion in enumerate(CRITERIA)
    }


def optima_columns(optima: Mapping[CriterionName, Optima]) -> Columns:
    """A row for each network that ties for best under each criterion."""
    sizes = [len(tied.indices) for tied in optima.values()]

    def networks() -> Iterator[Network]:
        return (tied.candidates[index] for tied in optima.values() for index in tied.indices)

    return {
        "criterion": np.repeat(list(optima), sizes),
        "network": LazyColumn(sum(sizes), networks),
        "score": np.repeat([tied.score for tied in optima.values()], sizes),
    }


def stack_counts(data_sets: Sequence[GeneTrees]) -> tuple[GeneTrees, Floats]:
    """All the data sets pooled, and counts[data set, pooled topology]."""
    topologies = dict.fromkeys(tree for genes in data_sets for tree in genes.topologies)
    column = {tree: number for number, tree in enumerate(topologies)}
    counts = np.zeros((len(data_sets), len(column)))
    for row, genes in zip(counts, data_sets, strict=True):
        row[[column[tree] for tree in genes.topologies]] = genes.weights
    species_of = {name: s for genes in data_sets for name, s in genes.species_of.items()}
    return GeneTrees(tuple(topologies), counts.sum(axis=0), species_of), counts
