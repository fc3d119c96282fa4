"""Which species each individual belongs to."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import NotAMapError
from ncmviz.formats.syntax.newick import QUOTED, unquote
from ncmviz.phylo.gene_trees import GeneTrees
from ncmviz.phylo.names import nearest
from ncmviz.phylo.trees import quote

MAX_MAP_BYTES = 1_000_000

_NAME = rf"""{QUOTED}|[^\s,;:<>]++(?: ++[^\s,;:<>]++)*+"""
_TOKEN = re.compile(rf"({_NAME})[ \t]*+(:?)|[,:]\s*+|([;\n])")
_SPECIES_COLUMN = re.compile(r"(species|taxon|taxa|sp|population|pop)([ _]?(name|id))?", re.I)
# The last separator is tried before the first, so that Genus_species_1 keeps its species.
_SAMPLE_ENDINGS = (r"(.+)[._|^@ -].+", r"(.+?)[._|^@ -].+", r"(.*\d)[A-Za-z]", r"(.*\D)\d+")
_BINOMIAL = re.compile(r"[A-Z][a-z]*\.?[_ ][a-z]{4,}")

Pairs = list[tuple[str, str]]
"""Individuals, each with its species."""


def assign_species(
    labels: Collection[str], taxon_map: str | Mapping[str, Iterable[str]], *, name: str = ""
) -> dict[str, str]:
    """The species of each label, from a map or its text. An omitted label is its own species.

    >>> assign_species(["a1", "a2", "B"], "individual,species\\na1,A\\na2,A")
    {'B': 'B', 'a1': 'A', 'a2': 'A'}
    """
    title = name or "The taxon map"
    if isinstance(taxon_map, str):
        pairs = _parse(taxon_map, set(labels), title)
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
    unused = sorted(given.keys() - labels)[:200]
    for label in sorted(set(labels) - given.keys() - set(given.values()))[:200]:
        if match := nearest(label, unused, cutoff=0.85):
            raise InputError(
                f"The leaf {label!r} is in no species. {title} has {match!r}, which is in no "
                "tree: correct that, or add the leaf to the map."
            )
    if (given or isinstance(taxon_map, str)) and given.keys().isdisjoint(labels):
        raise NotAMapError(
            f"{title} names no leaf of the gene trees, such as {min(labels)!r}. Write a line for "
            "each species, as in A:a1,a2, or two columns of individuals and species."
        )
    species_of = {label: given.get(label, label) for label in sorted(labels)}
    for label, species in species_of.items():
        if not species.strip() or not species.isprintable():
            raise InputError(f"{title} must name a species for {label!r}, not {species!r}.")
    return species_of


def propose_taxon_map(labels: Iterable[str]) -> dict[str, list[str]] | None:
    """Guess the species from the names of individuals, or None if no guess groups any.

    >>> propose_taxon_map(["rosina.531", "rosina.533", "ethilla.67"])
    {'ethilla': ['ethilla.67'], 'rosina': ['rosina.531', 'rosina.533']}
    """
    names = sorted(labels)
    if 2 * sum(bool(_BINOMIAL.fullmatch(name)) for name in names) > len(names):
        return None
    for pattern in _SAMPLE_ENDINGS:
        groups: dict[str, list[str]] = {}
        for name in names:
            stem = re.fullmatch(pattern, name)
            groups.setdefault(stem[1] if stem else name, []).append(name)
        if 1 < len(groups) < len(names):
            return groups
    return None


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
        raise InputError(f"{title} may take at most 1 MB. List only the individuals in the trees.")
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
