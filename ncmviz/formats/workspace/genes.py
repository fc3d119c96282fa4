"""The gene trees of a workspace. They are stored as scored, so no choice of a reader is redone."""

from collections import defaultdict
from typing import Any

import numpy as np

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.taxon_maps import taxon_map_of
from ncmviz.formats.limits import MAX_INDIVIDUALS, Limits
from ncmviz.formats.schema import Field
from ncmviz.formats.syntax.newick import Node, parse_newick
from ncmviz.phylo.gene_trees import GeneTrees, Loci, Window
from ncmviz.phylo.names import require_known
from ncmviz.phylo.read_report import ReadReport
from ncmviz.phylo.trees import Tree, join, newick
from ncmviz.progress import Progress, part, silent

GENE_KEYS = ("trees", "weights", "loci", "locus_names", "windows", "map", "notes")

_HEAVIEST = 1e15
_FARTHEST = 2**63
_MAX_NOTES, _LONGEST_NOTE = 200, 5000
_BETWEEN_REPORTS = 500


def genes_to_json(genes: GeneTrees, progress: Progress = silent) -> dict[str, Any]:
    """
    >>> genes_to_json(GeneTrees.from_frequencies({("a", "B"): 2.5}, species_of={"a": "A"}))
    {'map': {'A': ['a'], 'B': ['B']}, 'trees': ['(a,B);'], 'weights': [2.5]}
    """
    stored: dict[str, Any] = {}
    if notes := [*genes.report.notes, *map(str, genes.report.left_out)]:
        stored["notes"] = [note[:_LONGEST_NOTE] for note in notes[:_MAX_NOTES]]
    if any(name != species for name, species in genes.species_of.items()):
        stored["map"] = taxon_map_of(genes)
    stored["trees"] = []
    for start in range(0, len(genes.topologies), _BETWEEN_REPORTS):
        progress(start / len(genes.topologies))
        stored["trees"] += map(newick, genes.topologies[start : start + _BETWEEN_REPORTS])
    loci = genes.by_locus
    if loci is None:
        return stored | {"weights": genes.weights.tolist()}
    stored["loci"] = _loci_to_json(loci)
    if list(loci.names) != _numerals(len(loci.names)):
        stored["locus_names"] = list(loci.names)
    if loci.windows:
        stored["windows"] = [window and list(window) for window in loci.windows]
    return stored


def genes_from_json(data: Field, limits: Limits, progress: Progress = silent) -> GeneTrees:
    topologies, individuals = _topologies(data["trees"], limits, part(progress, 0, 0.7))
    species_of = _species_of(data["map"].otherwise({}), individuals)
    report = ReadReport(
        notes=data["notes"].otherwise([]).texts(most=_MAX_NOTES, longest=_LONGEST_NOTE)
    )
    if not data["loci"].given:
        listed = data["weights"].otherwise([1] * len(topologies))
        weights = [weight.positive(most=_HEAVIEST) for weight in listed.items(most=limits.trees)]
        if len(weights) != len(topologies):
            raise listed.refusal(f"a list of {len(topologies):,}, one for each tree")
        return GeneTrees(topologies, np.array(weights), species_of, None, report)
    if data["weights"].given:
        raise data["weights"].refusal("left out when the loci are listed")
    loci = _loci(data, len(topologies), limits, part(progress, 0.7, 1))
    totals = np.bincount(loci.topology, loci.weight, len(topologies)).astype(np.float64)
    if not totals.all():
        raise InputError(f"In the workspace, no locus has tree {totals.argmin()}. Remove the tree.")
    return GeneTrees(topologies, totals, species_of, loci, report)


def parse_topology(text: str, names: set[str] | None = None) -> Tree:
    """A rooted topology just as it is written. Its leaves are added to `names`, which is empty.

    >>> parse_topology("(C,(B,A));")
    (('A', 'B'), 'C')
    """
    seen = set() if names is None else names

    def build(node: Node) -> Tree:
        if node.tag:
            raise InputError(f"A gene tree can have no reticulation, such as {node.tag}.")
        if node.children:
            return join(list(map(build, node.children)))
        if node.label in seen:
            raise InputError(f"{node.label[:80]!r} appears twice in one tree.")
        seen.add(node.label)
        return node.label

    tree = build(parse_newick(text.rstrip().removesuffix(";")))
    if isinstance(tree, str):
        raise InputError("A gene tree needs two leaves or more.")
    return tree


