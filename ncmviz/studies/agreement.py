"""How often NCM and MDC have the same optimum, over all small sets of gene trees."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations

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
from ncmviz.progress import Progress, nth_part, part, silent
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
    sizes, prior = [(gene_trees, most_sets)], Prior(tau, prior_mean)
    return agreement_by_size(species, reticulations, prior, sizes, repeats, seed, progress)[0]


def agreement_by_size(
    species: int,
    reticulations: int,
    prior: Prior,
    sizes: Sequence[tuple[int, int]],
    repeats: bool,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Agreement]:
    """`agreement` for several pairs of `gene_trees` and `most_sets`, from one table of scores."""
    _check_size(species, reticulations)
    check_seed(seed)
    names, idle = tuple("ABCDEFG"[:species]), part(progress, 0, 0)
    space = candidates(names, reticulations, progress=idle)
    samples = [_Sets(tree_count(species), *size, repeats, len(space)) for size in sizes]
    tables = _tables(space, prior, idle)

    def compare(sample: _Sets, stage: Progress) -> Agreement:
        identical, disjoint = 0, []
        for sets in sample.slices(seed, stage):
            ncm, mdc = (is_best(table[sets.T].sum(axis=0)) for table in tables)
            identical += int(np.count_nonzero((ncm == mdc).all(axis=1)))
            disjoint.append(sets[~(ncm & mdc).any(axis=1)])
        apart = np.concatenate(disjoint)
        counts = identical, sample.total - identical - len(apart), apart
        design = names, sample.size, reticulations, prior.tau, sample.exhaustive
        return Agreement(*design, *counts, prior.mean)

    return [compare(each, nth_part(progress, i, len(samples))) for i, each in enumerate(samples)]


class _Sets:
    """Every set of `size` among some trees or, if those are too many, a uniform sample."""

    def __init__(self, trees: int, size: int, most_sets: int, repeats: bool, networks: int) -> None:
        largest = MAX_GENE_TREES if repeats else min(trees, MAX_GENE_TREES)
        check_count(size, "The number of gene trees in a set", least=1, most=largest)
        check_count(most_sets, "The number of sets", least=1, most=MAX_SETS)
        # A set with repeats is a set without, from a longer row: subtract 0, 1, 2, … from it.
        self._shift = np.arange(size) * repeats
        self._row = trees + int(self._shift[-1])
        self._at_once = max(_SUMS_PER_SLICE // max(networks * size, self._row), 1)
        possible = math.comb(self._row, size)
        self.size, self.total = size, min(possible, most_sets)
        self.exhaustive = possible <= most_sets
        if self.total * size * networks > _MAX_SUMS:
            raise InputError(
                f"{self.total:,} sets against {networks:,} networks are too many. Set most_sets to "
                f"{_MAX_SUMS // (size * networks):,} or fewer."
            )

    def slices(self, seed: int, progress: Progress) -> Iterator[Ints]:
        """[set, gene tree]"""
        rng, size = random_numbers(seed), self.size
        listed = chain.from_iterable(combinations(range(self._row), size))
        for start in range(0, self.total, self._at_once):
            progress(start / self.total)
            count = min(self._at_once, self.total - start)
            if self.exhaustive:
                sets = np.fromiter(listed, np.int64, count * size).reshape(count, size)
            else:
                sets = np.sort(rng.random((count, self._row)).argpartition(size - 1)[:, :size])
            yield sets - self._shift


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


def _tables(space: Candidates, prior: Prior, progress: Progress) -> list[Floats]:
    """Each criterion's losses[gene tree, candidate]."""
    genes = GeneTrees.from_frequencies(dict.fromkeys(all_gene_trees(space.species), 1.0))
    scorer, each_alone = BatchScorer(genes, space, None), np.eye(len(genes.topologies))
    streams = (scorer.blocks(each_alone, c, prior, np.asarray, progress=progress) for c in CRITERIA)
    return [np.hstack([np.array(rows) for _, rows in blocks]) for blocks in streams]
