"""Reading gene trees from files, folders, archives, text and toytree objects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.copies import without_copies
from ncmviz.formats.gene_trees.file_kinds import choose_kind
from ncmviz.formats.gene_trees.inventory import Inventory, take_inventory
from ncmviz.formats.gene_trees.loci import select
from ncmviz.formats.gene_trees.name_rules import compile_rule, is_rule, propose_rule
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.preparation import prepare
from ncmviz.formats.gene_trees.skeletons import Rename, Skeletons
from ncmviz.formats.gene_trees.species import applied_rule, name_species
from ncmviz.formats.gene_trees.taxon_maps import assign_species
from ncmviz.formats.limits import ON_DISK
from ncmviz.formats.sources import Files, is_path, not_text_error
from ncmviz.formats.syntax.toytrees import ToyTree, toytree_newick
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.names import require_known
from ncmviz.phylo.read_report import NO_TREES, ReadReport
from ncmviz.progress import Progress, part, silent

GeneSource = str | os.PathLike[str] | ToyTree
GenesLike = GeneTrees | GeneSource | Iterable[GeneSource]
TaxonMapLike = str | os.PathLike[str] | Mapping[str, Iterable[str]]

_FOR_FILES = ("locus_per", "burn_in", "kind", "column", "numbers", "paralogs", "similar_names")


def read_gene_trees(
    source: GenesLike,
    *,
    taxon_map: TaxonMapLike | None = None,
    progress: Progress = silent,
    **options: Any,
) -> GeneTrees:
    """Read gene trees. Their `summary()` tells what was chosen for you, and what was left out.

    Args:
        source: A file, folder or archive, text, a toytree object, or a list of those.
        taxon_map: The species of each tip: a path, the text of a map, `{species: [individuals]}`,
            a rule such as `"{species}_*"`, or `"auto"` to guess one. `{}` makes each a species.
        **options: Any of these:
            paralogs: For several tips of one name or species, "individuals" or "skip" the tree.
            similar_names: For a leaf that looks like another species, "merge" or "separate".
            outgroup: The species or individuals to root each tree on, which are then dropped.
            rank_outgroup: True roots each tree on the first member of the outgroup that it has.
            keep_outgroup: True keeps the outgroup as a species, so that it can be a donor.
            rooted: True takes the roots as they are written, even if the trees look unrooted.
            keep: The species or individuals to prune the trees to.
            collapse: The support below which an edge is removed.
            support: Which value of a label such as 95.2/100 counts, from 1. By default the last.
            collapse_length: The length up to which an inner edge is removed, or 0 for none.
                By default 1e-5, if such edges are the least length of a tree program.
            locus_per: "tree" or "file", to override what the files suggest.
            burn_in: The fraction of a sample to drop. By default 0.25 of a posterior sample.
            kind: The kind of file to use among several, such as "*.ufboot", or a file's name.
            column: The column to use, in a table with several columns of trees.
            numbers: Whether the numbers before the trees are "counts" of loci or "names".

    Returns:
        The distinct rooted topologies, their weights, and the loci that they came from.

    >>> genes = read_gene_trees("(O,C,(A,B)90); (O,A,(B,C)30); (A,B,C);", outgroup="O", collapse=50)
    >>> print(genes.summary())
    2 loci, 2 distinct topologies, 3 species (A, B, C), 3 individuals.
    Collapsed edges with support below 50.
    Rooted on O, which was then dropped.
    Left out 1 tree (no outgroup in the tree): locus 3.
    Polytomies in 1 locus.
    """
    if isinstance(source, GeneTrees) and taxon_map is None and not options:
        return source
    if "map" in options:
        raise InputError("What the command line calls --map is taxon_map= in Python.")
    require_known(options, (f.name for f in fields(ReadOptions)), role="among the reading options")
    chosen = ReadOptions(taxon_map=_map_or_its_text(taxon_map), **options)
    if isinstance(source, GeneTrees):
        is_idle = chosen.given().keys() <= {"rooted"}
        return source if is_idle else gene_trees_of(source, chosen, progress=progress)
    inventory = take_inventory(_gathered(source, progress), part(progress, 0, 0.2))
    return gene_trees_of(inventory, chosen, progress=part(progress, 0.2, 1))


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
        files += without_copies(choose_kind(named, options.kind, report), report)
    elif options.kind:
        report.had_no_effect("The kind of file", "the trees are not in files")
    selection = select(files, options, report)
    source.limits.check_trees(len(selection.locus))
    shares = iter([part(progress, 0, 0.4), part(progress, 0.4, 0.5), part(progress, 0.5, 0.5)])

    def read(rename: Rename | None) -> Skeletons:
        skeletons = Skeletons(options, source.limits, rename)
        skeletons.add(selection, next(shares))
        return skeletons

    skeletons = name_species(read, source, files, options, report)
    skeletons.finish(report)
    _report_the_rest(source, files, report)
    topology = np.array(skeletons.numbers, dtype=np.int32)
    loci = Loci(
        selection.locus_names, selection.locus, topology, selection.weight, selection.windows
    )
    return prepare(skeletons, loci, selection.rooting, options, report, part(progress, 0.5, 1))


def report_to_reread(genes: GeneTrees) -> ReadReport:
    """The choices that there are about trees that were read already, and what was said of them."""
    return ReadReport(
        options=genes.report.options,
        notes=list(genes.report.notes),
        left_out=list(genes.report.left_out),
        species_of=genes.species_of,
        tips=genes.individuals,
        proposed_rule=propose_rule(genes.individuals),
    )


def _read_again(genes: GeneTrees, options: ReadOptions, progress: Progress) -> GeneTrees:
    tips, taxon_map, report = genes.individuals, options.taxon_map, report_to_reread(genes)
    if isinstance(taxon_map, str) and is_rule(taxon_map):
        if rule := applied_rule(taxon_map, tips, report):
            report.species_of = dict(zip(tips, map(compile_rule(rule), tips), strict=True))
    elif taxon_map is not None:
        report.species_of = assign_species(tips, taxon_map)
    for name in options.given():
        if name in _FOR_FILES:
            report.had_no_effect(f"The option {name}", "the trees were read already")
    skeletons = Skeletons(options, ON_DISK)
    skeletons.add_topologies(genes.topologies)
    skeletons.finish(report)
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


def _map_or_its_text(taxon_map: TaxonMapLike | None) -> str | Mapping[str, Iterable[str]] | None:
    if taxon_map is None or isinstance(taxon_map, Mapping):
        return taxon_map
    if isinstance(taxon_map, str) and (is_rule(taxon_map) or not is_path(taxon_map, marks=":,;\t")):
        return taxon_map
    if not isinstance(taxon_map, str | os.PathLike):
        raise InputError(f"A taxon map is a path or a dict, not {type(taxon_map).__name__}.")
    files = Files()
    files.add_path(taxon_map)
    if len(files.texts) != 1:
        raise not_text_error(str(taxon_map))
    return files.texts[0].text


def _report_the_rest(inventory: Inventory, files: Sequence[TreeFile], report: ReadReport) -> None:
    maps = {report.map_file, *report.possible_maps}
    treeless = [file.name for file in inventory.treeless if file.name not in maps]
    report.leave_out("file", NO_TREES, treeless + inventory.skipped)
    networks = [file.name for file in inventory.network_files if file not in inventory.gene_files]
    report.leave_out("file", "species networks", networks)
    prose = [repr(line) for file in files if file.pooling != "ms" for line in file.prose]
    report.leave_out("line", "not a tree", prose)
