"""Which of a file's trees are gene trees, and which are species networks."""

import re
from collections.abc import Sequence

from ncmviz.formats.syntax.newick import COMMENT, QUOTED
from ncmviz.formats.syntax.tree_file import TreeFile

_BARE_TAG = re.compile(rf"{COMMENT}|{QUOTED}|([(,\s]#|\)[^\s#(),:\[']*+#)")
BPP_HYBRID = re.compile(r"[&,]\s*+(phi|tau-parent)\s*+=")
_INFERRED = re.compile(r"Inferred Network #\d+:\s*+\Z")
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
        if _is_phylonet_output(file):
            starts = file.starts
            inferred = (_INFERRED.search(file.text, max(s - 40, 0), s) for s in starts)
            return [tree for tree, found in enumerate(inferred) if found] or everything
        # SNaQ repeats its best network without γ, for Dendroscope.
        return [t for t in everything if "Dendroscope" not in file.names[t]] or everything
    named = [] if file.command.network is None else [file.command.network]
    taken = {*named, *gene_numbers(file)}
    blocks = enumerate(file.blocks)
    return named + [t for t, block in blocks if block in file.network_blocks and t not in taken]


def is_chain(file: TreeFile) -> bool:
    """Whether the trees are the draws of a Markov chain, going by their names or a header."""
    return file.is_posterior or sampler(file) is not None


def sampler(file: TreeFile) -> str | None:
    """The program that names its draws as this file's trees are named."""
    if file.command.loci is None and len(file) > 1:
        ends = f"{file.names[0]} {file.names[-1]}"
        if re.fullmatch(r"STATE_\d+ STATE_\d+", ends):
            return "BEAST"
        if re.fullmatch(r"(gen|rep)\.\d+ (gen|rep)\.\d+", ends):
            return "MrBayes"
    return None


def is_program_output(file: TreeFile) -> bool:
    """Whether this is SNaQ's or PhyloNet's report, whose other lines are known to say no more."""
    return bool(_SNAQ_SCORE.match(file.text, file.ends[0])) or _is_phylonet_output(file)


def _is_list_of_networks(file: TreeFile) -> bool:
    return bool(file) and bool(
        _has_reticulation(file, 0)
        or is_program_output(file)
        # A chain of networks may start from a tree.
        or (is_chain(file) and file.text.find("#H", file.starts[0]) > 0)
    )


def _is_phylonet_output(file: TreeFile) -> bool:
    return any(line.startswith("Inferred Network #") for line in file.prose)


def _has_reticulation(file: TreeFile, tree: int) -> bool:
    """Or another mark that only a species network has, such as BPP's population sizes."""
    newick = file.newick(tree)
    return ("#" in newick and any(_BARE_TAG.findall(newick))) or bool(BPP_HYBRID.search(newick))