def _topologies(
    trees: Field, limits: Limits, progress: Progress
) -> tuple[tuple[Tree, ...], set[str]]:
    texts = trees.texts(most=limits.trees, longest=1_000_000)
    if not texts:
        raise trees.refusal("a list of one tree or more")
    limits.check_leaves(sum(text.count(",") + 1 for text in texts))
    found: dict[Tree, None] = {}
    individuals: set[str] = set()
    for number, text in enumerate(texts):
        progress(number / len(texts))
        names: set[str] = set()
        field = Field(text, f"{trees.place}[{number}]")
        found[field.parsed(lambda text: parse_topology(text, names))] = None  # noqa: B023
        if len(found) == number:
            raise field.refusal("unlike the trees before it")
        individuals |= names
        if len(individuals) > MAX_INDIVIDUALS:
            raise InputError(f"Gene trees may name at most {MAX_INDIVIDUALS:,} individuals.")
    return tuple(found), individuals


def _species_of(taxon_map: Field, individuals: set[str]) -> dict[str, str]:
    mapped: dict[str, str] = {}
    for species, members in taxon_map.members():
        if not species:
            raise InputError("In the workspace, a species of the map has no name. Give it one.")
        for name in members.texts(most=MAX_INDIVIDUALS):
            if mapped.setdefault(name, species) != species:
                raise InputError(f"In the workspace, the map gives {name!r} to two species.")
    require_known(mapped, individuals, role="in the workspace's trees, though its map lists it")
    return {name: mapped.get(name, name) for name in sorted(individuals)}


def _loci_to_json(loci: Loci) -> list[int | dict[str, float]]:
    """A locus is the number of its one tree, or else the weight that it gives to each tree."""
    alone = (np.bincount(loci.locus)[loci.locus] == 1) & (loci.weight == 1)
    numbers = np.zeros(len(loci.names), dtype=np.int32)
    numbers[loci.locus[alone]] = loci.topology[alone]
    shares = defaultdict[int, dict[str, float]](dict)
    columns = (column[~alone].tolist() for column in (loci.locus, loci.topology, loci.weight))
    for locus, topology, weight in zip(*columns, strict=True):
        shares[locus][str(topology)] = shares[locus].get(str(topology), 0) + weight
    return [shares.get(locus, number) for locus, number in enumerate(numbers.tolist())]


def _loci(data: Field, trees: int, limits: Limits, progress: Progress) -> Loci:
    stored = data["loci"].values(most=limits.trees)
    names = data["locus_names"].otherwise(_numerals(len(stored)))
    if len(names.texts(most=limits.trees, longest=10_000)) != len(stored):
        raise names.refusal(f"a list of {len(stored):,}, one for each locus")
    numbers = {str(number): number for number in range(trees)}
    locus: list[int] = []
    topology, weight = [], []
    for index, entry in enumerate(stored):
        if index % _BETWEEN_REPORTS == 0:
            progress(index / len(stored))
            limits.check_trees(len(locus))
        if type(entry) is int and 0 <= entry < trees:
            locus.append(index)
            topology.append(entry)
            weight.append(1.0)
            continue
        field = Field(entry, f"{data.place}.loci[{index}]")
        if not (entry and isinstance(entry, dict) and entry.keys() <= numbers.keys()):
            raise field.refusal(f'a tree from 0 to {trees - 1}, or weights such as {{"0": 0.5}}')
        for key, share in field.members():
            locus.append(index)
            topology.append(numbers[key])
            weight.append(share.positive(most=_HEAVIEST))
    arrays = np.array(locus, np.int32), np.array(topology, np.int32), np.array(weight)
    return Loci(names.value, *arrays, windows=_windows(data["windows"], len(stored)))


def _windows(field: Field, loci: int) -> tuple[Window | None, ...]:
    def window(entry: Field) -> Window:
        if len(parts := entry.items(most=3)) != 3:
            raise entry.refusal("a chromosome, a start and an end")
        start, end = (position.whole(least=0, most=_FARTHEST) for position in parts[1:])
        return Window(parts[0].text(most=10_000), start, end)

    entries = field.otherwise([]).items(most=loci)
    if field.given and len(entries) != loci:
        raise field.refusal(f"a list of {loci:,}, one for each locus")
    return tuple(window(entry) if entry.given else None for entry in entries)


def _numerals(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]
