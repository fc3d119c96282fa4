"""The controls for reading gene trees: their HTML, and the options that each action leads to."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from ncmviz.app.panels.data.reading import Reading, with_map
from ncmviz.app.widgets.fields import typed_number
from ncmviz.app.widgets.html_view import button, select
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.figures.page import term
from ncmviz.figures.svg import plain
from ncmviz.formats.gene_trees.errors import ChoiceNeededError, OptionNeededError, UnrootedError
from ncmviz.formats.gene_trees.inventory import Inventory
from ncmviz.formats.gene_trees.name_rules import propose_taxon_map
from ncmviz.formats.gene_trees.taxon_maps import write_taxon_map
from ncmviz.text import listed

_OUTGROUP = term(
    "Outgroup",
    "Species known to lie outside all the others. Each tree is rooted on them, and "
    "they are then dropped.",
)
_COLLAPSE = term(
    "Collapse below",
    "Edges with less support than this are removed. The polytomy that is left "
    "counts as any of its resolutions.",
)
_LOCUS = term("A locus is", "The trees of one locus share its weight, so that it counts once.")
_BURN_IN = term("Burn-in", "The share at the start of each posterior sample that is dropped.")


def changed(reading: Reading, action: str, value: str) -> Reading:
    """The reading after one action. Species are stored as individuals, which outlive a new map."""
    options, members = reading.options, _members(reading)
    outgroup, kept = set(options.outgroup or ()), _kept(reading)
    match action:
        case "outgroup":
            chosen = set(members.get(value, ()))
            outgroup = outgroup - chosen if chosen & outgroup else outgroup | chosen
            options = replace(options, outgroup=sorted(outgroup))
        case "keep" if value in members:
            some = members[value][: _per_species(reading) or None]
            kept = kept - set(members[value]) if kept & set(some) else kept | set(some)
            options = replace(options, keep=sorted(kept))
        case "keep_all":
            options = replace(options, keep=sorted(reading.report.species_of))
        case "individuals":
            groups = [names for names in members.values() if kept.intersection(names)]
            keep = [name for names in groups for name in names[: int(value) or None]]
            options = replace(options, keep=keep)
        case "collapse":
            options = replace(
                options, collapse=typed_number(value, "The support") if value else None
            )
        case "support":
            options = replace(options, support=int(value) or None)
        case "rooted":
            options = replace(options, rooted=not options.rooted or None)
        case "locus_per":
            options = replace(options, locus_per=value or None)
        case "burn_in":
            options = replace(options, burn_in=typed_number(value, "The burn-in") / 100)
        case "kind":
            options = replace(options, kind=value)
        case "propose":
            return with_map(reading, write_taxon_map(_proposal(reading) or {}))
        case "map":
            return with_map(reading, value)
    return replace(reading, options=options)


def question(error: ChoiceNeededError, reading: Reading) -> str:
    """Why the files are not loaded yet, with the remedy in place."""
    below = ""
    if isinstance(error, UnrootedError):
        text = (
            "The trees look unrooted, and both scores need a root. Choose an outgroup, or declare "
            "that they are rooted as written."
        )
        remedy = _outgroup(reading) + button("They are rooted", "rooted")
    elif isinstance(error, OptionNeededError):
        text = (
            "Several files hold several trees each. Are those different loci, as along a "
            "chromosome, or bootstrap trees of one locus?"
        )
        remedy = button("A locus a tree", "locus_per", "tree", classes="ncm-primary")
        remedy += button("A locus a file", "locus_per", "file", classes="ncm-primary")
    else:
        text, remedy = str(error), _subset(reading)
        below = f'<div class="ncm-row">{_proposal_button(reading)}</div>{_chips(reading)}'
    return (
        f'<div class="ncm-question" role="status"><p>{plain(text)}</p>'
        f'<div class="ncm-row">{remedy}{button("Cancel", "abandon")}</div>{below}</div>'
    )


def controls(reading: Reading) -> str:
    options, report = reading.options, reading.report
    fields = [_outgroup(reading), _individuals(reading)]
    if isinstance(reading.source, Inventory):
        why_not = "" if report.supports else ' disabled placeholder="–" title="No supports"'
        threshold = "" if options.collapse is None else f"{options.collapse:g}"
        fields.append(_number_field(_COLLAPSE, "collapse", threshold, why_not))
        if report.supports > 1:
            places = [(n, f"value {n} of {report.supports}") for n in range(1, report.supports + 1)]
            fields.append(select("Support", "support", [(0, "last"), *places], options.support))
        kinds = [("", "as the files say"), ("tree", "a tree"), ("file", "a file")]
        fields.append(select(_LOCUS, "locus_per", kinds, options.locus_per))
        if report.has_posterior:
            fields.append(
                _number_field(
                    f"{_BURN_IN} %",
                    "burn_in",
                    f"{100 * (0.25 if options.burn_in is None else options.burn_in):g}",
                )
            )
        if len(report.kinds) > 1:
            counts = [(kind, f"{kind} ({n:,})") for kind, n in report.kinds.items()]
            fields.append(select("Files", "kind", counts, counts[0][0]))
        if not options.outgroup:
            fields.append(_checkbox("rooted", "", "Rooted as written", bool(options.rooted)))
    return (
        f'<div class="ncm-row"><span>Species to keep</span>{_chips(reading)}</div>'
        f'<div class="ncm-row">{"".join(fields)}</div>'
        f'<div class="ncm-row">{_proposal_button(reading)}</div>'
    )


def map_editor(reading: Reading) -> str:
    members = _members(reading)
    return (
        "<details><summary>Map individuals to species</summary>"
        '<p class="ncm-note">A line for each species, such as <code>A: a1, a2</code>, or two '
        "columns from a spreadsheet. A map can also be uploaded.</p>"
        '<textarea data-action="typed" spellcheck="false" aria-label="Taxon map" '
        f'rows="{min(len(members) + 1, 8)}">{plain(write_taxon_map(members))}</textarea>'
        f'<div class="ncm-row">{button("Apply", "apply", classes="ncm-primary")}'
        f"{button('Make each leaf a species', 'map')}</div></details>"
    )


def _members(reading: Reading) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for species, individual in sorted((s, name) for name, s in reading.report.species_of.items()):
        members.setdefault(species, []).append(individual)
    return members


def _kept(reading: Reading) -> set[str]:
    keep = reading.options.keep
    return set(reading.report.species_of if keep is None else keep)


def _per_species(reading: Reading) -> int:
    """How many individuals a species keeps at most, or 0 for all."""
    kept = _kept(reading)
    sizes = [(len(kept.intersection(names)), len(names)) for names in _members(reading).values()]
    return max((size for size, whole in sizes if 0 < size < whole), default=0)


def _proposal(reading: Reading) -> dict[str, list[str]] | None:
    species_of = reading.report.species_of
    unmapped = all(name == species for name, species in species_of.items())
    return propose_taxon_map(species_of) if unmapped else None


def _proposal_button(reading: Reading) -> str:
    proposal = _proposal(reading)
    if not proposal:
        return ""
    species, names = max(proposal.items(), key=lambda item: len(item[1]))
    example = plain(f"{listed(names, most=2)} as {species}")
    return (
        button(f"Group the leaves into {len(proposal):,} species", "propose")
        + f'<span class="ncm-note">going by their names: {example}</span>'
    )


def _subset(reading: Reading) -> str:
    kept = _kept(reading).difference(reading.options.outgroup or ())
    species = {reading.report.species_of[name] for name in kept}
    load = button(f"Load {len(species):,} species", "load", classes="ncm-primary")
    if not 2 <= len(species) <= MAX_LEAVES:
        load = load.replace("<button", "<button disabled", 1)
    everything = button("Tick all", "keep_all") if len(_members(reading)) <= MAX_LEAVES + 1 else ""
    return _individuals(reading) + load + everything


def _chips(reading: Reading) -> str:
    kept, outgroup = _kept(reading), set(reading.options.outgroup or ())
    chips = (
        _checkbox("keep", name, name + _size(members, kept), not kept.isdisjoint(members))
        for name, members in _members(reading).items()
        if not outgroup.issuperset(members)
    )
    return (
        f'<div class="ncm-chips" role="group" aria-label="Species to keep">{"".join(chips)}</div>'
    )


def _size(members: Iterable[str], kept: Collection[str]) -> str:
    count = sum(name in kept for name in members)
    return f" ×{count}" if count > 1 else ""


def _outgroup(reading: Reading) -> str:
    outgroup = set(reading.options.outgroup or ())
    members = _members(reading)
    chosen = [name for name in members if outgroup.intersection(members[name])]
    others = [(name, name) for name in members if name not in chosen]
    return select(
        _OUTGROUP, "outgroup", [("", "add…" if chosen else "none"), *others], ""
    ) + "".join(
        button(f"{name} ×", "outgroup", name, hint="Remove from the outgroup") for name in chosen
    )


def _individuals(reading: Reading) -> str:
    most = min(max(map(len, _members(reading).values())), MAX_LEAVES // 2 + 1)
    if most == 1:
        return ""
    sizes = [(0, "all"), *((n, f"first {n}") for n in range(1, most))]
    return select("Individuals of each", "individuals", sizes, _per_species(reading))


def _checkbox(action: str, value: str, text: str, checked: bool) -> str:
    return (
        f'<label class="ncm-check"><input type="checkbox" data-action="{action}" '
        f'data-value="{plain(value)}"{" checked" * checked}> {plain(text)}</label>'
    )


def _number_field(label: str, action: str, value: str, attributes: str = "") -> str:
    return (
        f'<label class="ncm-field">{label} <input type="number" min="0" step="any" '
        f'data-action="{action}" value="{value}"{attributes}></label>'
    )
