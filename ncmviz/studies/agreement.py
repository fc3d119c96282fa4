"""How often NCM and MDC have the same optimum, over all small sets of gene trees."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np

from ncmviz.arrays import Floats, Ints
from ncmviz.coalescent.criteria import CRITERIA, CriterionName
from ncmviz.coalescent.engine.join_rules import all_gene_trees
from ncmviz.coalescent.prior import Prior
from ncmviz.coalescent.simulation.simulate import random_numbers
from ncmviz.errors import InputError, check_count, check_seed
from ncmviz.inference.effort import approximate_count
from ncmviz.inference.exhaustive.batch_scorer import BatchScorer
from ncmviz.inference.exhaustive.candidates import Candidates, candidates
from ncmviz.inference.exhaustive.search import Optima
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.resolutions import tree_count
from ncmviz.phylo.trees import newick
from ncmviz.progress import Progress, part, silent
from ncmviz.studies.limits.data_sets import both_optima, optima_columns
from ncmviz.tabular import Columns, Tabular
from ncmviz.text import counted
from ncmviz.ties import is_best

MAX_SETS = 1_000_000
MAX_GENE_TREES = 100
_MAX_ENTRIES = 12_000_000
_MAX_SUMS = 10**11
_SUMS_PER_SLICE = 400_000


@dataclass(frozen=True, eq=False)
class Counterexample(Tabular):
    """Gene trees on which no network is optimal under both criteria."""

    genes: GeneTrees
    optima: dict[CriterionName, Optima]

    def headline(self) -> str:
        return " ".join(map(newick, self.genes.topologies))

    def columns(self) -> Columns:
        return optima_columns(self.optima)


@dataclass(frozen=True, eq=False)
class Agreement(Tabular):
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
    prior_mean: float = 1.0

    @property
    def disjoint(self) -> int:
        return len(self.disjoint_sets)

    @property
    def sets(self) -> int:
        return self.identical + self.overlapping + self.disjoint

    def counterexample(self, number: int, *, progress: Progress = silent) -> Counterexample:
        """One of the `disjoint` sets, counted from 0."""
        if not 0 <= number < self.disjoint:
            raise InputError(f"There are {self.disjoint} counterexamples, so none is {number}.")
        chosen, trees = self.disjoint_sets[number], all_gene_trees(self.species)
        genes = GeneTrees.from_frequencies(Counter(trees[place] for place in chosen))
        prior = Prior(self.tau, self.prior_mean)
        optima = both_optima(genes, self.reticulations, prior, self.species, progress)
        return Counterexample(genes, optima)

    def __str__(self) -> str:
        return self.headline()

    def headline(self) -> str:
        sets = f"all {self.sets:,}" if self.exhaustive else f"{self.sets:,} random"
        return (
            f"Of {sets} sets of {counted(self.gene_trees, 'gene tree')} on {len(self.species)} "
            f"species, the criteria share no optimum on {self.disjoint:,} "
            f"({self.disjoint / self.sets:.1%}), and only some on {self.overlapping:,}."
        )

    def columns(self) -> Columns:
        counts = [self.identical, self.overlapping, self.disjoint]
        return {"optima": ["identical", "overlapping", "disjoint"], "sets": counts}


def agreement(
    *,
    species: int = 4,
    gene_trees: int = 3,
    reticulations: int = 0,
    tau: float = math.inf,
    prior_mean: float = 1.0,
    repeats: bool = False,
    most_sets: int = 200_000,
    seed: int = 0,
    progress: Progress = silent,
) -> Agreement:
    """Compare the optima on every set of so many binary gene trees, on species A, B, C, …

    Args:
        species: How many species.
        gene_trees: How many gene trees are in a set.
        reticulations: The most that a candidate may have.
        tau: The longest edge that NCM's prior allows.
        prior_mean: The prior's mean before that cut-off.
        repeats: Whether a set may hold the same tree more than once.
        most_sets: If there are more sets than this, so many are drawn uniformly.
        seed: For the random numbers.

    Returns:
        `Agreement`: on how many sets the optima are `identical`, `overlapping` or `disjoint`.

    >>> found = agreement(species=4, gene_trees=3)
    >>> found.disjoint, found.sets
    (12, 455)
    """
    _check_size(species, reticulations)
    trees = tree_count(species)
    most = MAX_GENE_TREES if repeats else min(trees, MAX_GENE_TREES)
    check_count(gene_trees, "The number of gene trees in a set", least=1, most=most)
    check_count(most_sets, "The number of sets", least=1, most=MAX_SETS)
    check_seed(seed)
    prior = Prior(tau, prior_mean)
    rng, names = random_numbers(seed), tuple("ABCDEFG"[:species])
    # A set with repeats is a set without, from a longer row: subtract 0, 1, 2, … from it.
    shift = np.arange(gene_trees) * repeats
    row = trees + int(shift[-1])
    exhaustive = math.comb(row, gene_trees) <= most_sets
    total = min(math.comb(row, gene_trees), most_sets)
    space = candidates(names, reticulations, progress=part(progress, 0, 0))
    networks = len(space)
    if total * gene_trees * networks > _MAX_SUMS:
        raise InputError(
            f"{total:,} sets against {networks:,} networks are too many. Set most_sets to "
            f"{_MAX_SUMS // (gene_trees * networks):,} or fewer."
        )
    tables = [_table(space, criterion, prior, part(progress, 0, 0)) for criterion in CRITERIA]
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
        ncm, mdc = (is_best(table[sets].sum(axis=1)) for table in tables)
        identical += int(np.count_nonzero((ncm == mdc).all(axis=1)))
        disjoint.append(sets[~(ncm & mdc).any(axis=1)])
    apart = np.concatenate(disjoint)
    overlapping = total - identical - len(apart)
    return Agreement(
        names, gene_trees, reticulations, tau, exhaustive, identical, overlapping, apart, prior_mean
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


def _table(space: Candidates, criterion: CriterionName, prior: Prior, progress: Progress) -> Floats:
    """losses[gene tree, candidate]."""
    genes = GeneTrees.from_frequencies(dict.fromkeys(all_gene_trees(space.species), 1.0))
    blocks = BatchScorer(genes, space, None).blocks(
        np.eye(len(genes.topologies)), criterion, prior, np.asarray, progress=progress
    )
    return np.hstack([np.array(rows) for _, rows in blocks])
