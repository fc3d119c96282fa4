"""Reading gene trees from files, folders, archives, text and toytree objects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import NotAMapError
from ncmviz.formats.gene_trees.file_kinds import choose_kind
from ncmviz.formats.gene_trees.inventory import Inventory, take_inventory
from ncmviz.formats.gene_trees.loci import select
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.preparation import prepare
from ncmviz.formats.gene_trees.skeletons import Skeletons
from ncmviz.formats.gene_trees.supports import Supports
from ncmviz.formats.gene_trees.taxon_maps import assign_species
from ncmviz.formats.limits import ON_DISK
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.syntax.toytrees import ToyTree, toytree_newick
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.read_report import ReadReport
from ncmviz.progress import Progress, part, silent

GeneSource = str | os.PathLike[str] | ToyTree
GenesLike = GeneTrees | GeneSource | Iterable[GeneSource]


def read_gene_trees(
    source: GenesLike,
    *,
    taxon_map: str | os.PathLike[str] | Mapping[str, Iterable[str]] | None = None,
    outgroup: str | Iterable[str] | None = None,
    keep: str | Iterable[str] | None = None,
    collapse: float | None = None,
    support: int | None = None,
    rooted: bool | None = None,
    locus_per: str | None = None,
    burn_in: float = 0.25,
    kind: str | None = None,
    progress: Progress = silent,
) -> GeneTrees:
    """Gene trees from a file, folder or archive, from text, from toytree, or a list of those.

    taxon_map: a path, the text of a map, or `{species: [individuals]}`.
    outgroup: the species or individuals to root each tree on, which are then dropped.
    keep: the species or individuals to prune the trees to.
    collapse: the support below which an edge is removed.
    support: which value of a label such as 95.2/100 counts, from 1. By default the last.
    rooted: True takes the roots as they are written, even if the trees look unrooted.
    locus_per: "tree" or "file", to override what the files suggest.
    burn_in: the fraction of a posterior sample to drop.
    kind: the kind of file to use among several, such as "*.ufboot".

    >>> genes = read_gene_trees("(O,C,(A,B)90); (O,A,(B,C)30); (A,B,C);", outgroup="O", collapse=50)
    >>> print(genes.summary())
    2 loci, 2 distinct topologies, 3 species (A, B, C), 3 individuals.
    Collapsed edges with support below 50.
    Rooted on O, which was then dropped.
    Left out 1 tree (no outgroup in the tree): locus 3.
    Polytomies in 1 locus.
    """
    if isinstance(source, GeneTrees) and all(
        option is None for option in (taxon_map, outgroup, keep, collapse)
    ):
        return source
    options = ReadOptions(
        taxon_map=_map_or_its_text(taxon_map),
        outgroup=outgroup,
        keep=keep,
        collapse=collapse,
        support=support,
        rooted=rooted,
        locus_per=locus_per,
        burn_in=burn_in,
        kind=kind,
    )
    if isinstance(source, GeneTrees):
        return gene_trees_of(source, options, progress=progress)
    inventory = take_inventory(_gathered(source, progress), part(progress, 0, 0.2))
    return gene_trees_of(inventory, options, progress=part(progress, 0.2, 1))


def gene_trees_of(
    source: Inventory | GeneTrees, options: ReadOptions, *, progress: Progress = silent
) -> GeneTrees:
    """Read scanned files, or gene trees anew. With `scan_uploads`, this never opens a path.

    >>> from ncmviz.formats.gene_trees.inventory import scan_uploads
    >>> uploads = {"one.tre": b"((A,B),C);", "two.tre": b"((B,A),C);"}
    >>> gene_trees_of(scan_uploads(uploads), ReadOptions())
    <GeneTrees: 2 loci, 1 topology, 3 species>
    """
    if isinstance(source, GeneTrees):
        return _read_again(source, options, progress)
    if not source.gene_files:
        raise source.no_gene_trees_error()
    report = ReadReport()
    files = [file for file in source.gene_files if not file.name]
    if named := [file for file in source.gene_files if file.name]:
        files += choose_kind(named, options.kind, report)
    selection = select(files, options, report)
    source.limits.check_trees(len(selection.locus))
    supports = Supports(options)
    skeletons = Skeletons(supports, source.limits)
    numbers: list[int] = []
    for file, trees in selection.trees:
        for batch in skeletons.add(file, trees):
            numbers += batch
            progress(0.5 * len(numbers) / len(selection.locus))
    supports.finish(report)
    map_file = _map_species(source, files, skeletons.labels, options, report)
    _report_the_rest(source, files, map_file, report)
    topology = np.array(numbers, dtype=np.int32)
    loci = Loci(selection.locus_names, selection.locus, topology, selection.weight)
    return prepare(skeletons, loci, selection.rooting, options, report, part(progress, 0.5, 1))


def _read_again(genes: GeneTrees, options: ReadOptions, progress: Progress) -> GeneTrees:
    report = ReadReport(species_of=genes.species_of)
    supports = Supports(options)
    supports.finish(report)
    if options.taxon_map is not None:
        report.species_of = assign_species(genes.individuals, options.taxon_map)
    skeletons = Skeletons(supports, ON_DISK)
    skeletons.add_topologies(genes.topologies)
    each = np.arange(len(genes.topologies), dtype=np.int32)
    loci = genes.by_locus or Loci([str(n + 1) for n in each], each, each, genes.weights)
    rooting = np.ones(len(loci.locus), dtype=np.int8)
    result = prepare(skeletons, loci, rooting, options, report, progress)
    return result if genes.by_locus else replace(result, by_locus=None)


def _gathered(source: GeneSource | Iterable[GeneSource], progress: Progress) -> Files:
    single = isinstance(source, str | bytes | os.PathLike | ToyTree)
    sources = list(source) if isinstance(source, Iterable) and not single else [source]
    files = Files(progress=progress)
    texts = []
    for item in sources:
        if isinstance(item, str) and not is_path(item, marks="(;>"):
            texts.append(item)
        elif isinstance(item, str | os.PathLike):
            files.add_path(item)
        elif isinstance(item, ToyTree):
            texts.append(toytree_newick(item))
        else:
            raise InputError(
                "Gene trees are given as paths, Newick text or toytree objects, "
                f"not {type(item).__name__}."
            )
    if texts:
        files.add_text("\n".join(texts))
    return files


def _map_or_its_text(
    taxon_map: str | os.PathLike[str] | Mapping[str, Iterable[str]] | None,
) -> str | Mapping[str, Iterable[str]] | None:
    if taxon_map is None or isinstance(taxon_map, Mapping):
        return taxon_map
    if isinstance(taxon_map, str) and not is_path(taxon_map, marks=":,;\t"):
        return taxon_map
    if not isinstance(taxon_map, str | os.PathLike):
        raise InputError(f"A taxon map is a path or a dict, not {type(taxon_map).__name__}.")
    files = Files()
    files.add_path(taxon_map)
    if len(files.texts) != 1:
        raise not_text_error(str(taxon_map))
    return files.texts[0].text


def _map_species(
    inventory: Inventory,
    files: Sequence[TreeFile],
    labels: set[str],
    options: ReadOptions,
    report: ReadReport,
) -> str | None:
    """Apply the user's map, or PhyloNet's, or one beside the trees, whose name is returned."""
    in_block = next((file.command.taxon_map for file in files if file.command.taxon_map), None)
    given = {} if options.taxon_map is None else options.taxon_map
    report.species_of = assign_species(labels, given)
    if options.taxon_map is None and in_block:
        report.species_of = assign_species(labels, in_block, name="The PHYLONET block's map")
        report.notes.append("Used the taxon map of the PHYLONET block.")
    elif options.taxon_map is None and len(inventory.maps) == 1:
        beside = inventory.maps[0]
        try:
            report.species_of = assign_species(labels, beside.text, name=beside.name)
        except NotAMapError:
            return None  # and so it is listed among the files that were left out
        report.notes.append(f"Used {beside.name} as the taxon map.")
        return beside.name
    return None


def _report_the_rest(
    inventory: Inventory, files: Sequence[TreeFile], map_file: str | None, report: ReadReport
) -> None:
    treeless = [file.name for file in inventory.treeless if file.name != map_file]
    report.leave_out("file", "no gene trees", treeless + inventory.skipped)
    networks = [file.name for file in inventory.network_files if file not in inventory.gene_files]
    report.leave_out("file", "species networks", networks)
    prose = [repr(line) for file in files if not file.is_ms for line in file.prose]
    report.leave_out("line", "not a tree", prose)
