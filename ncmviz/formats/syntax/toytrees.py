"""Taking toytree objects without importing toytree, whose own Newick mangles quoted names."""

import math
import re
from typing import Any, Protocol, runtime_checkable

from ncmviz.phylo.trees import quote


@runtime_checkable
class ToyTree(Protocol):
    treenode: Any


def toytree_newick(tree: ToyTree) -> str:
    """Newick with the tree's names, supports and lengths."""
    written: dict[int, str] = {}
    for node in tree.treenode.traverse("postorder"):
        if node.children:
            below = ",".join(f"{written.pop(id(child))}:{child.dist}" for child in node.children)
            unsupported = node.support is None or math.isnan(node.support)
            label = (node.name and _written(str(node.name))) if unsupported else node.support
            written[id(node)] = f"({below}){label}"
        else:
            written[id(node)] = _written(str(node.name))
    return written[id(tree.treenode)] + ";"


def _written(name: str) -> str:
    """toytree takes the tag of a reticulation for a name."""
    return name if re.fullmatch(r"\w*#\w+", name) else quote(name)
