"""Sorting a set of files into gene trees, networks, taxon maps and the rest."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import BytesIO

from ncmviz.formats.gene_trees.file_kinds import named_as_trees
from ncmviz.formats.gene_trees.taxon_maps import MAX_MAP_BYTES
from ncmviz.formats.limits import UPLOADED, Limits
from ncmviz.formats.sources import Files, TextFile, holds_no_trees, not_text_error
from ncmviz.formats.syntax.roles import gene_numbers, network_numbers
from ncmviz.formats.syntax.scanning import NoGeneTreesError, begins_as_trees, no_trees_error, scan
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.progress import Progress, part, silent
from ncmviz.text import listed

_MAP_NAME = re.compile(r"map[^/]*$", re.IGNORECASE)


@dataclass
class Inventory:
    """Scanned files, which can be read again and again with different options."""

    limits: Limits
    gene_files: list[TreeFile] = field(default_factory=list)
    network_files: list[TreeFile] = field(default_factory=list)
    """A NEXUS file can be in both lists."""
    treeless: list[TextFile] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def maps(self) -> list[TextFile]:
        """The files that may be taxon maps, going by their names."""
        return [
            f for f in self.treeless if _MAP_NAME.search(f.name) and len(f.text) <= MAX_MAP_BYTES
        ]

    def no_gene_trees_error(self) -> NoGeneTreesError:
        if self.network_files:
            name = self.network_files[0].name or "The text"
            return NoGeneTreesError(f"{name} holds species networks, and gene trees are needed.")
        if len(self.treeless) == 1 and not self.skipped:
            return no_trees_error(self.treeless[0])
        names = [file.name for file in self.treeless] + self.skipped
        return NoGeneTreesError(
            f"No file holds gene trees ({listed(names) or 'there are no files'}). Give trees in "
            "Newick or NEXUS; alignments must be turned into gene trees first."
        )


def take_inventory(files: Files, progress: Progress = silent) -> Inventory:
    """Scan the files. Among several, one that is plainly no tree file is set aside, not refused."""
    several = len(files.texts) + len(files.not_text) + len(files.skipped) > 1
    for name in files.not_text:
        if not several or named_as_trees(name):
            raise not_text_error(name)
    inventory = Inventory(files.limits, skipped=files.skipped + files.not_text)
    total = sum(len(source.text) for source in files.texts) + 1
    done = trees = 0
    for source in files.texts:
        if several and holds_no_trees(source.name):
            inventory.skipped.append(source.name)
            continue
        progress(done / total)
        share = part(progress, done / total, (done + len(source.text)) / total)
        done += len(source.text)
        if several and not (named_as_trees(source.name) or begins_as_trees(source.text)):
            inventory.treeless.append(source)
            continue
        file = scan(source, files.limits, share)
        trees += len(file)
        files.limits.check_trees(trees)
        has_genes, has_networks = bool(gene_numbers(file)), bool(network_numbers(file))
        if has_genes:
            inventory.gene_files.append(file)
        if has_networks:
            inventory.network_files.append(file)
        if not (has_genes or has_networks):
            if not source.name:
                raise no_trees_error(source)
            inventory.treeless.append(source)
    return inventory


def scan_uploads(uploads: str | Mapping[str, bytes], *, progress: Progress = silent) -> Inventory:
    """Scan pasted text, or files given by name and content. No name is opened as a path."""
    files = Files(UPLOADED, progress)
    if isinstance(uploads, str):
        files.add_text(uploads)
    else:
        for name, content in uploads.items():
            files.add_stream(name or "unnamed", BytesIO(content))
    return take_inventory(files, progress)
