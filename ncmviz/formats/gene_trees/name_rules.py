"""Rules that find the species in the name of a tip."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from ncmviz.errors import InputError
from ncmviz.phylo.network import MAX_SPECIES

AUTO = "auto"
_SPECIES, _REGEX = "{species}", "re:"
_SEPARATORS = "._|^@ -"
_BINOMIAL = re.compile(r"[A-Z][a-z]*+\.?[_ ][a-z]{4,}+(?![A-Za-z\d])")
_PROGRAMS = (
    "uce-*_{species}",  # phyluce
    "_R_{species}",  # a sequence that MAFFT reversed
    "*^{species}",  # BPP
)
_BY_BINOMIAL = r"re:([A-Z][a-z]*\.?[_ ][a-z]{4,}).*"
_BY_SEPARATOR = (
    r"re:(.+)[._|^@ -].+",  # the last separator first, so that H_mel_1 keeps its species
    r"re:(.+?)[._|^@ -].+",
    r"re:.+?[._|^@ -](.+)",
    r"re:(.*\d)[A-Za-z]",
    r"re:(.*\D)\d+",
)
_TEMPLATES = [
    template.replace("_", separator)
    for template in ("{species}_*", "{species}_{species}_*", "*_{species}")
    for separator in _SEPARATORS
]


def is_rule(taxon_map: object) -> bool:
    """Whether what was given as a taxon map is a rule, or `AUTO`."""
    return (
        isinstance(taxon_map, str)
        and "\n" not in taxon_map.strip()
        and (taxon_map.strip() == AUTO or _SPECIES in taxon_map or taxon_map.startswith(_REGEX))
    )


def compile_rule(rule: str) -> Callable[[str], str]:
    """A function from a tip's name to its species. A name that the rule does not fit stays.

    In a template, `{species}` and `*` each stand for as little text as they can. After `re:`
    comes a regular expression for the whole name, whose first group is the species.

    >>> rules = ["{species}_*", "{species}_{species}_*", "*_{species}", r"re:.*_(g\\d+)"]
    >>> [compile_rule(rule)("Abies_alba_g7") for rule in rules]
    ['Abies', 'Abies_alba', 'alba_g7', 'g7']
    """
    rule = rule.strip()
    is_regex = rule.startswith(_REGEX)
    try:
        pattern = re.compile(rule.removeprefix(_REGEX) if is_regex else _translated(rule))
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"The rule {rule[:80]!r} is no regular expression: {error}.") from None
    if not pattern.groups:
        raise InputError(
            f"The rule {rule[:80]!r} must mark the species, as in {{species}}_* or re:(.+)_\\d+."
        )
    last = 1 if is_regex else pattern.groups

    def species(name: str) -> str:
        found = pattern.fullmatch(name)
        return (found and name[found.start(1) : found.end(last)].strip()) or name

    return species


def _translated(template: str) -> str:
    """Atomic groups never backtrack, so the time is linear in the name's length."""
    first, *rest = re.split(r"(\{species\}|\*)", template)
    parts = [
        ("(.+?)" if wildcard == _SPECIES else ".*?") + re.escape(literal)
        for wildcard, literal in zip(rest[::2], rest[1::2], strict=True)
    ]
    closed = "".join(f"(?>{part})" for part in parts[:-1])
    return re.escape(first) + closed + "".join(parts[-1:])


def propose_rule(labels: Iterable[str], trees: Sequence[Collection[str]] = ()) -> str | None:
    """Guess a rule that groups the tips. The tips of some loci, if given, help to judge it.

    >>> propose_rule(["Abies_alba_g7.t1", "Abies_alba_g9.t1", "Ulmus_minor_g1.t1"])
    '{species}_{species}_*'
    """
    names = sorted(name for name in labels if len(name) <= 200)
    # Among binomials any other guess would give genera.
    is_binomial = 2 * sum(bool(_BINOMIAL.match(name)) for name in names) > len(names)
    for guess in (*_PROGRAMS, *([_BY_BINOMIAL] if is_binomial else _BY_SEPARATOR)):
        rule = compile_rule(guess)
        species = list(map(rule, names))
        count = len(set(species))
        if 1 < count < min(len(names), MAX_SPECIES + 1) and _recur(rule, trees):
            same = (
                t
                for t in _TEMPLATES
                if all(map(str.__eq__, map(compile_rule(t), names), species, strict=True))
            )
            return next(same, guess) if guess.startswith(_REGEX) else guess
    return None


def _recur(rule: Callable[[str], str], trees: Sequence[Collection[str]]) -> bool:
    """Whether most groups are found at several loci, as species are and genes are not."""
    loci = Counter(group for tree in trees[:200] for group in set(map(rule, tree)))
    return len(trees) < 2 or 2 * sum(count > 1 for count in loci.values()) >= len(loci)


def propose_taxon_map(labels: Iterable[str]) -> dict[str, list[str]] | None:
    """Guess the species from the names of individuals.

    Args:
        labels: The names of the tips, such as `genes.individuals`.

    Returns:
        The individuals of each species, or None if no guess groups any.

    >>> propose_taxon_map(["rosina.531", "rosina.533", "ethilla.67"])
    {'ethilla': ['ethilla.67'], 'rosina': ['rosina.531', 'rosina.533']}
    """
    names = sorted(labels)
    rule = propose_rule(names)
    return None if rule is None else grouped(names, rule)


def grouped(labels: Iterable[str], rule: str) -> dict[str, list[str]]:
    """The labels that a rule gives to each species."""
    groups: dict[str, list[str]] = {}
    species = compile_rule(rule)
    for name in labels:
        groups.setdefault(species(name), []).append(name)
    return groups
