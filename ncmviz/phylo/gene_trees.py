"""A set of gene trees: distinct topologies, their weights, and the loci they came from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.phylo.names import require_known
from ncmviz.phylo.read_report import ReadReport
from ncmviz.phylo.trees import Tree, is_binary, leaves, newick, relabel
from ncmviz.tabular import Columns, LazyColumn, Tabular
from ncmviz.text import counted, listed

_MAX_COPIES = 10**12
"""Keeps the sum over millions of loci within 64 bits."""


class Window(NamedTuple):
    """Where a locus lies in the genome, in the file's own coordinates."""

    chromosome: str
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Loci:
    """Which topologies each locus has: entry i gives `weight[i]` of `locus[i]` to `topology[i]`."""

    names: Sequence[str]
    locus: NDArray[np.int32]
    topology: NDArray[np.int32]
    weight: NDArray[np.float64]
    windows: Sequence[Window | None] = ()
    """One for each locus, or empty if the files give no coordinates."""

    def __post_init__(self) -> None:
        _freeze(self, "locus", "topology", "weight")

    @cached_property
    def copies(self) -> NDArray[np.int64]:
        """How many loci each stands for: one of weight 600 is drawn as 600 loci of weight 1."""
        totals = np.bincount(self.locus, self.weight, len(self.names))
        return totals.round().clip(1, _MAX_COPIES).astype(np.int64)

    def renumbered(self, numbers: NDArray[np.int32]) -> Loci:
        """These loci with topology t as `numbers[t]`, or dropped where that is negative.

        The trees that a locus has left share its whole weight, and a locus with none goes.
        """
        topology = numbers[self.topology]
        kept = topology >= 0
        width = int(numbers.max()) + 1
        pairs = self.locus[kept].astype(np.int64) * width + topology[kept]
        pairs, entry = np.unique(pairs, return_inverse=True)
        weight = np.bincount(entry, self.weight[kept]).astype(np.float64)
        present, locus = np.unique(pairs // width, return_inverse=True)
        if not kept.all():
            totals = np.bincount(self.locus, self.weight)[present]
            weight = weight / np.bincount(locus, weight)[locus] * totals[locus]
        return Loci(
            names=[self.names[number] for number in present.tolist()],
            locus=locus.astype(np.int32),
            topology=(pairs % width).astype(np.int32),
            weight=weight,
            windows=self.windows and [self.windows[number] for number in present.tolist()],
        )


@dataclass(frozen=True, eq=False, repr=False)
class GeneTrees(Tabular):
    """An immutable set of rooted gene trees. It hashes by identity, which keeps caches quick.

    Its length is the number of loci. `to_pandas()` has a row for each topology of each locus.
    """

    topologies: tuple[Tree, ...]
    weights: NDArray[np.float64]
    """The total weight of each topology; every one is positive."""
    species_of: Mapping[str, str]
    """The species of every individual that the topologies name."""
    by_locus: Loci | None = None
    """None for a bare table of frequencies."""
    report: ReadReport = field(default_factory=ReadReport)
    """What the reader chose and left out."""

    def __post_init__(self) -> None:
        _freeze(self, "weights")

    def __len__(self) -> int:
        if self.by_locus is not None:
            return int(self.by_locus.copies.sum())
        return max(round(self.loci), 1) if self.topologies else 0

    @classmethod
    def from_loci(
        cls, topologies: Iterable[Tree], loci: Loci, *, species_of: Mapping[str, str]
    ) -> GeneTrees:
        """Gene trees that remember their loci. Every topology must occur at some locus."""
        weights = np.bincount(loci.topology, loci.weight).astype(np.float64)
        return cls(tuple(topologies), weights, species_of, loci)

    @classmethod
    def from_frequencies(
        cls, frequencies: Mapping[Tree, float], *, species_of: Mapping[str, str] | None = None
    ) -> GeneTrees:
        """A frequency table. Individuals that `species_of` omits are their own species."""
        kept = {tree: weight for tree, weight in frequencies.items() if weight > 0}
        names = sorted({leaf for tree in kept for leaf in leaves(tree)})
        return cls(
            topologies=tuple(kept),
            weights=np.array(list(kept.values()), dtype=np.float64),
            species_of={name: (species_of or {}).get(name, name) for name in names},
        )

    @cached_property
    def individuals(self) -> tuple[str, ...]:
        return tuple(sorted(self.species_of))

    @cached_property
    def species(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.species_of.values())))

    @property
    def loci(self) -> float:
        """The total weight, which is the number of loci unless the trees carry weights."""
        return round(float(self.weights.sum()), 9)

    def commonest_first(self) -> list[int]:
        """The indices of the topologies, by falling weight. Rounding error breaks no tie."""
        return np.argsort(-self.weights.round(9), stable=True).tolist()

    @cached_property
    def missing(self) -> dict[str, float]:
        """For each species that some trees lack, the number of loci that lack it."""
        absent = defaultdict[str, float](float)
        for sample, weight in self._samples.items():
            for species in set(self.species) - sample:
                absent[species] += weight
        return {species: round(absent[species], 9) for species in sorted(absent)}

    @cached_property
    def _samples(self) -> dict[frozenset[str], float]:
        """The number of loci that have each set of species."""
        samples = defaultdict[frozenset[str], float](float)
        for tree, weight in zip(self.topologies, self.weights.tolist(), strict=True):
            samples[frozenset(map(self.species_of.__getitem__, leaves(tree)))] += weight
        return samples

    def _never_together(self) -> Iterator[tuple[str, str]]:
        for species in self.missing:
            unmet = {other for other in self.missing if other > species}
            for sample in self._samples:
                if species in sample and not (unmet := unmet - sample):
                    break
            yield from ((species, other) for other in sorted(unmet))

    @cached_property
    def polytomies(self) -> float:
        """The number of loci whose trees are not fully resolved."""
        return round(float(self.weights[[not is_binary(t) for t in self.topologies]].sum()), 9)

    def has_tree_larger_than(self, size: int) -> bool:
        """Whether some tree has more leaves than this."""
        return len(self.individuals) > size and any(
            len(list(leaves(tree))) > size for tree in self.topologies
        )

    def summary(self) -> str:
        """What these gene trees hold, and what reading them left out, a sentence to a line."""
        sizes = [
            counted(self.loci, "locus", "loci"),
            counted(len(self.topologies), "distinct topology", "distinct topologies"),
            f"{len(self.species)} species ({listed(self.species, most=12)})",
            counted(len(self.individuals), "individual"),
        ]
        return "\n".join([", ".join(sizes) + ".", *self.remarks()])

    def remarks(self) -> list[str]:
        """The sentences of the summary that follow its counts."""
        remarks = [*self.report.notes, *map(str, self.report.left_out)]
        if self.missing:
            gaps = [f"{s} from {counted(n, 'locus', 'loci')}" for s, n in self.missing.items()]
            remarks.append(f"Missing species: {listed(gaps)}.")
        if pairs := [" and ".join(pair) for pair in islice(self._never_together(), 4)]:
            more = "; and others" * (len(pairs) > 3)
            remarks.append(
                f"Never in one tree, so perhaps one species: {'; '.join(pairs[:3])}{more}."
            )
        if self.polytomies:
            remarks.append(f"Polytomies in {counted(self.polytomies, 'locus', 'loci')}.")
        return remarks

    def keep(self, species: Iterable[str]) -> GeneTrees:
        """These trees pruned to some species. A tree left with under two leaves is dropped.

        >>> table = {((("A", "B"), "C"), "D"): 2, (("A", "B"), ("C", "D")): 1}
        >>> GeneTrees.from_frequencies(table).keep(["A", "B", "C"])
        <GeneTrees: 3 loci, 1 topology, 3 species>
        """
        wanted = set(species)
        require_known(sorted(wanted), self.species, role="among the species of the gene trees")
        if len(wanted) == len(self.species):
            return self
        names = {name: name for name, s in self.species_of.items() if s in wanted}
        return self._relabelled(names, self.species_of)

    def rename_species(self, old: str, new: str) -> GeneTrees:
        """The same trees with a species renamed, and with it an individual of the same name."""
        require_known([old], self.species, role="among the species of the gene trees")
        if new != old and new in self.species:
            raise InputError(f"The gene trees already have a species {new!r}. Choose another name.")
        species_of = {name: new if s == old else s for name, s in self.species_of.items()}
        if self.species_of.get(old) != old or new in species_of:
            return replace(self, species_of=species_of)
        names = {name: new if name == old else name for name in species_of}
        renamed = self._relabelled(names, {names[name]: s for name, s in species_of.items()})
        return replace(renamed, report=self.report)

    def _relabelled(self, names: Mapping[str, str], species_of: Mapping[str, str]) -> GeneTrees:
        numbers: dict[Tree, int] = {}
        trees = (relabel(tree, names) for tree in self.topologies)
        new = np.array(
            [numbers.setdefault(t, len(numbers)) if isinstance(t, tuple) else -1 for t in trees],
            dtype=np.int32,
        )
        if not numbers:
            raise InputError("No gene tree has two leaves among those species. Keep more species.")
        present = sorted({leaf for tree in numbers for leaf in leaves(tree)})
        species_of = {name: species_of[name] for name in present}
        if self.by_locus is not None:
            return self.from_loci(numbers, self.by_locus.renumbered(new), species_of=species_of)
        weights = np.bincount(new[new >= 0], self.weights[new >= 0]).astype(np.float64)
        return GeneTrees(tuple(numbers), weights, species_of)

    def headline(self) -> str:
        dropped = sum(part.count for part in self.report.left_out if part.unit == "tree")
        remark = f"; {counted(dropped, 'tree')} left out, see .summary()" if dropped else ""
        return (
            f"{self.loci:.10g} {'locus' if self.loci == 1 else 'loci'}, "
            f"{counted(len(self.topologies), 'topology', 'topologies')}, "
            f"{len(self.species)} species{remark}"
        )

    def columns(self) -> Columns:
        loci = self.by_locus
        if loci is None:
            trees = LazyColumn(len(self.topologies), lambda: map(newick, self.topologies))
            return {"gene_tree": trees, "weight": self.weights}

        def of_locus(cell: Callable[[int], Any]) -> LazyColumn:
            return LazyColumn(len(loci.locus), lambda: map(cell, loci.locus))

        def of_window(cell: Callable[[Window], Any]) -> LazyColumn:
            return of_locus(lambda locus: (window := loci.windows[locus]) and cell(window))

        columns = {"locus": of_locus(loci.names.__getitem__)}
        if loci.windows:
            columns |= {name: of_window(attrgetter(name)) for name in Window._fields}
            columns["span"] = of_window(lambda window: window.end - window.start)
        trees = LazyColumn(
            len(loci.locus), lambda: (newick(self.topologies[t]) for t in loci.topology)
        )
        return {**columns, "gene_tree": trees, "weight": loci.weight}


def _freeze(record: Loci | GeneTrees, *names: str) -> None:
    """Make arrays read-only, or `genes.weights *= 2` would change them before it failed."""
    for name in names:
        view = getattr(record, name).view()
        view.flags.writeable = False
        object.__setattr__(record, name, view)
