"""From skeletons to topologies: root, collapse, drop the outgroup, keep."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.roots import check_rooted, root_shape
from ncmviz.formats.gene_trees.skeletons import Skeletons
from ncmviz.phylo.clusters import LeafBits, facing_away
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.names import require_known, split_names
from ncmviz.phylo.read_report import LeftOut, ReadReport
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress
from ncmviz.text import counted, listed

_NO_OUTGROUP, _OUTGROUP_APART, _TOO_SMALL, _PARALOGS = -1, -2, -3, -4
_REASONS = {
    _NO_OUTGROUP: "no outgroup in the tree",
    _OUTGROUP_APART: "the outgroup's members are apart; ranking them would keep it",
    _TOO_SMALL: "fewer than two leaves remain",
    _PARALOGS: "several tips of one name or species",
}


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
    report.options = {**report.options, **options.given()}
    species_of = report.species_of
    bits = LeafBits(species_of)
    parse = skeletons.parser(bits)
    outgroup_names = _individuals(options.outgroup or (), species_of, "to be the outgroup")
    keep = species_of if options.keep is None else options.keep
    kept_names = _individuals(keep, species_of, "to keep")
    outgroup = bits.cluster(outgroup_names)
    kept = bits.cluster(kept_names)
    kept = kept | outgroup if options.keep_outgroup else kept & ~outgroup
    ranks = [bits.bit[name] for name in outgroup_names] if options.rank_outgroup else [outgroup]
    if kept.bit_count() < 2:
        raise InputError(
            f"Gene trees need two leaves at least, besides any outgroup, not {kept.bit_count()}. "
            "Keep more species."
        )
    if options.rooted is False and not outgroup:
        raise UnrootedError(
            "Unrooted trees need an outgroup to root them on.", "Choose one.", report
        )
    checks_roots = not outgroup and not options.rooted

    topologies: dict[Tree, int] = {}
    numbers = np.empty(len(skeletons.texts), dtype=np.int32)
    shapes, collapsed = np.zeros(len(numbers), np.int8), np.zeros(len(numbers), np.int32)
    present = 0
    interval = max(1, 10_000 // len(species_of))
    for number in range(len(numbers)):
        if number % interval == 0:
            progress(number / len(numbers))
        leaves, firm, weak, short = parse(number)
        if checks_roots:
            shapes[number] = root_shape(leaves, firm + weak + short)
        if short:
            gone = _without_signal(leaves, firm, weak, short) if report.collapse_length else set()
            collapsed[number] = len({min(cluster, leaves ^ cluster) for cluster in gone})
            firm += [cluster for cluster in short if cluster not in gone]
            weak = [cluster for cluster in weak if cluster not in gone]
        root = outgroup and next((leaves & rank for rank in ranks if leaves & rank), 0)
        if outgroup:
            firm_sides = facing_away(firm, leaves, root)
            weak_sides = facing_away(weak, leaves, root)
            if firm_sides is None or weak_sides is None or root in (0, leaves):
                numbers[number] = {0: _NO_OUTGROUP, leaves: _TOO_SMALL}.get(root, _OUTGROUP_APART)
                continue
            firm, weak = firm_sides, weak_sides
        if weak:  # the two edges at an old root are one split, and either may carry its support
            firm = list(set(firm).difference(weak))
        if root & kept:
            firm += (root, leaves ^ root)
        if leaves & ~kept:
            leaves &= kept
            firm = [cluster & kept for cluster in firm]
        if leaves.bit_count() < 2:
            numbers[number] = _TOO_SMALL
            continue
        present |= leaves
        firm.append(leaves)
        numbers[number] = topologies.setdefault(bits.tree(firm), len(topologies))

    if options.paralogs == "skip":
        numbers[list(skeletons.repeats)] = _PARALOGS
    if checks_roots:
        check_rooted(parse, bits, shapes, loci.topology, rooting, report)
    if edges := int(collapsed[loci.topology].sum()):
        report.notes.append(
            f"Collapsed {counted(edges, 'inner edge')} no longer than {report.collapse_length:g}"
            + ", which tree programs resolve arbitrarily" * (options.collapse_length is None)
            + f", in {counted(int((collapsed[loci.topology] > 0).sum()), 'tree')}."
        )
    _report_species(outgroup_names, kept_names, options, report)
    _report_left_out(numbers[loci.topology], loci, report)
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
    members: dict[str, list[str]] = {}
    for individual, its_species in species_of.items():
        members.setdefault(its_species, []).append(individual)
    return list(dict.fromkeys(one for name in names for one in members.get(name, [name])))


def _without_signal(leaves: int, firm: list[int], weak: list[int], short: list[int]) -> set[int]:
    """The clusters of the splits that are short. One may have two edges, as at a binary root."""
    long = {*firm, *set(weak).difference(short)}
    return {
        cluster
        for cluster in short
        if 1 < cluster.bit_count() < leaves.bit_count() - 1
        and long.isdisjoint((cluster, leaves ^ cluster))
    }


def _report_species(
    outgroup: list[str], kept: list[str], options: ReadOptions, report: ReadReport
) -> None:
    report.outgroup = tuple(dict.fromkeys(report.species_of[name] for name in outgroup))
    report.is_pruned = options.keep is not None
    if outgroup:
        first = "the first present of " * options.rank_outgroup
        fate = "stays in the trees" if options.keep_outgroup else "was then dropped"
        report.notes.append(f"Rooted on {first}{listed(outgroup)}, which {fate}.")
        if options.rooted:
            report.had_no_effect("Declaring the trees rooted", "the outgroup roots them")
    elif options.keep_outgroup or options.rank_outgroup:
        report.had_no_effect("Keeping or ranking the outgroup", "none is given")
    if pruned := sorted(report.species_of.keys() - kept - set(outgroup)):
        report.notes.append(f"Pruned {counted(len(pruned), 'leaf', 'leaves')}: {listed(pruned)}.")


def _report_left_out(fates: NDArray[np.int32], loci: Loci, report: ReadReport) -> None:
    for fate, reason in _REASONS.items():
        where = loci.locus[fates == fate]
        if len(where):
            names = tuple(loci.names[locus] for locus in np.unique(where).tolist())
            report.left_out.append(LeftOut(len(where), "tree", reason, names))
