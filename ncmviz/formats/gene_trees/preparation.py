"""From skeletons to topologies: root, collapse, drop the outgroup, keep."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.brackets import Clusters
from ncmviz.formats.gene_trees.errors import UnrootedError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.roots import RootCheck
from ncmviz.formats.gene_trees.skeletons import Skeletons
from ncmviz.phylo.clusters import Bits, Flags, LeafBits, distinct, facing_away, is_among, union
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
    roots = None if outgroup or options.rooted else RootCheck(loci.topology, rooting)

    topologies: dict[Tree, int] = {}
    numbers, collapsed = np.zeros((2, len(skeletons.texts)), dtype=np.int32)
    present = 0
    for trees in skeletons.brackets.parse(bits):
        progress(trees.numbers.start / len(numbers))
        leaves, clusters, fates = trees.leaves, trees.clusters, numbers[trees.numbers]
        if roots:
            roots.look_at(trees)
        if report.collapse_length and trees.is_short.any():
            gone, collapsed[trees.numbers] = _without_signal(trees)
            clusters = np.where(gone, 0, clusters)
        root = np.zeros_like(leaves)
        if outgroup:
            for rank in reversed(ranks):
                root = np.where(leaves & rank, leaves & rank, root)
            clusters, is_possible = facing_away(clusters, leaves, root)
            fates[~is_possible] = _OUTGROUP_APART
            fates[root == leaves], fates[root == 0] = _TOO_SMALL, _NO_OUTGROUP
        # The two edges at an old root are one split, and either may carry its support.
        if trees.is_weak.any():
            clusters = np.where(is_among(clusters, trees.is_weak), 0, clusters)
        clusters = np.column_stack([clusters, root, leaves ^ root, leaves]) & kept
        fates[(fates == 0) & (np.bitwise_count(leaves & kept) < 2)] = _TOO_SMALL
        clusters = clusters[is_read := fates == 0]
        present |= union(clusters[:, -1])
        fates[is_read] = [topologies.setdefault(t, len(topologies)) for t in bits.trees(clusters)]

    if options.paralogs == "skip":
        numbers[list(skeletons.repeats)] = _PARALOGS
    if roots:
        roots.judge(bits, report)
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


def _without_signal(trees: Clusters) -> tuple[Flags, Bits]:
    """The clusters of the splits that are short, and how many such splits each tree has.

    A split may have two edges, as at a binary root, and is short only if both are.
    """
    rest = trees.leaves[:, None] ^ trees.clusters
    splits = np.minimum(trees.clusters, rest)
    is_inner = (np.bitwise_count(trees.clusters) > 1) & (np.bitwise_count(rest) > 1)
    gone = is_inner & ~is_among(splits, ~trees.is_short)
    return gone, np.count_nonzero(distinct(np.where(gone, splits, 0)), axis=1)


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
