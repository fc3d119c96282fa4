"""The controls for reading gene trees. Each is shown only if the data call for it."""

from collections.abc import Iterator

from ncmviz.app.panels.data.choices import kept_in, members_of, per_species
from ncmviz.app.panels.data.reading import MapPreview, Reading
from ncmviz.app.widgets.controls import button, checkbox, field, note, row, select, table
from ncmviz.coalescent.engine.join_rules import MAX_LEAVES
from ncmviz.figures.glossary import term
from ncmviz.formats.gene_trees.errors import ChoiceNeededError, OptionNeededError, UnrootedError
from ncmviz.formats.gene_trees.inventory import Inventory
from ncmviz.formats.gene_trees.loci import BURN_IN
from ncmviz.formats.gene_trees.name_rules import grouped
from ncmviz.formats.gene_trees.options import ANSWERS, ReadOptions
from ncmviz.formats.gene_trees.taxon_maps import write_taxon_map
from ncmviz.markup import Content, Markup, html, tag
from ncmviz.text import listed

_OUTGROUP = term(
    "Outgroup",
    "Species known to lie outside all the others. Each tree is rooted on them, and "
    "they are then dropped.",
)
_KEEP_OUTGROUP = term("Keep it", "The outgroup stays as a species, so that it can be a donor.")
_RANKED = term(
    "Ranked", "Each tree is rooted on the first member that it has, wherever the others lie."
)
_COLLAPSE = term(
    "Collapse support below",
    "Edges with less support than this are removed. The polytomy that is left "
    "counts as any of its resolutions.",
)
_SHORT = term(
    "Collapse lengths up to",
    "Where no site supports an edge, tree programs give it their least length and resolve it "
    "arbitrarily. Such inner edges are removed. 0 keeps them all.",
)
_LOCUS = term("A locus is", "The trees of one locus share its weight, so that it counts once.")
_BURN_IN = term("Burn-in", "The share at the start of each posterior sample that is dropped.")
_PREVIEWED = 6


def controls(reading: Reading) -> Markup:
    own = _file_options(reading) if isinstance(reading.source, Inventory) else None
    return html(
        row(tag("span", "Species to keep"), _chips(reading)),
        row(None if _settled_outgroup(reading) else _outgroup(reading), _individuals(reading), own),
        row(_map_offers(reading)),
        _settled(reading.settled) if reading.settled else None,
    )


def question(error: ChoiceNeededError, reading: Reading) -> Markup:
    """Why the files are not loaded yet, with the remedy in place."""
    below = None
    remedy: Content
    if isinstance(error, UnrootedError):
        text = f"{error.question} Both scores need a root."
        remedy = _outgroup(reading), button("They are rooted", "read:rooted")
    elif isinstance(error, OptionNeededError):
        text = error.question
        remedy = [
            button(
                meaning[0].upper() + meaning[1:],
                f"read:{error.option}",
                value,
                classes="ncm-primary",
            )
            for value, meaning in error.answers.items()
        ]
    else:
        text, remedy = error.question, _subset(reading)
        below = row(_map_offers(reading)), _chips(reading)
    return _card(tag("p", text), row(remedy, button("Cancel", "abandon")), below)


def map_question(preview: MapPreview, reading: Reading, why: str) -> Markup:
    """What a table or a rule would make of the tips, for the user to accept."""
    species = sorted(set(preview.species_of.values()))
    examples = sorted({s: tip for tip, s in reversed(list(preview.species_of.items()))}.items())
    rule = None
    if not preview.file:
        rule = row(
            field("Rule", "preview", preview.text, classes="ncm-rule", inputmode="text"),
            note(
                "{species} is the part to keep and * any other. After re: comes a regular "
                "expression with one group.",
                inline=True,
            ),
        )
    accept = "Use it as the taxon map" if preview.file else "Use this rule"
    return _card(
        tag(
            "p",
            why
            or (
                f"Is {preview.file} a taxon map?"
                if preview.file
                else "Find each tip's species in its name."
            ),
        ),
        rule,
        table(
            ("Tip", "Species"), ((listed([tip]), listed([s])) for s, tip in examples[:_PREVIEWED])
        ),
        tag("p", f"That gives {len(species):,} species: {listed(species)}."),
        row(
            button(accept, "accept", classes="ncm-primary"),
            None if preview.file else _map_files(reading),
            button("Make each leaf a species", "read:map") if why else None,
            button("Cancel", "abandon"),
        ),
    )


def map_editor(reading: Reading) -> Markup:
    members = members_of(reading)
    box = tag(
        "textarea",
        write_taxon_map(members),
        data_action="typed",
        spellcheck="false",
        aria_label="Taxon map",
        rows=min(len(members) + 1, 8),
    )
    return tag(
        "details",
        tag("summary", "Map individuals to species"),
        note(
            "A line for each species, such as ",
            tag("code", "A: a1, a2"),
            ", or two columns from a spreadsheet. A map can also be uploaded.",
        ),
        box,
        row(
            button("Apply", "apply", classes="ncm-primary"),
            button("Use a rule…", "preview"),
            button("Make each leaf a species", "read:map"),
        ),
    )


def _card(*content: Content) -> Markup:
    return tag("div", content, class_="ncm-question", role="status")


