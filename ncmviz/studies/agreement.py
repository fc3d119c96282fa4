"""How often NCM and MDC have the same optimum, over all small sets of gene trees."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray

from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.edge_laws import Floats, check_tau
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.simulation.simulate import random_numbers
from ncmviz.errors import InputError, check_count
from ncmviz.inference.effort import approximate_count
from ncmviz.inference.exhaustive.batch_scorer import BatchScorer
from ncmviz.inference.exhaustive.candidates import Candidates, candidates
from ncmviz.inference.exhaustive.search import Optima
from ncmviz.inference.exhaustive.shapes import Ints
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.read_report import counted
from ncmviz.phylo.resolutions import tree_count
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.limits.data_sets import both_optima
from ncmviz.ties import tie_margin

MAX_SETS = 1_000_000
MAX_GENE_TREES = 100
_MAX_ENTRIES = 12_000_000
_MAX_SUMS = 10**11
_SUMS_PER_SLICE = 400_000


@dataclass(frozen=True, eq=False)
class Counterexample:
    """Gene trees on which no network is optimal under both criteria."""

    genes: GeneTrees
    optima: dict[CriterionName, Optima]


@dataclass(frozen=True, eq=False, repr=False)
class Agreement:
    species: tuple[str, ...]
    gene_trees: int
    reticulations: int
    tau: float
    exhaustive: bool
    """Whether every set was examined, and not just a sample."""
    identical: int
    """The number of sets on which both criteria have the same optima."""
    overlapping: int
    """The number on which they share an optimum, but not all."""
    disjoint_sets: Ints
    """[set, gene tree], as positions in `all_gene_trees`, where they share none."""

    @property
    def disjoint(self) -> int:
        return len(self.disjoint_sets)

    @property
    def sets(self) -> int:
        return self.identical + self.overlapping + self.disjoint

    def counterexample(self, number: int) -> Counterexample:
        """One of the `disjoint` sets, counted from 0."""
        if not 0 <= number < self.disjoint:
            raise InputError(f"There are {self.disjoint} counterexamples, so none is {number}.")
        chosen, trees = self.disjoint_sets[number], all_gene_trees(self.species)
        genes = GeneTrees.from_frequencies(Counter(trees[place] for place in chosen))
        optima = both_optima(genes, self.reticulations, self.tau, self.species)
        return Counterexample(genes, optima)

    def __repr__(self) -> str:
        sets = f"all {self.sets:,}" if self.exhaustive else f"{self.sets:,} random"
        return (
            f"Of {sets} sets of {counted(self.gene_trees, 'gene tree')} on {len(self.species)} "
            f"species, the criteria share no optimum on {self.disjoint:,} "
            f"({self.disjoint / self.sets:.1%}), and only some on {self.overlapping:,}."
        )


def agreement(
    *,
    species: int = 4,
    gene_trees: int = 3,
    reticulations: int = 0,
    tau: float = math.inf,
    repeats: bool = False,
    most_sets: int = 200_000,
    seed: int = 0,
    progress: Progress = silent,
) -> Agreement:
    """Compare the optima on every set of so many binary gene trees, on species A, B, C, …

    If there are more than `most_sets`, that many are drawn uniformly. With `repeats`, a set may
    hold the same tree more than once.

    >>> found = agreement(species=4, gene_trees=3)
    >>> found.disjoint, found.sets
    (12, 455)
    """
    _check_size(species, reticulations)
    trees = tree_count(species)
    most = MAX_GENE_TREES if repeats else min(trees, MAX_GENE_TREES)
    check_count(gene_trees, "The number of gene trees in a set", least=1, most=most)
    check_count(most_sets, "The number of sets", least=1, most=MAX_SETS)
    check_tau(tau)
    rng, names = random_numbers(seed), tuple("ABCDEFG"[:species])
    # A set with repeats is a set without, from a longer row: subtract 0, 1, 2, … from it.
    shift = np.arange(gene_trees) * repeats
    row = trees + int(shift[-1])
    exhaustive = math.comb(row, gene_trees) <= most_sets
    total = min(math.comb(row, gene_trees), most_sets)
    space = candidates(names, reticulations)
    networks = len(space)
    if total * gene_trees * networks > _MAX_SUMS:
        raise InputError(
            f"{total:,} sets against {networks:,} networks are too many. Set most_sets to "
            f"{_MAX_SUMS // (gene_trees * networks):,} or fewer."
        )
    tables = [_table(space, criterion, tau, part(progress, 0, 0)) for criterion in CRITERIA]
    listed = combinations(range(row), gene_trees)
    size = max(_SUMS_PER_SLICE // max(networks * gene_trees, row), 1)
    identical, disjoint = 0, []
    for start in range(0, total, size):
        progress(start / total)
        count = min(size, total - start)
        if exhaustive:
            sets = np.array(list(islice(listed, count)))
        else:
            sets = np.sort(rng.random((count, row)).argpartition(gene_trees - 1)[:, :gene_trees])
        sets -= shift
        ncm, mdc = (_is_optimal(table[sets].sum(axis=1)) for table in tables)
        identical += int(np.count_nonzero((ncm == mdc).all(axis=1)))
        disjoint.append(sets[~(ncm & mdc).any(axis=1)])
    apart = np.concatenate(disjoint)
    overlapping = total - identical - len(apart)
    return Agreement(
        names, gene_trees, reticulations, tau, exhaustive, identical, overlapping, apart
    )


def can_compare(species: int, reticulations: int) -> bool:
    return approximate_count(species, reticulations) * tree_count(species) <= _MAX_ENTRIES


def _check_size(species: int, reticulations: int) -> None:
    check_count(species, "The number of species", least=3, most=6)
    check_count(reticulations, "The number of reticulations", least=0, most=3)
    if not can_compare(species, reticulations):
        raise InputError(
            "Agreement is studied with up to 3 reticulations on 3 or 4 species, 2 on 5 and none "
            f"on 6; not {reticulations} on {species}."
        )


def _is_optimal(losses: Floats) -> NDArray[np.bool_]:
    least = losses.min(axis=1, keepdims=True)
    return losses <= least + tie_margin(least)


def _table(space: Candidates, criterion: CriterionName, tau: float, progress: Progress) -> Floats:
    """losses[gene tree, candidate]."""
    genes = GeneTrees.from_frequencies(dict.fromkeys(all_gene_trees(space.species), 1.0))
    blocks = BatchScorer(genes, space, None).blocks(
        np.eye(len(genes.topologies)), criterion, tau, np.asarray, any_tau=False, progress=progress
    )
    return np.hstack([np.array(rows) for _, rows in blocks])
