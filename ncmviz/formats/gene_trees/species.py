"""From the tips of the trees to species, asking wherever a name may not be what it seems."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from random import Random

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.errors import MapNeededError, NotAMapError, OptionNeededError
from ncmviz.formats.gene_trees.inventory import Inventory
from ncmviz.formats.gene_trees.name_rules import AUTO, compile_rule, grouped, is_rule, propose_rule
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.gene_trees.skeletons import (
    Rename,
    Skeletons,
    too_many_names_error,
)
from ncmviz.formats.gene_trees.taxon_maps import check_species, read_taxon_map, species_in
from ncmviz.formats.limits import MAX_INDIVIDUALS
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.read_report import ReadReport
from ncmviz.text import counted, listed

_FEW_NAMES = 200
"""With a map, so many names are kept as individuals even if each is at one locus only."""
_SEPARATOR = re.compile(r"[\W_]")


def name_species(
    read: Callable[[Rename | None], Skeletons],
    inventory: Inventory,
    files: Sequence[TreeFile],
    options: ReadOptions,
    report: ReadReport,
) -> Skeletons:
    """Fill in `report.species_of`. `read` makes the skeletons, with the tips renamed if need be."""
    skeletons = read(None)
    if any(file.is_nexus for file in files):
        skeletons = _with_one_spelling(skeletons, read, report)
    labels, trees = skeletons.labels, skeletons.tips_of_some_loci()
    loci_of = Counter(label for tree in trees for label in tree)
    lone = sum(count == 1 for count in loci_of.values()) if len(trees) > 1 else 0
    is_per_gene = 2 * lone > loci_of.total()
    report.tips = sorted(Random(0).sample(sorted(labels), min(len(labels), MAX_INDIVIDUALS)))
    report.proposed_rule = propose_rule(report.tips, trees)

    given, rule = _chosen_map(labels, inventory, files, options, report)
    species = compile_rule(rule) if rule else lambda label: species_in(given, label)
    if not (given or rule):
        if options.taxon_map != {} and (lone == len(loci_of) or (is_per_gene and skeletons.is_cut)):
            raise _map_needed(report, "No name" if lone == len(loci_of) else "Hardly a name")
    elif (
        skeletons.is_cut
        or (is_per_gene and (rule or len(labels) > _FEW_NAMES))
        or (rule and any(label.endswith(".main") for label in labels))  # HybPiper's paralogs
    ):
        skeletons = read(species)
        report.notes.append("Each tip names one gene, so it was renamed to its species.")
        given, species = {name: name for name in given.values()}, str
    if skeletons.is_cut:
        raise too_many_names_error()
    species_of = {name: species(skeletons.copy_of.get(name, name)) for name in skeletons.labels}
    report.species_of = check_species(dict(sorted(species_of.items())))
    _report_paralogs(skeletons, options, report, by_map=bool(given))
    unlisted = {s for name, s in species_of.items() if s == name and name not in given}
    _settle_similar_names(unlisted, set(given.values()), skeletons, loci_of, options, report)
    if given and (
        own := sorted(unlisted.intersection(report.species_of.values()) - {*given.values()})
    ):
        report.notes.append(f"Not in the map, so each is a species: {listed(own)}.")
    if marked := sorted(name for name in unlisted if "#" in name):
        report.notes.append(f"Read as species, and not as reticulations: {listed(marked)}.")
    return skeletons


def _with_one_spelling(
    skeletons: Skeletons, read: Callable[[Rename], Skeletons], report: ReadReport
) -> Skeletons:
    spaced = sorted(n for n in skeletons.labels if " " in n and _joined(n) in skeletons.labels)
    if not spaced:
        return skeletons
    report.notes.append(f"In NEXUS a space and an underscore are the same: {listed(spaced)}.")
    joined = {name: _joined(name) for name in spaced}
    return read(lambda name: joined.get(name, name))


def _joined(name: str) -> str:
    return name.replace(" ", "_")


def _chosen_map(
    labels: set[str],
    inventory: Inventory,
    files: Sequence[TreeFile],
    options: ReadOptions,
    report: ReadReport,
) -> tuple[Mapping[str, str], str | None]:
    """The user's map or rule, or PhyloNet's map, or one in a file that is named as a map."""
    chosen = options.taxon_map
    if isinstance(chosen, str) and is_rule(chosen):
        return {}, applied_rule(chosen, labels, report)
    if chosen is not None:
        report.map_file = next((f.name for f in inventory.treeless if f.text == chosen), "")
        return read_taxon_map(labels, chosen), None
    if in_block := next((f.command.taxon_map for f in files if f.command.taxon_map), None):
        report.notes.append("Used the taxon map of the PHYLONET block.")
        return read_taxon_map(labels, in_block, name="The PHYLONET block's map"), None
    for file in inventory.maps if len(inventory.maps) == 1 else ():
        try:
            given = read_taxon_map(labels, file.text, name=file.name)
        except NotAMapError:
            break  # and so it is listed among the files that were left out
        report.notes.append(f"Used {file.name} as the taxon map.")
        report.map_file = file.name
        return given, None
    report.possible_maps = [f.name for f in inventory.treeless[:20] if _is_map(f.text, labels)]
    if report.possible_maps:
        report.notes.append(
            f"Not used, though it may be a taxon map: {listed(report.possible_maps)}."
        )
    return {}, None


def applied_rule(rule: str, labels: Collection[str], report: ReadReport) -> str | None:
    """The rule itself or, for `AUTO`, the proposed one. None if it would change no name."""
    chosen = report.proposed_rule if rule.strip() == AUTO else rule
    groups = grouped(sorted(labels), chosen) if chosen else {}
    changed = [(name, s) for s, names in groups.items() for name in names if name != s]
    if not changed and rule.strip() == AUTO:
        report.had_no_effect("Guessing the species", "the tips' names follow no pattern")
        return None
    if not changed:
        report.had_no_effect("The rule for species", "it fits no tip's name")
        return None
    name, species = changed[0]
    report.notes.append(f"Species by the rule {chosen}, so {listed([name])} is {species}.")
    return chosen


def _is_map(text: str, labels: set[str]) -> bool:
    try:
        return 2 * len(labels & read_taxon_map(labels, text).keys()) >= len(labels)
    except InputError:
        return False


def _map_needed(report: ReadReport, how_many: str) -> MapNeededError:
    question = f"{how_many} occurs in two loci, so the tips seem to name genes and not species."
    advice = (
        "Give a taxon map, or a rule such as --map '{species}_*' (taxon_map= in read_gene_trees)."
    )
    if rule := report.proposed_rule:
        species = sorted(grouped(report.tips, rule))
        advice = (
            f"The rule {rule} gives {len(species)} species ({listed(species)}): accept it with "
            "--map auto (taxon_map='auto' in read_gene_trees), or give another rule or a map."
        )
    if report.possible_maps:
        advice += f" {listed(report.possible_maps)} may be that map."
    return MapNeededError(question, advice, report)


def _report_paralogs(
    skeletons: Skeletons, options: ReadOptions, report: ReadReport, *, by_map: bool
) -> None:
    report.has_paralogs = bool(skeletons.repeats)
    if not skeletons.repeats:
        if options.paralogs:
            report.had_no_effect("The choice for paralogs", "no tree has a name twice")
        return
    trees = counted(sum(map(skeletons.repeats.__contains__, skeletons.numbers)), "tree")
    names = listed(sorted(set(skeletons.repeats.values())), most=3)
    # A map says itself that its tips are individuals.
    if options.paralogs is None and not by_map:
        question = f"Several tips are of one species ({names}) in {trees}. They may be paralogs."
        raise OptionNeededError(question, "paralogs", report)
    if options.paralogs != "skip":
        report.notes.append(f"Took the tips of one species ({names}) as individuals in {trees}.")


def _settle_similar_names(
    unlisted: set[str],
    mapped: set[str],
    skeletons: Skeletons,
    loci_of: Mapping[str, int],
    options: ReadOptions,
    report: ReadReport,
) -> None:
    """Ask about a leaf that looks like a mapped species, or like one that it never meets."""
    species_of = report.species_of
    species = set(species_of.values())
    uses = Counter[str]()
    for name, its_species in species_of.items():
        uses[its_species] += loci_of.get(name, 0)
    commonest = {_folded(s): s for s in sorted(species, key=lambda s: (uses[s], s))}
    likely = {}
    for name in sorted(unlisted - mapped) if options.taxon_map != {} else ():
        alike = (s for s in (commonest[_folded(name)], *_parts(name)) if s != name)
        if match := next((s for s in alike if s in species or s in mapped), None):
            likely[name] = match
    if not isinstance(options.taxon_map, Mapping):  # a typed map may spell a species in two ways
        likely |= {
            s: same for s in sorted(species & mapped) if (same := commonest[_folded(s)]) != s
        }
    apart = {name: match for name, match in likely.items() if mapped.isdisjoint((name, match))}
    for tips in skeletons.tips_of_each() if apart else ():
        present = {species_of[tip] for tip in tips}
        for name in [name for name in present if apart.get(name) in present]:
            del apart[name], likely[name]
        if not apart:
            break
    report.has_similar_names = bool(likely)
    pairs = listed([f"{name} as {match}" for name, match in likely.items()])
    if not likely:
        if options.similar_names:
            report.had_no_effect("The choice for similar names", "there are none")
    elif options.similar_names is None:
        name, match = next(iter(likely.items()))
        if name in mapped:
            why = f"The species {name!r} of the map differs from another only in its spelling"
        else:
            where = f"never in a tree with {match!r}" if name in apart else "not in the map"
            why = f"The leaf {name!r} is {where}"
        more = f" All such names: {pairs}." if len(likely) > 1 else ""
        raise OptionNeededError(
            f"{why}, and is probably of the species {match!r}.{more}",
            "similar_names",
            report,
        )
    elif options.similar_names == "merge":
        for name in sorted(likely, key=len):
            likely[name] = likely.get(likely[name], likely[name])
        report.species_of = {name: likely.get(s, s) for name, s in species_of.items()}
        report.notes.append(f"Took {pairs}.")


def _folded(name: str) -> str:
    return _SEPARATOR.sub("_", unicodedata.normalize("NFKC", name)).strip("_").casefold() or name


def _parts(name: str) -> Iterator[str]:
    """What is left without an ending or a beginning that a separator sets off, longest first."""
    cuts = [separator.start() for separator in _SEPARATOR.finditer(name[:200])]
    yield from (name[:cut] for cut in reversed(cuts))
    yield from (name[cut + 1 :] for cut in cuts if not name[cut + 1 :].isdigit())
