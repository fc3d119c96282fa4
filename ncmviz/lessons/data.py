"""A lesson's gene trees: where a step says that they come from, and how they are made."""

import hashlib
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.inventory import scan_uploads
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.read import gene_trees_of
from ncmviz.formats.networks import parse_network
from ncmviz.formats.workspace.file import EXAMPLE_NAMES
from ncmviz.lessons.fields import LONGEST_FILE, Entry
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.trees import Tree
from ncmviz.progress import Progress
from ncmviz.state.examples import example_data
from ncmviz.state.scene import DataSet

_SOURCES = {
    "example": (),
    "trees": ("species", "label"),
    "expected_from": ("loci", "mechanism", "label"),
    "simulated_from": ("loci", "mechanism", "label"),
}
"""Each, with the fields that go with it."""
_MOST_SIMULATED = 100_000


@dataclass(frozen=True)
class Data:
    source: str
    texts: tuple[str, ...]
    """An example's name, trees, or a network for each class of loci."""
    loci: int
    mechanism: str
    individuals: tuple[tuple[str, tuple[str, ...]], ...]
    """Of each species whose leaves have other names."""
    label: str
    place: str = field(compare=False)


def read_data(entry: Entry) -> Data:
    entry.allow_only(*_SOURCES, "species", "loci", "mechanism", "label")
    sources = [source for source in _SOURCES if entry[source].given]
    if len(sources) != 1:
        raise entry.fault(f"Give exactly one of {', '.join(f'data.{s}' for s in _SOURCES)}.")
    source, given = sources[0], entry[sources[0]]
    entry.allow_only(source, *_SOURCES[source])
    if source == "example":
        given.word(*EXAMPLE_NAMES)
    is_mixture = source == "expected_from" and isinstance(given.value, list)
    classes = given.items(least=1, most=10) if is_mixture else [given]
    most_loci = _MOST_SIMULATED if source == "simulated_from" else 1_000_000
    return Data(
        source,
        tuple(text.text(most=LONGEST_FILE) for text in classes),
        entry["loci"].whole(least=1, most=most_loci) if entry["loci"].given else 1000,
        entry["mechanism"].word("common", "prior") if entry["mechanism"].given else "common",
        tuple(
            (species, tuple(name.text() for name in names.items(least=1, most=1000)))
            for species, names in entry["species"].members(most=1000).items()
        ),
        entry["label"].text(most=100) if entry["label"].given else "The lesson's gene trees",
        given.place,
    )


def build_data(data: Data, student: str, progress: Progress) -> DataSet:
    if data.source == "example":
        return example_data(data.texts[0])
    if data.source == "trees":
        options = ReadOptions(rooted=True, taxon_map=dict(data.individuals) or None)
        genes = gene_trees_of(scan_uploads(data.texts[0]), options, progress=progress)
        return DataSet(genes, data.label)
    if data.source == "simulated_from":
        credit = f"Simulated{f' for {student}' * bool(student)} from a known history."
        return DataSet(_simulated(data, student, progress), data.label, credit)
    credit = f"The frequencies expected in {data.loci:,} loci from a known history, free of noise."
    return DataSet(_expected(data), data.label, credit)


def student_key(student: str) -> str:
    """A name without what differs when one person types it twice.

    >>> student_key(" Zoe\u0308  LI ") == student_key("zoë li")
    True
    """
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def _simulated(data: Data, student: str, progress: Progress) -> GeneTrees:
    from ncmviz.coalescent.simulation.simulate import simulate

    # The label tells apart two data sets from one network.
    digest = hashlib.sha256(f"{student_key(student)}\n{data.label}".encode()).digest()
    return simulate(
        parse_network(data.texts[0]),
        loci=data.loci,
        seed=int.from_bytes(digest[:7]),
        mechanism="prior" if data.mechanism == "prior" else "common",
        progress=progress,
    )


def _expected(data: Data) -> GeneTrees:
    from ncmviz.coalescent.distribution import expected_gene_trees, ncm_expected_gene_trees

    expected = ncm_expected_gene_trees if data.mechanism == "prior" else expected_gene_trees
    networks = list(map(parse_network, data.texts))
    if len({network.species for network in networks}) > 1:
        raise InputError("The networks must all have the same species.")
    classes = [expected(network, loci=data.loci / len(networks)) for network in networks]
    if len(classes) == 1:
        return classes[0]
    counts: Counter[Tree] = Counter()
    for genes in classes:
        counts.update(dict(zip(genes.topologies, genes.weights, strict=True)))
    return GeneTrees.from_frequencies(counts)
