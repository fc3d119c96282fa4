"""What the Data panel computes in its jobs."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import islice

import numpy as np

from ncmviz.app.widgets.upload import Uploads
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import TooManySpeciesError
from ncmviz.formats.gene_trees.file_kinds import is_species_tree
from ncmviz.formats.gene_trees.inventory import Inventory, scan_uploads
from ncmviz.formats.gene_trees.name_rules import compile_rule, is_rule
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of, report_to_reread
from ncmviz.formats.gene_trees.taxon_maps import assign_species
from ncmviz.formats.networks import NotedNetwork, networks_in
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.inference.effort import MAX_LOCAL_SPECIES
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import remove_species
from ncmviz.phylo.network import Network
from ncmviz.phylo.read_report import ReadReport
from ncmviz.phylo.rooting import looks_unrooted, match_network
from ncmviz.progress import Progress
from ncmviz.state.examples import starting_network
from ncmviz.state.scene import DataSet
from ncmviz.text import counted

_MAX_NETWORKS = 100


@dataclass(frozen=True)
class Reading:
    """Files, or gene trees that came without any, and the user's choices about them."""

    source: Inventory | GeneTrees
    label: str
    credit: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    report: ReadReport = field(default_factory=ReadReport)
    """From the latest attempt: it says which choices there are."""
    settled: ReadOptions | None = None
    """How `source` was read, if its files are gone."""
    renames: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, data: DataSet) -> Reading:
        if data.source:
            return replace(data.source, renames=data.renames)
        report = report_to_reread(data.genes)
        return cls(data.genes, data.label, data.credit, report=report, settled=data.options)

    def with_options(self, **options: object) -> Reading:
        return replace(self, options=replace(self.options, **options))  # type: ignore[arg-type]

    def with_map(self, text: str) -> Reading:
        """A choice of species to keep was made under the old map, so it lapses."""
        return self.with_options(taxon_map=text if text.strip() else {}, keep=None)


@dataclass(frozen=True)
class MapPreview:
    """A taxon map or a rule, and what it would make of the tips."""

    text: str
    species_of: Mapping[str, str]
    file: str = ""

    @classmethod
    def of(cls, reading: Reading, text: str, file: str = "") -> MapPreview:
        tips = reading.report.tips
        if file or not is_rule(text):
            return cls(text, assign_species(tips, text, name=file), file)
        return cls(text, dict(zip(tips, map(compile_rule(text), tips), strict=True)))


@dataclass(frozen=True)
class Unpacked:
    """What some uploads turned out to be."""

    reading: Reading | None = None
    networks: list[NotedNetwork] = field(default_factory=list)
    preview: MapPreview | None = None
    """A table that may be a taxon map."""
    is_one_tree: bool = False
    """Whether `reading` is a lone tree on the user's species, so probably their species tree."""


def unpack(uploads: Uploads, current: Reading, progress: Progress) -> Unpacked:
    """Sort the uploads. A file that is named as a taxon map applies to the current trees."""
    inventory = scan_uploads(uploads, progress=progress)
    files = inventory.gene_files
    found = _networks([*inventory.network_files, *filter(is_species_tree, files)], progress)
    if files:
        maps = {file.name for file in inventory.maps}
        reading = Reading(inventory, _label([name for name in uploads if name not in maps]))
        is_own = isinstance(current.source, Inventory) or current.settled is not None
        if is_own and len(files) == 1 == len(files[0]) and not inventory.network_files:
            with suppress(InputError):  # it may be a gene tree all the same
                trees = _networks(files, progress)
                if len({*trees[0].network.species} & {*current.report.species_of.values()}) > 2:
                    return Unpacked(reading, trees, is_one_tree=True)
        return Unpacked(reading, found)
    if found:
        return Unpacked(networks=found)
    if len(inventory.treeless) == 1:
        file = inventory.treeless[0]
        try:
            preview = MapPreview.of(current, file.text, file.name)
        except InputError:
            if inventory.maps:
                raise
        else:
            if inventory.maps:
                return Unpacked(current.with_map(file.text))
            return Unpacked(preview=preview)
    raise inventory.no_gene_trees_error()


def read(reading: Reading, previous: DataSet, progress: Progress) -> DataSet:
    genes = gene_trees_of(reading.source, reading.options, progress=progress)
    _check_size(genes, is_chosen=bool(reading.options.keep))
    options: ReadOptions | None = reading.options
    if isinstance(reading.source, GeneTrees):
        options = reading.settled and replace(reading.settled, **reading.options.given())
    source = replace(reading, report=genes.report)
    data = DataSet(genes, reading.label, reading.credit, options=options, source=source)
    for old, new in reading.renames:
        if old in data.genes.species and new not in data.genes.species:
            data = data.renamed(old, new)
    if data.renames == previous.renames and _are_same(data.genes, previous.genes):
        # Results are kept under `unrenamed`, and a search must outlast a change of no effect.
        return replace(data, unrenamed=previous.unrenamed or previous)
    return data


def network_for(genes: GeneTrees, preferred: Iterable[Network], current: Network) -> Network:
    """The first preferred network that has all the species, made to match, or a good start."""
    for network in preferred:
        if set(genes.species) <= set(network.species):
            with suppress(InputError):  # its outgroup is below a reticulation
                matched = match_network(network, genes, [])
                extra = sorted({*matched.species} - {*genes.species})
                if network is current or not looks_unrooted(matched):
                    return reduce(remove_species, extra, matched)
    return starting_network(genes, current)


def _check_size(genes: GeneTrees, *, is_chosen: bool) -> None:
    species = len(genes.species)
    if species > (MAX_LEAVES if is_chosen else MAX_LOCAL_SPECIES):
        raise TooManySpeciesError(
            f"The trees have {species:,} species. Choose some: the app is at its best with 4 to "
            f"10, searches up to {MAX_LOCAL_SPECIES} and scores up to {MAX_LEAVES}.",
            report=genes.report,
        )
    if genes.has_tree_larger_than(MAX_LEAVES):
        raise TooManySpeciesError(
            f"The trees have {len(genes.individuals):,} individuals, and a tree may have at most "
            f"{MAX_LEAVES}. Choose fewer species, or fewer individuals of each.",
            report=genes.report,
        )
    if species < 2:
        raise InputError(f"A network needs two species, and only {genes.species[0]} is left.")


def _are_same(first: GeneTrees, second: GeneTrees) -> bool:
    def content(genes: GeneTrees) -> tuple[object, ...]:
        loci = genes.by_locus
        arrays = (genes.weights, *((loci.locus, loci.topology, loci.weight) if loci else ()))
        return genes.topologies, genes.species_of, *map(np.ndarray.tobytes, arrays)

    return content(first) == content(second)


def _networks(files: list[TreeFile], progress: Progress) -> list[NotedNetwork]:
    found: dict[Network, NotedNetwork] = {}
    for file in files[:_MAX_NETWORKS]:
        for noted in islice(networks_in(file, progress), _MAX_NETWORKS - len(found)):
            progress(1.0)
            found.setdefault(noted.network, replace(noted, name=f"{file.name}: {noted.name}"))
    return list(found.values())


def _label(names: list[str]) -> str:
    folders = {name.partition("/")[0] for name in names}
    return folders.pop() if len(folders) == 1 else counted(len(names), "file")
