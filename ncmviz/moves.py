"""The edits of a network. Each returns a new one, or raises `InputError`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Concatenate

from ncmviz.formats.networks import NetworkLike, read_network
from ncmviz.phylo import move_rules, moves
from ncmviz.phylo.network import Network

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


def _reading[**Options, Result](
    move: Callable[Concatenate[Network, Options], Result],
) -> Callable[Concatenate[NetworkLike, Options], Result]:
    """Let a move take Newick text or a file too, which the `phylo` layer cannot read."""

    @wraps(move, assigned=("__name__", "__qualname__", "__doc__"))
    def read_first(network: NetworkLike, *args: Options.args, **kwargs: Options.kwargs) -> Result:
        return move(read_network(network), *args, **kwargs)

    signature = inspect.signature(move)
    first, *others = signature.parameters.values()
    parameters = [first.replace(annotation=NetworkLike), *others]
    vars(read_first)["__signature__"] = signature.replace(parameters=parameters)
    return read_first


add_reticulation = _reading(moves.add_reticulation)
add_species = _reading(moves.add_species)
delete_reticulation = _reading(moves.delete_reticulation)
edge_to = _reading(moves.edge_to)
move_head = _reading(moves.move_head)
move_tail = _reading(moves.move_tail)
neighbours = _reading(moves.neighbours)
remove_species = _reading(moves.remove_species)
rename_species = _reading(moves.rename_species)
reversals = _reading(moves.reversals)
reverse = _reading(moves.reverse)
set_parameters = _reading(moves.set_parameters)
stem = _reading(move_rules.stem)
