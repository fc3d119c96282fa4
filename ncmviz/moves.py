"""The edits of a `Network`. Each returns a new one, or raises `InputError`."""

from ncmviz.phylo.move_rules import stem
from ncmviz.phylo.moves import (
    add_reticulation,
    add_species,
    delete_reticulation,
    edge_to,
    move_head,
    move_tail,
    neighbours,
    remove_species,
    rename_species,
    reversals,
    reverse,
    set_parameters,
)

__all__ = [
    "add_reticulation",
    "add_species",
    "delete_reticulation",
    "edge_to",
    "move_head",
    "move_tail",
    "neighbours",
    "remove_species",
    "rename_species",
    "reversals",
    "reverse",
    "set_parameters",
    "stem",
]