def _file_options(reading: Reading) -> Iterator[Markup]:
    options, report = reading.options, reading.report

    def answered(label: Content, option: str, default: str = "") -> Markup:
        answers = [*([("", default)] if default else []), *ANSWERS[option].items()]
        return select(label, f"read:{option}", answers, getattr(options, option))

    def number(label: Content, option: str, value: float | None) -> Markup:
        shown = "" if value is None else f"{value:.12f}".rstrip("0").rstrip(".")
        return field(label, f"read:{option}", shown, type="number", min=0)

    if not options.outgroup and (report.looks_unrooted or options.rooted):
        yield checkbox("Rooted as written", "read:rooted", "", bool(options.rooted))
    if report.supports:
        yield number(_COLLAPSE, "collapse", options.collapse)
    if report.supports > 1:
        places = [(n, f"value {n} of {report.supports}") for n in range(1, report.supports + 1)]
        yield select("Support", "read:support", [(0, "last"), *places], options.support)
    if report.has_lengths:
        yield number(_SHORT, "collapse_length", report.collapse_length)
    if report.has_several_trees_a_file or options.locus_per:
        kinds = [("", "as the files say"), ("tree", "a tree"), ("file", "a file")]
        yield select(_LOCUS, "read:locus_per", kinds, options.locus_per)
    if report.has_posterior or options.burn_in or options.locus_per == "file":
        default = BURN_IN * report.has_posterior
        share = default if options.burn_in is None else options.burn_in
        yield number([_BURN_IN, " %"], "burn_in", 100 * share)
    if len(report.kinds) > 1:
        counts = [(kind, f"{kind} ({n:,})") for kind, n in report.kinds.items()]
        yield select("Files", "read:kind", counts, counts[0][0])
    if len(report.columns) > 1:
        yield select("Column", "read:column", [(c, c) for c in report.columns], options.column)
    if report.has_numbers:
        yield answered("Numbers before the trees", "numbers", "as they look")
    if report.has_paralogs:
        yield answered("Paralogs", "paralogs")
    if report.has_similar_names:
        yield answered("Similar names", "similar_names")


def _settled_outgroup(reading: Reading) -> bool:
    return bool(reading.settled and reading.settled.outgroup)


def _settled(options: ReadOptions) -> Markup:
    """The choices that were made while the files were at hand."""

    def shown(value: object) -> str:
        if isinstance(value, list | tuple):
            return listed(list(map(str, value)))
        return "yes" if value is True else f"{value:g}" if isinstance(value, float) else str(value)

    given = {name: value for name, value in options.given().items() if name != "taxon_map"}
    choices = "; ".join(f"{name.replace('_', ' ')}: {shown(v)}" for name, v in given.items())
    return note(
        f"Read with {choices}. " if choices else None,
        "Your work keeps the trees as they were read, and not the files. Choose the files again "
        "to read them in another way, or to bring back a species.",
    )


def _map_offers(reading: Reading) -> Content:
    report = reading.report
    if any(name != species for name, species in report.species_of.items()):
        return None
    if reading.options.taxon_map or not report.proposed_rule:
        return _map_files(reading)
    proposal = grouped(report.tips, report.proposed_rule)
    species, names = max(proposal.items(), key=lambda item: len(item[1]))
    return (
        _map_files(reading),
        button(
            f"Group the leaves into {len(proposal):,} species", "read:map", report.proposed_rule
        ),
        note(f"going by their names: {listed(names, most=2)} as {species}", inline=True),
    )


def _map_files(reading: Reading) -> list[Markup]:
    names = reading.report.possible_maps[:3]
    return [button(f"Use {listed([name])} as the map…", "map_file", name) for name in names]


def _subset(reading: Reading) -> Content:
    kept = kept_in(reading).difference(reading.options.outgroup or ())
    count = len({reading.report.species_of[name] for name in kept})
    is_scorable = 2 <= count <= MAX_LEAVES
    return (
        _individuals(reading),
        button(f"Load {count:,} species", "load", classes="ncm-primary", disabled=not is_scorable),
        button("Tick all", "read:keep_all") if len(members_of(reading)) <= MAX_LEAVES + 1 else None,
    )


def _chips(reading: Reading) -> Markup:
    kept, outgroup = kept_in(reading), set(reading.options.outgroup or ())
    counts = {
        species: len(kept.intersection(members))
        for species, members in members_of(reading).items()
        if not outgroup.issuperset(members)
    }
    chips = (
        checkbox(species + f" ×{count}" * (count > 1), "read:keep", species, count > 0)
        for species, count in counts.items()
    )
    return tag("div", chips, class_="ncm-chips", role="group", aria_label="Species to keep")


def _outgroup(reading: Reading) -> Iterator[Markup]:
    options, members = reading.options, members_of(reading)
    outgroup = list(options.outgroup or ())
    species_of = {name: species for species, names in members.items() for name in names}
    chosen = dict.fromkeys(species_of[name] for name in outgroup if name in species_of)
    others = [(name, name) for name in members if name not in chosen]
    yield select(_OUTGROUP, "read:outgroup", [("", "add…" if chosen else "none"), *others], "")
    for name in chosen:
        yield button(f"{name} ×", "read:outgroup", name, hint="Remove from the outgroup")
    if outgroup:
        yield checkbox(_KEEP_OUTGROUP, "read:keep_outgroup", "", options.keep_outgroup)
    if len(outgroup) > 1:
        yield checkbox(_RANKED, "read:rank_outgroup", "", options.rank_outgroup)


def _individuals(reading: Reading) -> Markup | None:
    most = min(max(map(len, members_of(reading).values())), MAX_LEAVES // 2 + 1)
    if most == 1:
        return None
    sizes = [(0, "all"), *((n, f"first {n}") for n in range(1, most))]
    return select("Individuals of each", "read:individuals", sizes, per_species(reading))
