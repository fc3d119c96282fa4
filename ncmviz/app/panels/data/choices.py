"""The reading that each control of the Data panel leads to."""

from ncmviz.app.panels.data.reading import Reading
from ncmviz.formats.typed_numbers import typed_number


def changed(reading: Reading, action: str, value: str) -> Reading:
    """The reading after one action. Species are stored as individuals, which outlive a new map."""
    options, members, kept = reading.options, members_of(reading), kept_in(reading)
    choice: object
    match action:
        case "map":
            return reading.with_map(value)
        case "outgroup":
            chosen, outgroup = members.get(value, []), list(options.outgroup or ())
            others = [name for name in outgroup if name not in chosen]
            if not (choice := others if others != outgroup else outgroup + chosen):
                return reading.with_options(outgroup=None, keep_outgroup=False, rank_outgroup=False)
        case "keep":
            every = members.get(value, [])
            some = set(every[: per_species(reading) or None])
            choice = sorted(kept.difference(every) if kept & some else kept | some)
        case "keep_all":
            action, choice = "keep", sorted(reading.report.species_of)
        case "individuals":
            groups = (names for names in members.values() if kept.intersection(names))
            action, choice = "keep", [n for names in groups for n in names[: int(value) or None]]
        case "collapse":
            choice = typed_number(value, "The support") if value else None
        case "collapse_length":
            choice = typed_number(value, "The length") if value else 0.0
        case "burn_in":
            choice = typed_number(value, "The burn-in") / 100
        case "support":
            choice = int(value) or None
        case "rooted":
            choice = not options.rooted or None
        case "keep_outgroup" | "rank_outgroup":
            choice = not getattr(options, action)
        case _:
            choice = value or None
    return reading.with_options(**{action: choice})


def members_of(reading: Reading) -> dict[str, list[str]]:
    """The individuals of each species that was read, under the name that it has now."""
    members: dict[str, list[str]] = {}
    for individual, species in sorted(reading.report.species_of.items()):
        members.setdefault(species, []).append(individual)
    for old, new in reading.renames:
        if old in members and new not in members:
            members[new] = members.pop(old)
    return dict(sorted(members.items()))


def kept_in(reading: Reading) -> set[str]:
    keep = reading.options.keep
    return set(reading.report.species_of if keep is None else keep)


def per_species(reading: Reading) -> int:
    """How many individuals a species keeps at most, or 0 for all."""
    kept = kept_in(reading)
    sizes = [(len(kept.intersection(names)), len(names)) for names in members_of(reading).values()]
    return max((size for size, whole in sizes if 0 < size < whole), default=0)
