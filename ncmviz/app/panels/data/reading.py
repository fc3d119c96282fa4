"""What the Data panel computes in its jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

from ncmviz.app.widgets.upload import Uploads
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import TooManySpeciesError
from ncmviz.formats.gene_trees.inventory import Inventory, scan_uploads
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of
from ncmviz.formats.gene_trees.taxon_maps import assign_species
from ncmviz.formats.networks import networks_in
from ncmviz.inference.effort import MAX_LOCAL_SPECIES
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.moves import remove_species
from ncmviz.phylo.network import Network
from ncmviz.phylo.read_report import ReadReport
from ncmviz.phylo.trees import leaves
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
    credit: str
    options: ReadOptions
    report: ReadReport
    """From the latest attempt: it says which choices there are."""

    @classmethod
    def of(cls, data: DataSet) -> "Reading":
        report = ReadReport(species_of=data.genes.species_of)
        return cls(data.genes, data.label, data.credit, ReadOptions(), report)


@dataclass(frozen=True)
class Found:
    """A network in an uploaded file."""

    title: str
    network: Network


def unpack(
    uploads: Uploads, current: Reading, progress: Progress
) -> tuple[Reading | None, list[Found]]:
    """The gene trees to read and the networks. A taxon map alone applies to the current trees."""
    inventory = scan_uploads(uploads, progress=progress)
    found = _networks(inventory, progress)
    if inventory.gene_files:
        maps = {file.name for file in inventory.maps}
        label = _label([name for name in uploads if name not in maps])
        return Reading(inventory, label, "", ReadOptions(), ReadReport()), found
    if found:
        return None, found
    if len(inventory.treeless) == 1:
        file = inventory.treeless[0]
        try:
            assign_species(current.report.species_of, file.text, name=file.name)
        except InputError:
            if inventory.maps:
                raise
        else:
            return with_map(current, file.text), found
    raise inventory.no_gene_trees_error()


def with_map(reading: Reading, text: str) -> Reading:
    """A choice of species to keep was made under the old map, so it lapses."""
    options = replace(reading.options, taxon_map=text if text.strip() else {}, keep=None)
    return replace(reading, options=options)


def read(reading: Reading, progress: Progress) -> DataSet:
    genes = gene_trees_of(reading.source, reading.options, progress=progress)
    species = len(genes.species)
    if species > (MAX_LEAVES if reading.options.keep else MAX_LOCAL_SPECIES):
        raise TooManySpeciesError(
            f"The trees have {species:,} species. Choose some: the app is at its best with 4 to "
            f"10, searches up to {MAX_LOCAL_SPECIES} and scores up to {MAX_LEAVES}.",
            report=genes.report,
        )
    if len(genes.individuals) > MAX_LEAVES and any(
        len(list(leaves(tree))) > MAX_LEAVES for tree in genes.topologies
    ):
        raise TooManySpeciesError(
            f"The trees have {len(genes.individuals):,} individuals, and a tree may have at most "
            f"{MAX_LEAVES}. Choose fewer species, or fewer individuals of each.",
            report=genes.report,
        )
    if species < 2:
        raise InputError(f"A network needs two species, and only {genes.species[0]} is left.")
    return DataSet(genes, reading.label, reading.credit)


def network_for(genes: GeneTrees, preferred: Sequence[Network], current: Network) -> Network:
    """The first preferred network that has all the species, pruned to them, or a good start."""
    for network in preferred:
        if set(genes.species) <= set(network.species):
            return reduce(remove_species, sorted({*network.species} - {*genes.species}), network)
    return starting_network(genes, current)


def _networks(inventory: Inventory, progress: Progress) -> list[Found]:
    found: dict[Network, Found] = {}
    for file in inventory.network_files[:_MAX_NETWORKS]:
        for noted in islice(networks_in(file, progress), _MAX_NETWORKS - len(found)):
            found.setdefault(noted.network, Found(f"{file.name}: {noted.name}", noted.network))
    return list(found.values())


def _label(names: list[str]) -> str:
    folders = {name.partition("/")[0] for name in names}
    return folders.pop() if len(folders) == 1 else counted(len(names), "file")
