"""Which of a file's trees are gene trees, and which are species networks."""

import re
from collections.abc import Sequence

from ncmviz.formats.syntax.newick import COMMENT, QUOTED
from ncmviz.formats.syntax.tree_file import TreeFile

_BARE_TAG = re.compile(rf"{COMMENT}|{QUOTED}|([(,]\s*+#|\)[^\s#(),:\[']*+#)")
_SNAQ_SCORE = re.compile(r";[ ,]*+(with )?-P?loglik")


def gene_numbers(file: TreeFile) -> Sequence[int]:
    """The gene trees, in the order of the file or of its PhyloNet command."""
    if file.command.loci is not None:
        return [tree for locus in file.command.loci for tree in locus]
    if not file.network_blocks:
        return range(0 if _is_list_of_networks(file) else len(file))
    in_tree_blocks = [t for t, block in enumerate(file.blocks) if block not in file.network_blocks]
    trees = in_tree_blocks or [t for t in range(len(file)) if not _has_reticulation(file, t)]
    return [tree for tree in trees if tree != file.command.network]


def network_numbers(file: TreeFile) -> Sequence[int]:
    """The networks, led by the one that a PhyloNet command names."""
    if not file.network_blocks and file.command.network is None:
        everything = range(len(file) if _is_list_of_networks(file) else 0)
        # SNaQ repeats its best network without γ, for Dendroscope.
        return [t for t in everything if file.names[t] != "Dendroscope"] or everything
    named = [] if file.command.network is None else [file.command.network]
    taken = {*named, *gene_numbers(file)}
    blocks = enumerate(file.blocks)
    return named + [t for t, block in blocks if block in file.network_blocks and t not in taken]


def _is_list_of_networks(file: TreeFile) -> bool:
    return bool(file) and bool(
        _has_reticulation(file, 0) or _SNAQ_SCORE.match(file.text, file.ends[0])
    )


def _has_reticulation(file: TreeFile, tree: int) -> bool:
    newick = file.newick(tree)
    return "#" in newick and any(_BARE_TAG.findall(newick))
