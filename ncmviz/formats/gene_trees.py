"""Reading gene trees."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ncmviz.formats.networks import ToyTree
from ncmviz.formats.newick import Node, parse_newick
from ncmviz.phylo.gene_trees import GeneTrees, Loci
from ncmviz.phylo.trees import Tree, join, leaves

GeneSource = str | os.PathLike[str] | ToyTree
GenesLike = GeneTrees | GeneSource | Iterable[GeneSource]


def read_gene_trees(
    source: GenesLike,
    *,
    taxon_map: str | os.PathLike[str] | Mapping[str, Sequence[str]] | None = None,
    keep: Iterable[str] | None = None,
) -> GeneTrees:
    """Gene trees from a file, Newick text, toytree objects or a list of those."""
    if isinstance(source, GeneTrees):
        return source
    sources = [source] if isinstance(source, str | os.PathLike | ToyTree) else source
    parts = [p.strip() for s in sources for p in _text(s).split(";") if p.strip()]
    parsed = {part: _tree(parse_newick(part)) for part in dict.fromkeys(parts)}
    number = {tree: i for i, tree in enumerate(dict.fromkeys(parsed.values()))}
    topology = np.array([number[parsed[part]] for part in parts], dtype=np.int32)
    if isinstance(taxon_map, str | os.PathLike):
        rows = (row.split(":") for row in Path(taxon_map).read_text().replace(";", " ").split())
        taxon_map = {species: names.split(",") for species, names in rows}
    given = {name: species for species, names in (taxon_map or {}).items() for name in names}
    loci = Loci(
        [str(i + 1) for i in range(len(parts))],
        np.arange(len(parts), dtype=np.int32),
        topology,
        np.ones(len(parts)),
    )
    species_of = {name: given.get(name, name) for tree in number for name in leaves(tree)}
    genes = GeneTrees(tuple(number), np.bincount(topology).astype(float), species_of, loci)
    return genes if keep is None else genes.keep(keep)


def _text(source: GeneSource) -> str:
    if isinstance(source, ToyTree):
        return source.write()
    return source if isinstance(source, str) and "(" in source else Path(source).read_text()


def _tree(node: Node) -> Tree:
    return join(map(_tree, node.children)) if node.children else node.label
