"""How a workspace's gene trees were read. The trees already show it, so it is only a record."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from ncmviz.errors import InputError
from ncmviz.formats.gene_trees.options import ReadOptions
from ncmviz.formats.limits import MAX_INDIVIDUALS
from ncmviz.formats.schema import Field

# The taxon map is left out, since the trees have their own.
_DEFAULTS = {f.name: f.default for f in fields(ReadOptions) if f.name != "taxon_map"}
_NAMES = ("outgroup", "keep")


def options_to_json(options: ReadOptions) -> dict[str, Any]:
    values = ((key, getattr(options, key)) for key in _DEFAULTS)
    return {
        key: list(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
        for key, value in values
        if value != _DEFAULTS[key]
    }


def options_from_json(field: Field) -> ReadOptions:
    field.allow_only(*_DEFAULTS)
    given = {key: member.value for key, member in field.members() if member.given}
    for key in given.keys() & _NAMES:
        if not isinstance(given[key], str):
            field[key].texts(most=MAX_INDIVIDUALS)
    try:
        return ReadOptions(**given)
    except InputError as error:
        raise InputError(f"In the workspace, {field.place} cannot be read. {error}") from None
