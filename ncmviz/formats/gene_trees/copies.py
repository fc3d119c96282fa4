"""Files whose loci are in other files too, and would be counted twice."""

import re
from collections import Counter
from collections.abc import Sequence

from ncmviz.formats.gene_trees.file_kinds import Content, content_of
from ncmviz.formats.syntax.newick import COMMENT
from ncmviz.formats.syntax.tree_file import TreeFile
from ncmviz.phylo.read_report import ReadReport

_ROOTED = re.compile(r"[._-]?(?<![a-z])((re|un)?root(ed)?|rr)(?![a-z])/?", re.IGNORECASE)
_LENGTH = re.compile(rf"{COMMENT}|:\s*+(\d++\.?\d*+(?:[eE][-+]?\d++)?)")
_COMPARED = 20


def without_copies(files: Sequence[TreeFile], report: ReadReport) -> list[TreeFile]:
    """The files less those that repeat others: as they are, joined into one, or rerooted."""
    estimates = [f for f in files if content_of(f) in (Content.ESTIMATE, Content.UNKNOWN)]
    if len(estimates) < 2:
        return list(files)
    # Of a file and its copy, the one that is named as rooted comes first and stays.
    estimates.sort(key=lambda file: "unroot" in file.name or not _ROOTED.search(file.name))
    first: dict[object, TreeFile] = {}
    copies: dict[TreeFile, None] = {}
    for file in estimates:
        stem = _ROOTED.sub("", file.name).lstrip("._-"), len(file), file.newick(0).count(",")
        keys = [stem, _fingerprint(file) or stem]
        if any(first.setdefault(key, file) is not file for key in keys):
            copies[file] = None
    report.leave_out("file", "a copy of another, perhaps rerooted", [f.name for f in copies])
    joined = _joined([file for file in estimates if file not in copies])
    report.leave_out("file", "its trees are in other files too", [f.name for f in joined])
    return [file for file in files if file not in copies and file not in joined]


def _fingerprint(file: TreeFile) -> object:
    """What rerooting leaves alone, if the file has enough trees for a match to be no accident."""
    trees = [file.newick(tree) for tree in range(min(len(file), _COMPARED) if len(file) > 1 else 0)]
    totals = [f"{sum(float(n) for n in _LENGTH.findall(tree) if n):.3g}" for tree in trees]
    if len(set(totals)) > 2:
        return len(file), *totals
    return (len(file), file.text) if len(file) >= _COMPARED and len(set(trees)) > 1 else None


def _joined(files: Sequence[TreeFile]) -> dict[TreeFile, None]:
    """The largest file if it merely joins the others, or those of them that it includes."""
    largest = max(files, key=len)
    others = [file for file in files if file is not largest]
    if len(largest) == 1 or not others:
        return {}
    whole = Counter(map(largest.newick, range(len(largest))))
    parts = Counter(file.newick(tree) for file in others for tree in range(len(file)))
    # Bare topologies recur by chance, and trees with lengths do not.
    is_telling = len(whole) > 1 and 2 * len(whole) > len(largest) and ":" in largest.newick(0)
    if (whole == parts and len(others) > 1) or (is_telling and whole <= parts):
        return {largest: None}
    return dict.fromkeys(others) if is_telling and parts <= whole else {}
