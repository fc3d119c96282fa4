"""Which species each individual belongs to."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import NotAMapError
from ncmviz.formats.syntax.foreign import foreign_format
from ncmviz.formats.syntax.newick import QUOTED, unquote
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.names import nearest
from ncmviz.phylo.trees import quote

MAX_MAP_BYTES = 20_000_000

_NAME = rf"""{QUOTED}|[^\s,;:<>]++(?: ++[^\s,;:<>]++)*+"""
_TOKEN = re.compile(rf"({_NAME})[ \t]*+(:?)|[,:]\s*+|([;\n])")
_SPECIES_COLUMN = re.compile(r"(species|taxon|taxa|sp|population|pop)([ _]?(name|id))?", re.I)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

Pairs = list[tuple[str, str]]
"""Individuals, each with its species."""


def assign_species(
    labels: Collection[str], taxon_map: str | Mapping[str, Iterable[str]], *, name: str = ""
) -> dict[str, str]:
    """The species of each label, from a map or its text. An omitted label is its own species.

    >>> assign_species(["a1", "a2", "B"], "individual,species\\na1,A\\na2,A")
    {'B': 'B', 'a1': 'A', 'a2': 'A'}
    """
    given = read_taxon_map(labels, taxon_map, name=name)
    return check_species({label: species_in(given, label) for label in sorted(labels)})


def species_in(given: Mapping[str, str], label: str) -> str:
    """BPP's tips are `sequence^individual`, and its map lists the individuals."""
    return given[label] if label in given else given.get(label.rpartition("^")[2], label)


def check_species(species_of: dict[str, str]) -> dict[str, str]:
    for label, species in species_of.items():
        if not species.strip() or _CONTROL.search(species):
            if species == label:
                raise InputError(f"The name {label!r} is blank or has a control character.")
            raise InputError(f"The taxon map must name a species for {label!r}, not {species!r}.")
    return species_of


def read_taxon_map(
    labels: Collection[str], taxon_map: str | Mapping[str, Iterable[str]], *, name: str = ""
) -> dict[str, str]:
    """The species of each individual that a map lists. The labels tell which column is which."""
    title = name or "The taxon map"
    tips, labels = labels, {*labels, *(label.rpartition("^")[2] for label in labels)}
    if isinstance(taxon_map, str):
        pairs = [] if foreign_format(taxon_map) else _parse(taxon_map, labels, title)
    else:
        pairs = [
            (str(individual), str(species))
            for species, members in taxon_map.items()
            for individual in ([members] if isinstance(members, str | int) else members)
        ]
    given: dict[str, str] = {}
    for individual, species in pairs:
        if given.setdefault(individual, species) != species and individual in labels:
            raise InputError(
                f"{title} puts {individual!r} in both {given[individual]!r} and {species!r}. "
                "An individual belongs to one species."
            )
    known = {*given, *given.values()}
    unused = sorted(given.keys() - labels)[:200]
    for label in sorted({tip for tip in tips if species_in(given, tip) == tip} - known)[:200]:
        if match := nearest(label, unused, cutoff=0.85):
            raise InputError(
                f"The leaf {label!r} is in no species. {title} has {match!r}, which is in no "
                "tree: correct that, or add the leaf to the map."
            )
    if (given or isinstance(taxon_map, str)) and given.keys().isdisjoint(labels):
        if isinstance(taxon_map, str) and (what := foreign_format(taxon_map, treeless=True)):
            raise NotAMapError(f"{title} {what.split(', ')[0].split('. ')[0]}, not a taxon map.")
        raise NotAMapError(
            f"{title} names no leaf of the gene trees, such as {min(labels)!r}. Write a line for "
            "each species, as in A:a1,a2, or two columns of individuals and species."
        )
    return given


def taxon_map_of(genes: GeneTrees) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {species: [] for species in genes.species}
    for name in genes.individuals:
        members[genes.species_of[name]].append(name)
    return members


def write_taxon_map(taxon_map: Mapping[str, Iterable[str]]) -> str:
    """
    >>> print(write_taxon_map({"A": ["a1", "a 2"], "B": ["b"]}))
    A: a1, 'a 2'
    B: b
    """
    return "\n".join(
        f"{quote(species)}: {', '.join(map(quote, members))}"
        for species, members in taxon_map.items()
    )


def _parse(text: str, labels: set[str], title: str) -> Pairs:
    if len(text) > MAX_MAP_BYTES:
        raise InputError(f"{title} may take at most 20 MB. List only the individuals in the trees.")
    lines = [line.strip() for line in text.removeprefix("\ufeff").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    readings = [_lists("\n".join(lines), labels)]
    for delimiter in "\t;, ":
        try:
            rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{title} is not a table ({error}).") from None
        readings += _columns(rows, labels)
    best = max(readings, key=lambda pairs: _fit(pairs, labels))
    swapped = [(species, individual) for individual, species in best]
    if set(swapped) != set(best) and swapped in readings:
        fits = _fit(best, labels), _fit(swapped, labels)
        if fits[0] == fits[1] != (0, 0):
            raise InputError(
                f"{title} has leaves in both columns, so it is unclear which column holds the "
                "species. Add a header such as individual,species."
            )
    return best


def _fit(pairs: Pairs, labels: set[str]) -> tuple[int, int]:
    """How many leaves a reading of the map places, and how nearly it does so if it places none."""
    individuals = {individual for individual, _ in pairs}
    folded = {individual.casefold() for individual in individuals}
    return len(individuals & labels), sum(label.casefold() in folded for label in labels)


def _lists(text: str, labels: set[str]) -> Pairs:
    """Read `A:a1,a2; B:b1`, as PhyloNet and ASTRAL write it."""
    pairs, species = [], ""
    for name, colon, end in _TOKEN.findall(text):
        if colon or end:
            species = unquote(name)
        elif name and species:
            whole = name in labels or name[0] in "'\""
            pairs += [(unquote(part), species) for part in ([name] if whole else name.split())]
    return pairs


def _columns(rows: list[list[str]], labels: set[str]) -> list[Pairs]:
    """Each way of taking one column of a table for individuals and another for species."""
    rows = [cells for row in rows if len(cells := [c.strip() for c in row]) > 1 and any(cells)]
    columns = [
        column
        for column in range(min(max(map(len, rows), default=0), 50))
        if any(row[column] for row in rows if column < len(row))
    ]
    named = [
        column
        for row in rows[:5]
        for column, cell in enumerate(row)
        if _SPECIES_COLUMN.fullmatch(cell) and cell not in labels
    ]
    if len(named) != 1 and len(columns) != 2:
        return []
    return [
        [(row[first], row[second]) for row in rows if len(row) > max(first, second) and row[first]]
        for second in (named if len(named) == 1 else columns)
        for first in columns
        if first != second
    ]
