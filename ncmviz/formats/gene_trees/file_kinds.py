"""Telling what a file holds from its name, and choosing one kind among many files."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import PurePosixPath

from ncmviz.formats.limits import MAX_FILES
from ncmviz.formats.syntax.roles import sampler
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.names import require_known
from ncmviz.phylo.read_report import ReadReport
from ncmviz.text import counted


class Content(Enum):
    ESTIMATE = auto()
    UNKNOWN = auto()
    SAMPLE = auto()
    """Trees of one locus, such as bootstrap replicates."""
    POSTERIOR = auto()
    """Trees of one locus, the first of which are burn-in."""
    BY_PRODUCT = auto()


_OTHER = "other tree files"
_SPECIES_TREES = "species trees"
# In order of preference, for when several kinds cover the same number of loci.
_KINDS = {
    "RAxML_bipartitions.*": Content.ESTIMATE,
    "*.raxml.support": Content.ESTIMATE,
    "*.treefile": Content.ESTIMATE,
    "RAxML_bestTree.*": Content.ESTIMATE,
    "*.raxml.bestTree": Content.ESTIMATE,
    "*.contree": Content.ESTIMATE,
    _OTHER: Content.UNKNOWN,
    "RAxML_bootstrap.*": Content.SAMPLE,
    "*.raxml.bootstraps": Content.SAMPLE,
    "*.ufboot": Content.SAMPLE,
    "*.boottrees": Content.SAMPLE,
    "MrBayes samples": Content.POSTERIOR,
    "BEAST samples": Content.POSTERIOR,
    "MCMC logs": Content.POSTERIOR,
    "*.trprobs": Content.SAMPLE,
    "*.con.tre": Content.ESTIMATE,
    "RAxML_bipartitionsBranchLabels.*": Content.BY_PRODUCT,
    "RAxML_result.*": Content.BY_PRODUCT,
    "RAxML_parsimonyTree.*": Content.BY_PRODUCT,
    "*.raxml.bestTreeCollapsed": Content.BY_PRODUCT,
    "*.raxml.mlTrees": Content.BY_PRODUCT,
    "*.raxml.startTree": Content.BY_PRODUCT,
    "*.bionj": Content.BY_PRODUCT,
    "*.parstree": Content.BY_PRODUCT,
    _SPECIES_TREES: Content.BY_PRODUCT,
}
_SPECIES_FILE = re.compile(r"(^|[/._-])(species([._-]?tree)?|astral)\.\w+$", re.IGNORECASE)
_MRBAYES_FILE = re.compile(r"(\.run\d+)?\.t$")
_TREE_SUFFIXES = (".tre", ".tree", ".trees", ".nwk", ".newick", ".t")


def content_of(file: TreeFile) -> Content:
    return _KINDS[_known_kind(file)]


def locus_name(file: TreeFile) -> str:
    """The name of the locus that a whole file stands for. The runs of one analysis share it."""
    return _MRBAYES_FILE.sub("", file.name)


def is_species_tree(file: TreeFile) -> bool:
    """Whether the file is named as one. A file of many estimates is not, whatever its name."""
    is_one = len(file) == 1 or content_of(file) is Content.POSTERIOR
    return is_one and bool(_SPECIES_FILE.search(file.name))


def named_as_trees(name: str) -> bool:
    return name.lower().endswith(_TREE_SUFFIXES) or _kind_by_name(name) != _OTHER


def choose_kind(
    files: Sequence[TreeFile], wanted: str | None, report: ReadReport
) -> list[TreeFile]:
    """The files of the wanted kind, or else of the kind that covers the most loci."""
    kinds: dict[str, list[TreeFile]] = {}
    for file in files:
        kind = _SPECIES_TREES if is_species_tree(file) else _known_kind(file)
        kinds.setdefault(kind, []).append(file)
    kinds |= _split_by_suffix(kinds.pop(_OTHER, []))
    if wanted and wanted not in kinds:  # it may be a file's name, or a pattern of the user's own
        matching = {file for file in files if fnmatchcase(PurePosixPath(file.name).name, wanted)}
        rest = {kind: [f for f in group if f not in matching] for kind, group in kinds.items()}
        rest[wanted] = [file for file in files if file in matching]
        kinds = {kind: group for kind, group in rest.items() if group}

    def rank(kind: str) -> tuple[bool, int, int, int]:
        known = kind if kind in _KINDS else _OTHER
        loci = len(set(map(locus_name, kinds[kind])))
        trees = sum(map(len, kinds[kind]))
        return _KINDS[known] is Content.BY_PRODUCT, -loci, list(_KINDS).index(known), trees

    if wanted is not None:
        require_known([wanted], kinds, role="among the kinds of tree file")
    chosen = wanted or min(kinds, key=rank)
    report.kinds = {kind: len(kinds[kind]) for kind in [chosen, *kinds]}
    if len(kinds) > 1:
        report.notes.append(f"Used {counted(len(kinds[chosen]), 'file')} of the kind {chosen}.")
    for kind, others in kinds.items():
        if kind != chosen:
            report.leave_out("file", f"another kind, {kind}", [file.name for file in others])
    return kinds[chosen]


@lru_cache(maxsize=MAX_FILES)
def _kind_by_name(name: str) -> str:
    base = PurePosixPath(name).name
    if _MRBAYES_FILE.search(base):
        return "MrBayes samples"
    return next((kind for kind in _KINDS if fnmatchcase(base, kind)), _OTHER)


def _known_kind(file: TreeFile) -> str:
    if file.is_posterior:
        return "MCMC logs"
    if program := sampler(file):
        return f"{program} samples"
    return _kind_by_name(file.name)


def _split_by_suffix(files: list[TreeFile]) -> dict[str, list[TreeFile]]:
    """Files of no known program are one kind, unless loci recur under different suffixes."""
    # A double suffix must recur at two loci, or chr.2L.tre and chr.X.tre would be two kinds.
    for suffix, fewest_loci in ((r"\.(?!\d+$)[^./]*$", 1), (r"\.[^/]*$", 2)):
        stems = {re.sub(suffix, "", file.name) for file in files}
        if fewest_loci <= len(stems) < len(files):
            kinds: dict[str, list[TreeFile]] = {}
            for file in files:
                ending = re.search(suffix, file.name)
                kind = "*" + re.sub(r"\d+", "*", ending[0]) if ending else _OTHER
                kinds.setdefault(kind, []).append(file)
            return kinds
    return {_OTHER: files} if files else {}
