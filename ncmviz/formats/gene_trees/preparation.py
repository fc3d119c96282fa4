"""From skeletons to topologies: check rootedness, root, collapse, drop the outgroup, keep."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.skeletons import Skeletons
from ncmviz.phylo.clusters import LeafBits, facing_away
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.names import require_known, split_names
from ncmviz.phylo.read_report import LeftOut, ReadReport, counted, listed
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress

_NO_OUTGROUP, _OUTGROUP_APART, _TOO_SMALL = -1, -2, -3
_REASONS = {
    _NO_OUTGROUP: "no outgroup in the tree",
    _OUTGROUP_APART: "the outgroup's members are apart",
    _TOO_SMALL: "fewer than two leaves remain",
}
_UNROOTED_REMEDY = (
    "Choose an outgroup (--outgroup; outgroup= in Python), or declare them rooted "
    "(--rooted; rooted=True)."
)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Trees have no cycles, and searching millions of tuples for some takes quadratic time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def prepare(
    skeletons: Skeletons,
    loci: Loci,
    rooting: NDArray[np.int8],
    options: ReadOptions,
    report: ReadReport,
    progress: Progress,
) -> GeneTrees:
    """The gene trees of loci whose `topology` numbers the skeletons."""
    species_of = report.species_of
    bits = LeafBits(species_of)
    parse = skeletons.parser(bits)
    outgroup_names = _individuals(options.outgroup or (), species_of, "to be the outgroup")
    keep = species_of if options.keep is None else options.keep
    kept_names = _individuals(keep, species_of, "to keep")
    outgroup = bits.cluster(outgroup_names)
    kept = bits.cluster(kept_names) & ~outgroup
    if kept.bit_count() < 2:
        raise InputError(
            f"Gene trees need two leaves at least, besides any outgroup, not {kept.bit_count()}. "
            "Keep more species."
        )
    if not outgroup and not options.rooted:
        _check_rooted(lambda n: _root_degree(*parse(n), bits), loci, rooting, options, report)

    topologies: dict[Tree, int] = {}
    numbers = np.empty(len(skeletons.texts), dtype=np.int32)
    present = 0
    interval = max(1, 10_000 // len(species_of))
    for number in range(len(numbers)):
        if number % interval == 0:
            progress(number / len(numbers))
        leaves, firm, weak = parse(number)
        if outgroup:
            if not leaves & outgroup:
                numbers[number] = _NO_OUTGROUP
                continue
            firm_sides = facing_away(firm, leaves, leaves & outgroup)
            weak_sides = facing_away(weak, leaves, leaves & outgroup)
            if firm_sides is None or weak_sides is None:
                numbers[number] = _OUTGROUP_APART
                continue
            firm, weak = firm_sides, weak_sides
        if weak:  # the two edges at an old root are one split, and either may carry its support
            firm = list(set(firm).difference(weak))
        if leaves & ~kept:
            leaves &= kept
            firm = [cluster & kept for cluster in firm]
        if leaves.bit_count() < 2:
            numbers[number] = _TOO_SMALL
            continue
        present |= leaves
        firm.append(leaves)
        numbers[number] = topologies.setdefault(bits.tree(firm), len(topologies))

    _report(numbers[loci.topology], loci, outgroup_names, kept_names, report)
    if not topologies:
        reasons = " ".join(str(part) for part in report.left_out if part.unit == "tree")
        raise InputError(f"No tree is left. {reasons} Choose another outgroup or other species.")
    species_of = {name: s for name, s in species_of.items() if bits.bit[name] & present}
    genes = GeneTrees.from_loci(topologies, loci.renumbered(numbers), species_of=species_of)
    return replace(genes, report=report)


def _individuals(given: str | Iterable[str], species_of: Mapping[str, str], role: str) -> list[str]:
    """The individuals that some names of species or individuals stand for."""
    species = set(species_of.values())
    known = species | species_of.keys()
    names = split_names(given, known)
    require_known(names, known, role=f"in the gene trees {role}")
    whole, single = species.intersection(names), set(names) - species
    return [name for name, s in species_of.items() if s in whole or name in single]


def _root_degree(leaves: int, firm: list[int], weak: list[int], bits: LeafBits) -> int:
    """The number of ways at the root, or 0 for a tree too small to tell rooted from unrooted."""
    return len(bits.tree(firm + weak)) if leaves.bit_count() > 2 else 0


def _check_rooted(
    degree: Callable[[int], int],
    loci: Loci,
    rooting: NDArray[np.int8],
    options: ReadOptions,
    report: ReadReport,
) -> None:
    if options.rooted is False:
        raise UnrootedError("Unrooted trees need an outgroup to root them on. Choose one.", report)
    # An even sample settles nearly every case, so most files are parsed only once.
    unmarked = loci.topology[rooting == 0]
    sample = [degree(number) for number in unmarked[:: len(unmarked) // 200 + 1].tolist()]
    marked = int((rooting < 0).sum())
    wide = sum(ways > 2 for ways in sample)
    if (marked or wide) and not (
        (rooting > 0).any() or 2 in sample or 2 in map(degree, np.unique(unmarked).tolist())
    ):
        raise UnrootedError(
            "The trees look unrooted: each has a root of three or more ways, or is marked [&U]. "
            + _UNROOTED_REMEDY,
            report,
        )
    if marked or 2 * wide > len(sample):
        which = f"{counted(marked, 'tree')} marked [&U]" if marked else "Trees that look unrooted"
        report.notes.append(f"{which} were read as rooted. If they are not, choose an outgroup.")


def _report(
    fates: NDArray[np.int32], loci: Loci, outgroup: list[str], kept: list[str], report: ReadReport
) -> None:
    if outgroup:
        report.notes.append(f"Rooted on {listed(outgroup)}, which was then dropped.")
    if pruned := sorted(report.species_of.keys() - kept - set(outgroup)):
        report.notes.append(f"Pruned {counted(len(pruned), 'leaf', 'leaves')}: {listed(pruned)}.")
    for fate, reason in _REASONS.items():
        where = loci.locus[fates == fate]
        if len(where):
            names = tuple(loci.names[locus] for locus in np.unique(where).tolist())
            report.left_out.append(LeftOut(len(where), "tree", reason, names))
